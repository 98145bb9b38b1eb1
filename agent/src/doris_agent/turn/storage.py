"""One turn's dealings with the database. Whatever fails, the turn goes on with what it has."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from decimal import Decimal

import logfire

from doris_agent.agent.pictures import picture
from doris_agent.agent.screen import Screen
from doris_agent.memory.archive import Forgetting
from doris_agent.memory.conversation import Conversation, Erasure
from doris_agent.memory.revision import Revision
from doris_agent.message import Message
from doris_agent.policy.situation import Situation
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.erasure import Eraser, Version
from doris_agent.store.history import Conversations
from doris_agent.store.leases import Lease, LeaseLost
from doris_agent.store.memory import MemoryRepository
from doris_agent.store.rows import stored_state
from doris_agent.turn import phrases
from doris_agent.turn.record import TurnRecord
from doris_agent.turn.services import Services

_POLL_SECONDS = 0.1
_RELEASE_SECONDS = 1  # If it takes longer, the lease is left to lapse.


class ConversationBusy(Exception):
    """An earlier turn kept the conversation for longer than this one can wait."""


class TurnStorage:
    """Each method that writes says whether it did."""

    def __init__(self, services: Services, message: Message) -> None:
        self.memory = MemoryRepository(services.history.database, message.user_id)
        self.eraser = Eraser(services.history.database, message.user_id)
        self._history = services.history
        self._leases = services.leases
        self._caps = services.caps
        self._message = message
        self._lease = Lease(message)
        self._may_write = False

    @asynccontextmanager
    async def lease_scope(self) -> AsyncIterator[None]:
        """However the turn ends, a lease that it still holds is released here."""
        try:
            yield
        finally:
            with _going_on_if_refused(), suppress(TimeoutError, LeaseLost):
                async with asyncio.timeout(_RELEASE_SECONDS):
                    await self._leases.release(self._lease)

    async def take_the_conversation(self, patience: float, screen: Screen) -> None:
        """Waits behind the running turn, and behind any message that was sent before this one."""
        with _going_on_if_refused():
            is_free = await self._leases.take(self._lease)
            if not is_free:
                await self._wait_in_line(patience, screen)
            self._may_write = True

    async def _wait_in_line(self, patience: float, screen: Screen) -> None:
        try:
            await self._leases.stand_in_line(self._lease)
            with screen.step("queue"):
                for _ in range(round(patience / _POLL_SECONDS)):
                    await asyncio.sleep(_POLL_SECONDS)
                    if await self._leases.take(self._lease):
                        return
                    await self._leases.stand_in_line(self._lease)
                raise ConversationBusy
        finally:
            await asyncio.shield(self._leases.leave_the_line(self._lease))

    async def load(self) -> Situation:
        opened = [await picture(url) for url in self._message.photos]
        photos = tuple(photo for photo in opened if photo)
        with _going_on_if_refused():
            facts, stored = await asyncio.gather(
                self.memory.facts(), self._history.conversations(self._message)
            )
            conversation = _without_a_stale_question(stored)
            return Situation(
                self._message, photos, tuple(facts), conversation, stored.past, stored.recent
            )
        self._may_write = False  # Or an empty state would replace the one that could not be read.
        return Situation(self._message, photos, is_memory_readable=False)

    async def cap_reached(self) -> str:
        return await self._caps.reached(self._message.day, self._message.user_id)

    async def save_message(self) -> bool:
        """It comes before any slow work, so that a kill loses nothing that the person said."""
        with _going_on_if_refused():
            if self._may_write:
                await self._history.begin(self._lease)
                return True
        self._may_write = False
        return False

    async def save_facts(self, revision: Revision) -> set[str] | None:
        """Returns the keys that a later message had already settled, or None if it failed."""
        with _going_on_if_refused():
            if self._may_write:
                stated = [*revision.repeated, *revision.added]
                return await self.memory.save(stated, revision.withdrawn_keys, self._lease)
        return None

    async def save_limits(self, conversation: Conversation) -> None:
        with _going_on_if_refused():
            if self._may_write:
                await self._history.keep(self._lease, conversation)

    async def erase(self, erasure: Erasure) -> bool:
        """It goes on to the end even if the person leaves."""
        with _going_on_if_refused():
            if erasure == "everything":
                await asyncio.shield(self.eraser.everything())
            else:
                await asyncio.shield(self.eraser.conversation(self._message.conversation_id))
            return True
        return False

    async def forget(self, forgetting: Forgetting, read_at: Version) -> bool:
        """Raises `ChangedMeanwhile` if there is more to read first."""
        with _going_on_if_refused():
            if self._may_write:
                await self.eraser.subject(forgetting, read_at, self._lease, phrases.ASKED_TO_FORGET)
                return True
        return False

    async def save_answer(self, record: TurnRecord) -> bool:
        with _going_on_if_refused():
            if self._may_write:
                await self._history.finish(self._lease, record.ending())
                state = stored_state(record.conversation) if record.conversation else None
                await self._leases.release(self._lease, next_state=state)
                return True
        return False

    async def save_spending(self, cost_by_model: Mapping[str, Decimal]) -> None:
        await self._caps.add(self._message.day, self._message.user_id, cost_by_model)


def _without_a_stale_question(stored: Conversations) -> Conversation:
    """Only the very next message can say yes to an erasure."""
    was_just_asked = stored.past and stored.past[-1].outcome == "asked to erase"
    return stored.state if was_just_asked else stored.state.but(asked_to_erase=None)


@contextmanager
def _going_on_if_refused() -> Iterator[None]:
    """Logs an outage or a lost lease, and goes on with the code after the block."""
    try:
        yield
    except StoreUnavailable as error:
        logfire.error("the database is unavailable: {cause}", cause=str(error))
    except LeaseLost:
        logfire.warn("nothing more is saved: the conversation was erased, or another turn has it")
