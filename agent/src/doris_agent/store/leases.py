"""One turn at a time in a conversation, in the order sent, across workers and replicas.

A turn needs its lease to store its message, its facts and the conversation's state. It may
complete its own row without. It does none of that if something was erased since it was sent.

Taking a lease, completing a row and erasing all take turns under the person's lock. So a turn
either began before an erasure, and stores nothing after it, or loads what the erasure left.
"""

import asyncio
import time
from dataclasses import dataclass, field
from functools import cached_property
from uuid import uuid4

from sqlalchemy import Insert, and_, bindparam
from sqlmodel import col, delete, exists, select, update
from sqlmodel.ext.asyncio.session import AsyncSession

from doris_agent.message import Message
from doris_agent.store import tombstones
from doris_agent.store.database import Database, row_of
from doris_agent.store.rows import in_utc
from doris_agent.store.tables import ConversationRow, TombstoneRow, TurnRow, WaitingRow

LEASE_SECONDS = 6  # How long a killed process can keep a conversation waiting.

# Conditions on one lease. `Lease.values` has their parameters.
IS_HELD = and_(
    col(ConversationRow.id) == bindparam("conversation"),
    col(ConversationRow.lease) == bindparam("holder"),
)
WAS_ERASED = exists().where(  # By another turn or a command, since the message was sent.
    col(TombstoneRow.digest).in_([bindparam("of_the_person"), bindparam("of_the_conversation")]),
    col(TombstoneRow.removed_at) >= bindparam("sent"),
    col(TombstoneRow.removed_by) != bindparam("holder"),
)
_HELD = select(ConversationRow.id).where(IS_HELD).with_for_update()
UPDATE_WHILE_HELD = update(ConversationRow).where(IS_HELD)


class NotYourConversation(Exception):
    """The conversation belongs to another person."""


class LeaseLost(Exception):
    """The conversation was erased, or another turn has taken it."""


class ErasedMeanwhile(Exception):
    """The message was sent before an erasure, so nothing of it may be written."""


@dataclass(frozen=True)
class Lease:
    """One turn's hold on its conversation."""

    message: Message
    token: str = field(default_factory=lambda: uuid4().hex)

    @cached_property
    def values(self) -> dict[str, object]:
        user_id = self.message.user_id
        conversation_id = self.message.conversation_id
        return {
            "conversation": conversation_id,
            "holder": self.token,
            "sent": self.message.at.timestamp(),
            "of_the_person": tombstones.of_a_person(user_id),
            "of_the_conversation": tombstones.of_a_conversation(user_id, conversation_id),
        }

    async def confirm(self, session: AsyncSession) -> None:
        """Raises `LeaseLost`, or else keeps the lease from being taken until the commit."""
        held = await session.exec(_HELD, params=self.values)
        if held.first() is None:
            raise LeaseLost

    async def shut_out_the_others(self, session: AsyncSession) -> None:
        """The person's other turns may have loaded what this one deletes, so they store no more.

        Call it first in the person's transaction. Raises `LeaseLost`.
        """
        user_id = self.message.user_id
        await self.confirm(session)
        others = update(ConversationRow).where(
            col(ConversationRow.user_id) == user_id, col(ConversationRow.lease) != self.token
        )
        await session.exec(others.values(lease=None, busy_until=0))

        # A replica whose clock is ahead may have begun a turn that was sent after our now.
        unfinished = select(TurnRow.created_at).where(
            col(TurnRow.user_id) == user_id, col(TurnRow.outcome).is_(None)
        )
        sent = [in_utc(moment).timestamp() for moment in await session.exec(unfinished)]
        removed_at = max([time.time(), *sent])
        await tombstones.lay(session, [tombstones.of_a_person(user_id)], removed_at, by=self.token)


