"""One turn at a time in a conversation, in the order sent, across workers and replicas.

A turn needs its lease to store its message, its facts and the conversation's state. It may
complete its own row without. It does none of that if something was erased since it was sent.
The statements that every turn makes are plain SQL, built once.
"""

import asyncio
import time
from dataclasses import dataclass, field
from functools import cached_property
from uuid import uuid4

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlmodel import col, delete, select, update

from doris_agent.message import Message
from doris_agent.store import tombstones
from doris_agent.store.database import Database
from doris_agent.store.tables import ConversationRow, WaitingRow

LEASE_SECONDS = 6  # How long a killed process can keep a conversation waiting.

HOLDS = "conversation.id = :conversation AND conversation.lease = :token"
WAS_ERASED = """EXISTS (
    SELECT 1 FROM tombstone
    WHERE digest IN (:person_digest, :conversation_digest)
      AND removed_at >= :sent_at AND removed_by != :token
)"""
_TAKE = text(f"""
    INSERT INTO conversation (id, user_id, busy_until, lease)
    SELECT CAST(:conversation AS VARCHAR), :person, :lapses_at, CAST(:token AS VARCHAR)
    WHERE NOT {WAS_ERASED} AND NOT EXISTS (
        SELECT 1 FROM waiting
        WHERE conversation_id = :conversation AND sent_at < :sent_at AND lapses_at > :now
    )
    ON CONFLICT (id) DO UPDATE SET busy_until = excluded.busy_until, lease = excluded.lease
    WHERE conversation.user_id = excluded.user_id AND conversation.busy_until < :now
""")
_WHY_NOT_TAKEN = text(f"""
    SELECT (SELECT user_id FROM conversation WHERE id = :conversation) AS owner,
           {WAS_ERASED} AS was_erased
""")
_WAIT = text("""
    INSERT INTO waiting (token, conversation_id, sent_at, lapses_at)
    VALUES (:token, :conversation, :sent_at, :lapses_at)
    ON CONFLICT (token) DO UPDATE SET lapses_at = excluded.lapses_at
""")
_RELEASE = text(f"""
    UPDATE conversation
    SET busy_until = 0, lease = NULL, state = coalesce(:state, state),
        last_turn = (SELECT max(id) FROM turn WHERE conversation_id = :conversation)
    WHERE {HOLDS}
""")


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
        """The parameters of `HOLDS` and `WAS_ERASED`."""
        user_id = self.message.user_id
        conversation_id = self.message.conversation_id
        return {
            "person": user_id,
            "conversation": conversation_id,
            "token": self.token,
            "sent_at": self.message.at.timestamp(),
            "person_digest": tombstones.of_a_person(user_id),
            "conversation_digest": tombstones.of_a_conversation(user_id, conversation_id),
        }

    async def confirm(self, connection: AsyncConnection) -> None:
        """Raises `LeaseLost`, or else keeps the lease from being taken until the commit."""
        held = select(ConversationRow.id).where(
            ConversationRow.id == self.message.conversation_id, ConversationRow.lease == self.token
        )
        if not await connection.scalar(held.with_for_update()):
            raise LeaseLost


@dataclass(frozen=True)
class Leases:
    database: Database
    _held: dict[str, str] = field(default_factory=dict)  # This process's: token to conversation.

    async def take(self, lease: Lease) -> bool:
        """Returns False while another turn has the conversation, or an earlier message waits."""
        # Noted first, so that a turn which is stopped during the write still releases it.
        self._held[lease.token] = lease.message.conversation_id
        taking = asyncio.ensure_future(self.database.write(_TAKE, lease.values | _times()))
        try:
            was_taken = await asyncio.shield(taking)
        except asyncio.CancelledError:
            await asyncio.wait([taking], timeout=1)  # Or that release could overtake it.
            raise
        if not was_taken:
            del self._held[lease.token]
        return bool(was_taken)

    async def stand_in_line(self, lease: Lease) -> None:
        """Takes or renews the message's place. Raises if it can never have the conversation."""
        await self.database.write(_WAIT, lease.values | _times())
        why = (await self.database.read(_WHY_NOT_TAKEN, values=lease.values)).one()
        if why.owner not in (None, lease.message.user_id):
            raise NotYourConversation
        if why.was_erased:
            raise ErasedMeanwhile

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
        was_released = await self.database.write(_RELEASE, lease.values | {"state": next_state})
        if not was_released:
            raise LeaseLost


def _times() -> dict[str, object]:
    now = time.time()
    return {"now": now, "lapses_at": now + LEASE_SECONDS}
