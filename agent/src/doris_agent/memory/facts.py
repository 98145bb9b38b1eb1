"""What is known about a person for good."""

from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.traits import named_by
from doris_agent.catalog.wording import label
from doris_agent.memory.dates import month_in_words
from doris_agent.text import fold, joined

OnePerPerson = Literal["budget", "size", "trouser_size", "shoe_size", "try_on_rule"]
FactKind = Literal["taste", "ban", "store", "bought", "gone", "rule", "note", OnePerPerson]
Stance = Literal["like", "dislike", "is", "forget"]

_ONE_PER_PERSON: dict[FactKind, str] = {
    "budget": "gasta até {} por peça",
    "size": "veste {}",
    "trouser_size": "veste {} em calças",
    "shoe_size": "calça sapato {}",
    "try_on_rule": "try-on só quando pedir",
}
_OF_A_PIECE: dict[FactKind, str] = {
    "ban": "não quer mais ver {}",
    "bought": "comprou {}",
    "gone": "não tem mais {}",
}


class Fact(BaseModel, frozen=True):
    """Something lasting that the person said, with their words for it."""

    kind: FactKind
    value: str
    stance: Stance
    quote: str
    about: str = ""  # Someone else, such as "mãe".
    day: date | None = None  # Of a plan.
    month: str = ""  # Of a plan with no day yet, as "2027-03".
    items: tuple[Item, ...] = ()  # The cards that it is about.
    updated_at: datetime | None = None

    @property
    def is_one_per_person(self) -> bool:
        return self.kind in _ONE_PER_PERSON

    @property
    def key(self) -> str:
        """Facts with one key replace each other. It is stored, so its form must not change."""
        whose = f"{fold(self.about)}|" if self.about else ""
        if self.is_one_per_person:
            return f"{whose}{self.kind}"
        ids = ",".join(item.id for item in self.items)
        if self.kind in _OF_A_PIECE and ids:
            return f"{whose}{self.kind}:{ids}"
        if self.kind == "note":
            return f"{whose}note:{fold(self.value)}{ids}{self.day or self.month}"
        return f"{whose}{self.kind}:{fold(self.value)}"

    def says_the_same_as(self, other: "Fact") -> bool:
        has_the_same_value = fold(self.value) == fold(other.value)
        return self.key == other.key and self.stance == other.stance and has_the_same_value

    def timing(self, today: date) -> Literal["upcoming", "past", "undated"]:
        when = self.day.isoformat() if self.day else self.month
        if not when:
            return "undated"
        return "upcoming" if when >= today.isoformat()[: len(when)] else "past"

    def in_words(self, *, without_shop_text: bool = False) -> str:
        """Says it in Portuguese, of the person: "evita amarelo"."""
        words = self._statement(without_shop_text=without_shop_text)
        if self.about:
            words = f"{self.about}: {words}"
        if self.day:
            return f"{words}, em {self.day:%d/%m/%Y}"
        if self.month:
            return f"{words}, em {month_in_words(self.month)}"
        return words

    def _statement(self, *, without_shop_text: bool) -> str:
        pieces = joined([label(item) for item in self.items])
        match self.kind:
            case "taste":
                verb = "gosta de" if self.stance == "like" else "evita"
                return f"{verb} {_as_a_taste(self.value)}"
            case "store" if pieces and without_shop_text:
                return f"não quer nada da loja de {pieces}"
            case "store":
                return f"não quer nada da loja {self.value}"
            case "budget":
                return _ONE_PER_PERSON["budget"].format(brl(Decimal(self.value)))
            case kind if kind in _ONE_PER_PERSON:
                return _ONE_PER_PERSON[kind].format(self.value)
            case kind if kind in _OF_A_PIECE:
                return _OF_A_PIECE[kind].format(pieces or self.value)
        return self.value if fold(pieces) in fold(self.value) else f"{self.value} ({pieces})"


def _as_a_taste(value: str) -> str:
    styles = [term.name for term in named_by(value).terms if term.kind == "style"]
    return f"estilo {value}" if styles == [value] else value
