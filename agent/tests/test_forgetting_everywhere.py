"""Plants a subject in each stored field in turn, and then all over generated histories."""

import json
import re
from dataclasses import is_dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from itertools import count
from random import Random
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import pytest
from forgetting import (
    ask_to_forget,
    exported,
    listing,
    on_disk,
    sent_in_a_later_turn,
)
from pydantic import BaseModel
from sqlmodel import SQLModel

from doris_agent.catalog.item import Card, Item
from doris_agent.catalog.money import Budget
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.forgetting import Forgetting
from doris_agent.memory.plan import Listed, Plan
from doris_agent.message import Message, now
from doris_agent.store import rows
from doris_agent.store.export import Export
from doris_agent.store.leases import Lease, Leases
from doris_agent.store.subjects import SubjectEraser
from doris_agent.store.tables import ConversationRow, FactRow, PlanRow, TurnRow

SUBJECT = "Zuleika"
NAMES_IT = re.compile(SUBJECT, re.IGNORECASE)

# Each field

JSON_COLUMNS = {
    "FactRow.items": tuple[Item, ...],
    "PlanRow.state": Plan,
    "TurnRow.cards": tuple[Card, ...],
    "TurnRow.displaced_facts": tuple[Fact, ...],
    "ConversationRow.state": Conversation,
}
# The text that holds none of the person's words. Any other must be in an entry, or be cleared.
IDS = {
    *("FactRow.user_id", "PlanRow.user_id", "TurnRow.user_id", "ConversationRow.user_id"),
    *("PlanRow.id", "TurnRow.conversation_id", "TurnRow.plan_id", "ConversationRow.id"),
    *("ConversationRow.lease", "Card.tryon_id", "Item.id", "Plan.shown", "Plan.freed"),
    *("Conversation.on_screen", "Conversation.focus", "Conversation.try_ons"),
    *("WaitingRow.token", "WaitingRow.conversation_id", "TombstoneRow.removed_by"),
    *("FactRow.plan_id", "Fact.plan_id", "PlanRow.started_in"),
}
HASHES = {"TombstoneRow.digest", "SpendingRow.payer"}
FROM_THE_SHOP = {"Item.description", "Item.store", "Item.url", "Item.worn"}
FROM_CODE = {
    "FactRow.kind": "ban",
    "FactRow.stance": "is",
    "FactRow.paid": "1",
    "PlanRow.day": "2027-03",
    "TurnRow.outcome": "offline",
    "TurnRow.embedding_model": "a model",
    "SpendingRow.model": "a model",
}
# Each is made from entries, and goes with them, as the generated histories show.
DERIVED = {"FactRow.key": "a key", "TurnRow.embedding": b"\0" * 4}
NO_TEXT = {int: 1, float: 1.0, bool: True, Decimal: "1", datetime: now(), date: now().date()}


class Sample:
    """Fills every field, however deep, and puts the subject in one."""

    def __init__(self, user_id="", planted=None):
        self.user_id = user_id
        self.planted = planted
        self.may_hold_words = []

    def row(self, table):
        columns = self._fields(table, ())
        for name, value in columns.items():
            if f"{table.__name__}.{name}" in JSON_COLUMNS:
                columns[name] = rows.as_json(value)
        return table(**columns | ({"id": None} if table is TurnRow else {}))

    def _fields(self, model, path):
        if is_dataclass(model):
            types = get_type_hints(model)
        else:
            types = {name: f.annotation for name, f in model.model_fields.items() if not f.exclude}
        named = {name: f"{model.__name__}.{name}" for name in types}
        return {
            name: self._value(JSON_COLUMNS.get(field, types[name]), (*path, field))
            for name, field in named.items()
        }

    def _value(self, kind, path):
        origin = get_origin(kind)
        arguments = [each for each in get_args(kind) if each not in (NoneType, ...)]
        if origin is Literal:
            return arguments[0]
        if origin in (Union, UnionType):
            return [self._value(each, path) for each in arguments][0]  # noqa: RUF015
        if origin in (tuple, list):
            return [self._value(each, path) for each in arguments]
        if origin is dict:
            return {"an id": self._value(arguments[1], path)}
        if is_dataclass(kind) or issubclass(kind, BaseModel):
            return self._fields(kind, path)
        if issubclass(kind, Enum):
            return next(iter(kind))
        return self._text(path) if kind in (str, bytes) else NO_TEXT[kind]

    def _text(self, path):
        field = path[-1]
        if field.endswith(".user_id"):
            return self.user_id
        if field in IDS | HASHES | FROM_THE_SHOP:
            return f"{self.user_id} {path}"
        if field in FROM_CODE | DERIVED:
            return (FROM_CODE | DERIVED)[field]
        self.may_hold_words.append(path)
        return SUBJECT if path == self.planted else "outra coisa"


async def store(database, table_rows):
    async def add(session):
        session.add_all(table_rows)

    await database.transaction(add)


async def is_left_after_a_forgetting(database, path):
    user_id = " ".join(path)
    sample = Sample(user_id, planted=path)
    its_note = Fact(kind="note", value=SUBJECT, stance="is", quote="")
    their_rows = [sample.row(table) for table in (FactRow, PlanRow, TurnRow, ConversationRow)]
    await store(database, [*their_rows, rows.fact_row(user_id, its_note, now())])
    lease = Lease(Message(user_id, f"asking {user_id}", "esquece"))
    await Leases(database).take(lease)
    eraser = SubjectEraser(database, user_id)

    reading = await eraser.read()
    listed = {entry for entry in reading.archive.entries() if SUBJECT in entry.words}
    await eraser.subject(reading, Forgetting(reading.archive, listed), lease)

    return bool(NAMES_IT.search(str(await Export.of(database, user_id))))