@dataclass(frozen=True)
class Leases:
    database: Database
    _held: dict[str, str] = field(default_factory=dict)  # This process's: token to conversation.

    async def take(self, lease: Lease) -> bool:
        """Returns False while another turn has the conversation, or an earlier message waits."""
        # Noted first, so that a turn which is stopped during the write still releases it.
        self._held[lease.token] = lease.message.conversation_id
        now = time.time()
        row = {
            "id": lease.message.conversation_id,
            "user_id": lease.message.user_id,
            "busy_until": now + LEASE_SECONDS,
            "lease": lease.token,
        }
        values = row | lease.values | {"now": now}
        write = self.database.write_for(lease.message.user_id, self._taking, values)
        taking = asyncio.ensure_future(write)
        try:
            was_taken = await asyncio.shield(taking)
        except asyncio.CancelledError:
            await asyncio.wait([taking], timeout=1)  # Or that release could overtake it.
            raise
        if not was_taken:
            del self._held[lease.token]
        return bool(was_taken)

    @cached_property
    def _taking(self) -> Insert:
        """Creates the conversation with a lease, or takes the lease of one that is free."""
        an_earlier_one_waits = exists().where(
            col(WaitingRow.conversation_id) == bindparam("conversation"),
            col(WaitingRow.sent_at) < bindparam("sent"),
            col(WaitingRow.lapses_at) > bindparam("now"),
        )
        columns = ("id", "user_id", "busy_until", "lease")
        if_it_may = row_of(ConversationRow, *columns).where(~WAS_ERASED, ~an_earlier_one_waits)
        insert = self.database.upsert(ConversationRow).from_select(columns, if_it_may)
        hold = {"busy_until": insert.excluded.busy_until, "lease": insert.excluded.lease}
        is_theirs = col(ConversationRow.user_id) == insert.excluded.user_id
        is_free = col(ConversationRow.busy_until) < bindparam("now")
        return insert.on_conflict_do_update(
            index_elements=["id"], set_=hold, where=is_theirs & is_free
        )

    async def stand_in_line(self, lease: Lease) -> None:
        """Takes or renews the message's place. Raises if it can never have the conversation."""
        message = lease.message
        renewal = {"lapses_at": time.time() + LEASE_SECONDS}
        place = self.database.upsert(WaitingRow).values(
            token=lease.token,
            conversation_id=message.conversation_id,
            sent_at=message.at.timestamp(),
            **renewal,
        )
        await self.database.write(
            place.on_conflict_do_update(index_elements=["token"], set_=renewal)
        )

        its_owner = select(ConversationRow.user_id).where(
            ConversationRow.id == message.conversation_id
        )
        why_not = select(its_owner.scalar_subquery(), WAS_ERASED)
        owner, was_erased = (await self.database.read(why_not, values=lease.values)).one()
        if owner not in (None, message.user_id):
            raise NotYourConversation
        if was_erased:
            raise ErasedMeanwhile

    async def was_overtaken(self, lease: Lease) -> bool:
        """Whether something was erased since its message was sent."""
        return (await self.database.read(select(WAS_ERASED), values=lease.values)).one()

    async def leave_the_line(self, lease: Lease) -> None:
        is_theirs = col(WaitingRow.token) == lease.token
        has_lapsed = col(WaitingRow.lapses_at) < time.time()
        await self.database.write(delete(WaitingRow).where(is_theirs | has_lapsed))

    async def renew(self) -> None:
        """Extends all of this process's leases in one statement."""
        if held := dict(self._held):
            ours = update(ConversationRow).where(
                col(ConversationRow.id).in_(held.values()), col(ConversationRow.lease).in_(held)
            )
            await self.database.write(ours.values(busy_until=time.time() + LEASE_SECONDS))

    async def release(self, lease: Lease, next_state: str | None = None) -> None:
        """Frees the conversation. Its next state goes in the same statement, to save a write."""
        was_held = self._held.pop(lease.token, None)  # So it lapses, should the write fail.
        if not was_held:
            return
        free: dict[str, object] = {"busy_until": 0, "lease": None}
        if next_state is not None:
            free["state"] = next_state
        was_released = await self.database.write(UPDATE_WHILE_HELD, free | lease.values)
        if not was_released:
            raise LeaseLost
