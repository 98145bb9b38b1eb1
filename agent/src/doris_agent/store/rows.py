"""From rows to the types that the rest of the code works with, and back."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json
from sqlmodel import col

from doris_agent.catalog.item import Card, Item
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.past import PastTurn
from doris_agent.memory.plan import Plan
from doris_agent.memory.traces import Trace
from doris_agent.message import BRASILIA
from doris_agent.store.tables import FactRow, PlanRow, TurnRow

AnyRow = Any  # Some of the columns of a turn, by name.
CARDS = TypeAdapter(Sequence[Card])
_ITEMS = TypeAdapter(tuple[Item, ...])
_CONVERSATION = TypeAdapter(Conversation)
_PLAN = TypeAdapter(Plan)

PAST_TURN_COLUMNS = (
    col(TurnRow.id),
    col(TurnRow.conversation_id),
    col(TurnRow.created_at),
    col(TurnRow.message),
    col(TurnRow.answer),
    col(TurnRow.cards),
    col(TurnRow.outcome),
    col(TurnRow.plan_id),
    col(TurnRow.is_kept_apart),
)
TRACE_COLUMNS = (
    col(TurnRow.conversation_id),
    col(TurnRow.plan_id),
    col(TurnRow.message),
    col(TurnRow.cards),
    col(TurnRow.brief),
)


def past_turn(row: AnyRow) -> PastTurn:
    return PastTurn(
        id=row.id,
        at=in_utc(row.created_at),
        message=row.message,
        answer=row.answer,
        cards=tuple(CARDS.validate_json(row.cards)),
        conversation_id=row.conversation_id,
        outcome=row.outcome or "",
        plan_id=row.plan_id,
        is_kept_apart=row.is_kept_apart,
    )


def trace(row: AnyRow) -> Trace:
    terms: tuple[str, ...] | None = None
    if row.brief:
        brief = json.loads(row.brief)
        terms = ()
        for each in (brief, *brief.get("other_plans", [])):
            terms += (*each.get("notes", []), *each.get("avoid", []), each.get("wearer", ""))
    card_ids = frozenset(card["item"]["id"] for card in json.loads(row.cards))
    return Trace(row.conversation_id, row.plan_id, row.message, card_ids, terms)


def conversation_state(stored: str | None) -> Conversation:
    return _CONVERSATION.validate_json(stored) if stored else Conversation()


def stored_state(conversation: Conversation) -> str:
    return _CONVERSATION.dump_json(conversation, exclude_defaults=True).decode()


def plan(row: PlanRow) -> Plan:
    state = _PLAN.validate_json(row.state)
    return replace(state, id=row.id, name=row.name, wearer=row.wearer, day=row.day)


def plan_columns(plan: Plan) -> dict[str, Any]:
    state = replace(plan, id="", name="", wearer="", day="")
    return {
        "name": plan.name,
        "wearer": plan.wearer,
        "day": plan.day,
        "is_lasting": plan.is_lasting,
        "state": _PLAN.dump_json(state, exclude_defaults=True).decode(),
    }


def fact(row: FactRow) -> Fact:
    return Fact(
        kind=row.kind,
        value=row.value,
        stance=row.stance,
        quote=row.quote,
        about=row.about or "",
        quantity=row.quantity,
        paid=row.paid,
        plan_id=row.plan_id or "",
        items=_ITEMS.validate_json(row.items) if row.items else (),
        updated_at=in_utc(row.updated_at),
    )


def fact_row(user_id: str, fact: Fact, updated_at: datetime) -> FactRow:
    return FactRow(
        user_id=user_id,
        key=fact.key,
        kind=fact.kind,
        value=fact.value,
        stance=fact.stance,
        quote=fact.quote,
        updated_at=updated_at,
        about=fact.about,
        quantity=fact.quantity,
        paid=str(fact.paid) if fact.paid else None,
        plan_id=fact.plan_id or None,
        items=_ITEMS.dump_json(fact.items, exclude_defaults=True).decode(),
    )


def as_json(value: object) -> str:
    return to_json(value).decode()


def in_utc(moment: datetime) -> datetime:
    """SQLite keeps no time zone, so a bare time is taken as UTC."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, BRASILIA).astimezone(UTC)
