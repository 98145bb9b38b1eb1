"""Conversations and their turns."""

import time
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter
from sqlmodel import col, insert, select, update

from doris_agent.domain.item import Card
from doris_agent.domain.ledger import Ledger, PastTurn
from doris_agent.domain.message import Message
from doris_agent.store.database import Database
from doris_agent.store.tables import ConversationRow, TurnRow

_CARDS = TypeAdapter(tuple[Card, ...])
_PAST_TURN = [col(c) for c in (TurnRow.id, TurnRow.created_at, TurnRow.message, TurnRow.answer, TurnRow.cards)]


class NotYourConversation(Exception):
    pass


@dataclass(frozen=True)
class History:
    database: Database

    async def lease(self, message: Message, seconds: float) -> bool:
        """Take the conversation for a while, unless a turn on any replica has it."""
        now, row = time.time(), ConversationRow
        taken = await self.database.run(
            self.database.upsert(row)
            .values(id=message.conversation_id, user_id=message.user_id, busy_until=now + seconds)
            .on_conflict_do_update(
                index_elements=["id"],
                set_={"busy_until": now + seconds},
                where=(col(row.user_id) == message.user_id) & (col(row.busy_until) < now),
            )
        )
        if not taken.rowcount:
            await self.check_owner(message)
        return bool(taken.rowcount)

    async def check_owner(self, message: Message) -> None:
        query = select(ConversationRow.user_id).where(ConversationRow.id == message.conversation_id)
        if (await self.database.run(query)).scalar() not in (message.user_id, None):
            raise NotYourConversation

    async def set_lease(self, conversation_id: str, until: float) -> None:
        row = ConversationRow
        await self.database.run(update(row).where(col(row.id) == conversation_id).values(busy_until=until))

    async def latest(self, conversation_id: str, count: int) -> tuple[list[PastTurn], Ledger]:
        """The last turns, oldest first, and the ledger that they left."""
        query = _newest(count, TurnRow.ledger).where(col(TurnRow.conversation_id) == conversation_id)
        rows = (await self.database.run(query)).all()
        return [_past_turn(row) for row in reversed(rows)], Ledger.model_validate_json(rows[0].ledger if rows else "{}")

    async def begin(self, message: Message, ledger: Ledger) -> int:
        result = await self.database.run(
            insert(TurnRow)
            .values(
                conversation_id=message.conversation_id,
                user_id=message.user_id,
                created_at=datetime.now(UTC),
                message=message.text,
                ledger=ledger.model_dump_json(exclude_defaults=True),
            )
            .returning(col(TurnRow.id))
        )
        return int(result.scalar_one())

    async def finish(self, turn_id: int, answer: str, cards: Sequence[Card], ledger: Ledger, transcript: str) -> None:
        await self._update(
            turn_id,
            answer=answer,
            cards=_CARDS.dump_json(tuple(cards), exclude_defaults=True).decode(),
            ledger=ledger.model_dump_json(exclude_defaults=True),
            transcript=transcript,
        )

    async def of_person(self, user_id: str, count: int, model: str) -> list[tuple[PastTurn, Sequence[float] | None]]:
        """Their last answered turns in any conversation, newest first, with any embedding from that model."""
        query = _newest(count, TurnRow.embedding, TurnRow.embedding_model).where(
            col(TurnRow.user_id) == user_id, col(TurnRow.answer) != ""
        )
        return [
            (_past_turn(row), array("f", row.embedding) if row.embedding_model == model else None)
            for row in await self.database.run(query)
        ]

    async def keep_embedding(self, turn_id: int, model: str, vector: Sequence[float]) -> None:
        await self._update(turn_id, embedding=array("f", vector).tobytes(), embedding_model=model)

    async def _update(self, turn_id: int, **values: object) -> None:
        await self.database.run(update(TurnRow).where(col(TurnRow.id) == turn_id).values(**values))


def _newest(count: int, *columns: Any) -> Any:
    return select(*_PAST_TURN, *columns).order_by(col(TurnRow.id).desc()).limit(count)


def _past_turn(row: Any) -> PastTurn:
    at = row.created_at.replace(tzinfo=UTC)
    return PastTurn(id=row.id, at=at, message=row.message, answer=row.answer, cards=_CARDS.validate_json(row.cards))
