"""One turn's time, and how it is shared out."""

import time
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Clock:
    """Each wait is a share of the turn's time, given below for the default 90 seconds."""

    seconds: float
    started: float = field(default_factory=time.monotonic)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def left(self) -> float:
        """The time left for the work, which must end in time for the save."""
        return self.seconds - self.save - self.elapsed

    @property
    def save(self) -> float:
        """The time kept for the last words and the save: 4.5 s."""
        return self.seconds / 20

    @property
    def guess(self) -> float:
        """The wait for the early reads, and for routing by model: 3 s."""
        return self.seconds / 30

    @property
    def straggler(self) -> float:
        """The wait for the rest of a wider search, once one of its queries is back: 1 s."""
        return self.seconds / 90

    @property
    def patience(self) -> float:
        """The wait for an embedding, and before a step is called slow: 10 s."""
        return self.seconds / 9

    @property
    def queue(self) -> float:
        """The wait behind the conversation's earlier messages: 30 s."""
        return self.seconds / 3

    @property
    def reader(self) -> float:
        """The wait for the brief: 12 s."""
        return self.seconds / 7.5

    @property
    def stylist_call(self) -> float:
        """The wait for one call of the stylist: 20 s, or less when time is short."""
        usual = self.seconds / 4.5
        sparing_a_try_on = self.left - self.seconds / 3  # Basic mode needs 30 s for one.
        after_a_slow_search = self.left / 4
        return min(usual, max(sparing_a_try_on, after_a_slow_search))

    def tool(self, name: str) -> float:
        """The wait for one of the proxy's tools: as long as the turn can still finish."""
        match name:
            case "show_artifact":
                return self.seconds / 3  # 30 s, since cards wait for each other.
            case "tryon":
                return self.left + self.save  # The turn's own deadline comes first.
            case "garment_creation":
                return self.left - self.seconds / 12  # Leaves 7.5 s for the try-on.
            case _:
                return self.left - self.patience  # Leaves 10 s for the answer.
