"""A shop's four JSON files, and the proxy's naive search over them."""

import heapq
import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel, PrivateAttr, ValidationError

from doris_agent.text import fold

DATA = Path(__file__).parent / "data"


class ShopFileError(Exception):
    """A shop's file cannot be read. The text is one line, with the file and the place in it."""


class Product(BaseModel):
    id: str
    name: str
    price: float
    description: str
    store: str = ""
    url: str = ""
    image_url: str = ""  # Without one, the sandbox draws the piece.
    type: str = "TOP"
    category: str = ""
    tags: list[str] = []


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


class _Index:
    """For each word, the score that it gives to each product that has it."""

    def __init__(self, catalog: Sequence[Product]) -> None:
        self.catalog = list(catalog)
        self._scores: dict[str, Counter[int]] = defaultdict(Counter)
        for position, product in enumerate(catalog):
            weighted = ((3, product.name), (2, " ".join(product.tags)), (1, product.description))
            for weight, text in weighted:
                for word in _words(text):
                    self._scores[word][position] += weight

    def search(self, query: str, limit: int) -> list[Product]:
        scores: Counter[int] = Counter()
        for word in _words(query):
            scores.update(self._scores.get(word, {}))
        best = heapq.nsmallest(limit, scores, key=lambda position: (-scores[position], position))
        return [self.catalog[position] for position in best]


class Shop(BaseModel):
    catalog: list[Product]
    users: list[Person]
    wardrobe: dict[str, list[Garment]]
    looks: dict[str, list[Look]]
    _index: _Index | None = PrivateAttr(default=None)

    @classmethod
    def load(cls, folder: Path = DATA) -> Self:
        """Reads the folder's files, or raises `ShopFileError`."""
        files = {name: _read_json(folder / f"{name}.json") for name in cls.model_fields}
        try:
            return cls.model_validate(files)
        except ValidationError as error:
            first = error.errors()[0]
            name, *place = first["loc"]
            file = folder / f"{name}.json"
            raise ShopFileError(f"{file}, {_in_words(place)}: {first['msg']}") from None

    def person(self, user_id: str) -> Person:
        """Finds a person by their id. `u_lia__anything` is a fresh copy of `u_lia`."""
        return {person.user_id: person for person in self.users}[user_id.partition("__")[0]]

    def search(self, query: str, limit: int) -> list[Product]:
        """Searches by shared words alone, like the real proxy: "sem amarelo" finds yellow."""
        if self._index is None or self._index.catalog != self.catalog:
            self._index = _Index(self.catalog)
        return self._index.search(query, limit)


def _read_json(file: Path) -> object:
    try:
        return json.loads(file.read_bytes())
    except OSError as error:
        raise ShopFileError(f"{file}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise ShopFileError(f"{file}, {place}: {error.msg}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ShopFileError(f"{file}, line {line}: not UTF-8") from None


def _in_words(place: Sequence[int | str]) -> str:
    """Words a place in a JSON file: "entry 3, 'price'"."""
    steps = [f"entry {step + 1}" if isinstance(step, int) else repr(step) for step in place]
    return ", ".join(steps) or "top level"


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[a-z0-9]{3,}", fold(text))}
