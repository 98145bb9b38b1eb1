from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from doris_agent.message import Cut


class Item(BaseModel, frozen=True):
    """Anything with a card: a product, one that the person bought, a piece in their wardrobe, or a saved look."""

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


class Card(BaseModel, frozen=True):
    """An item as the person saw it: by itself, or worn by their avatar."""

    item: Item
    tryon_id: str | None = None


def total_price(items: Iterable[Item]) -> Decimal:
    """What the products among them cost together. What the person owns is free."""
    return sum((item.price for item in items if item.price), Decimal(0))
