from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

Cut = Literal["feminino", "masculino", "unissex"]


class Item(BaseModel, frozen=True):
    """Anything with a card: a product, a piece that the person owns, or a saved look."""

    id: str
    kind: Literal["product", "owned", "look"]
    name: str
    description: str = ""
    price: Decimal | None = None
    store: str = ""
    url: str = ""
    cut: Cut = "unissex"
    picture: str = Field(default="", exclude=True)  # May hold image bytes, so it is never stored.


class Card(BaseModel, frozen=True):
    """An item as the person saw it: by itself, or worn by their avatar."""

    item: Item
    tryon_id: str | None = None
