"""How many tools the stylist may call. Each call costs the shop and the worker, for everyone."""

from collections import Counter
from collections.abc import Hashable

from pydantic_ai import ToolFailed

CALLS_A_STEP = 8
CALLS_A_TURN = 16


class CallAllowance:
    """One turn's, whichever models it goes through."""

    def __init__(self) -> None:
        self._calls: Counter[Hashable] = Counter()  # By step.

    def spend_one(self, step: Hashable) -> None:
        """Raises `ToolFailed`, which tells the model, if this call may not run."""
        if self._calls.total() >= CALLS_A_TURN:
            raise ToolFailed("Not run: this turn has no calls left. Reply with what you have.")
        if self._calls[step] >= CALLS_A_STEP:
            raise ToolFailed(f"Not run: {CALLS_A_STEP} calls at a time at most.")
        self._calls[step] += 1
