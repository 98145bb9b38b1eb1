"""An agent under test, and the means to play turns on it and weigh them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
from rich.console import Console

from doris_sandbox.bench.script import LINES, Line
from doris_sandbox.chat import Chat, Exchange
from doris_sandbox.host import LocalHost
from doris_sandbox.proxy import Conversation

console = Console(width=160)


@dataclass(frozen=True)
class Runner:
    """One agent, with a model host of its own."""

    name: str
    chat: Chat
    host: LocalHost
    workers: Sequence[psutil.Process] = ()
    database_url: str = ""

    def open(self, line: Line, tag: object) -> Conversation:
        users = self.chat.proxy.shop.users
        person = users[line.person % len(users)].user_id
        return self.chat.proxy.open(f"{person}__{self.name}-{tag}")

    async def visit(self, line: Line, tag: object) -> Exchange:
        """Plays one turn of a new person, of which the sandbox keeps nothing."""
        conversation = self.open(line, tag)
        exchange = await self.chat.say(conversation, line.text)
        del self.chat.proxy.conversations[conversation.id]
        self.host.requests.clear()
        return exchange

    async def warm_up(self) -> None:
        """Plays each scenario, so that no measured turn pays for a lazy import or a drawing."""
        lines = [line for line in LINES if not line.is_follow_up] * len(self.workers)
        with self.without_latency():
            await asyncio.gather(*(self.visit(line, f"warm-{n}") for n, line in enumerate(lines)))

    @contextmanager
    def without_latency(self) -> Iterator[None]:
        proxy_latency = self.chat.proxy.latency
        model_seconds = self.host.seconds
        self.chat.proxy.latency = 0
        self.host.seconds = 0
        try:
            yield
        finally:
            self.chat.proxy.latency = proxy_latency
            self.host.seconds = model_seconds

    def cpu_seconds(self) -> float:
        times = [worker.cpu_times() for worker in self.workers]
        return sum(each.user + each.system for each in times)

    def megabytes(self) -> list[float]:
        return [worker.memory_info().rss / 1e6 for worker in self.workers]


Play = Callable[[], Awaitable[object]]


async def cpu_of_each(plays: Mapping[str, tuple[Runner, Play]], rounds: int) -> dict[str, float]:
    """Seconds of CPU for one play of each. They alternate, so that noise falls on all alike."""
    in_a_round = 5
    seconds = dict.fromkeys(plays, 0.0)
    for _ in range(rounds):
        for name, (runner, play) in plays.items():
            before = runner.cpu_seconds()
            with runner.without_latency():
                for _ in range(in_a_round):
                    await play()
            seconds[name] += (runner.cpu_seconds() - before) / (in_a_round * rounds)
    return seconds


def end_of(turn: Exchange) -> float:
    return float(turn.events[-1]["at"])
