"""What is known about a person for good."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal

from pydantic import BaseModel

from doris_agent.catalog.item import Item, total_price
from doris_agent.catalog.money import brl
from doris_agent.catalog.traits import named_by
from doris_agent.catalog.wording import label, times
from doris_agent.memory.kinds import Effect, Kind, Stance
from doris_agent.text import fold, joined


class Fact(BaseModel, frozen=True):
    """Something lasting that the person said, with their words for it."""

    kind: Kind
    value: str
    stance: Stance
    quote: str
    about: str = ""  # Someone else, such as "mãe".
    items: tuple[Item, ...] = ()  # The cards that it is about.
    quantity: int = 1  # Of a purchase, as are the next two.
    paid: Decimal | None = None  # For all of them, where that is not the price on the card.
    plan_id: str = ""  # The plan whose total it counts against.
    updated_at: datetime | None = None

    @property
    def key(self) -> str:
        """Facts with one key replace each other. It is stored, so its form must not change."""
        whose = f"{fold(self.about)}|" if self.about else ""
        ids = ",".join(self.item_ids)
        match self.kind.nature.one_for_each:
            case "person":
                return f"{whose}{self.kind}"
            case "piece":
                return f"{whose}{self.kind}:{ids or fold(self.value)}"
            case "value":
                return f"{whose}{self.kind}:{fold(self.value)}"
            case "value and pieces":
                return f"{whose}{self.kind}:{fold(self.value)}{ids}"

    @property
    def item_ids(self) -> list[str]:
        return [item.id for item in self.items]

    @property
    def spent(self) -> Decimal:
        """What a purchase cost them, or 0 if nobody knows."""
        return self.paid or total_price(self.items) * self.quantity

    def says_the_same_as(self, other: "Fact") -> bool:
        def gist(fact: Fact) -> tuple[object, ...]:
            return fact.key, fact.stance, fold(fact.value), fact.quantity, fact.paid, fact.plan_id

        return gist(self) == gist(other)

    def in_words(self, *, without_shop_text: bool = False) -> str:
        """Says it in Portuguese, of the person: "evita amarelo"."""
        words = self.kind.nature.wording.format(self._what(without_shop_text=without_shop_text))
        if self.paid:
            words = f"{words}, por {brl(self.paid)}"
        if self.about and self.kind == Kind.BOUGHT:  # It is still the speaker who paid.
            return f"{words} (para {self.about})"
        return f"{self.about}: {words}" if self.about else words

    def _what(self, *, without_shop_text: bool) -> str:
        nature = self.kind.nature
        pieces = joined([label(item) for item in self.items])
        if nature.effect == "filters and ranks":
            verb = "gosta de" if self.stance == "like" else "evita"
            return f"{verb} {_as_a_taste(self.value)}"
        if nature.effect == "sets the ceiling":
            return brl(Decimal(self.value))
        if nature.effect == "bans a store":
            return f"de {pieces}" if pieces and without_shop_text else self.value
        if nature.one_for_each == "piece":
            return times(self.quantity, pieces or self.value)
        return self.value if fold(pieces) in fold(self.value) else f"{self.value} ({pieces})"


def with_effect(facts: Iterable[Fact], effect: Effect, about: str | None = None) -> list[Fact]:
    """The facts that code acts on in this way: about anyone, or about one person."""
    acting = [fact for fact in facts if fact.kind.nature.effect == effect]
    if about is None:
        return acting
    return [fact for fact in acting if fold(fact.about) == fold(about)]


def _as_a_taste(value: str) -> str:
    styles = [term.name for term in named_by(value).terms if term.kind == "style"]
    return f"estilo {value}" if styles == [value] else value
