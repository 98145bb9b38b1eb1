"""A change to the memory as the reader reports it, and the facts that it amounts to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import numbers_in
from doris_agent.catalog.traits import Traits, named_by, traits
from doris_agent.lenient import Forgiving, required
from doris_agent.memory.conversation import Erasure
from doris_agent.memory.dates import When, when_meant
from doris_agent.memory.facts import Fact, FactKind, Stance
from doris_agent.message import Message
from doris_agent.text import contains, excerpt, one_line, stems

_MOST_CARDS = 6
_TEXT_CHARACTERS = 400  # Of a note or a rule.
_WORD_CHARACTERS = 60  # Of any other value.

# The stances that each kind can be stated with. Any other would be stored as its opposite.
_STANCES: dict[FactKind, set[Stance]] = {
    "taste": {"like", "dislike"},
    "ban": {"is", "dislike"},
    "store": {"is", "dislike"},
    "gone": {"is", "dislike"},
    "try_on_rule": {"is", "dislike"},
    "bought": {"is", "like"},
    "budget": {"is", "like"},
    "size": {"is", "like"},
    "trouser_size": {"is", "like"},
    "shoe_size": {"is", "like"},
    "rule": {"is", "like", "dislike"},
    "note": {"is", "like", "dislike"},
}


class Change(Forgiving, json_schema_extra=required("kind", "value", "stance", "quote")):
    never_defaulted = frozenset({"stance"})

    kind: Literal[FactKind, Erasure, "subject"]
    value: str = ""
    stance: Stance = "is"
    quote: str = Field(default="", description="The exact words of this message that say it.")
    cards: list[int] = Field(default=[], description="Numbers of the cards it is about.")
    about: str = Field(default="", description="Whom it is about, if not the speaker.")
    day: str = Field(default="", description="YYYY-MM-DD, or YYYY-MM if they give no day.")
    replaces: int = Field(default=0, description="Number of the fact or note that it undoes.")

    def was_said_in(self, message: Message) -> bool:
        return contains(message.text, self.quote)


@dataclass(frozen=True)
class Pieces:
    """The pieces that a change can be about."""

    numbered: Sequence[Item] = ()  # As the reader counts them, from 1.
    on_screen: Sequence[Item] = ()
    elsewhere: Sequence[Sequence[Item]] = ()  # Where else a purchase may be, likeliest first.

    def meant_by(self, change: Change) -> list[Item]:
        """The cards that it gives by number, or else the one product that its words describe."""
        numbers = [n for n in change.cards[:_MOST_CARDS] if 0 < n <= len(self.numbered)]
        if numbers:
            return [self.numbered[number - 1] for number in numbers]
        if change.kind not in ("ban", "bought"):
            return []
        words = change.value[:_WORD_CHARACTERS]
        described = _loosely_described(words, self.on_screen)
        if change.kind == "bought":
            for products in self.elsewhere:
                described = described or _fully_described(words, products)
        return described if len(described) == 1 else []


def facts_in(change: Change, kind: FactKind, cards: Sequence[Item], message: Message) -> list[Fact]:
    """One fact for each piece bought, banned or given away. A note keeps its pieces together."""
    keeps_stance = kind == "taste" or change.stance == "forget"
    when = when_meant(change.day, message.text) if kind == "note" else When()
    fact = Fact(
        kind=kind,
        value=canonical(kind, change.value),
        stance=change.stance if keeps_stance else "is",
        quote=one_line(change.quote, 200),
        about=change.about,
        day=when.day,
        month=when.month,
        updated_at=message.at,
    )
    kept = tuple(card.model_copy(update={"description": card.description[:200]}) for card in cards)
    if not kept:
        return [fact]
    if kind == "note":
        return [fact.model_copy(update={"items": kept})]
    if kind in ("ban", "bought", "gone"):
        return [fact.model_copy(update={"items": (card,)}) for card in kept]
    is_the_cards_store = (
        kind == "store" and kept[0].store and not contains(message.text, fact.value)
    )
    if is_the_cards_store:
        return [fact.model_copy(update={"value": kept[0].store, "items": kept[:1]})]
    return [fact]


def makes_sense(fact: Fact, stated_as: Stance) -> bool:
    if stated_as not in _STANCES[fact.kind]:
        return False
    if fact.kind == "ban" and not fact.items:  # Or "esse amarelo" would ban a colour.
        return named_by(fact.value).piece is not None
    return bool(fact.value or fact.items or fact.kind == "try_on_rule")


def canonical(kind: FactKind, value: str) -> str:
    """One spelling for "amarela", "Amarelo" and "cor amarela", so that nothing is stored twice."""
    if kind in ("note", "rule"):
        return abridged(value, _TEXT_CHARACTERS)
    value = one_line(value, _WORD_CHARACTERS)
    match kind:
        case "taste":
            return _as_one_term(value) or value.lower()
        case "budget":
            return next((str(amount) for amount in numbers_in(value) if amount), "")
        case "size" | "trouser_size" | "shoe_size":
            return value.upper()
        case "try_on_rule":
            return ""
    return value


def abridged(text: str, characters: int) -> str:
    """One line of whole words. A long text keeps its start, and its end, often the point."""
    line = one_line(text, 4 * characters)
    if len(line) <= characters:
        return line
    end = line[-characters // 3 :].partition(" ")[2]
    return f"{excerpt(line, characters - len(end))} {end}"


def _as_one_term(words: str) -> str | None:
    named = named_by(words)
    if len(named.terms) != 1 or named.words:
        return None
    (term,) = named.terms
    # "Roupa curta" says what is short, and a bare "curto" does not.
    loses_its_noun = term.kind == "feature" and " " in words
    # Whoever said "short" would not know their own dislike as "bermuda".
    is_another_word = term.kind == "piece" and stems(words, 2).isdisjoint(stems(term.name, 2))
    return None if loses_its_noun or is_another_word else term.name


def _loosely_described(words: str, items: Sequence[Item]) -> list[Item]:
    """With a card in sight, "a branca" or no words at all are enough."""
    named = named_by(words)
    meant = named.garment if named.terms else named
    products = [item for item in items if item.price]
    if meant == Traits():
        return products
    return [product for product in products if meant.describes(traits(product))]


def _fully_described(words: str, items: Sequence[Item]) -> list[Item]:
    """Out of sight, every word must fit: they may have bought it at another shop."""
    named = named_by(words)
    if not named.piece:
        return []
    fitting = {}
    for item in items:
        other_words = stems(f"{item.name} {item.store}", shortest=2) | traits(item).words
        terms = traits(item).families.union(named_by(item.store).terms)
        if item.price and terms.issuperset(named.terms) and named.words <= other_words:
            fitting[item.id] = item
    return list(fitting.values())
