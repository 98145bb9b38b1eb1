"""From what the reader heard to what is stored. Code checks that the person said it, not what they meant."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from pydantic import Field

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import numbers_in
from doris_agent.catalog.traits import Traits, named_by, traits
from doris_agent.lenient import Forgiving, required
from doris_agent.memory.conversation import Conversation, Erasure
from doris_agent.memory.facts import Fact, FactKind, Stance, person_named
from doris_agent.memory.limits import piece_meant
from doris_agent.message import Message
from doris_agent.text import contains, fold, one_line

MOST_FACTS = 1000
_MOST_CHANGES, _MOST_CARDS = 20, 6
Trouble = Literal["unclear", "unknown", "full"]


class Change(Forgiving, json_schema_extra=required("kind", "value", "stance", "quote")):
    kind: Literal[FactKind, Erasure]
    value: str = ""
    stance: Stance = "is"
    quote: str = Field(default="", description="The exact words of this message that say it.")
    cards: list[int] = Field(default=[], description="Numbers of the cards it is about.")
    about: str = Field(default="", description="Whom it is about, if not the speaker.")
    day: date | None = None
    replaces: int = Field(
        default=0, description="Number of the remembered fact that it changes or forgets."
    )


@dataclass
class Revision:
    """One message's changes to the facts."""

    facts: dict[str, Fact]  # After them, by subject, oldest first.
    added: list[Fact] = field(default_factory=list)
    forgotten: list[Fact] = field(default_factory=list)
    replaced: list[Fact] = field(default_factory=list)
    troubles: set[Trouble] = field(default_factory=set)

    def add(self, fact: Fact, replaces: Sequence[Fact]) -> None:
        self.forget([old for old in replaces if old.subject != fact.subject])
        if fact.subject in self.facts:
            self.replaced.append(self.facts.pop(fact.subject))
        if len(self.facts) >= MOST_FACTS:
            self.troubles.add("full")
        else:
            self.facts[fact.subject] = fact
            self.added.append(fact)

    def forget(self, facts: Sequence[Fact]) -> None:
        self.forgotten += [
            self.facts.pop(fact.subject) for fact in facts if fact.subject in self.facts
        ]


def revise(
    facts: Sequence[Fact], changes: Sequence[Change], message: Message, conversation: Conversation
) -> Revision:
    revision = Revision({fact.subject: fact for fact in facts})
    for count, change in enumerate(changes):
        numbered = facts[change.replaces - 1 : change.replaces] if change.replaces > 0 else []
        about = person_named(change.about, [*revision.facts.values()], message.profile.name)
        change = change.model_copy(update={"about": about})
        for fact in _facts_in(change, message, conversation, numbered):
            known = revision.facts.get(fact.subject)
            if known and known.says_the_same_as(fact):
                continue
            if count >= _MOST_CHANGES or not contains(message.text, change.quote):
                revision.troubles.add("unclear")
            elif change.stance == "forget":
                meant = numbered or (
                    [known] if known else _described(fact, list(revision.facts.values()))
                )
                revision.forget(meant)
                if not meant and fact.value not in conversation.avoid:
                    revision.troubles.add("unknown")
            elif _is_usable(fact):
                alike = [
                    old for old in numbered if (old.kind, old.about) == (fact.kind, fact.about)
                ]
                revision.add(fact, [*alike, *_given_away(fact, facts)])
            else:
                revision.troubles.add("unclear")
    return revision


def erasure_asked(
    changes: Sequence[Change], message: Message, *, firmly: bool = False
) -> Erasure | None:
    """The narrower one, if both are. Any mention is worth a question, but only a `forget` is firm."""
    said = [change for change in changes if contains(message.text, change.quote)]
    kinds = {change.kind for change in said if change.stance == "forget" or not firmly}
    return (
        "conversation"
        if "conversation" in kinds
        else "everything"
        if "everything" in kinds
        else None
    )


def _facts_in(
    change: Change, message: Message, conversation: Conversation, old: Sequence[Fact]
) -> Iterator[Fact]:
    """One for each piece bought, banned or given away. A note keeps its pieces together, as an outfit."""
    if change.kind == "everything" or change.kind == "conversation":
        return
    kind, cards = change.kind, _cards_meant(change, conversation)
    stance = change.stance if change.stance == "forget" or kind == "taste" else "is"
    fact = Fact(
        kind=kind,
        value=canonical(kind, change.value),
        stance=stance,
        quote=one_line(change.quote, 200),
        about=change.about,
        day=change.day if kind == "note" else None,
        updated_at=message.at,
    )
    if kind == "note":
        yield fact.model_copy(
            update={"items": tuple(cards) or next((each.items for each in old), ())}
        )
    elif kind in ("ban", "bought", "gone") and cards:
        yield from (fact.model_copy(update={"items": (card,)}) for card in cards)
    elif kind == "store" and cards and cards[0].store and not contains(message.text, fact.value):
        yield fact.model_copy(update={"value": cards[0].store, "items": (cards[0],)})
    else:
        yield fact


def canonical(kind: FactKind, value: str) -> str:
    """One spelling for "amarela", "Amarelo" and "cor amarela", so that nothing is stored twice."""
    value = one_line(value, 200 if kind in ("note", "rule") else 60)
    if kind == "taste":
        named = named_by(value)
        return named.terms[0].name if len(named.terms) == 1 and not named.words else value.lower()
    if kind == "budget":
        return next((str(amount) for amount in numbers_in(value) if amount), "")
    return value.upper() if kind.endswith("size") else "" if kind == "try_on_rule" else value


def _cards_meant(change: Change, conversation: Conversation) -> list[Item]:
    """By number, or else the one product on screen that the words describe."""
    numbered = conversation.numbered
    cards = [
        numbered[number - 1] for number in change.cards[:_MOST_CARDS] if 0 < number <= len(numbered)
    ]
    if not cards and change.kind in ("ban", "bought"):
        named, products = named_by(change.value[:60]), numbered[: len(conversation.on_screen)]
        meant = named.garment if named.terms else named
        cards = [
            item
            for item in products
            if item.price and (meant.describes(traits(item)) or meant == Traits())
        ]
        cards = cards if len(cards) == 1 else []
    return [card.model_copy(update={"description": card.description[:200]}) for card in cards]


def _is_usable(fact: Fact) -> bool:
    if fact.kind == "ban" and not fact.items:  # Or "esse amarelo" would ban a colour.
        return named_by(fact.value).piece is not None
    return bool(fact.value or fact.items or fact.kind == "try_on_rule") and (
        fact.kind,
        fact.stance,
    ) != ("taste", "is")


def _described(fact: Fact, facts: Sequence[Fact]) -> list[Fact]:
    """The one fact of that kind that has those words, if there is just one."""
    alike = [
        other for other in facts if (other.kind, fold(other.about)) == (fact.kind, fold(fact.about))
    ]
    meant = [other for other in alike if contains(other.in_words(), fact.value)]
    return meant if len(meant) == 1 else []


def _given_away(fact: Fact, facts: Sequence[Fact]) -> list[Fact]:
    """The purchases that a `gone` undoes."""
    if fact.kind != "gone":
        return []
    ids, meant = [item.id for item in fact.items], piece_meant(fact.value)
    return [
        bought
        for bought in facts
        if bought.kind == "bought"
        and (
            any(item.id in ids if ids else meant.describes(traits(item)) for item in bought.items)
            or (not bought.items and meant.describes(named_by(bought.value)))
        )
    ]
