"""From rows to the types that the rest of the code works with, and back."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json
from sqlmodel import col

from doris_agent.catalog.item import Card, Item
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.past import PastTurn, TracedTurn
from doris_agent.message import BRASILIA
from doris_agent.store.tables import FactRow, TurnRow

AnyRow = Any  # Some of the columns of a turn, by name.
CARDS = TypeAdapter(Sequence[Card])
FACTS = TypeAdapter(tuple[Fact, ...])
_ITEMS = TypeAdapter(tuple[Item, ...])

PAST_TURN_COLUMNS = (
    col(TurnRow.id),
    col(TurnRow.conversation_id),
    col(TurnRow.created_at),
    col(TurnRow.message),
    col(TurnRow.answer),
    col(TurnRow.cards),
    col(TurnRow.outcome),
)
TRACED_TURN_COLUMNS = (
    *PAST_TURN_COLUMNS,
    col(TurnRow.brief),
    col(TurnRow.displaced_facts),
    col(TurnRow.transcript),
    col(TurnRow.incidents),
)


class _ChangeWords(BaseModel):
    value: str = ""
    about: str = ""


class _BriefWords(BaseModel):
    """The free text in a stored brief of any release."""

    notes: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    wearer: str = ""
    memory: tuple[_ChangeWords, ...] = ()


def past_turn(row: AnyRow) -> PastTurn:
    return PastTurn(
        id=row.id,
        at=in_utc(row.created_at),
        message=row.message,
        answer=row.answer,
        cards=tuple(CARDS.validate_json(row.cards)),
        conversation_id=row.conversation_id,
        outcome=row.outcome or "",
    )


def traced_turn(row: AnyRow) -> TracedTurn:
    brief = _BriefWords.model_validate_json(row.brief or "{}")
    records = (row.transcript, row.incidents, row.displaced_facts)
    return TracedTurn(
        turn=past_turn(row),
        notes=brief.notes,
        avoid=brief.avoid,
        wearer=brief.wearer,
        changes=tuple(f"{change.about} {change.value}".strip() for change in brief.memory),
        displaced=FACTS.validate_json(row.displaced_facts or "[]"),
        records=" ".join(filter(None, records)),
    )


def conversation_state(stored: str | None) -> Conversation:
    return Conversation.model_validate_json(stored) if stored else Conversation()


def stored_state(conversation: Conversation) -> str:
    return conversation.model_dump_json(exclude_defaults=True)


def fact(row: FactRow) -> Fact:
    return Fact(
        kind=row.kind,
        value=row.value,
        stance=row.stance,
        quote=row.quote,
        about=row.about or "",
        day=row.day,
        month=row.month or "",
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
        day=fact.day,
        month=fact.month or None,
        items=_ITEMS.dump_json(fact.items, exclude_defaults=True).decode(),
    )


def as_json(value: object) -> str:
    return to_json(value).decode()


def in_utc(moment: datetime) -> datetime:
    """SQLite keeps no time zone, so a bare time is taken as UTC."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, BRASILIA).astimezone(UTC)
