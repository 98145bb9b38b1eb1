"""Sorts a model's errors into a few failures.

The body of an error is never kept or shown, since it may echo the key or the person's words.
"""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from pydantic import ValidationError
from pydantic_ai import UnexpectedModelBehavior, UsageLimitExceeded
from pydantic_ai.exceptions import (
    ModelAPIError,
    ModelAuthenticationError,
    ModelConnectionError,
    ModelHTTPError,
    ModelNotFoundError,
    ModelQuotaExceededError,
    ModelRateLimitError,
    ModelRequestRejectedError,
    ModelRequestTimeout,
)

_AFFORDABLE_TOKENS = re.compile(r"can only afford (\d{1,9})")


class Failure(StrEnum):
    KEY_REFUSED = "the key was refused"
    OUT_OF_CREDIT = "the key is out of credit"
    TOO_DEAR = "the key cannot afford this model"
    TOO_MANY_IN_FLIGHT = "too many requests in flight"
    RATE_LIMITED = "rate limited"
    TIMED_OUT = "timed out"
    UNREACHABLE = "unreachable"
    SERVER_ERROR = "server error"
    NOT_FOUND = "not found"
    BLOCKED = "blocked the message"
    REJECTED = "rejected the request"
    UNUSABLE = "gave no usable answer"
    ALLOWANCE_SPENT = "the turn's calls, cost or time ran out"
    UNEXPECTED = "unexpected error"


# These hold for every model behind the same key.
OF_THE_KEY = {Failure.KEY_REFUSED, Failure.OUT_OF_CREDIT}
# These may be gone a moment later.
PASSING = {Failure.RATE_LIMITED, Failure.UNREACHABLE, Failure.SERVER_ERROR}
# These count against a host. The rest may be the fault of one message.
OF_THE_HOST = PASSING | {Failure.TIMED_OUT, Failure.NOT_FOUND}


@dataclass(frozen=True)
class Trouble:
    """A failure, with what the host said about it that is safe to show."""

    failure: Failure
    status: int | None = None
    retry_after: float | None = None

    @classmethod
    def of(cls, error: Exception) -> Self:
        status = error.status_code if isinstance(error, ModelHTTPError) else None
        retry_after = error.retry_after if isinstance(error, ModelAPIError) else None
        return cls(_failure_of(error), status, retry_after)

    def __str__(self) -> str:
        return f"{self.failure} (HTTP {self.status})" if self.status else str(self.failure)


def mentions(error: Exception, *phrases: str) -> bool:
    body = _body(error)
    return any(phrase in body for phrase in phrases)


def affordable_tokens(error: Exception) -> int:
    """Reads how long an answer the key can still pay for, or 0 if the error does not say."""
    found = _AFFORDABLE_TOKENS.search(_body(error))
    return int(found[1]) if found else 0


def _body(error: Exception) -> str:
    return str(getattr(error, "body", "")).lower()


def _failure_of(error: Exception) -> Failure:
    match error:
        case ModelQuotaExceededError() if mentions(error, "in_flight", "in-flight"):
            return Failure.TOO_MANY_IN_FLIGHT
        case ModelQuotaExceededError() if mentions(error, "can only afford"):
            return Failure.TOO_DEAR
        case ModelQuotaExceededError():
            return Failure.OUT_OF_CREDIT
        case ModelAuthenticationError() if mentions(error, "limit exceeded", "limit_source"):
            return Failure.OUT_OF_CREDIT
        case ModelHTTPError(status_code=403):
            return Failure.BLOCKED
        case ModelAuthenticationError():
            return Failure.KEY_REFUSED
        case ModelNotFoundError():
            return Failure.NOT_FOUND
        case ModelRequestRejectedError():
            return Failure.REJECTED
        case ModelRateLimitError():
            return Failure.RATE_LIMITED
        case ModelRequestTimeout():
            return Failure.TIMED_OUT
        case ModelConnectionError():
            return Failure.UNREACHABLE
        case UnexpectedModelBehavior() | ValidationError():
            return Failure.UNUSABLE
        case ModelAPIError():
            return Failure.SERVER_ERROR
        case UsageLimitExceeded():
            return Failure.ALLOWANCE_SPENT
    return Failure.UNEXPECTED
