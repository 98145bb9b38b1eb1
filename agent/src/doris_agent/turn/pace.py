"""The limit on each person's turns in a minute."""

import time
from collections import Counter, deque
from collections.abc import Callable

_WINDOW_SECONDS = 60


class Pace:
    """Holds the last minute's turns and no more, so its cost does not grow with the crowd."""

    def __init__(self, turns_per_minute: int, now: Callable[[], float] = time.monotonic) -> None:
        self._limit = turns_per_minute
        self._now = now
        self._turns: deque[tuple[float, str]] = deque()  # When and whose, oldest first.
        self._turns_by_person: Counter[str] = Counter()

    def admit(self, user_id: str) -> bool:
        """Counts a turn of this person's. Returns False, and counts nothing, past their limit."""
        now = self._now()
        self._forget_turns(until=now - _WINDOW_SECONDS)
        if self._turns_by_person[user_id] >= self._limit:
            return False
        self._turns.append((now, user_id))
        self._turns_by_person[user_id] += 1
        return True

    def _forget_turns(self, until: float) -> None:
        while self._turns:
            began, user_id = self._turns[0]
            if began > until:
                return
            self._turns.popleft()
            self._turns_by_person[user_id] -= 1
            if not self._turns_by_person[user_id]:
                del self._turns_by_person[user_id]
