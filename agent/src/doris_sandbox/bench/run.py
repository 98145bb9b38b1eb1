"""Starts what the benchmark needs, and runs its parts."""

import sys
from contextlib import AsyncExitStack
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from doris_agent.proxy.client import http_client
from doris_sandbox.bench import bystander, growth, load
from doris_sandbox.bench.baseline import baseline_app
from doris_sandbox.bench.many_plans import many_plans
from doris_sandbox.bench.runner import Runner
from doris_sandbox.bench.scenarios import play_scenarios
from doris_sandbox.bench.script import scripted
from doris_sandbox.chat import Chat
from doris_sandbox.host import LocalHost
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import agent_client, agent_process, serving


class Part(StrEnum):
    SCENARIOS = "scenarios"
    CPU = "cpu"
    HUNDRED = "hundred"
    CROWD = "crowd"
    OVERLOAD = "overload"
    PEOPLE = "people"
    LONG = "long"
    HISTORY = "history"
    FORGETTING = "forgetting"
    PLANS = "plans"
    ENDURANCE = "endurance"


async def run_bench(
    proxy: StandInProxy,
    only: Part | None,
    model_seconds: float,
    workers: int,
    picture: Path,
    against: Path | None = None,
) -> None:
    """`against` is the Python of another release."""
    async with AsyncExitStack() as stack:
        proxy_url = await stack.enter_async_context(serving(proxy.app))
        stage = _Stage(stack, proxy, proxy_url, model_seconds)
        doris = await stage.doris("Doris", workers)
        for part in [only] if only else list(Part):
            match part:
                case Part.SCENARIOS:
                    await play_scenarios(doris, await stage.plain_loop(), picture)
                case Part.CPU:
                    other = await stage.doris("Other", workers, str(against)) if against else None
                    await load.cpu(doris, other)
                case Part.HUNDRED:
                    await load.hundred(await stage.doris("Hundred", workers=1))
                case Part.CROWD:
                    await load.crowd(doris)
                case Part.OVERLOAD:
                    # One worker, so that two cores are enough for it and for the load.
                    await load.overload(await stage.doris("Alone", workers=1))
                case Part.PEOPLE:
                    await load.many_people(doris)
                case Part.LONG:
                    await growth.long_use(doris)
                case Part.HISTORY:
                    await growth.long_history(doris)
                case Part.FORGETTING:
                    await bystander.forgetting(await stage.doris("Forgetting", workers=1))
                case Part.PLANS:
                    await many_plans(doris)
                case Part.ENDURANCE:
                    await load.endurance(doris)


@dataclass(frozen=True)
class _Stage:
    """Starts agents in front of one proxy. They stop when the stack closes."""

    stack: AsyncExitStack
    proxy: StandInProxy
    proxy_url: str
    model_seconds: float

    async def doris(self, name: str, workers: int, python: str = sys.executable) -> Runner:
        host = LocalHost(scripted, self.model_seconds)
        database_url = f"sqlite:///{self.stack.enter_context(TemporaryDirectory())}/bench.db"
        settings = {
            "PROXY_URL": self.proxy_url,
            "DATABASE_URL": database_url,
            "OPENROUTER_API_KEY": "local",
            "OPENROUTER_BASE_URL": await self.stack.enter_async_context(serving(host.app)),
            "DORIS_TURNS_PER_MINUTE": "100000",
        }
        process = agent_process(settings, workers=workers, python=python)
        agent = await self.stack.enter_async_context(process)
        many_proxies = agent_client(str(agent.http.base_url), connections=None)
        http = await self.stack.enter_async_context(many_proxies)
        parent = psutil.Process(agent.process.pid)
        children = [child for child in parent.children() if "spawn_main" in str(child.cmdline())]
        runner = Runner(name, Chat(self.proxy, http), host, children or [parent], database_url)
        await runner.warm_up()
        return runner

    async def plain_loop(self) -> Runner:
        start = self.stack.enter_async_context
        host = LocalHost(scripted, self.model_seconds)
        app = baseline_app(await start(serving(host.app)), await start(http_client(self.proxy_url)))
        http = await start(agent_client(await start(serving(app))))
        return Runner("Plain loop", Chat(self.proxy, http), host)
