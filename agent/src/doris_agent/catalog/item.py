"""The things that Doris shows."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from doris_agent.message import Cut


class Item(BaseModel, frozen=True):
    """Anything with a card: a product, a purchase, a piece of the wardrobe, or a saved look."""

    id: str
    kind: Literal["product", "bought", "owned", "look"]
    name: str
    description: str = ""
    price: Decimal | None = None  # Of a product alone.
    store: str = ""
    url: str = ""
    cut: Cut = "unissex"
    worn: tuple[str, ...] = ()  # The garments of a look.
    picture: str = Field(default="", exclude=True)  # May hold image bytes, so it is never stored.

    def to_keep(self) -> "Item":
        """As a fact or a plan stores it: with enough of its description to tell what it is."""
        return self.model_copy(update={"description": self.description[:200], "picture": ""})

    def __eq__(self, other: object) -> bool:
        """An item is still the same after it was stored, and so lost its picture."""
        if not isinstance(other, Item) or self.id != other.id:
            return False
        return vars(self) | {"picture": ""} == vars(other) | {"picture": ""}

    def __hash__(self) -> int:
        return hash(self.id)


class Card(BaseModel, frozen=True):
    """An item as the person saw it: by itself, or worn by their avatar."""

    item: Item
    tryon_id: str | None = None


def total_price(items: Iterable[Item]) -> Decimal:
    """What the products among them cost together. What the person owns is free."""
    return sum((item.price for item in items if item.price), Decimal(0))
