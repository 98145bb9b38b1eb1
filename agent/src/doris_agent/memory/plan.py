"""A plan: all that is settled about one purchase, such as the wedding, the trip or the gift.

It belongs to the person, so every conversation that points at it reads and writes the same one.
It is stored as JSON: new fields need defaults.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from hashlib import sha256
from typing import Literal, Self

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import Budget
from doris_agent.memory.facts import Fact
from doris_agent.message import Cut, Message

MOST_PLANS = 500  # With a name or a list, for one person.
MOST_ON_A_LIST = 40
MOST_OF_ONE_PIECE = 99
MOST_NOTES = 20
MOST_AVOIDED = 60
_MONTHS = (
    *("janeiro", "fevereiro", "março", "abril", "maio", "junho"),
    *("julho", "agosto", "setembro", "outubro", "novembro", "dezembro"),
)


@dataclass(frozen=True)
class Listed:
    """A piece on a list. It stays there, marked, once it is bought."""

    item: Item  # At the price that they were last told.
    quantity: int = 1
    bought: int = 0  # How many of those.
    paid: Decimal = Decimal(0)  # For the bought ones together.

    @property
    def to_pay(self) -> Decimal:
        return (self.item.price or Decimal(0)) * (self.quantity - self.bought)

    @property
    def cost(self) -> Decimal:
        return self.paid + self.to_pay

    def with_quantity(self, quantity: int) -> Self:
        """With fewer than they have bought, it keeps that share of what they paid."""
        if quantity >= self.bought:
            return replace(self, quantity=quantity)
        paid = round(self.paid * quantity / self.bought, 2)
        return replace(self, quantity=quantity, bought=quantity, paid=paid)


@dataclass(frozen=True)
class Plan:
    id: str = ""
    name: str = ""
    day: str = ""  # As "2027-03-14", or "2027-03" if they gave only the month.

    # Its terms, from the briefs.
    wearer: str = ""  # Empty for the speaker.
    cut: Cut | Literal["any"] | None = None  # None is the wearer's own.
    budget: Budget | None = None  # None is the remembered one, if any.
    budget_set_by: str = ""  # Their words, which say how long it was meant to last.
    avoid: tuple[str, ...] = ()
    turned_down: tuple[Item, ...] = ()
    freed: tuple[str, ...] = ()  # Ids of the pieces that they want though outside the budget.
    notes: tuple[str, ...] = ()

    # From Doris's replies.
    shown: tuple[str, ...] = ()  # Ids of the cards that were shown for it.
    outfit: tuple[Item, ...] = ()
    listed: tuple[Listed, ...] = ()  # What they mean to buy.

    @classmethod
    def started_by(cls, message: Message, place: int = 0) -> Self:
        """A blank plan. It is stored only once it holds something.

        `place` tells apart the plans that one message starts.
        """
        origin = (message.user_id, message.conversation_id, message.at.isoformat(), place)
        return cls(id=sha256(repr(origin).encode()).hexdigest()[:32])

    @property
    def is_blank(self) -> bool:
        return self == Plan(self.id)

    @property
    def is_lasting(self) -> bool:
        """Such a plan stays within reach, and retention spares it. Any other goes by."""
        return bool(self.name or self.listed)

    @property
    def pieces(self) -> list[Item]:
        return [*(entry.item for entry in self.listed), *self.outfit, *self.turned_down]

    def on_the_list(self, item_id: str) -> Listed | None:
        return next((entry for entry in self.listed if entry.item.id == item_id), None)

    def with_on_the_list(self, entry: Listed) -> Self:
        """Puts it in its piece's place, or last. A quantity of 0 takes the piece off."""
        by_id = {each.item.id: each for each in self.listed} | {entry.item.id: entry}
        return replace(self, listed=tuple(each for each in by_id.values() if each.quantity))

    @property
    def list_total(self) -> Decimal:
        return sum((entry.cost for entry in self.listed), Decimal(0))

    @property
    def still_to_pay(self) -> Decimal:
        return sum((entry.to_pay for entry in self.listed), Decimal(0))

    def bought_off_the_list(self, facts: Iterable[Fact]) -> list[Fact]:
        """What else they have paid for it: another product, a piece from elsewhere, shipping."""
        for_it = [fact for fact in facts if fact.plan_id == self.id and fact.spent]
        return [fact for fact in for_it if not any(map(self.on_the_list, fact.item_ids))]

    def spent_off_the_list(self, facts: Iterable[Fact]) -> Decimal:
        return sum((fact.spent for fact in self.bought_off_the_list(facts)), Decimal(0))

    def left_of_the_total(self, facts: Iterable[Fact]) -> Decimal | None:
        """What a total budget has left after the list and the purchases. It may be below 0."""
        if self.budget and self.budget.is_total and self.budget.ceiling:
            return self.budget.ceiling - self.list_total - self.spent_off_the_list(facts)
        return None

    @property
    def day_in_words(self) -> str:
        match self.day.split("-"):
            case [year, month, day]:
                return f"{day}/{month}/{year}"
            case [year, month]:
                return f"{_MONTHS[int(month) - 1]} de {year}"
        return ""


def is_upcoming(day_or_month: str, today: date) -> bool:
    return bool(day_or_month) and day_or_month >= today.isoformat()[: len(day_or_month)]
