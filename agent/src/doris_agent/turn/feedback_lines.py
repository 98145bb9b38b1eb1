"""A turn's feedback lines. The app can rewrite a line but never removes one, so they are few."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from doris_agent.events import Feedback
from doris_agent.turn import phrases
from doris_agent.turn.phrases import Step

State = Literal["running", "done", "error"]
_FIRST = "first"
_BASIC_MODE = "mode"  # Clients know this line by its id, so it never takes the first one's.


@dataclass
class _Work:
    """What one line follows: how each of its subjects stands, such as each of several searches."""

    step: Step
    subjects: dict[str, State] = field(default_factory=dict)
    reminder: asyncio.TimerHandle | None = None

    def in_words(self, template: str, *states: State) -> str:
        subjects = [subject for subject, state in self.subjects.items() if state in states]
        return template.format(phrases.listed(subjects))

    def has(self, state: State) -> bool:
        return state in self.subjects.values()

    def stop_reminding(self) -> None:
        if self.reminder:
            self.reminder.cancel()


class FeedbackLines:
    """There is one line for each key, in the order that the keys are first used."""

    def __init__(self, emit: Callable[[Feedback], None]) -> None:
        self._emit = emit
        self._on_screen: dict[str, Feedback] = {}  # By key.
        self._work: dict[str, _Work] = {}  # By key.

    def open(self) -> None:
        """Shows a line at once. The first thing that there is to tell takes its place."""
        self._send(_FIRST, phrases.READING, "running")

    def tell(self, key: str, text: str, state: Literal["done", "error"]) -> None:
        """Ends the key's line with this text, or adds one, unless some line says it already."""
        if work := self._work.pop(key, None):
            work.stop_reminding()
        elif any(line.text == text for line in self._on_screen.values()):
            return
        self._send(key, text, state)

    def begin(self, key: str, step: Step, subject: str, slow_after: float) -> None:
        work = self._work.setdefault(key, _Work(step))
        work.step = step
        work.subjects[subject] = "running"
        work.stop_reminding()
        work.reminder = asyncio.get_running_loop().call_later(slow_after, self._call_slow, key)
        self._send(key, work.in_words(step.running, "running", "done"), "running")

    def finish(self, key: str, subject: str, state: Literal["done", "error"]) -> None:
        """The line runs on for as long as another of its subjects does."""
        work = self._work[key]
        work.subjects[subject] = state
        if not work.has("running"):
            self._conclude(key, work)

    def close(self, *, has_failed: bool) -> None:
        """Ends every running line. Work that the answer did not need is no failure."""
        for key, work in self._work.items():
            if has_failed and work.has("running"):
                work.stop_reminding()
                self._send(key, work.in_words(work.step.failed, "running", "error"), "error")
            else:
                self._conclude(key, work)
        if _FIRST in self._on_screen:
            last_words = phrases.UNFINISHED if has_failed else phrases.NO_LOOKUP
            self._send(_FIRST, last_words, "error" if has_failed else "done")

    def _call_slow(self, key: str) -> None:
        work = self._work[key]
        self._send(key, work.in_words(work.step.slow, "running"), "running")

    def _conclude(self, key: str, work: _Work) -> None:
        work.stop_reminding()
        if work.has("error"):
            self._send(key, work.in_words(work.step.failed, "error"), "error")
        elif work.has("done"):
            self._send(key, work.in_words(work.step.done, "done"), "done")
        else:
            self._send(key, work.in_words(work.step.dropped, "running"), "done")

    def _send(self, key: str, text: str, state: State) -> None:
        before = self._on_screen.get(key)
        if before is None and key != _BASIC_MODE:
            before = self._on_screen.pop(_FIRST, None)
        line = Feedback(before.id if before else key, text, state)
        self._on_screen[key] = line
        if line != before:
            self._emit(line)
