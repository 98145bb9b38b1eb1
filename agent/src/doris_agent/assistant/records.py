"""One turn's dealings with the database. An outage is noted once, and the turn goes on without it."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import logfire

from doris_agent.domain.fact import Fact
from doris_agent.domain.item import Card
from doris_agent.domain.ledger import Ledger, PastTurn
from doris_agent.domain.message import Message
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.history import History
from doris_agent.store.memory import Memory

_WINDOW = 6
_LEASE_SECONDS = 6  # How long a killed process can keep a conversation waiting.


class ConversationBusy(Exception):
    pass


@dataclass
class Records:
    history: History
    memory: Memory
    message: Message
    is_down: bool = False
    _turn_id: int | None = None
    _changes_saved: int = 0

    @asynccontextmanager
    async def lease(self, patience: float) -> AsyncIterator[None]:
        """One turn at a time in a conversation, across replicas."""
        with self._tolerating_outage():
            give_up_at = asyncio.get_running_loop().time() + patience
            while not await self.history.lease(self.message, _LEASE_SECONDS):
                if asyncio.get_running_loop().time() > give_up_at:
                    raise ConversationBusy
                await asyncio.sleep(0.1)
        is_over = asyncio.Event()
        keeper = asyncio.create_task(self._keep_lease(is_over))
        try:
            yield
        finally:
            is_over.set()
            await keeper

    async def _keep_lease(self, is_over: asyncio.Event) -> None:
        """Renews it until the turn is over, then frees it. If the database fails, it lapses by itself."""
        is_freed = False
        while not (is_freed or self.is_down):
            with suppress(TimeoutError):
                await asyncio.wait_for(is_over.wait(), _LEASE_SECONDS / 3)
            is_freed = is_over.is_set()
            with suppress(StoreUnavailable):
                await self.history.set_lease(
                    self.message.conversation_id, 0 if is_freed else time.time() + _LEASE_SECONDS
                )

    async def load(self) -> tuple[list[PastTurn], Ledger, list[Fact]]:
        with self._tolerating_outage():
            if not self.is_down:
                past, ledger = await self.history.latest(self.message.conversation_id, _WINDOW)
                return past, ledger, await self.memory.facts(self.message.user_id)
        return [], Ledger(), []

    async def remember(self, changes: Sequence[Fact]) -> bool:
        """Saves those that an earlier call has not, and returns whether all are now saved."""
        with self._tolerating_outage():
            while not self.is_down and self._changes_saved < len(changes):
                await self.memory.apply(self.message.user_id, changes[self._changes_saved])
                self._changes_saved += 1
        return self._changes_saved == len(changes)

    async def begin(self, ledger: Ledger) -> None:
        with self._tolerating_outage():
            self._turn_id = None if self.is_down else await self.history.begin(self.message, ledger)

    async def finish(self, answer: str, cards: Sequence[Card], ledger: Ledger, transcript: str) -> None:
        with self._tolerating_outage():
            if self._turn_id and not self.is_down:
                await self.history.finish(self._turn_id, answer, cards, ledger, transcript)

    @contextmanager
    def _tolerating_outage(self) -> Iterator[None]:
        try:
            yield
        except StoreUnavailable as error:
            self.is_down = True
            logfire.error("the database is unavailable: {cause}", cause=str(error))
