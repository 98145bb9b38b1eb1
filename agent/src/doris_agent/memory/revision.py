"""What one message does to the facts. Code checks that it was said, and not what was meant."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from doris_agent.catalog.limits import is_same_store
from doris_agent.catalog.traits import named_by, traits
from doris_agent.memory.changes import Change, Pieces, facts_in, makes_sense
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact, FactKind
from doris_agent.memory.in_force import piece_meant
from doris_agent.memory.people import person_named
from doris_agent.message import Message
from doris_agent.text import contains, fold

MOST_FACTS = 1000
_MOST_CHANGES = 20
Mishap = Literal["unclear", "unknown", "full"]


@dataclass(frozen=True)
class Revision:
    facts: tuple[Fact, ...]  # All of them after the message, oldest first.
    added: tuple[Fact, ...] = ()
    repeated: tuple[Fact, ...] = ()  # Known already, and now the newest word on their matter.
    forgotten: tuple[Fact, ...] = ()
    replaced: tuple[Fact, ...] = ()
    withdrawn_keys: frozenset[str] = frozenset()  # Also of facts that another turn is yet to save.
    withdrawn_notes: tuple[str, ...] = ()  # Of the conversation, as is the next.
    withdrawn_avoid: tuple[str, ...] = ()
    mishaps: frozenset[Mishap] = frozenset()


def revise(
    facts: Sequence[Fact],
    changes: Sequence[Change],
    message: Message,
    conversation: Conversation,
    pieces: Pieces,
) -> Revision:
    reviser = _Reviser(facts, message, conversation, pieces)
    for change in changes[:_MOST_CHANGES]:
        reviser.apply(change)
    if len(changes) > _MOST_CHANGES:
        reviser.mishaps.add("unclear")
    return reviser.revision()


@dataclass
class _Reviser:
    """Applies changes one after another."""

    before: Sequence[Fact]
    message: Message
    conversation: Conversation
    pieces: Pieces
    added: list[Fact] = field(default_factory=list)
    repeated: list[Fact] = field(default_factory=list)
    forgotten: list[Fact] = field(default_factory=list)
    replaced: list[Fact] = field(default_factory=list)
    withdrawn_keys: set[str] = field(default_factory=set)
    withdrawn_notes: list[str] = field(default_factory=list)
    withdrawn_avoid: list[str] = field(default_factory=list)
    mishaps: set[Mishap] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.facts = {fact.key: fact for fact in self.before}

    def revision(self) -> Revision:
        return Revision(
            facts=tuple(self.facts.values()),
            added=tuple(fact for fact in self.added if self.facts.get(fact.key) is fact),
            repeated=tuple(fact for fact in self.repeated if self.facts.get(fact.key) is fact),
            forgotten=tuple(self.forgotten),
            replaced=tuple(self.replaced),
            withdrawn_keys=frozenset(self.withdrawn_keys - self.facts.keys()),
            withdrawn_notes=tuple(self.withdrawn_notes),
            withdrawn_avoid=tuple(self.withdrawn_avoid),
            mishaps=frozenset(self.mishaps),
        )

    def apply(self, change: Change) -> None:
        kind = change.kind
        if kind == "everything" or kind == "conversation" or kind == "subject":
            return  # These take more than a change of facts, so the turn sees to them.
        about = person_named(change.about, self.facts.values(), self.message)
        change = change.model_copy(update={"about": about})
        if (kind, change.stance) == ("store", "like"):
            self._like_a_store(change)
            return
        for fact in self._facts_in(change, kind):
            self._apply_to(fact, change)

    def _facts_in(self, change: Change, kind: FactKind) -> list[Fact]:
        cards = self.pieces.meant_by(change)
        undone = self._fact_numbered(change.replaces)
        takes_its_pieces = undone and (kind, undone.kind) in (("note", "note"), ("gone", "bought"))
        if undone and takes_its_pieces and not cards:
            cards = list(undone.items)
        return facts_in(change, kind, cards, self.message)

    def _apply_to(self, fact: Fact, change: Change) -> None:
        known = self.facts.get(fact.key)
        was_said = change.was_said_in(self.message)
        if known and known.says_the_same_as(fact):
            if was_said and known not in self.added:
                self._repeat(known)
        elif not was_said:
            self.mishaps.add("unclear")
        elif change.stance == "forget":
            self._withdraw(fact, change.replaces)
        elif makes_sense(fact, change.stance):
            self._forget(self._undone_by(fact, change.replaces))
            self._add(fact)
        else:
            self.mishaps.add("unclear")

    def _like_a_store(self, change: Change) -> None:
        """A `store` fact is a ban, so a liked store is a note, and the end of any ban on it."""
        (store,) = facts_in(change, "store", self.pieces.meant_by(change), self.message)
        if not (store.value and change.was_said_in(self.message)):
            self.mishaps.add("unclear")
            return
        bans = [fact for fact in self._alike(store) if is_same_store(fact.value, store.value)]
        self._forget(bans)
        # A name that came from a card is shop text, which no note may carry to the reader.
        name = "dessa peça" if store.items else store.value
        note = store.model_copy(update={"kind": "note", "value": f"gosta da loja {name}"})
        self._apply_to(note, change.model_copy(update={"replaces": 0}))

    def _add(self, fact: Fact) -> None:
        if fact.key in self.facts:
            self.replaced.append(self.facts.pop(fact.key))
        if len(self.facts) >= MOST_FACTS:
            self.mishaps.add("full")
        else:
            self.facts[fact.key] = fact
            self.added.append(fact)

    def _repeat(self, known: Fact) -> None:
        self.replaced.append(self.facts.pop(known.key))
        self.facts[known.key] = known.model_copy(update={"updated_at": self.message.at})
        self.repeated.append(self.facts[known.key])

    def _forget(self, facts: Sequence[Fact]) -> None:
        for fact in facts:
            self.withdrawn_keys.add(fact.key)
            if fact.key in self.facts:
                self.forgotten.append(self.facts.pop(fact.key))

    def _withdraw(self, fact: Fact, number: int) -> None:
        """Removes the fact, or the conversation's note, with that number or those words."""
        self.withdrawn_keys.add(fact.key)
        is_the_wearers = fold(fact.about) in ("", fold(self.conversation.wearer))
        is_avoided = (
            fact.kind == "taste" and is_the_wearers and fact.value in self.conversation.avoid
        )
        if is_avoided:
            self.withdrawn_avoid.append(fact.value)
        if note := self._note_numbered(number):
            self.withdrawn_notes.append(note)
        elif meant := self._fact_numbered(number) or self._fact_described_by(fact):
            self._forget([meant])
        elif notes := [note for note in self.conversation.notes if contains(note, fact.value)]:
            self.withdrawn_notes += notes
        elif not is_avoided:
            self.mishaps.add("unknown")

    def _fact_numbered(self, number: int) -> Fact | None:
        return self.before[number - 1] if 0 < number <= len(self.before) else None

    def _note_numbered(self, number: int) -> str | None:
        """The reader counts the conversation's notes after the facts."""
        numbered = dict(enumerate(self.conversation.notes, len(self.before) + 1))
        return numbered.get(number)

    def _alike(self, fact: Fact) -> list[Fact]:
        """The facts of the same kind about the same person."""
        of_its_kind = [other for other in self.facts.values() if other.kind == fact.kind]
        return [other for other in of_its_kind if fold(other.about) == fold(fact.about)]

    def _fact_described_by(self, fact: Fact) -> Fact | None:
        if fact.key in self.facts:
            return self.facts[fact.key]
        meant = [other for other in self._alike(fact) if contains(other.in_words(), fact.value)]
        return meant[0] if len(meant) == 1 else None

    def _undone_by(self, fact: Fact, number: int) -> list[Fact]:
        """The facts that a new one takes the place of, though their keys differ."""
        numbered = self._fact_numbered(number)
        undone = [old for old in self._alike(fact) if old == numbered and old.key != fact.key]
        if fact.kind == "gone":
            purchases = [old for old in self.before if old.kind == "bought"]
            undone += [old for old in purchases if old == numbered or _is_given_away(old, fact)]
        return undone


def _is_given_away(purchase: Fact, gone: Fact) -> bool:
    meant = piece_meant(gone.value)
    if not purchase.items:
        return meant.describes(named_by(purchase.value))
    if gone.items:
        return gone.items[0].id in [item.id for item in purchase.items]
    return any(meant.describes(traits(item)) for item in purchase.items)
