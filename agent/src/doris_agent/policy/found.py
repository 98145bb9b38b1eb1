"""What a turn's lookups have returned so far."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from doris_agent.catalog.item import Item
from doris_agent.catalog.searching import Search
from doris_agent.memory.past import Recap

Source = Literal["catalog", "wardrobe", "looks", "recall"]


@dataclass(frozen=True)
class SearchHits:
    """Of one search, asked in one way or in several."""

    products: tuple[Item, ...]
    may_be_more: bool = False  # The shop was not seen to its end.


@dataclass(frozen=True, eq=False)
class Found:
    """A snapshot. Only `Lookups` makes the next one. None is a source that was not read."""

    products: Mapping[str, Item] = field(default_factory=dict)  # By id, at today's price.
    searches: Mapping[Search, SearchHits] = field(default_factory=dict)  # In the order asked.
    wardrobe: tuple[Item, ...] | None = None
    looks: tuple[Item, ...] | None = None  # Newest first.
    recalled: tuple[Recap, ...] | None = None
    checked: tuple[str, ...] = ()  # Ids of earlier products that were sought in today's shop.
    failed: frozenset[Source] = frozenset()
    own_searches: frozenset[Search] = frozenset()  # The stylist's. The others were only guessed.
