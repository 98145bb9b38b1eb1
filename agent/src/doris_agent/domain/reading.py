"""What the rules understand of a message."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from doris_agent.domain.fact import Fact
from doris_agent.domain.item import Cut

TermKind = Literal["piece", "fabric", "feature", "print", "colour", "style", "occasion"]


@dataclass(frozen=True)
class Term:
    """A word of the vocabulary under its broader words, such as (amarelo, mostarda)."""

    kind: TermKind
    lineage: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.lineage[-1]

    @cached_property
    def and_broader(self) -> tuple["Term", ...]:
        """Narrowest first: mostarda, then amarelo."""
        return tuple(Term(self.kind, self.lineage[:depth]) for depth in range(len(self.lineage), 0, -1))

    def covers(self, other: "Term") -> bool:
        return self.kind == other.kind and other.lineage[: len(self.lineage)] == self.lineage

    def overlaps(self, other: "Term") -> bool:
        return self.covers(other) or other.covers(self)

    def covers_any(self, others: Iterable["Term"]) -> bool:
        return any(self.covers(other) for other in others)


@dataclass(frozen=True)
class Wish:
    """One garment that a message speaks of."""

    terms: tuple[Term, ...]
    words: tuple[str, ...] = ()  # As typed, for the search.
    required: tuple[str, ...] = ()  # Unknown words that define it: "camisa do flamengo".
    owned: bool = False
    role: Literal["wanted", "priced", "companion"] = "wanted"

    @property
    def piece(self) -> Term | None:
        return next((term for term in self.terms if term.kind == "piece"), None)


@dataclass(frozen=True)
class Budget:
    """Both ends are inclusive."""

    ceiling: Decimal | None = None
    floor: Decimal | None = None

    def at_most(self, ceiling: Decimal | None) -> "Budget":
        is_lower = ceiling is not None and (self.ceiling is None or ceiling < self.ceiling)
        return Budget(ceiling, self.floor) if is_lower else self


@dataclass(frozen=True)
class Reading:
    """Precise before complete: what is unclear is left out, and the model decides."""

    cues: frozenset[str]
    wishes: tuple[Wish, ...]
    avoid: tuple[Term, ...]
    occasions: tuple[Term, ...]
    styles: tuple[Term, ...]
    budget: Budget | None
    figures: tuple[Decimal, ...]
    cut: Cut | None
    positions: tuple[int, ...]
    facts: tuple[Fact, ...]
    try_on: Literal["refused", "asked", "welcome", "unasked"]

    def has(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)
