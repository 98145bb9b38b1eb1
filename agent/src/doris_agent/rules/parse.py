"""What the rules make of a message."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from doris_agent.catalog.money import Budget
from doris_agent.catalog.vocabulary import Term
from doris_agent.memory.conversation import Erasure
from doris_agent.rules.clauses import Clause
from doris_agent.rules.grammar import Line
from doris_agent.rules.tokens import numbers
from doris_agent.rules.wishes import Wish

_LEAST_BUDGET = 20


@dataclass(frozen=True, eq=False)
class Parse:
    """Signals and wishes are guesses. Facts and limits come only from clauses of a known kind."""

    line: Line
    clauses: Sequence[Clause]
    signals: frozenset[str]
    wishes: tuple[Wish, ...]
    occasions: tuple[str, ...]
    styles: tuple[Term, ...]
    budgets: tuple[Budget, ...]  # Plainly set. More than one sets nothing.
    store: str

    def has(self, *signals: str) -> bool:
        return not self.signals.isdisjoint(signals)

    def with_signals(self, *signals: str) -> "Parse":
        return replace(self, signals=self.signals.union(signals))

    def of_kind(self, *kinds: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.kind in kinds]

    def is_only(self, *kinds: str) -> bool:
        """Whether the message says one of these and, courtesies aside, nothing else."""
        says_nothing_else = all(clause.kind in (*kinds, "aside") for clause in self.clauses)
        return says_nothing_else and bool(self.of_kind(*kinds))

    @property
    def pieces(self) -> list[Term]:
        """The kinds of piece that its wishes name."""
        return [wish.traits.piece for wish in self.wishes if wish.traits.piece]

    @property
    def maybe_ceiling(self) -> Decimal | None:
        """An amount that sets nothing, but is worth asking about."""
        if self.budgets or self.has("try_on", "past"):
            return None
        if self.is_only("amount"):
            amounts = numbers(self.line.tokens)
        else:
            amounts = numbers(self.line.first("ceiling") or self.line.first("maybe_ceiling"))
        return amounts[0] if amounts and amounts[0] >= _LEAST_BUDGET else None

    @property
    def orders_erasure(self) -> Erasure | None:
        return "everything" if self.is_only("erase_data") and not self.has("question") else None
