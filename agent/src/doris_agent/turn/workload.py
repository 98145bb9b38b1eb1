"""Whether this worker has more to do than it can, judged by how late its event loop runs.

A count of turns cannot say that: what one machine serves with ease makes another crawl.
"""

import asyncio
import time

_TICK_SECONDS = 0.05
_LATE_SECONDS = 0.005  # A turn crosses the loop hundreds of times, so this adds up to a second.
_BURST_SECONDS = 0.75  # So much strain is a burst, which will pass.
_MOST_STRAIN = 0.8  # Kept near that, so that an overload is soon over once it has ended.
_RECOVERY = 0.5  # Seconds of strain that a second on time takes off.
_FEW_TURNS = 50  # So few are always let in, whatever else is slowing the machine.


class Workload:
    """Strain builds while the loop runs late, and wears off, more slowly, while it is on time."""

    def __init__(self) -> None:
        self._strain = 0.0

    def is_too_high(self, running_turns: int) -> bool:
        return running_turns >= _FEW_TURNS and self._strain > _BURST_SECONDS

    def note_tick(self, took: float) -> None:
        if took - _TICK_SECONDS > _LATE_SECONDS:
            self._strain = min(self._strain + took, _MOST_STRAIN)
        else:
            self._strain = max(self._strain - took * _RECOVERY, 0)

    async def watch(self) -> None:
        """Runs until it is cancelled."""
        while True:
            started = time.monotonic()
            await asyncio.sleep(_TICK_SECONDS)
            self.note_tick(time.monotonic() - started)
