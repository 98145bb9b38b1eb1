"""Every row that is kept about one person."""

import json
from array import array
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self, TypeVar

from pydantic_core import to_jsonable_python
from sqlalchemy.orm import class_mapper
from sqlmodel import SQLModel, select

from doris_agent.memory.plan import Listed
from doris_agent.store import rows
from doris_agent.store.database import Database
from doris_agent.store.tables import ConversationRow, FactRow, PlanRow, TurnRow

PersonalRow = TypeVar("PersonalRow", FactRow, PlanRow, TurnRow, ConversationRow)
_JSON_COLUMNS = {"cards", "transcript", "brief", "displaced_facts", "incidents", "state", "items"}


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
        turns = sorted(self.turns, key=lambda turn: turn.id or 0)
        last_turns = {turn.conversation_id: turn for turn in turns}
        oldest_first = sorted(self.plans, key=lambda plan: plan.updated_at)
        return {
            "user": self.user_id,
            "facts": [_readable(fact) for fact in self.facts],
            "plans": [_readable_plan(plan) for plan in oldest_first],
            "turns": [_readable(turn) for turn in turns],
            "conversations": [
                _readable_conversation(row, last_turns.get(row.id)) for row in self.conversations
            ],
        }


async def _rows(database: Database, table: type[PersonalRow], user_id: str) -> list[PersonalRow]:
    stored = await database.read(select(table).where(table.user_id == user_id), seconds=60)
    return list(stored)


def _readable_plan(row: PlanRow) -> dict[str, Any]:
    """Every field, set or not. The row's counters say nothing of the person, and are left out."""
    plan = rows.plan(row)
    fields: dict[str, Any] = to_jsonable_python(plan)
    del fields["listed"]
    return fields | {
        "list": [_readable_entry(entry) for entry in plan.listed],
        "list_total": f"{plan.list_total:.2f}",
        "still_to_pay": f"{plan.still_to_pay:.2f}",
        "updated_at": rows.in_utc(row.updated_at).isoformat(),
    }


def _readable_entry(entry: Listed) -> dict[str, Any]:
    piece: dict[str, Any] = to_jsonable_python(entry.item)
    return piece | {"quantity": entry.quantity, "bought": entry.bought, "paid": f"{entry.paid:.2f}"}


def _readable_conversation(row: ConversationRow, last: TurnRow | None) -> dict[str, Any]:
    return _readable(row) | {"last_turn": last and last.id, "plan_id": last and last.plan_id}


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
            return rows.in_utc(value).isoformat()
        case bytes():
            return array("f", value).tolist()
        case str() if value and column in _JSON_COLUMNS:
            return json.loads(value)
    return value
