"""Whether this worker has more to do than it can, judged by how late its event loop runs.

A count of turns cannot say that: what one machine serves with ease makes another crawl.
"""

import asyncio
import time

_TICK_SECONDS = 0.05
_LATE_SECONDS = 0.01  # A turn crosses the loop some hundreds of times, so this adds up to seconds.
_BURST_SECONDS = 0.75  # Being behind for less than this is a burst, which will pass.
_FEW_TURNS = 50  # So few are always let in, whatever else is slowing the machine.


class Workload:
    def __init__(self) -> None:
        self._behind_since: float | None = None

    def is_too_high(self, running_turns: int, now: float) -> bool:
        if running_turns < _FEW_TURNS or self._behind_since is None:
            return False
        return now - self._behind_since > _BURST_SECONDS

    def note_tick(self, due: float, came: float) -> None:
        if came - due < _LATE_SECONDS:
            self._behind_since = None
        elif self._behind_since is None:
            self._behind_since = due

    async def watch(self) -> None:
        """Runs until it is cancelled."""
        while True:
            due = time.monotonic() + _TICK_SECONDS
            await asyncio.sleep(_TICK_SECONDS)
            self.note_tick(due, time.monotonic())
