"""Searching wider than one page, in a shop whose search returns twelve and has no filter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Limits, is_same_store
from doris_agent.catalog.traits import named_by, traits

PAGE = 12
_ENOUGH = 3


@dataclass(frozen=True)
class Search:
    query: str
    order: Literal["best", "cheapest", "dearest"] = "best"
    store: str = ""


def wants_more(search: Search, page: Sequence[Item], passing: int) -> bool:
    """Whether to ask in more ways, given how many of the first page pass the limits."""
    if len(page) < PAGE:
        return False
    return passing < _ENOUGH or search.order != "best" or bool(search.store)


def further_queries(search: Search, page: Sequence[Item], limits: Limits) -> list[str]:
    """Other ways to ask for the same thing, to be sent all at once."""
    words = [search.store, limits.cut, "básica", "casual", "kit"]
    return [f"{search.query} {word}" for word in words if word]


def in_order(items: Iterable[Item], search: Search) -> list[Item]:
    """Keeps the named store's items. For a price order, the piece asked for comes first."""
    kept = [item for item in items if not search.store or is_same_store(item.store, search.store)]
    if search.order == "best":
        return kept
    asked = named_by(search.query).garment
    kept.sort(key=lambda item: item.price or 0, reverse=search.order == "dearest")
    return sorted(kept, key=lambda item: not asked.describes(traits(item)))
