import asyncio
from dataclasses import dataclass

from rich.console import Console

from doris_sandbox.bench.script import LINES, Line
from doris_sandbox.chat import Chat, Exchange
from doris_sandbox.host import LocalHost
from doris_sandbox.proxy import Conversation

console = Console(width=160)


@dataclass(frozen=True)
class Subject:
    """An agent under test, with a model host of its own."""

    name: str
    chat: Chat
    host: LocalHost

    def open(self, line: Line, tag: object) -> Conversation:
        users = self.chat.proxy.shop.users
        return self.chat.proxy.open(f"{users[line.person % len(users)].user_id}__{self.name}-{tag}")

    async def warm_up(self, workers: int) -> None:
        """With no latency, so that no measured turn pays for a lazy import or for the sandbox's drawings."""
        proxy, paces = self.chat.proxy, (self.chat.proxy.latency, self.host.seconds)
        proxy.latency = self.host.seconds = 0
        lines = [line for line in LINES if not line.is_follow_up] * workers
        await asyncio.gather(
            *(self.visit(line, f"warm-{number}") for number, line in enumerate(lines))
        )
        proxy.latency, self.host.seconds = paces

    async def visit(self, line: Line, tag: object) -> Exchange:
        """One turn of a new person, of which the sandbox keeps nothing."""
        conversation = self.open(line, tag)
        exchange = await self.chat.say(conversation, line.text)
        del self.chat.proxy.conversations[conversation.id]
        self.host.requests.clear()
        return exchange
