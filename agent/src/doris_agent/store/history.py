"""Conversations and their turns. Outside its own row a turn writes only under its lease, which an erasure ends."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, literal
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlmodel import col, delete, insert, select, update

from doris_agent.catalog.item import Card
from doris_agent.memory.conversation import Conversation, PastTurn
from doris_agent.message import Message
from doris_agent.store.database import Database
from doris_agent.store.tables import ConversationRow, TurnRow

LEASE_SECONDS = 6  # How long a killed process can keep a conversation waiting.
CARDS = TypeAdapter(Sequence[Card])
PAST_TURN = [
    col(c) for c in (TurnRow.id, TurnRow.created_at, TurnRow.message, TurnRow.answer, TurnRow.cards)
]
_WINDOW, _BATCH = 6, 500


class NotYourConversation(Exception):
    pass


class LeaseLost(Exception):
    """The conversation was erased, or another turn has taken it."""


@dataclass(frozen=True)
class Lease:
    """One turn's hold on its conversation, across workers and replicas."""

    message: Message
    token: str = field(default_factory=lambda: uuid4().hex)

    @property
    def holds(self) -> ColumnElement[bool]:
        return (col(ConversationRow.id) == self.message.conversation_id) & (
            col(ConversationRow.lease) == self.token
        )


@dataclass(frozen=True)
class History:
    database: Database
    _leases: dict[str, str] = field(
        default_factory=dict
    )  # This process's, as token to conversation id.

    async def take(self, lease: Lease) -> bool:
        """False while another turn has the conversation."""
        now, row, message = time.time(), ConversationRow, lease.message
        held = {"busy_until": now + LEASE_SECONDS, "lease": lease.token}
        is_free = (col(row.user_id) == message.user_id) & (col(row.busy_until) < now)
        new = self.database.upsert(row).values(
            id=message.conversation_id, user_id=message.user_id, **held
        )
        if await self.database.write(
            new.on_conflict_do_update(index_elements=["id"], set_=held, where=is_free)
        ):
            self._leases[lease.token] = message.conversation_id
            return True
        await self.conversation(message)
        return False

    async def renew_leases(self) -> None:
        if self._leases:
            row, leases = ConversationRow, dict(self._leases)
            ours = col(row.id).in_(leases.values()) & col(row.lease).in_(leases)
            await self.database.write(
                update(row).where(ours).values(busy_until=time.time() + LEASE_SECONDS)
            )

    def let_lapse(self, lease: Lease) -> None:
        self._leases.pop(lease.token, None)

    async def owner(self, conversation_id: str) -> str | None:
        query = select(ConversationRow.user_id).where(ConversationRow.id == conversation_id)
        return (await self.database.read(query)).scalar()

    async def conversation(self, message: Message) -> Conversation:
        query = select(ConversationRow.user_id, ConversationRow.state)
        row = (
            await self.database.read(query.where(ConversationRow.id == message.conversation_id))
        ).first()
        if row and row.user_id != message.user_id:
            raise NotYourConversation
        return Conversation.model_validate_json(row.state) if row and row.state else Conversation()

    async def window(self, message: Message) -> list[PastTurn]:
        """The conversation's first turn and its last ones, oldest first."""
        ids, number = (
            select(TurnRow.id).where(TurnRow.conversation_id == message.conversation_id),
            col(TurnRow.id),
        )
        wanted = number.in_(ids.order_by(number.desc()).limit(_WINDOW)) | number.in_(
            ids.order_by(number).limit(1)
        )
        return [
            past_turn(row)
            for row in await self.database.read(select(*PAST_TURN).where(wanted).order_by(number))
        ]

    async def begin(self, lease: Lease) -> None:
        message = lease.message
        row = TurnRow(
            conversation_id=message.conversation_id,
            user_id=message.user_id,
            created_at=message.at,
            message=message.text,
        )
        values = row.model_dump(exclude_none=True)
        literals = [literal(value, getattr(TurnRow, name).type) for name, value in values.items()]
        if_held = select(*literals).where(lease.holds).with_for_update()
        _expect_one(await self.database.write(insert(TurnRow).from_select(list(values), if_held)))

    async def finish(self, lease: Lease, **columns: object) -> None:
        message = lease.message
        begun = (col(TurnRow.conversation_id) == message.conversation_id) & (
            col(TurnRow.created_at) == message.at
        )
        _expect_one(await self.database.write(update(TurnRow).where(begun).values(**columns)))

    async def keep(
        self, lease: Lease, conversation: Conversation, *, and_release: bool = False
    ) -> None:
        values = {"state": conversation.model_dump_json(exclude_defaults=True)}
        released = {"busy_until": 0, "lease": None} if and_release else {}
        _expect_one(
            await self.database.write(
                update(ConversationRow).where(lease.holds).values(**values, **released)
            )
        )

    async def expire(self, before: datetime) -> int:
        """Removes older turns, a few at a time so that shoppers need not wait, and conversations left with none."""
        old = (
            select(TurnRow.id, TurnRow.conversation_id)
            .where(TurnRow.created_at < before)
            .limit(_BATCH)
        )
        has_turns = select(TurnRow.id).where(TurnRow.conversation_id == ConversationRow.id).exists()
        removed = 0
        while rows := (await self.database.read(old)).all():
            turn_ids, conversation_ids = zip(*rows, strict=True)
            removed += await self.database.write(
                delete(TurnRow).where(col(TurnRow.id).in_(turn_ids))
            )
            is_idle = col(ConversationRow.id).in_(conversation_ids) & (
                col(ConversationRow.busy_until) < time.time()
            )
            await self.database.write(delete(ConversationRow).where(is_idle, ~has_turns))
        return removed

    async def check(self) -> None:
        """Raises unless a turn's worth of bytes can really be written."""

        async def write_and_remove(connection: AsyncConnection) -> None:
            await connection.execute(
                insert(ConversationRow).values(id="", user_id="", busy_until=0, state="x" * 20000)
            )
            await connection.execute(delete(ConversationRow).where(col(ConversationRow.id) == ""))

        await self.database.transaction(write_and_remove)


def past_turn(row: Any) -> PastTurn:
    cards = tuple(CARDS.validate_json(row.cards))
    return PastTurn(
        id=row.id, at=in_utc(row.created_at), message=row.message, answer=row.answer, cards=cards
    )


def in_utc(moment: datetime) -> datetime:
    """SQLite keeps no time zone."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _expect_one(changed: int) -> None:
    if not changed:
        raise LeaseLost
