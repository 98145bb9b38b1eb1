"""Plans, which take over what conversations had settled and the dated notes; and purchases' sums.

Until now, a chat that resumed another copied its state. Such a chain of chats becomes one plan for
each wearer. The states say what holds, and the turns' briefs say who spoke of it last.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from functools import cached_property
from hashlib import sha256
from textwrap import shorten
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Json = dict[str, Any]

_PEOPLE_IN_A_BATCH = 100
_NAME_CHARACTERS = 60
_MOST_KEPT = {"notes": 20, "avoid": 60, "turned_down": 60, "shown": 60}
_STAYS_IN_THE_CHAT = (
    *("try_on_only_when_asked", "cards", "on_screen", "focus", "try_ons", "try_on_failed"),
    *("asked_to_erase", "mentioned", "left_out"),
)
_BRASILIA = timezone(timedelta(hours=-3))
_MOMENT = sa.DateTime(timezone=True)

_CONVERSATION = sa.table("conversation", *map(sa.column, ("id", "user_id", "state")))
_TURN = sa.table(
    "turn",
    *map(sa.column, ("id", "user_id", "conversation_id", "message", "cards", "brief", "outcome")),
    sa.column("created_at", _MOMENT),
)
_FACT = sa.table(
    "fact",
    *map(sa.column, ("user_id", "subject", "value", "quote", "about", "items", "day", "month")),
    sa.column("updated_at", _MOMENT),
)
_IS_DATED = _FACT.c.subject.contains("note:") & (_FACT.c.day.is_not(None) | (_FACT.c.month != ""))


def upgrade() -> None:
    plan_table = _add_the_new()
    _move_the_data(plan_table)
    op.create_index("ix_plan_newest", "plan", ["user_id", "is_lasting", "updated_at"])
    op.create_index("ix_turn_plan", "turn", ["plan_id", "id"])
    _drop_the_old()


def _add_the_new() -> sa.Table:
    op.add_column("turn", sa.Column("plan_id", sa.String))
    op.add_column("turn", _flag("is_kept_apart"))
    op.add_column("fact", sa.Column("quantity", sa.Integer, nullable=False, server_default="1"))
    op.add_column("fact", sa.Column("paid", sa.String))
    op.add_column("fact", sa.Column("plan_id", sa.String))
    return op.create_table(
        "plan",
        sa.Column("id", sa.String, primary_key=True),
        *(
            sa.Column(name, sa.String, nullable=False)
            for name in ("user_id", "name", "wearer", "day", "state", "claims")
        ),
        sa.Column("started_in", sa.String),
        _flag("is_lasting"),
        _flag("was_used_elsewhere"),
        sa.Column("updated_at", _MOMENT, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
    )


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def _drop_the_old() -> None:
    op.execute(sa.delete(_FACT).where(_IS_DATED))
    op.drop_column("fact", "day")
    op.drop_column("fact", "month")
    op.drop_index("ix_conversation_recent", "conversation")
    op.drop_column("conversation", "last_turn")
    op.drop_column("turn", "ledger")  # Migration 0002 turned it into its conversation's state.


# Reading and writing


@dataclass
class _Turn:
    id: int
    chat_id: str
    at: datetime
    message: str
    brief: Json
    cards: list[Json]
    is_kept_apart: bool
    plan_id: str | None = None


@dataclass
class _Chat:
    id: str
    state: Json
    turns: list[_Turn] = field(default_factory=list)
    resumed: list["_Chat"] = field(default_factory=list)  # Directly, or through another.

    @property
    def wearer(self) -> str:
        """The one that it ended on."""
        return str(self.state.get("wearer", ""))

    @cached_property
    def resumed_at(self) -> int:
        resuming = (turn for turn in self.turns if turn.brief.get("resumes"))
        return next(resuming, self.turns[0]).id

    def has_heard(self, turn: _Turn) -> bool:
        """Whether its state takes the turn into account: its own, or one from before the copy."""
        if turn.chat_id == self.id:
            return True
        copiers = [
            chat for chat in (self, *self.resumed) if turn.chat_id in chat.state.get("resumed", [])
        ]
        return bool(copiers) and all(turn.id < chat.resumed_at for chat in copiers)


def _move_the_data(plan_table: sa.Table) -> None:
    database = op.get_bind()
    everyone = sa.union(sa.select(_CONVERSATION.c.user_id), sa.select(_FACT.c.user_id))
    people = database.scalars(everyone).all()
    for start in range(0, len(people), _PEOPLE_IN_A_BATCH):
        batch = people[start : start + _PEOPLE_IN_A_BATCH]
        chats = _read_chats(batch)
        notes = database.execute(sa.select(_FACT).where(_FACT.c.user_id.in_(batch), _IS_DATED))
        plans = [_plan_of_a_note(note, chats[note.user_id]) for note in notes]
        for user_id, theirs in chats.items():
            plans += _plans_of_a_person(user_id, theirs)
        _write(plan_table, plans, [chat for theirs in chats.values() for chat in theirs])


def _read_chats(people: Sequence[str]) -> dict[str, list[_Chat]]:
    """Each person's chats, in the order of their last turns."""
    database = op.get_bind()
    stored = database.execute(sa.select(_CONVERSATION).where(_CONVERSATION.c.user_id.in_(people)))
    states = {row.id: json.loads(row.state or "{}") for row in stored}
    chats: dict[str, dict[str, _Chat]] = defaultdict(dict)
    turns = sa.select(_TURN).where(_TURN.c.user_id.in_(people)).order_by(_TURN.c.id)
    for row in database.execute(turns):
        theirs = chats[row.user_id]
        chat_id = row.conversation_id
        chat = theirs.pop(chat_id, None) or _Chat(chat_id, states.get(chat_id, {}))
        chat.turns.append(_turn(row, chat.turns))
        theirs[chat_id] = chat
    for theirs in chats.values():
        for chat in theirs.values():
            chat.resumed = [theirs[key] for key in chat.state.get("resumed", []) if key in theirs]
    return defaultdict(list, {person: [*theirs.values()] for person, theirs in chats.items()})


