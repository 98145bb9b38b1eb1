"""What a run has cost, against its limit."""

from dataclasses import dataclass


@dataclass
class Spending:
    """One run's bill so far, in US$, as the hosts report it."""

    limit: float
    on_turns: float = 0
    on_judging: float = 0

    @property
    def total(self) -> float:
        return self.on_turns + self.on_judging

    @property
    def is_at_limit(self) -> bool:
        return self.total >= self.limit
