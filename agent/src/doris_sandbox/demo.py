"""The agent, the stand-in proxy and the chat page, running together."""

import asyncio

from doris_agent.settings import load_settings
from doris_sandbox.chat import Chat
from doris_sandbox.page import add_page
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import agent_client, agent_process, free_port, serving


async def run_demo(proxy: StandInProxy, host: str, port: int) -> bool:
    """Runs until the agent's process ends, and returns whether it ended well."""
    database_url = load_settings().database_url
    agent_port = free_port()

    # The page is served at once, and what it asks of the agent waits until the agent has started.
    agent_is_up = asyncio.Event()
    patient_client = agent_client(f"http://127.0.0.1:{agent_port}")
    patient_client.event_hooks["request"].append(lambda _: agent_is_up.wait())
    add_page(proxy.app, Chat(proxy, patient_client))

    async with patient_client, serving(proxy.app, host, port) as url:
        settings = {"PROXY_URL": url, "DATABASE_URL": database_url}
        async with agent_process(settings, quiet=False, port=agent_port) as agent:
            agent_is_up.set()
            health = await agent.http.get("/health")
            mode = health.json()["mode"]
            print(f"\nDoris is at {url} ({mode} mode). Ctrl-C stops her.\n", flush=True)
            return await agent.process.wait() == 0
