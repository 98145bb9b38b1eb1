"""Sizes in titles. A shop may list each size apart, and those listings are one product."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import Traits, traits
from doris_agent.catalog.vocabulary import scan
from doris_agent.text import contains, fold

PLUS_SIZE = "plus size"
_FIRST_PLUS_NUMBER = 48
_PLUS_LETTERS = r"[xe]{1,3}g{1,2}|ggg|g[1-8]|[2-6]g|xx+l"
_LETTERS = rf"(?:pp|p|m|g|gg|xl|{_PLUS_LETTERS})"
_NUMBER = r"(?:3[3-9]|[45]\d|6[0-4])"
_LABELLED = re.compile(rf"\b(?:tamanho|tam|numero|no?)\b\W*((?:{_LETTERS}|\d\d?)(?:/\w\w?)?)\b")
# Not the "p/" that is short for "para", the unit in "200 g", nor a "g-string".
_BY_LETTERS = re.compile(rf"(?<![\w/&'])(?<!\d )({_LETTERS}(?:/{_LETTERS})?)(?![\w/&']|[.-]\w)")
_BY_A_LAST_NUMBER = re.compile(rf"(?<![\w/.,])({_NUMBER}(?:/{_NUMBER})?)\W*$")
_SLOTS_WITH_A_SIZE = ("", "parte de cima", "sobreposição", "peça única", "parte de baixo")


@dataclass(frozen=True)
class Sizes:
    """What someone wears, in their own words. Stock is unknown, so a size hides nothing."""

    clothes: str = ""
    trousers: str = ""

    def of(self, garment: Traits) -> str:
        if garment.slot == "parte de baixo":
            return self.trousers or self.clothes
        return self.clothes if garment.slot in _SLOTS_WITH_A_SIZE else ""

    def fit(self, item: Item) -> int:
        """1 if the title names their size or their range, -1 if another, and 0 if it is silent."""
        theirs = self.of(traits(item))
        if not theirs:
            return 0
        listed = size_of(item)
        if _sizes_in(theirs) & _sizes_in(listed):
            return 1
        if contains(item.name, PLUS_SIZE) or is_plus(listed):
            return 1 if is_plus(theirs) else -1
        return -1 if listed else 0


def is_plus(size: str) -> bool:
    for word in _sizes_in(size):
        is_a_plus_number = re.fullmatch(_NUMBER, word) and int(word) >= _FIRST_PLUS_NUMBER
        if is_a_plus_number or re.fullmatch(f"plus|{_PLUS_LETTERS}", word):
            return True
    return False


def size_of(item: Item) -> str:
    """The size that a product's title names, if any."""
    return _parted(item.name).size.upper() if item.kind == "product" else ""


def product_key(item: Item) -> str:
    """Equal for the listings of one product in several sizes, on any day. Otherwise it is the id.

    A title with no size proves nothing: a shop has many a "Vestido longo".
    """
    if not size_of(item):
        return item.id
    colours = sorted(colour.name for colour in traits(item).of_kind("colour"))
    return " | ".join([fold(item.store), _parted(item.name).rest, item.cut, *colours])


class _Title(NamedTuple):
    size: str
    rest: str


@lru_cache(maxsize=2048)
def _parted(name: str) -> _Title:
    title = fold(name)
    found = _LABELLED.search(title) or _BY_LETTERS.search(title) or _last_number(title)
    if not found:
        return _Title("", title)
    rest = f"{title[: found.start()]} {title[found.end() :]}"
    return _Title(found[1], " ".join(re.findall(r"\w+", rest)))


def _last_number(title: str) -> re.Match[str] | None:
    """After a word that we do not know, a number is likelier a model's: "Pegasus 40"."""
    found = _BY_A_LAST_NUMBER.search(title)
    if not found:
        return None
    before = title[: found.start()].rstrip()
    is_set_apart = not before[-1:].isalpha()
    return found if is_set_apart or scan(before)[-1].terms else None


def _sizes_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text)))
