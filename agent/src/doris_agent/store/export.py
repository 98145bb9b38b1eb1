"""Every row that is kept about one person."""

import json
from array import array
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self, TypeVar

from sqlalchemy.orm import class_mapper
from sqlmodel import SQLModel, select

from doris_agent.store.database import Database
from doris_agent.store.rows import in_utc
from doris_agent.store.tables import ConversationRow, FactRow, PlanRow, TurnRow

PersonalRow = TypeVar("PersonalRow", FactRow, PlanRow, TurnRow, ConversationRow)
_JSON_COLUMNS = {
    *("cards", "transcript", "brief", "displaced_facts", "incidents"),
    *("state", "items", "claims"),
}


@dataclass(frozen=True)
class Export:
    user_id: str
    facts: list[FactRow]
    plans: list[PlanRow]
    turns: list[TurnRow]
    conversations: list[ConversationRow]

    @classmethod
    async def of(cls, database: Database, user_id: str) -> Self:
        return cls(
            user_id,
            facts=await _rows(database, FactRow, user_id),
            plans=await _rows(database, PlanRow, user_id),
            turns=await _rows(database, TurnRow, user_id),
            conversations=await _rows(database, ConversationRow, user_id),
        )

    def as_json(self) -> dict[str, Any]:
        """What `doris-agent memory export` prints."""
        return {
            "user": self.user_id,
            "facts": [*map(_readable, self.facts)],
            "plans": [*map(_readable, self.plans)],
            "turns": [*map(_readable, self.turns)],
            "conversations": [*map(_readable, self.conversations)],
        }


async def _rows(database: Database, table: type[PersonalRow], user_id: str) -> list[PersonalRow]:
    stored = await database.read(select(table).where(table.user_id == user_id), seconds=60)
    return list(stored)


def _readable(row: SQLModel) -> dict[str, Any]:
    """The keys are the names of the columns."""
    columns = class_mapper(type(row)).columns
    return {
        column.name: _readable_value(column.name, getattr(row, attribute))
        for attribute, column in columns.items()
    }


def _readable_value(column: str, value: Any) -> Any:
    match value:
        case datetime():
            return in_utc(value).isoformat()
        case date():
            return value.isoformat()
        case bytes():
            return array("f", value).tolist()
        case str() if value and column in _JSON_COLUMNS:
            return json.loads(value)
    return value
