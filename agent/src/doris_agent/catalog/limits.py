"""What may be shown: budget, bans, dislikes, pieces given away, and cut."""

from dataclasses import dataclass
from typing import Literal

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import Budget
from doris_agent.catalog.traits import Traits, traits
from doris_agent.message import Cut
from doris_agent.text import contains

Reason = Literal[
    "banned",
    "turned down",
    "banned store",
    "given away",
    "avoided",
    "other cut",
    "over budget",
    "under price range",
]


@dataclass(frozen=True)
class Refusal:
    reason: Reason
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


@dataclass(frozen=True)
class Doubt:
    """A dislike that the listing neither states nor rules out."""

    words: str
    grade: Literal["mentioned", "unsaid"]
    sentence: str = ""  # The one that mentions it.


@dataclass(frozen=True)
class Exclusion:
    """Something ruled out, in the person's words. `but` escapes it: "adoro mostarda" after "odeio amarelo"."""

    words: str
    traits: Traits
    but: tuple[Traits, ...] = ()

    def hits(self, found: Traits) -> bool:
        return self.traits.describes(found) and not any(
            escape.describes(found) for escape in self.but
        )


@dataclass(frozen=True)
class Limits:
    budget: Budget = Budget()
    exclusions: tuple[Exclusion, ...] = ()
    banned_ids: frozenset[str] = frozenset()
    turned_down_ids: frozenset[str] = frozenset()
    freed_ids: frozenset[str] = frozenset()  # Insisted on, so the budget does not bind them.
    banned_stores: tuple[str, ...] = ()
    gone_ids: frozenset[str] = frozenset()
    gone: tuple[Traits, ...] = ()
    cut: Cut | None = None

    def refusal(self, item: Item, *, in_any_cut: bool = False) -> Refusal | None:
        """Why the item may not be shown or tried on. The person's own looks always may."""
        if item.kind == "look":
            return None
        found = traits(item)
        if item.id in self.banned_ids:
            return Refusal("banned")
        if item.id in self.turned_down_ids:
            return Refusal("turned down")
        if item.kind == "owned" and (
            item.id in self.gone_ids or any(gone.describes(found) for gone in self.gone)
        ):
            return Refusal("given away")
        if item.kind == "product" and any(
            is_same_store(item.store, store) for store in self.banned_stores
        ):
            return Refusal("banned store")
        if hit := next((exclusion for exclusion in self.exclusions if exclusion.hits(found)), None):
            return Refusal("avoided", hit.words)
        if item.kind == "product" and not (in_any_cut or self.fits_cut(item)):
            return Refusal("other cut", item.cut)
        if item.id in self.freed_ids:
            return None
        if item.price and self.budget.ceiling is not None and item.price > self.budget.ceiling:
            return Refusal("over budget")
        if item.price and self.budget.floor and item.price < self.budget.floor:
            return Refusal("under price range")
        return None

    def doubts(self, item: Item) -> list[Doubt]:
        """The dislikes that code cannot settle for this product."""
        if item.kind != "product" or any(term.kind == "colour" for term in traits(item).terms):
            return []
        return [
            Doubt(exclusion.words, "unsaid")
            for exclusion in self.exclusions
            if any(term.kind == "colour" for term in exclusion.traits.terms)
        ]

    def fits_cut(self, item: Item) -> bool:
        return self.cut is None or item.cut in (self.cut, "unissex")


def is_same_store(one: str, other: str) -> bool:
    return contains(one, other) or contains(other, one)
