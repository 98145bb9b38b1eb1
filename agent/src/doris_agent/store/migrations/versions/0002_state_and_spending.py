"""A conversation's state and its lease's owner, richer facts, each turn's figures, and spending."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_NEW_COLUMNS: dict[str, dict[str, Any]] = {
    "conversation": {"lease": sa.String, "state": sa.String},
    "fact": {"about": sa.String, "day": sa.Date, "items": sa.String},
    "turn": {
        **dict.fromkeys(("brief", "displaced_facts", "incidents", "outcome"), sa.String),
        **dict.fromkeys(("first_word_seconds", "seconds"), sa.Float),
    },
}
_BATCH = 500


def upgrade() -> None:
    for table, columns in _NEW_COLUMNS.items():
        for name, kind in columns.items():
            op.add_column(table, sa.Column(name, kind))
    op.create_index("ix_turn_created_at", "turn", ["created_at"])
    op.create_table(
        "spending",
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("payer", sa.String, primary_key=True),
        sa.Column("model", sa.String, primary_key=True),
        sa.Column("dollars", sa.Float, nullable=False),
    )
    _move_ledgers()


def _move_ledgers() -> None:
    database = op.get_bind()
    ids = database.scalars(sa.text("SELECT id FROM conversation")).all()
    turns = sa.text(
        "SELECT conversation_id, message, cards, ledger FROM turn WHERE conversation_id IN :ids "
        "ORDER BY conversation_id, id"
    ).bindparams(sa.bindparam("ids", expanding=True))
    update = sa.text("UPDATE conversation SET state = :state WHERE id = :id")
    for start in range(0, len(ids), _BATCH):
        rows = database.execute(turns, {"ids": ids[start : start + _BATCH]})
        conversations = groupby(rows, lambda row: row.conversation_id)
        states = [{"id": key, "state": json.dumps(_state([*own]))} for key, own in conversations]
        if states:
            database.execute(update, states)


def _state(turns: Sequence[sa.Row[Any]]) -> dict[str, object]:
    ledger = json.loads(turns[-1].ledger)
    need = ledger.get("need", {})
    items = ledger.get("items", {})
    focus = ledger.get("offer") or ledger.get("focus")
    listed = ledger.get("listed", [])
    cards = {card["item"]["id"]: card["item"] for turn in turns for card in json.loads(turn.cards)}
    cards |= {item_id: items[item_id] for item_id in [*listed, focus] if item_id in items}
    return {
        "budget": need.get("budget"),
        "avoid": [term["lineage"][-1] for term in need.get("avoid", [])],
        "wearer": "outra pessoa" if need.get("gift") else "",
        "cut": need.get("cut"),
        "figures": ledger.get("figures", []),
        "cards": cards,
        "on_screen": [item_id for item_id in listed if item_id in cards],
        "in_another_cut": [item_id for item_id in listed if item_id in cards],
        "focus": focus if focus in cards else None,
        "left_out": [items[item_id] for item_id in [ledger.get("withheld")] if item_id in items],
        "try_ons": {
            item_id: made for item_id, made in ledger.get("tryons", {}).items() if item_id in cards
        },
    }
