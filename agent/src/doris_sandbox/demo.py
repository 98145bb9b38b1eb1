"""The agent, the stand-in proxy and the chat page, running together."""

from doris_agent.settings import load_settings
from doris_sandbox.chat import Chat
from doris_sandbox.page import add_page
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import agent_process, serving


async def run_demo(proxy: StandInProxy, host: str, port: int) -> bool:
    database = load_settings().database_url
    async with (
        serving(proxy.app, host, port) as url,
        agent_process({"PROXY_URL": url, "DATABASE_URL": database}, quiet=False) as agent,
    ):
        add_page(proxy.app, Chat(proxy, agent.http))
        mode = (await agent.http.get("/health")).json()["mode"]
        print(f"\nDoris is at {url} ({mode} mode). Ctrl-C stops her.\n", flush=True)
        return await agent.process.wait() == 0
