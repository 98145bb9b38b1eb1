"""One turn's dealings with the database. Whatever fails, the turn goes on with what it has."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from decimal import Decimal

import logfire

from doris_agent.agent.pictures import picture
from doris_agent.agent.screen import Screen
from doris_agent.memory.conversation import Conversation, Erasure
from doris_agent.memory.forgetting import Forgetting
from doris_agent.memory.plan import Plan
from doris_agent.memory.plan_edit import PlanEdit
from doris_agent.memory.revision import Revision
from doris_agent.message import Message
from doris_agent.policy.situation import Situation
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.erasure import Erased, Eraser
from doris_agent.store.history import SoFar
from doris_agent.store.leases import Lease, LeaseLost
from doris_agent.store.memory import MemoryRepository
from doris_agent.store.plans import PlanRepository
from doris_agent.store.rows import stored_state
from doris_agent.store.subjects import Reading, SubjectEraser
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
        self.subjects = SubjectEraser(services.history.database, message.user_id)
        self._plans = PlanRepository(services.history.database, message.user_id)
        self._operators_links = services.instructions.links
        self._history = services.history
        self._leases = services.leases
        self._caps = services.caps
        self._message = message
        self._lease = Lease(message)
        self._may_write = False
        self._stored_plans: set[str] = set()  # The ids of those that it has read or added.
        self._vanished_plans: set[str] = set()  # Of those, the ones deleted by another turn since.
        self._plan_id: str | None = None  # The one that this turn's row points at.

    @property
    def may_write(self) -> bool:
        return self._may_write

    def has_vanished(self, plan: Plan) -> bool:
        return plan.id in self._vanished_plans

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
            facts, so_far = await asyncio.gather(
                self.memory.facts(), self._history.so_far(self._message)
            )
            listing = await self._plans.listing(self._message, so_far.past)
            self._stored_plans = {recap.plan.id for recap in listing.plans}
            return Situation(
                message=self._message,
                photos=photos,
                facts=tuple(facts),
                conversation=_without_a_stale_question(so_far),
                past=so_far.past,
                plans=listing.plans,
                plan_id=so_far.past[-1].plan_id if so_far.past else None,
                plans_not_listed=listing.not_listed,
                operators_links=self._operators_links,
            )
        self._may_write = False  # Or an empty state would replace the one that could not be read.
        return Situation(self._message, photos, is_memory_readable=False)

    async def cap_reached(self) -> str:
        return await self._caps.reached(self._message.day, self._message.user_id)

    async def save_message(self, situation: Situation) -> bool:
        """It comes before any slow work, so that a kill loses nothing that the person said."""
        with _going_on_if_refused():
            if self._may_write:
                # A blank plan has no row yet. If this turn gives it one, it points there already.
                self._plan_id = situation.plan.id
                is_kept_apart = situation.is_kept_apart
                await self._history.begin(self._lease, self._plan_id, is_kept_apart=is_kept_apart)
                return True
        self._may_write = False
        return False

    async def keep_apart(self) -> None:
        with _going_on_if_refused():
            if self._may_write:
                await self._history.keep_apart(self._message)

    async def save_facts(self, revision: Revision) -> set[str] | None:
        """Returns the keys that a later message had already settled, or None if it failed."""
        with _going_on_if_refused():
            if self._may_write:
                stated = [*revision.repeated, *revision.added]
                return await self.memory.save(stated, revision.withdrawn_keys, self._lease)
        return None

    async def save_conversation(self, conversation: Conversation) -> None:
        with _going_on_if_refused():
            if self._may_write:
                await self._history.keep(self._lease, conversation)

    async def save_plan(self, edit: PlanEdit) -> Plan | None:
        """Returns the plan as it is then stored, or None if it is not."""
        with _going_on_if_refused():
            if not self._may_write:
                return None
            if edit.after.id in self._stored_plans:
                stored = await self._plans.edit(edit, self._lease)
                if stored is None:
                    self._vanished_plans.add(edit.after.id)
                return stored
            await self._plans.add(edit.after, self._lease)
            self._stored_plans.add(edit.after.id)
            return edit.after
        return None

    async def remove_plans(self, plans: Sequence[Plan]) -> bool:
        with _going_on_if_refused():
            if self._may_write:
                await self._plans.remove([plan.id for plan in plans], self._lease)
                return True
        return False

    async def point_at(self, plan: Plan) -> None:
        with _going_on_if_refused():
            if self._may_write and plan.id != self._plan_id:
                self._plan_id = plan.id
                await self._history.point_at(self._lease, plan.id)

    def _if_stored(self, plan_id: str | None) -> str | None:
        """A turn that ends on a blank plan, or on one that is gone, points at nothing."""
        return plan_id if plan_id in self._stored_plans - self._vanished_plans else None

    async def erase(self, erasure: Erasure) -> Erased | None:
        """It goes on to the end even if the person leaves."""
        with _going_on_if_refused():
            if erasure == "everything":
                return await asyncio.shield(self.eraser.everything())
            return await asyncio.shield(self.eraser.conversation(self._message.conversation_id))
        return None

    async def blank_the_request(self) -> bool:
        with _going_on_if_refused():
            await self.subjects.blank(self._message)
            return True
        return False

    async def forget(self, reading: Reading, forgetting: Forgetting) -> Erased | None:
        """Raises `ChangedMeanwhile` if there is more to read first."""
        with _going_on_if_refused():
            if self._may_write:
                return await self.subjects.subject(reading, forgetting, self._lease)
        return None

    async def was_shut_out(self) -> bool:
        """Whether it may store nothing because something was erased since its message was sent."""
        with _going_on_if_refused():
            if self._may_write:
                return await self._leases.was_overtaken(self._lease)
        return False

    async def save_answer(self, record: TurnRecord) -> bool:
        if edit := record.plan_edit:
            if edit.after != edit.before:
                await self.save_plan(edit)
            self._plan_id = edit.after.id
        with _going_on_if_refused():
            if self._may_write:
                result = record.result(self._if_stored(self._plan_id))
                await self._history.finish(self._lease, result)
                state = stored_state(record.conversation) if record.conversation else None
                await self._leases.release(self._lease, next_state=state)
                return True
        return False

    async def save_spending(self, cost_by_model: Mapping[str, Decimal]) -> None:
        await self._caps.add(self._message.day, self._message.user_id, cost_by_model)


def _without_a_stale_question(stored: SoFar) -> Conversation:
    """Only the very next message can say yes to an erasure."""
    was_just_asked = stored.past and stored.past[-1].outcome == "asked to erase"
    return stored.state if was_just_asked else replace(stored.state, asked_to_erase=None)


@contextmanager
def _going_on_if_refused() -> Iterator[None]:
    """Logs an outage or a lost lease, and goes on with the code after the block."""
    try:
        yield
    except StoreUnavailable as error:
        logfire.error("the database is unavailable: {cause}", cause=str(error))
    except LeaseLost:
        logfire.warn("nothing more is saved: the conversation was erased, or another turn has it")
