"""One host's go at a run: what its requests hold, and how they are made again after a fault."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import logfire
from pydantic_ai import ModelSettings, RunUsage, UsageLimitExceeded, UsageLimits
from pydantic_ai.capabilities import AbstractCapability, RetryOnModelErrors
from pydantic_ai.exceptions import RunCancelled

from doris_agent.models.failures import (
    OF_A_LINK,
    PASSING,
    Failure,
    Trouble,
    affordable_tokens,
    mentions,
)
from doris_agent.models.health import Extra
from doris_agent.models.hosts import MAX_TOKENS, Host
from doris_agent.models.sight import PictureKind, Sight

Result = TypeVar("Result")
Run = Callable[["Attempt"], Awaitable[Result]]

_MOST_REQUESTS = 8  # For one call, while the key has too many in flight: up to 10 s of waiting.
_SHORT_WAIT_SECONDS = 2
_FEWEST_TOKENS = 600  # Reasoning counts against the cap, so with fewer the answer is cut short.
_NAMES_IN_ERRORS = {
    Extra.FORCED_TOOL: ("tool_choice", "tool choice"),
    Extra.CACHING: ("cache_control", "prompt_cache", "cached content", "cachedcontent"),
}


@dataclass(eq=False)
class Attempt:
    """Holds all that a run of the Agent needs in order to use one host."""

    host: Host
    conversation_id: str
    seconds_for_a_call: Callable[[], float]
    usage: RunUsage
    limits: UsageLimits
    sight: Sight = field(default_factory=Sight)
    max_tokens: int = MAX_TOKENS
    extras: set[Extra] = field(init=False)
    suspect: Extra | None = None  # The last extra to be dropped on a guess.
    trouble: Trouble | None = None  # Why it failed in the end, if it did.
    _has_retried: bool = False

    def __post_init__(self) -> None:
        self.extras = self.host.extras

    def settings(self, _context: object = None) -> ModelSettings:
        """Gives the settings of the next call. The Agent asks before each one."""
        seconds = self.seconds_for_a_call()
        if seconds <= 0:
            raise UsageLimitExceeded("no time is left for a hosted model")
        return self.host.settings(self.conversation_id, seconds, self.extras, self.max_tokens)

    @property
    def capabilities(self) -> list[AbstractCapability[Any]]:
        """Makes the Agent repeat a call that fails in passing, before any of its output came."""
        return [
            RetryOnModelErrors(
                retry_on=self._should_retry,
                max_attempts=_MOST_REQUESTS,
                initial_delay=0.25,
                max_delay=_SHORT_WAIT_SECONDS,
            ),
        ]

    async def make(self, run: Run[Result]) -> Result:
        """Makes the run, and makes it afresh for as long as that may help."""
        while True:
            try:
                return await run(self)
            except Exception as error:
                if _comes_from_cancelling(error):
                    raise asyncio.CancelledError from None
                # `RetryOnModelErrors` leaves alone a stream that breaks after its first output.
                if self._take_the_one_retry(Trouble.of(error)):
                    continue
                left_out = self._ask_for_less(error)
                if not left_out:
                    self.trouble = Trouble.of(error)
                    raise
                logfire.warn(
                    "asking {model} again without {left_out}: {why}",
                    model=self.host.name,
                    left_out=left_out,
                    why=str(Trouble.of(error)),
                )

    async def _should_retry(self, error: Exception) -> bool:
        trouble = Trouble.of(error)
        if trouble.failure == Failure.TOO_MANY_IN_FLIGHT:
            return True  # That budget is the key's, so the next model would fare no better.
        return self._take_the_one_retry(trouble)

    def _take_the_one_retry(self, trouble: Trouble) -> bool:
        is_brief = trouble.failure in PASSING and (trouble.retry_after or 0) <= _SHORT_WAIT_SECONDS
        if self._has_retried or not is_brief or self._may_be_a_link(trouble):
            return False
        self._has_retried = True
        logfire.warn("{model} failed once: {why}", model=self.host.name, why=str(trouble))
        return True

    def _ask_for_less(self, error: Exception) -> str | None:
        """Takes the likeliest cause of the error out of the next run, and names it."""
        trouble = Trouble.of(error)
        if self._may_be_a_link(trouble):
            self.sight = self.sight.without_links()
            return "linked pictures"
        match trouble.failure:
            case Failure.TOO_DEAR:
                return self._drop_tokens(affordable_tokens(error))
            case Failure.REJECTED | Failure.NOT_FOUND:
                return self._drop_named_extra(error) or self._drop_pictures() or self._drop_extra()
        return None

    def _may_be_a_link(self, trouble: Trouble) -> bool:
        return trouble.failure in OF_A_LINK and self.sight.has_sent_links

    def _drop_tokens(self, affordable: int) -> str | None:
        fewer = int(affordable * 0.8)  # The turn's other calls draw on the same credit.
        if not _FEWEST_TOKENS <= fewer < self.max_tokens:
            return None
        self.max_tokens = fewer
        return "room for a long answer"

    def _drop_named_extra(self, error: Exception) -> str | None:
        for extra in Extra:
            if extra in self.extras and mentions(error, *_NAMES_IN_ERRORS[extra]):
                self.extras.remove(extra)
                self.host.health.leave_out(extra)
                self.suspect = None
                return f"the {extra}"
        return None

    def _drop_pictures(self) -> str | None:
        if not self.sight.has_sent_pictures:
            return None
        self.sight = self.sight.narrowed()
        self.suspect = None
        return "some linked pictures" if self.sight.allows(PictureKind.EMBEDDED) else "pictures"

    def _drop_extra(self) -> str | None:
        for extra in Extra:
            if extra in self.extras:
                self.extras.remove(extra)
                self.suspect = extra
                return f"the {extra}"
        return None


def _comes_from_cancelling(error: Exception) -> bool:
    """A run that is cancelled in mid-request can end in another error, which is not the host's."""
    task = asyncio.current_task()
    return isinstance(error, RunCancelled) or bool(task and task.cancelling())
