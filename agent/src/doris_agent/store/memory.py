"""All that is kept about one person: their facts and past turns, and the means to export or erase them."""

import json
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import logfire
from pydantic import TypeAdapter
from sqlalchemy import bindparam
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlmodel import col, delete, select, update

from doris_agent.catalog.item import Item
from doris_agent.memory.conversation import PastTurn
from doris_agent.memory.facts import Fact
from doris_agent.memory.recall import Vector
from doris_agent.message import BRASILIA, now
from doris_agent.store.database import Database
from doris_agent.store.history import PAST_TURN, Lease, LeaseLost, in_utc, past_turn
from doris_agent.store.tables import ConversationRow, FactRow, TurnRow

_ITEMS = TypeAdapter(tuple[Item, ...])
_JSON_COLUMNS = (
    "cards",
    "ledger",
    "transcript",
    "brief",
    "displaced_facts",
    "incidents",
    "state",
    "items",
)
_TURNS_SEARCHED = 500


@dataclass(frozen=True)
class MemoryRepository:
    database: Database
    user_id: str

    async def facts(self) -> list[Fact]:
        """Oldest first."""
        query = (
            select(FactRow).where(FactRow.user_id == self.user_id).order_by(col(FactRow.updated_at))
        )
        return [_fact(row) for row in await self.database.read(query)]

    async def save(
        self, added: Sequence[Fact], removed: Sequence[Fact] = (), lease: Lease | None = None
    ) -> None:
        """In one transaction. A row is one subject, so tastes told at once in two conversations are both kept."""

        async def write(connection: AsyncConnection) -> None:
            if lease and not await connection.scalar(
                select(ConversationRow.id).where(lease.holds).with_for_update()
            ):
                raise LeaseLost
            if removed:
                theirs = delete(FactRow).where(col(FactRow.user_id) == self.user_id)
                await connection.execute(
                    theirs.where(col(FactRow.subject).in_([fact.subject for fact in removed]))
                )
            if rows := [self._row(fact, order) for order, fact in enumerate(added)]:
                new, key = self.database.upsert(FactRow), ["user_id", "subject"]
                values = {name: new.excluded[name] for name in rows[0]}
                await connection.execute(
                    new.on_conflict_do_update(index_elements=key, set_=values), rows
                )

        await self.database.transaction(write)

    def _row(self, fact: Fact, order: int) -> dict[str, Any]:
        return fact.model_dump() | {
            "user_id": self.user_id,
            "subject": fact.subject,
            "items": _ITEMS.dump_json(fact.items, exclude_defaults=True).decode(),
            "updated_at": (fact.updated_at or now()) + timedelta(microseconds=order),
        }

    async def turns(
        self, since: date | None, until: date | None, model: str
    ) -> tuple[list[PastTurn], dict[int, Vector]]:
        """Their latest answered turns of those days, in any conversation, and any embeddings by that model."""
        query = select(*PAST_TURN).add_columns(col(TurnRow.embedding), col(TurnRow.embedding_model))
        query = query.where(col(TurnRow.user_id) == self.user_id, col(TurnRow.answer) != "")
        if since:
            query = query.where(col(TurnRow.created_at) >= start_of(since))
        if until and until < now().date():
            query = query.where(col(TurnRow.created_at) < start_of(until) + timedelta(days=1))
        rows = (
            await self.database.read(query.order_by(col(TurnRow.id).desc()).limit(_TURNS_SEARCHED))
        ).all()
        vectors: dict[int, Vector] = {
            r.id: array("f", r.embedding) for r in rows if r.embedding_model == model
        }
        return [past_turn(row) for row in rows], vectors

    async def keep_embeddings(self, model: str, vectors: Mapping[int, Vector]) -> None:
        if rows := [
            {"turn": turn, "vector": array("f", vector).tobytes()}
            for turn, vector in vectors.items()
        ]:
            each = update(TurnRow).where(col(TurnRow.id) == bindparam("turn"))
            await self.database.transaction(
                lambda db: db.execute(
                    each.values(embedding=bindparam("vector"), embedding_model=model), rows
                )
            )

    async def export(self) -> dict[str, Any]:
        export: dict[str, Any] = {"user": self.user_id}
        for name, table in (
            ("facts", FactRow),
            ("turns", TurnRow),
            ("conversations", ConversationRow),
        ):
            rows = await self.database.read(
                select(table).where(table.user_id == self.user_id), seconds=60
            )
            export[name] = [
                {column: _readable(column, row[column]) for column in row}
                for row in rows.mappings()
            ]
        return export

    async def erase(self, conversation_id: str | None = None) -> int:
        """Everything, or one conversation. Returns the number of rows removed."""
        # Conversations go first: with them go the leases, without which no running turn can write.
        conversations = delete(ConversationRow).where(col(ConversationRow.user_id) == self.user_id)
        turns = delete(TurnRow).where(col(TurnRow.user_id) == self.user_id)
        statements = [
            conversations,
            turns,
            delete(FactRow).where(col(FactRow.user_id) == self.user_id),
        ]
        if conversation_id:
            statements = [
                conversations.where(col(ConversationRow.id) == conversation_id),
                turns.where(col(TurnRow.conversation_id) == conversation_id),
            ]

        async def remove(connection: AsyncConnection) -> int:
            return sum([(await connection.execute(statement)).rowcount for statement in statements])

        removed = await self.database.transaction(remove, seconds=30)
        if not await self.database.scrub():
            logfire.error(
                "erased rows remain in SQLite's log, as a reader holds it; run `memory erase` again"
            )
        return removed


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, BRASILIA).astimezone(UTC)


def _fact(row: Any) -> Fact:
    stored = {
        "about": row.about or "",
        "items": json.loads(row.items or "[]"),
        "updated_at": in_utc(row.updated_at),
    }
    return Fact(
        kind=row.kind, value=row.value, stance=row.stance, quote=row.quote, day=row.day, **stored
    )


def _readable(column: str, value: Any) -> Any:
    if isinstance(value, date):
        return (in_utc(value) if isinstance(value, datetime) else value).isoformat()
    if isinstance(value, bytes):
        return array("f", value).tolist()
    return json.loads(value) if value and column in _JSON_COLUMNS else value