async def test_every_stored_field_is_in_an_entry_is_cleared_or_holds_no_words(database):
    survey = Sample()
    for mapper in SQLModel._sa_registry.mappers:
        survey.row(mapper.class_)
    theirs = ("FactRow", "PlanRow", "TurnRow", "ConversationRow")

    uncovered = [
        path
        for path in survey.may_hold_words
        if not path[0].startswith(theirs) or await is_left_after_a_forgetting(database, path)
    ]

    assert ("PlanRow.state", "Plan.listed", "Listed.item", "Item.name") in survey.may_hold_words
    assert uncovered == []


# Generated histories


class History:
    """Each text in it is unique, and some name the subject. It knows which of them must stay."""

    def __init__(self, seed, user_id):
        self.must_stay = []
        self.rows = []
        self.kept_embeddings = 0
        self._random = Random(seed)
        self._numbers = count(1000)
        self._user_id = user_id
        for _ in range(10):
            self._add_a_fact()
        for _ in range(5):
            plan_id = self._add_a_plan()
            self._add_a_conversation(plan_id)

    def _words(self):
        token = f"coisa{next(self._numbers)}"
        return f"{token} da {SUBJECT}" if self._random.random() < 0.25 else token

    def _piece(self):
        return Item(id=f"p{next(self._numbers)}", kind="product", name=self._words(), price=10)

    def _go_together(self, *texts):
        stay = not NAMES_IT.search(" ".join(texts))
        if stay:
            self.must_stay += texts
        return stay

    def _go_apart(self, *texts):
        for text in texts:
            self._go_together(text)

    def _add_a_fact(self):
        fact = Fact(
            kind=self._random.choice(["note", "rule", "owns", "bought", "ban"]),
            value=self._words(),
            stance="is",
            quote=self._words(),
            about=self._random.choice(["", self._words()]),
            items=self._random.choice([(), (self._piece(),)]),
        )
        if self._go_together(fact.value, fact.about, *(item.name for item in fact.items)):
            self._go_apart(fact.quote)
        self.rows.append(rows.fact_row(self._user_id, fact, now()))

    def _add_a_plan(self):
        plan = Plan(
            id=f"plan{next(self._numbers)}",
            name=self._words(),
            day=f"{next(self._numbers) + 2000}-03",
            wearer=self._words(),
            budget=Budget(Decimal(next(self._numbers) + 70000)),
            budget_set_by=self._words(),
            avoid=(self._words(), self._words()),
            notes=(self._words(), self._words()),
            turned_down=(self._piece(),),
            outfit=(self._piece(), self._piece()),
            listed=(Listed(self._piece()), Listed(self._piece(), quantity=2)),
        )
        self._go_apart(plan.name, plan.day, plan.wearer, str(plan.budget.ceiling))
        self._go_apart(*plan.avoid, *plan.notes, *(item.name for item in plan.pieces))
        columns = rows.plan_columns(plan)
        self.rows.append(PlanRow(id=plan.id, user_id=self._user_id, updated_at=now(), **columns))
        return plan.id

    def _add_a_conversation(self, plan_id):
        conversation_id = f"chat{next(self._numbers)}"
        screen = Conversation(mentioned=(self._piece(),), left_out=(self._piece(),))
        for _ in range(4):
            piece = self._piece()
            self._add_a_turn(conversation_id, plan_id, piece)
            screen = screen.after_showing([piece])
        state = rows.stored_state(screen)
        self.rows.append(
            ConversationRow(id=conversation_id, user_id=self._user_id, busy_until=0, state=state)
        )

    def _add_a_turn(self, conversation_id, plan_id, piece):
        said = [f"{self._words()}." for _ in range(self._random.randint(1, 3))]
        answer = self._words()
        self._go_apart(*said)
        if self._go_together(answer, piece.name):
            self.must_stay.remove(answer)
            self.kept_embeddings += self._go_together(answer, *said)
        row = TurnRow(
            conversation_id=conversation_id,
            user_id=self._user_id,
            created_at=now() - timedelta(seconds=9000 - next(self._numbers)),
            message=" ".join(said),
            answer=answer,
            cards=rows.as_json([Card(item=piece)]),
            plan_id=plan_id,
            brief=json.dumps({"notes": [self._words()]}),
            transcript=json.dumps([self._words()]),
            displaced_facts=json.dumps([{"value": self._words()}]),
            incidents=json.dumps([["not found", self._words()]]),
            outcome="a model",
            embedding=b"\0" * 4,
        )
        self.rows.append(row)


@pytest.mark.parametrize("seed", range(4))
async def test_the_subject_goes_from_a_generated_history_and_all_else_stays(start, seed):
    world = await start(hosted=True)
    history = History(seed, world.conversation.user_id)
    await store(world.memory.database, history.rows)
    assert NAMES_IT.search(on_disk())

    await ask_to_forget(world, listing(NAMES_IT), text=f"esquece a {SUBJECT}", words=SUBJECT)

    export = await exported(world)
    turns = (await world.export())["turns"]
    assert [text for text in history.must_stay if text not in export] == []
    assert sum(bool(turn["embedding"]) for turn in turns) == history.kept_embeddings
    assert not NAMES_IT.search(export + on_disk())
    assert not NAMES_IT.search(await sent_in_a_later_turn(world, "coisa"))