def _turn(row: sa.Row[Any], earlier: Sequence[_Turn]) -> _Turn:
    brief = json.loads(row.brief or "{}")
    needed_care = row.outcome == "care" or brief.get("needs_care", False)
    return _Turn(
        id=row.id,
        chat_id=row.conversation_id,
        at=row.created_at,
        message=row.message,
        brief=brief,
        cards=[card["item"] for card in json.loads(row.cards)],
        is_kept_apart=needed_care or any(turn.is_kept_apart for turn in earlier[-1:]),
    )


def _write(plan_table: sa.Table, plans: Sequence[Json], chats: Sequence[_Chat]) -> None:
    states = [{"id": chat.id, "state": _as_json(_screen(chat.state))} for chat in chats]
    turns = [
        {"id": turn.id, "plan": turn.plan_id, "apart": turn.is_kept_apart}
        for chat in chats
        for turn in chat.turns
        if turn.plan_id or turn.is_kept_apart
    ]
    for statement, values in (
        (plan_table.insert(), plans),
        (sa.text("UPDATE conversation SET state = :state WHERE id = :id"), states),
        (sa.text("UPDATE turn SET plan_id = :plan, is_kept_apart = :apart WHERE id = :id"), turns),
    ):
        if values:
            op.get_bind().execute(statement, values)


def _plan_row(user_id: str, origin: str, wearer: str, state: Json, at: datetime) -> Json:
    return {
        "id": sha256(repr((user_id, origin, wearer)).encode()).hexdigest()[:32],
        "user_id": user_id,
        "name": "",
        "wearer": wearer,
        "day": "",
        "state": _as_json(state),
        "claims": "{}",
        "is_lasting": False,
        "was_used_elsewhere": False,
        "updated_at": at,
        "version": 0,
    }


def _as_json(state: Json) -> str:
    return json.dumps(_settled(state), ensure_ascii=False, separators=(",", ":"))


def _settled(state: Json) -> Json:
    """Leaves out what is unset. An empty budget stays, since it says that the limit was lifted."""
    return {key: value for key, value in state.items() if value not in (None, "", [])}


# What stays in a conversation


