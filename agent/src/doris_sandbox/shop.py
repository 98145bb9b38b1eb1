"""A shop's four JSON files, and the proxy's naive search over them."""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from doris_agent.text import fold

DATA = Path(__file__).parent / "data"


class Product(BaseModel):
    id: str
    name: str
    price: float
    description: str
    store: str = ""
    url: str = ""
    type: str = "TOP"
    category: str = ""
    tags: list[str] = []

    @cached_property
    def weighted_words(self) -> dict[int, set[str]]:
        return {3: _words(self.name), 2: _words(" ".join(self.tags)), 1: _words(self.description)}


class Person(BaseModel):
    user_id: str
    name: str
    gender: str
    city: str


class Garment(BaseModel):
    garment_id: str
    type: str
    category: str
    tags: list[str]


class Look(BaseModel):
    look_id: str
    garment_ids: list[str]
    description: str
    created_at: str


class Shop(BaseModel):
    catalog: list[Product]
    users: list[Person]
    wardrobe: dict[str, list[Garment]]
    looks: dict[str, list[Look]]

    @classmethod
    def load(cls, folder: Path = DATA) -> Self:
        return cls(
            **{
                name: json.loads((folder / f"{name}.json").read_bytes())
                for name in cls.model_fields
            }
        )

    def person(self, user_id: str) -> Person:
        """`u_lia__anything` is a fresh copy of `u_lia`."""
        return {person.user_id: person for person in self.users}[user_id.partition("__")[0]]

    def search(self, query: str, limit: int) -> list[Product]:
        """By shared words alone, like the real one: "sem amarelo" finds yellow."""
        wanted = _words(query)

        def score(product: Product) -> int:
            return sum(
                weight * len(wanted & words) for weight, words in product.weighted_words.items()
            )

        return sorted(filter(score, self.catalog), key=score, reverse=True)[:limit]


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[a-z0-9]{3,}", fold(text))}
