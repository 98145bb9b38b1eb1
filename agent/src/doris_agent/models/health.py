"""What this process has learned about a model's host.

A fault that one message could cause counts only once several people have met it, so one person's
message never changes what another gets.
"""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum

import logfire

from doris_agent.models.failures import Trouble

_SEVERAL_PEOPLE = 3
_REST_SECONDS = 30
_LONGEST_REST_SECONDS = 300
_LEFT_OUT_SECONDS = 600


class Extra(StrEnum):
    """A part of a request that helps, but that Doris can do without if a host rejects it."""

    FORCED_TOOL = "forced tool choice"
    CACHING = "cache breakpoint"


@dataclass
class Health:
    """The tiers that use one model share this. After a rest, one trial request goes first."""

    name: str
    trouble: Trouble | None = None  # Why it rests, or is due for a trial.
    resting_until: float = 0
    on_trial_for: object = None
    last_cost: Decimal = Decimal(0)
    _failed_for: set[str] = field(default_factory=set)
    _rejected_for: dict[Extra, set[str]] = field(default_factory=lambda: defaultdict(set))
    _left_out_until: dict[Extra, float] = field(default_factory=dict)

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self.resting_until or self.on_trial_for is not None

    def admit(self, caller: object) -> None:
        """Lets a caller in. Theirs may be the trial request, so they must call `end_trial`."""
        if self.trouble:
            self.on_trial_for = caller

    def end_trial(self, caller: object) -> None:
        if self.on_trial_for is caller:
            self.on_trial_for = None

    def answered(self, extras: set[Extra]) -> None:
        """Notes an answer to a request that had these extras."""
        self.trouble = None
        self.resting_until = 0
        self._failed_for.clear()
        for extra in extras:
            self._rejected_for[extra].clear()

    def failed(self, person: str, trouble: Trouble) -> None:
        self._failed_for.add(person)
        if self.trouble or len(self._failed_for) >= _SEVERAL_PEOPLE:
            seconds = trouble.retry_after or _REST_SECONDS
            self.rest(trouble, min(seconds, _LONGEST_REST_SECONDS))

    def rest(self, trouble: Trouble, seconds: float = _LONGEST_REST_SECONDS) -> None:
        self._failed_for.clear()
        if time.monotonic() < self.resting_until:
            return
        self.trouble = trouble
        self.resting_until = time.monotonic() + seconds
        logfire.error(
            "{model} rests for {seconds:.0f} s: {why}",
            model=self.name,
            seconds=seconds,
            why=str(trouble),
        )

    def takes(self, extra: Extra) -> bool:
        return time.monotonic() >= self._left_out_until.get(extra, 0)

    def suspect(self, extra: Extra, person: str) -> None:
        """Notes that a rejected request was answered once this extra was taken out."""
        self._rejected_for[extra].add(person)
        if len(self._rejected_for[extra]) >= _SEVERAL_PEOPLE:
            self.leave_out(extra)

    def leave_out(self, extra: Extra) -> None:
        self._left_out_until[extra] = time.monotonic() + _LEFT_OUT_SECONDS
        self._rejected_for[extra].clear()