def _screen(state: Json) -> Json:
    """A product whose price was copied from an earlier chat is left to the plan to price anew."""
    copied = state.get("priced_earlier", [])

    def at_todays_price(items: Iterable[Json]) -> list[Json]:
        return [item for item in items if not (item["id"] in copied and item.get("price"))]

    screen = {key: state[key] for key in _STAYS_IN_THE_CHAT if key in state}
    cards = {item["id"]: item for item in at_todays_price(state.get("cards", {}).values())}
    screen["cards"] = cards or None
    screen["mentioned"] = at_todays_price(state.get("mentioned", []))
    screen["left_out"] = at_todays_price(state.get("left_out", []))
    screen["priced"] = at_todays_price(state.get("outfit_without_cards", []))
    if not cards.keys() >= set(state.get("on_screen", [])):
        screen["on_screen"] = []  # An empty screen shows the plan's last cards.
    if state.get("focus") not in cards:
        screen["focus"] = None
    return screen


# From chats to plans


def _plans_of_a_person(user_id: str, chats: Sequence[_Chat]) -> Iterator[Json]:
    """Also points each turn at its plan."""
    for chain in _chains(chats):
        for wearer, turns in _turns_by_wearer(chain).items():
            ended_on_them = [chat for chat in chain if chat.wearer == wearer]
            if ended_on_them:
                state = _all_terms(ended_on_them, chain)
                at = turns[-1].at
            else:
                chat_ids = {turn.chat_id for turn in turns}
                state = _limits([chat for chat in chain if chat.id in chat_ids], chain)
                # Only a few plans with no name are listed: let them be where the last chats ended.
                at = min(chat.turns[0].at for chat in chats)
            state["shown"] = _shown(turns)
            if wearer or _settled(state):
                plan = _plan_row(user_id, chain[0].id, wearer, state, at)
                for turn in turns:
                    turn.plan_id = plan["id"]
                yield plan


def _chains(chats: Sequence[_Chat]) -> list[list[_Chat]]:
    """Groups the chats that resumed one another, branches included. The order is kept."""
    linked = {chat.id: {chat.id} for chat in chats}
    for chat in chats:
        together = linked[chat.id].union(*(linked[earlier.id] for earlier in chat.resumed))
        linked.update(dict.fromkeys(together, together))
    chains = defaultdict(list)
    for chat in chats:
        chains[min(linked[chat.id])].append(chat)
    return list(chains.values())


def _turns_by_wearer(chain: Sequence[_Chat]) -> dict[str, list[_Turn]]:
    turns = defaultdict(list)
    for chat in chain:
        for turn, wearer in _wearers(chat):
            turns[wearer].append(turn)
    return {wearer: sorted(theirs, key=lambda turn: turn.id) for wearer, theirs in turns.items()}


def _wearers(chat: _Chat) -> Iterator[tuple[_Turn, str]]:
    """Each turn's, last first. Before the final one was named, a turn's new cards tell."""
    first_shown_in = {card["id"]: turn for turn in reversed(chat.turns) for card in turn.cards}
    shown_for = chat.state.get("shown_for", {})
    by_its_cards = {
        turn.id: shown_for.get(item_id, "")
        for item_id, turn in first_shown_in.items()
        if item_id in chat.state.get("cards", {})
    }
    wearer = chat.wearer
    may_have_changed = False
    for turn in reversed(chat.turns):
        if may_have_changed:
            wearer = by_its_cards.get(turn.id, wearer)
        yield turn, wearer
        if turn.brief.get("wearer") or turn.brief.get("resumes"):
            may_have_changed = True


def _limits(chats: Sequence[_Chat], chain: Sequence[_Chat]) -> Json:
    """These bound a chat whoever the wearer was."""
    turns = _turns_of(chain)
    budget = _last_word(chats, turns, _speaks_of_money).state
    set_by = budget.get("budget_set_by", "")
    return {
        "budget": budget.get("budget"),
        "budget_set_by": set_by if _may_be_shared(set_by, turns, lambda t: [t.message]) else "",
        "freed": budget.get("freed"),
        "avoid": _still_standing("avoid", chats, turns),
        "turned_down": _pieces(_still_standing("turned_down", chats, turns), chain),
    }


def _all_terms(chats: Sequence[_Chat], chain: Sequence[_Chat]) -> Json:
    turns = _turns_of(chain)
    notes = _still_standing("notes", chats, turns)
    outfits = [chat.state["outfit"] for chat in chats if chat.state.get("outfit")]
    terms = _limits(chats, chain)
    turned_down = {item["id"] for item in terms["turned_down"]}
    outfit = [key for key in (outfits[-1] if outfits else []) if key not in turned_down]
    return terms | {
        "cut": _last_word(chats, turns, lambda brief: "cut" in brief).state.get("cut"),
        "notes": [note for note in notes if _may_be_shared(note, turns, _notes_of)],
        "outfit": _pieces(outfit, chain),
    }


