"""What is known of a host. One person's message never changes what another gets."""

import time
from dataclasses import dataclass, field
from decimal import Decimal

import logfire

_SEVERAL_PEOPLE = 3
_REST, _LONGEST_REST, _UNFORCED = 30, 300, 600


@dataclass
class Health:
    """Shared by the tiers that use one model. A host that has rested comes back through one trial request."""

    name: str
    trouble: str = ""  # Why it rests.
    resting_until: float = 0
    last_cost: Decimal = Decimal(
        0
    )  # Stands in for that of a call that is cut off, which reports none.
    on_trial_for: object = None
    _failed_for: set[str] = field(default_factory=set)
    _unforced_for: set[str] = field(default_factory=set)
    _unforced_until: float = 0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self.resting_until or self.on_trial_for is not None

    def admits(self, caller: object) -> bool:
        """The caller may be the one who makes the trial, and must then call `end_trial`."""
        if self.is_resting:
            return False
        self.on_trial_for = caller if self.trouble else None
        return True

    def end_trial(self, caller: object) -> None:
        if self.on_trial_for is caller:
            self.on_trial_for = None

    def answered(self, person: str, *, was_forced: bool) -> None:
        self.trouble, self.resting_until = "", 0
        self._failed_for.clear()
        if was_forced:
            self._unforced_for.clear()
        elif self.takes_forced_tools:
            self._unforced_for.add(person)
            if len(self._unforced_for) >= _SEVERAL_PEOPLE:
                self.stop_forcing_tools()

    def failed(self, person: str, trouble: str, retry_after: float | None) -> None:
        self._failed_for.add(person)
        if self.trouble or len(self._failed_for) >= _SEVERAL_PEOPLE:
            self.rest(trouble, min(retry_after or _REST, _LONGEST_REST))

    def rest(self, trouble: str, seconds: float = _LONGEST_REST) -> None:
        if time.monotonic() >= self.resting_until:
            logfire.error(
                "{model} rests for {seconds:.0f} s: {why}",
                model=self.name,
                seconds=seconds,
                why=trouble,
            )
            self.trouble, self.resting_until = trouble, time.monotonic() + seconds
        self._failed_for.clear()

    @property
    def takes_forced_tools(self) -> bool:
        return time.monotonic() >= self._unforced_until

    def stop_forcing_tools(self) -> None:
        self._unforced_until = time.monotonic() + _UNFORCED
        self._unforced_for.clear()
