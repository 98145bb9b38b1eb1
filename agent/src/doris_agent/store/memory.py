"""What is kept about a person: their facts, and the means to export or erase it all."""

import json
from array import array
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlmodel import col, delete, select

from doris_agent.domain.fact import Fact
from doris_agent.store.database import Database
from doris_agent.store.tables import ConversationRow, FactRow, TurnRow

_TABLES: dict[str, type[FactRow | TurnRow | ConversationRow]] = {
    "facts": FactRow,
    "turns": TurnRow,
    "conversations": ConversationRow,
}


@dataclass(frozen=True)
class Memory:
    database: Database

    async def facts(self, user_id: str) -> list[Fact]:
        """Oldest first."""
        query = select(FactRow.kind, FactRow.value, FactRow.stance, FactRow.quote).where(FactRow.user_id == user_id)
        rows = await self.database.run(query.order_by(col(FactRow.updated_at)))
        return [Fact(**row) for row in rows.mappings()]

    async def apply(self, user_id: str, change: Fact) -> None:
        """One row a subject, so tastes told at once in several conversations are all kept."""
        if change.kind == "everything":
            await self._delete(user_id, FactRow, TurnRow)
        elif change.stance == "forget":
            theirs = delete(FactRow).where(col(FactRow.user_id) == user_id)
            await self.database.run(theirs.where(col(FactRow.subject) == change.subject))
        else:
            values = {**change.model_dump(), "updated_at": datetime.now(UTC)}
            await self.database.run(
                self.database.upsert(FactRow)
                .values(user_id=user_id, subject=change.subject, **values)
                .on_conflict_do_update(index_elements=["user_id", "subject"], set_=values)
            )

    async def export(self, user_id: str) -> dict[str, Any]:
        export: dict[str, Any] = {"user": user_id}
        for name, table in _TABLES.items():
            rows = await self.database.run(select(table).where(table.user_id == user_id))
            export[name] = [{column: _readable(column, row[column]) for column in row} for row in rows.mappings()]
        return export

    async def erase(self, user_id: str) -> int:
        """Returns the number of rows removed."""
        return await self._delete(user_id, *_TABLES.values())

    async def _delete(self, user_id: str, *tables: type[FactRow | TurnRow | ConversationRow]) -> int:
        statements = (delete(table).where(col(table.user_id) == user_id) for table in tables)
        return sum([(await self.database.run(statement)).rowcount for statement in statements])


def _readable(column: str, value: Any) -> Any:
    if column in ("cards", "ledger", "transcript"):
        return json.loads(value)
    if isinstance(value, datetime):
        return value.replace(tzinfo=UTC).isoformat()
    return array("f", value).tolist() if isinstance(value, bytes) else value
