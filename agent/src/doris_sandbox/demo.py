"""The agent, the stand-in proxy and the chat page, running together."""

import asyncio

from doris_agent.settings import load_settings
from doris_sandbox.chat import Chat
from doris_sandbox.page import add_page
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import agent_client, agent_process, free_port, serving


async def run_demo(proxy: StandInProxy, host: str, port: int) -> bool:
    database, agent_port, is_up = load_settings().database_url, free_port(), asyncio.Event()
    # The page is served at once, and what it asks of the agent waits until the agent has started.
    patient = agent_client(f"http://127.0.0.1:{agent_port}")
    patient.event_hooks["request"].append(lambda _: is_up.wait())
    add_page(proxy.app, Chat(proxy, patient))
    async with (
        patient,
        serving(proxy.app, host, port) as url,
        agent_process(
            {"PROXY_URL": url, "DATABASE_URL": database}, quiet=False, port=agent_port
        ) as agent,
    ):
        is_up.set()
        mode = (await agent.http.get("/health")).json()["mode"]
        print(f"\nDoris is at {url} ({mode} mode). Ctrl-C stops her.\n", flush=True)
        return await agent.process.wait() == 0
