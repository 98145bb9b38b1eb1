"""When a turn's work must stop: at its time limit, or as soon as the person leaves."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from doris_agent.clock import Clock


class Deadline:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._timeout: asyncio.Timeout | None = None
        self._is_waiting = False
        self.was_brought_forward = False

    @asynccontextmanager
    async def enforced(self) -> AsyncIterator[None]:
        """Cancels the work inside at the deadline, and raises `TimeoutError`."""
        seconds = 0 if self.was_brought_forward else self._clock.left
        try:
            async with asyncio.timeout(seconds) as self._timeout:
                yield
        finally:
            self._timeout = None

    def bring_forward(self) -> None:
        self.was_brought_forward = True
        self._stop_if_they_left()

    def go_on_if_they_leave(self) -> None:
        """Until `stop_if_they_leave`, only the time limit stops the work."""
        self._is_waiting = True

    def stop_if_they_leave(self) -> None:
        self._is_waiting = False
        self._stop_if_they_left()

    def _stop_if_they_left(self) -> None:
        must_stop = self.was_brought_forward and not self._is_waiting
        if must_stop and self._timeout and not self._timeout.expired():
            self._timeout.reschedule(0)
