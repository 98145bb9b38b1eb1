"""A change to the memory as the reader reports it, and the facts that it amounts to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Literal, get_args

from pydantic import Field, WithJsonSchema

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import Traits, named_by, traits
from doris_agent.lenient import Forgiving, required
from doris_agent.memory.facts import Fact
from doris_agent.memory.kinds import Kind, Stance
from doris_agent.memory.plan import MOST_OF_ONE_PIECE, Plan
from doris_agent.memory.spelling import as_words
from doris_agent.memory.written import Reais
from doris_agent.message import Message
from doris_agent.text import contains, one_line, stems

_MOST_CARDS = 6
# What can be forgotten, though it is no fact.
NoFact = Literal["plan", "subject", "conversation", "everything"]
_AS_ONE_LIST = WithJsonSchema({"type": "string", "enum": [*map(str, Kind), *get_args(NoFact)]})


class Change(Forgiving, json_schema_extra=required("kind", "value", "stance", "quote")):
    never_defaulted = frozenset({"stance"})

    kind: Annotated[Kind | NoFact, _AS_ONE_LIST]
    value: str = ""
    stance: Stance = "is"
    quote: str = Field(default="", description="The exact words of this message that say it.")
    cards: list[int] = Field(default=[], description="Numbers of the cards it is about.")
    about: str = Field(default="", description="Whom it is about, if not the speaker.")
    replaces: int = Field(default=0, description="Number of the fact, note or plan it undoes.")
    quantity: int = Field(default=0, ge=0, le=MOST_OF_ONE_PIECE)
    paid: Reais = None
    plan: int = 0

    def was_said_in(self, message: Message) -> bool:
        return contains(message.text, self.quote)


@dataclass(frozen=True)
class Pieces:
    """The pieces that a change can be about."""

    numbered: Sequence[Item] = ()  # As the reader counts them, from 1.
    in_sight: Sequence[Item] = ()  # Those of this conversation and its plan.
    on_screen: Sequence[Item] = ()
    elsewhere: Sequence[Sequence[Item]] = ()  # Where else a purchase may be, likeliest first.
    wardrobe: Sequence[Item] = ()
    plans: Mapping[int, Plan] = field(default_factory=dict)  # By number. 0 is this message's.

    def by_number(self, numbers: Sequence[int]) -> list[Item]:
        return [self.numbered[number - 1] for number in numbers if 0 < number <= len(self.numbered)]

    def meant_by(self, change: Change) -> list[Item]:
        """The cards that it gives by number, or else the pieces that its words describe."""
        if cards := self.by_number(change.cards[:_MOST_CARDS]):
            return cards
        words = as_words(change.value)
        if change.kind == Kind.GONE and not change.replaces:
            meant = piece_meant(words)
            return [item for item in self.wardrobe if meant.describes(traits(item))][:_MOST_CARDS]
        if change.kind not in (Kind.BAN, Kind.BOUGHT):
            return []
        described = _loosely_described(words, self.on_screen)
        if change.kind == Kind.BOUGHT:
            for products in self.elsewhere:
                described = described or _fully_described(words, products)
        return described if len(described) == 1 else []

    def plan_id_for(self, purchase: Fact, change: Change, earlier: Fact | None) -> str:
        """A plan that lists the piece, or the one that they say, or else the one that it had."""
        said = self.plans.get(change.plan, Plan())
        for plan in (said, *self.plans.values()):
            if any(map(plan.on_the_list, purchase.item_ids)):
                return plan.id
        if earlier and earlier.plan_id and not change.plan:
            return earlier.plan_id
        return said.id


def facts_in(change: Change, kind: Kind, cards: Sequence[Item], message: Message) -> list[Fact]:
    """One fact for each piece bought, banned or given away. A note keeps its pieces together."""
    keeps_stance = "is" not in kind.nature.stances or change.stance == "forget"
    fact = Fact(
        kind=kind,
        value=kind.nature.spelled(change.value),
        stance=change.stance if keeps_stance else "is",
        quote=one_line(change.quote, 200),
        about=change.about,
        updated_at=message.at,
    )
    kept = tuple(card.to_keep() for card in cards)
    if not kept:
        return [fact]
    if kind.nature.one_for_each == "value and pieces":
        return [fact.model_copy(update={"items": kept})]
    if kind.nature.one_for_each == "piece":
        return [fact.model_copy(update={"items": (card,)}) for card in kept]
    if kind == Kind.STORE and kept[0].store:
        return [fact.model_copy(update={"value": kept[0].store, "items": kept[:1]})]
    return [fact]


def counted(purchase: Fact, change: Change, earlier: Fact | None) -> Fact:
    """Gives a purchase its quantity and cost. What they paid for earlier ones stands."""
    had = earlier.quantity if earlier else 0
    quantity = change.quantity or had or 1
    spent = earlier.spent if earlier else Decimal(0)
    if quantity > had:
        spent += (quantity - had) * (change.paid or purchase.spent)
    elif change.paid:
        spent = quantity * change.paid
    else:
        spent = round(spent * quantity / had, 2)
    is_the_cards_price = spent == quantity * purchase.spent
    paid = None if is_the_cards_price else spent
    return purchase.model_copy(update={"quantity": quantity, "paid": paid})


def makes_sense(fact: Fact, stated_as: Stance) -> bool:
    nature = fact.kind.nature
    if stated_as not in nature.stances:
        return False
    if fact.kind == Kind.BAN and not fact.items:  # Or "esse amarelo" would ban a colour.
        return named_by(fact.value).piece is not None
    return bool(fact.value or fact.items or "{}" not in nature.wording)


def piece_meant(words: str) -> Traits:
    """A wardrobe has only a few tags, so "blazer preto velho" is looked for as a black blazer."""
    meant = named_by(words)
    return meant.garment if meant.piece else meant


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
    named_in_full = [item for item in fitting.values() if stems(item.name) <= stems(words)]
    return named_in_full or list(fitting.values())
