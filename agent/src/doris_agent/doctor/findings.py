"""What a check found, what to change about it, and the wait for a rate limit."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, Self, TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_before_delay

from doris_agent.clock import Clock
from doris_agent.models.failures import Failure, Trouble
from doris_agent.settings import Settings

Result = TypeVar("Result")
Verdict = Literal["ok", "WARN", "FAIL"]

_CHAINS = "DORIS_FAST_MODELS and DORIS_SMART_MODELS"
ADVICE = {
    Failure.KEY_REFUSED: "set a valid OPENROUTER_API_KEY",
    Failure.OUT_OF_CREDIT: "add credit or raise the key's cap",
    Failure.TOO_DEAR: f"add credit, or name a cheaper model in {_CHAINS}",
    Failure.NOT_FOUND: f"correct the name in {_CHAINS}",
    Failure.DATA_POLICY: "name another model, or set it to true to let providers train on the data",
    Failure.BLOCKED: "allow this model for the key, or name another",
    Failure.RATE_LIMITED: "wait, or raise the key's rate limit",
    Failure.UNREACHABLE: "check the network and OPENROUTER_BASE_URL",
    Failure.REJECTED: f"change the model or its @effort in {_CHAINS}",
    Failure.ALLOWANCE_SPENT: "raise DORIS_TURN_COST or DORIS_TURN_MODEL_CALLS",
}


class CheckFailed(Exception):
    def __init__(self, trouble: Trouble) -> None:
        super().__init__(str(trouble))
        self.trouble = trouble


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    name: str
    detail: str

    @classmethod
    def of_a_failure(cls, name: str, trouble: Trouble) -> Self:
        return cls("FAIL", name, f"{trouble}; {ADVICE.get(trouble.failure, 'try again later')}")

    def __str__(self) -> str:
        return f"{self.verdict:4} {self.name}: {self.detail}"


async def patiently(settings: Settings, check: Callable[[], Awaitable[Result]]) -> Result:
    """Makes the check, and waits out a rate limit for as long as a turn may last."""
    clock = Clock(settings.doris_turn_seconds)

    def seconds_to_wait(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        asked = error.trouble.retry_after if isinstance(error, CheckFailed) else None
        return asked or clock.patience

    retrying = AsyncRetrying(
        retry=retry_if_exception(_is_a_rate_limit),
        wait=seconds_to_wait,
        stop=stop_before_delay(clock.seconds),
        before_sleep=lambda _: print("     rate limited, so waiting", flush=True),
        reraise=True,
    )
    return await retrying(check)


def _is_a_rate_limit(error: BaseException) -> bool:
    return isinstance(error, CheckFailed) and error.trouble.failure == Failure.RATE_LIMITED
