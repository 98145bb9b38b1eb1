"""Keeps a run within a host's rate limit, which shows only when a request is refused."""

import asyncio
import time
from collections.abc import Awaitable, Callable

MOST_ATTEMPTS = 4  # At one case, or at one of the judge's verdicts.
PAUSE_SECONDS = 60  # Limits are counted by the minute.

_FIRST_SECONDS_A_CALL = 3.5  # A little under the 20 requests a minute that a new key gets.
_MOST_SECONDS_A_CALL = 15
_SLOWDOWN = 1.5
_MOST_PAUSES_IN_A_ROW = 4


class StillRateLimited(Exception):
    """Waiting has not helped."""


class Pace:
    """Lets requests go at full speed until one is rate limited, and then spaces them out."""

    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
    ) -> None:
        self.on_pause: Callable[[], None] = lambda: None
        self._clock = clock
        self._sleep = sleep
        self._queue = asyncio.Lock()
        self._seconds_a_call = 0.0
        self._next_start = clock()
        self._paused_until = self._next_start
        self._pauses_in_a_row = 0

    @property
    def calls_a_minute(self) -> float:
        return 60 / self._seconds_a_call if self._seconds_a_call else float("inf")

    async def wait_to_make(self, calls: int) -> float:
        """Waits until that many calls fit, and returns the time at which they start."""
        async with self._queue:
            while not self._has_given_up and self._clock() < self._next_start:
                await self._sleep(self._next_start - self._clock())
            if self._has_given_up:
                raise StillRateLimited
            started = self._clock()
            self._next_start = started + calls * self._seconds_a_call
            return started

    def answered(self, unforeseen_calls: int = 0) -> None:
        """Notes that the host answered, and makes room for any calls beyond those waited for."""
        self._pauses_in_a_row = 0
        self._next_start += max(0, unforeseen_calls) * self._seconds_a_call

    def refused(self, started: float) -> None:
        """Pauses everyone and slows down. Requests that were refused together count once."""
        if started < self._paused_until:
            return
        self._paused_until = self._clock() + PAUSE_SECONDS
        self._next_start = self._paused_until
        slower = max(self._seconds_a_call * _SLOWDOWN, _FIRST_SECONDS_A_CALL)
        self._seconds_a_call = min(slower, _MOST_SECONDS_A_CALL)
        self._pauses_in_a_row += 1
        if not self._has_given_up:
            self.on_pause()

    @property
    def _has_given_up(self) -> bool:
        """A limit that outlasts several pauses is not one by the minute."""
        return self._pauses_in_a_row > _MOST_PAUSES_IN_A_ROW
