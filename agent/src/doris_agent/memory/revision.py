"""What one message does to the facts. Code checks that it was said, and not what was meant."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from doris_agent.catalog.limits import is_same_store
from doris_agent.catalog.traits import named_by, traits
from doris_agent.memory.changes import Change, Pieces, counted, facts_in, makes_sense
from doris_agent.memory.facts import Fact
from doris_agent.memory.kinds import Kind
from doris_agent.message import Message
from doris_agent.text import fold

MOST_FACTS = 1000
MOST_CHANGES = 20
# Why something that a message asked to keep or forget was not. The person is told.
Mishap = Literal["unclear", "unknown", "full", "too many plans", "plan full", "kept apart"]
# The other kinds that a fact may take the place of, by their number.
_ALSO_REPLACES = {Kind.GONE: (Kind.BOUGHT, Kind.OWNS), Kind.OWNS: (Kind.GONE, Kind.BOUGHT)}


@dataclass(frozen=True)
class Revision:
    facts: tuple[Fact, ...]  # All of them after the message, oldest first.
    added: tuple[Fact, ...] = ()
    repeated: tuple[Fact, ...] = ()  # Known already, and now the newest word on their matter.
    forgotten: tuple[Fact, ...] = ()
    replaced: tuple[Fact, ...] = ()
    withdrawn_keys: frozenset[str] = frozenset()  # Also of facts that another turn is yet to save.
    mishaps: frozenset[Mishap] = frozenset()

    def unquoted(self) -> Self:
        """Without the words of the message, for when those may not be kept."""
        added = {fact.key: fact.model_copy(update={"quote": ""}) for fact in self.added}
        facts = tuple(added.get(fact.key, fact) for fact in self.facts)
        return replace(self, facts=facts, added=tuple(added.values()))


def revise(
    facts: Sequence[Fact], changes: Sequence[Change], message: Message, pieces: Pieces
) -> Revision:
    """What the message states is kept, whatever else it asks to forget, and in whatever order."""
    reading = _Reading(facts, message, pieces)
    for change in changes:
        reading.take(change)

    before = {fact.key: fact for fact in facts}
    withdrawn = [key for key in reading.withdrawn if key not in reading.stated]
    kept = {key: fact for key, fact in before.items() if key not in withdrawn}
    added: list[Fact] = []
    repeated: list[Fact] = []
    for key, fact in reading.stated.items():
        known = kept.pop(key, None)
        if known and known.says_the_same_as(fact):
            kept[key] = known.model_copy(update={"updated_at": message.at})
            repeated.append(kept[key])
        elif len(kept) < MOST_FACTS:
            kept[key] = fact
            added.append(fact)
        else:
            reading.mishaps.add("full")
    return Revision(
        facts=tuple(kept.values()),
        added=tuple(added),
        repeated=tuple(repeated),
        forgotten=tuple(before[key] for key in withdrawn if key in before),
        replaced=tuple(before[key] for key in reading.stated if key in before),
        withdrawn_keys=frozenset(withdrawn),
        mishaps=frozenset(reading.mishaps),
    )


@dataclass
class _Reading:
    """Sorts a message's changes into the facts that it states, and the keys that it withdraws."""

    before: Sequence[Fact]
    message: Message
    pieces: Pieces
    stated: dict[str, Fact] = field(default_factory=dict)
    withdrawn: dict[str, None] = field(default_factory=dict)  # In order.
    mishaps: set[Mishap] = field(default_factory=set)

    def take(self, change: Change) -> None:
        if not isinstance(change.kind, Kind):
            return
        facts = self._facts_in(change, change.kind)
        if not change.was_said_in(self.message):
            if not all(map(self._is_known, facts)):  # A reader may echo what is remembered.
                self.mishaps.add("unclear")
            return
        for fact in facts:
            if change.stance == "forget":
                self._withdraw(fact, change.replaces)
            elif (fact.kind, change.stance) == (Kind.STORE, "like") and fact.value:
                self._like_a_store(fact)
            elif makes_sense(fact, change.stance):
                self._state(fact, change.replaces)
            else:
                self.mishaps.add("unclear")

    def _facts_in(self, change: Change, kind: Kind) -> list[Fact]:
        cards = self.pieces.meant_by(change)
        undone = self._numbered(change.replaces)
        if undone and not cards and _is_about_the_same_pieces(change, undone):
            cards = list(undone.items)
        facts = facts_in(change, kind, cards, self.message)
        if kind == Kind.BOUGHT:
            return [self._as_a_purchase(fact, change) for fact in facts]
        return facts

    def _as_a_purchase(self, fact: Fact, change: Change) -> Fact:
        earlier = self._with_key(fact.key)
        plan_id = self.pieces.plan_id_for(fact, change, earlier)
        return counted(fact, change, earlier).model_copy(update={"plan_id": plan_id})

    def _state(self, fact: Fact, replaces: int) -> None:
        self.stated[fact.key] = fact
        undone = self._numbered(replaces)
        kinds = (fact.kind, *_ALSO_REPLACES.get(fact.kind, ()))
        if undone and undone.kind in kinds and fold(undone.about) == fold(fact.about):
            self.withdrawn[undone.key] = None

    def _withdraw(self, fact: Fact, number: int) -> None:
        """Removes the fact with that number, or else with that key or those very words."""
        same_words = [old for old in self._alike(fact) if fold(old.value) == fold(fact.value)]
        by_words = same_words[0] if len(same_words) == 1 else None
        meant = self._numbered(number) or self._with_key(fact.key) or by_words
        self.withdrawn[(meant or fact).key] = None
        if meant is None:
            self.mishaps.add("unknown")

    def _like_a_store(self, store: Fact) -> None:
        """A `store` fact is a ban, so a liked store is a note, and the end of any ban on it."""
        for ban in self._alike(store):
            if is_same_store(ban.value, store.value):
                self.withdrawn[ban.key] = None
        # A name that came from a card is shop text, which no note may carry to the reader.
        name = "dessa peça" if store.items else store.value
        note = store.model_copy(update={"kind": Kind.NOTE, "value": f"gosta da loja {name}"})
        self.stated[note.key] = note

    def _numbered(self, number: int) -> Fact | None:
        return self.before[number - 1] if 0 < number <= len(self.before) else None

    def _with_key(self, key: str) -> Fact | None:
        return next((fact for fact in self.before if fact.key == key), None)

    def _is_known(self, fact: Fact) -> bool:
        known = self._with_key(fact.key)
        return known is not None and known.says_the_same_as(fact)

    def _alike(self, fact: Fact) -> list[Fact]:
        """The facts of the same kind about the same person."""
        of_its_kind = [other for other in self.before if other.kind == fact.kind]
        return [other for other in of_its_kind if fold(other.about) == fold(fact.about)]


def _is_about_the_same_pieces(change: Change, undone: Fact) -> bool:
    """Whether a change that gives no card means those of the fact that it replaces."""
    if (change.kind, undone.kind) == (Kind.BOUGHT, Kind.BOUGHT):  # It may be an exchange.
        piece = named_by(change.value).piece
        return not piece or all(piece in traits(item).families for item in undone.items)
    return (change.kind, undone.kind) in ((Kind.NOTE, Kind.NOTE), (Kind.GONE, Kind.BOUGHT))
