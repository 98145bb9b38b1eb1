"""Starts what the benchmark needs, and runs its parts."""

from contextlib import AsyncExitStack
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from doris_agent.proxy.client import http_client
from doris_sandbox.bench import load
from doris_sandbox.bench.baseline import baseline_app
from doris_sandbox.bench.scenarios import play_scenarios
from doris_sandbox.bench.script import scripted
from doris_sandbox.bench.subject import Subject
from doris_sandbox.chat import Chat
from doris_sandbox.host import LocalHost
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import agent_client, agent_process, serving


class Part(StrEnum):
    SCENARIOS = "scenarios"
    CROWD = "crowd"
    OVERLOAD = "overload"
    LONG = "long"
    ENDURANCE = "endurance"


async def run_bench(
    proxy: StandInProxy, only: Part | None, model_seconds: float, workers: int, picture: Path
) -> None:
    parts = [only] if only else list(Part)
    async with AsyncExitStack() as stack:
        start = stack.enter_async_context
        proxy_url = await start(serving(proxy.app))
        database_url = f"sqlite:///{stack.enter_context(TemporaryDirectory())}/bench.db"
        host, plain_host = LocalHost(scripted, model_seconds), LocalHost(scripted, model_seconds)
        settings = {
            "PROXY_URL": proxy_url,
            "DATABASE_URL": database_url,
            "OPENROUTER_API_KEY": "local",
            "OPENROUTER_BASE_URL": await start(serving(host.app)),
            "DORIS_TURNS_PER_MINUTE": "100000",
        }
        agent = await start(agent_process(settings, workers=workers))
        doris, parent = (
            Subject("Doris", Chat(proxy, agent.http), host),
            psutil.Process(agent.process.pid),
        )
        processes = [
            child for child in parent.children() if "spawn_main" in str(child.cmdline())
        ] or [parent]
        await doris.warm_up(workers)
        if Part.SCENARIOS in parts:
            plain_app = baseline_app(
                await start(serving(plain_host.app)), await start(http_client(proxy_url))
            )
            plain_chat = Chat(proxy, await start(agent_client(await start(serving(plain_app)))))
            await play_scenarios([doris, Subject("Plain loop", plain_chat, plain_host)], picture)
        if Part.CROWD in parts:
            await load.crowd(doris, processes, shoppers=500, seconds=40)
        if Part.OVERLOAD in parts:
            await load.crowd(doris, processes, shoppers=1000, seconds=20)
        proxy.latency = host.seconds = 0
        if Part.LONG in parts:
            await load.long_use(doris, processes, database_url)
        if Part.ENDURANCE in parts:
            await load.endurance(doris, processes)