def _turns_of(chats: Iterable[_Chat]) -> list[_Turn]:
    return sorted((turn for chat in chats for turn in chat.turns), key=lambda turn: turn.id)


def _speaks_of_money(brief: Json) -> bool:
    return brief.get("budget", "same") != "same" or bool(brief.get("floor"))


def _notes_of(turn: _Turn) -> list[str]:
    return list(turn.brief.get("notes", []))


def _last_word(
    chats: Sequence[_Chat], turns: Sequence[_Turn], speaks_of_it: Callable[[Json], bool]
) -> _Chat:
    """The newest of the chats that heard the last turn to speak of a matter."""
    for turn in reversed(turns):
        if speaks_of_it(turn.brief):
            heard_by = [chat for chat in chats if chat.has_heard(turn)]
            if heard_by:
                return heard_by[-1]
    return chats[-1]


def _still_standing(key: str, chats: Sequence[_Chat], turns: Sequence[_Turn]) -> list[str]:
    """All the chats' entries under that key, less those that one heard and then took back."""
    last_said_in: dict[str, _Turn] = {}
    for chat in chats:
        for entry in chat.state.get(key, []):
            last_said_in.setdefault(entry, chat.turns[-1])  # At the latest, if no brief has it.
    for turn in turns:
        for entry in last_said_in.keys() & turn.brief.get(key, []):
            last_said_in[entry] = turn

    def was_taken_back(entry: str) -> bool:
        without_it = [chat for chat in chats if entry not in chat.state.get(key, [])]
        return any(chat.has_heard(last_said_in[entry]) for chat in without_it)

    return [entry for entry in last_said_in if not was_taken_back(entry)][-_MOST_KEPT[key] :]


def _may_be_shared(
    text: str, turns: Sequence[_Turn], texts_of: Callable[[_Turn], list[str]]
) -> bool:
    """Where a turn needed care, only what is known to come from outside that talk may be."""
    if not any(turn.is_kept_apart for turn in turns):
        return True
    open_texts = [each for turn in turns if not turn.is_kept_apart for each in texts_of(turn)]
    return any(_words(text) <= _words(each) for each in open_texts)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _shown(turns: Sequence[_Turn]) -> list[str]:
    ids = [card["id"] for turn in turns for card in turn.cards if card["kind"] != "look"]
    return list(dict.fromkeys(ids))[-_MOST_KEPT["shown"] :]


def _pieces(ids: Sequence[str], chain: Sequence[_Chat]) -> list[Json]:
    """A state held ids, and a plan holds the pieces. One that is lost is still refused by id."""
    if not ids:
        return []
    known = [card for turn in _turns_of(chain) for card in turn.cards]
    for chat in chain:
        for key in ("left_out", "mentioned", "outfit_without_cards"):
            known += chat.state.get(key, [])
        known += chat.state.get("cards", {}).values()
    by_id = {item["id"]: item for item in known}
    return [by_id.get(key, {"id": key, "kind": "product", "name": "peça"}) for key in ids]


# From dated notes to plans


def _plan_of_a_note(note: sa.Row[Any], chats: Sequence[_Chat]) -> Json:
    name = _as_a_name(note.value)
    notes = [] if name == note.value else [note.value]
    adds_something = not _words(note.quote) <= _words(note.value)
    if adds_something and _may_be_shared(note.quote, _turns_of(chats), lambda t: [t.message]):
        # With its day, since it may say "sábado que vem".
        said_at = note.updated_at.replace(tzinfo=note.updated_at.tzinfo or UTC)
        notes.append(f"em {said_at.astimezone(_BRASILIA):%d/%m/%Y}, disse: “{note.quote}”")
    state = {"notes": notes, "outfit": json.loads(note.items or "[]")}
    return _plan_row(note.user_id, note.subject, note.about or "", state, note.updated_at) | {
        "name": name,
        "day": str(note.day or note.month),
        "is_lasting": True,
        "was_used_elsewhere": True,
    }


def _as_a_name(text: str) -> str:
    whole_words = shorten(text, _NAME_CHARACTERS, placeholder="…").strip("…")
    return whole_words.rstrip(",;:") or text[:_NAME_CHARACTERS] or "peças guardadas"
