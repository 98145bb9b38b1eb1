"""Sorts a model's errors into a few failures.

The body of an error is never kept or shown, since it may echo the key or the person's words.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from pydantic import AliasPath, BaseModel, Field, ValidationError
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
    TOO_DEAR = "the key cannot afford this request"
    TOO_MANY_IN_FLIGHT = "too many requests in flight"
    RATE_LIMITED = "rate limited"
    TIMED_OUT = "timed out"
    UNREACHABLE = "unreachable"
    SERVER_ERROR = "server error"
    PROVIDER_REFUSED = "its provider refused"
    NOT_FOUND = "not found"
    DATA_POLICY = "no provider meets the data policy of DORIS_ALLOW_DATA_COLLECTION"
    BLOCKED = "blocked the message"
    REJECTED = "rejected the request"
    UNUSABLE = "gave no usable answer"
    ALLOWANCE_SPENT = "the turn's calls, cost or time ran out"
    UNEXPECTED = "unexpected error"


# These hold for every model behind the same key.
OF_THE_KEY = {Failure.KEY_REFUSED, Failure.OUT_OF_CREDIT}
# These may be gone a moment later.
PASSING = {Failure.RATE_LIMITED, Failure.UNREACHABLE, Failure.SERVER_ERROR}
# These count against a host, once several people have met them.
OF_THE_HOST = PASSING | {
    Failure.TIMED_OUT,
    Failure.TOO_DEAR,
    Failure.PROVIDER_REFUSED,
    Failure.NOT_FOUND,
    Failure.DATA_POLICY,
}
# These are also how a host tells of a picture that it could not fetch.
OF_A_LINK = {Failure.SERVER_ERROR, Failure.BLOCKED}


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


class _Refusal(BaseModel):
    """What OpenRouter says of a 401, 402 or 403. Other hosts give a message at most."""

    message: str = ""
    provider: object = Field(None, validation_alias=AliasPath("metadata", "provider_name"))
    flagged_for: object = Field(None, validation_alias=AliasPath("metadata", "reasons"))
    limit: object = Field(None, validation_alias=AliasPath("metadata", "limit_source"))
    reason: object = Field(None, validation_alias=AliasPath("metadata", "reason"))

    @classmethod
    def of(cls, error: Exception) -> Self:
        # Of an error inside a stream, PydanticAI keeps the message. The SDK's error has the rest.
        for source in (error, error.__cause__):
            with suppress(ValidationError):
                return cls.model_validate(getattr(source, "body", None))
        return cls(message=_body(error))

    def says(self, *phrases: str) -> bool:
        return any(phrase in self.message.lower() for phrase in phrases)


def _failure_to_pay(refusal: _Refusal) -> Failure:
    if refusal.provider:
        return Failure.PROVIDER_REFUSED
    if refusal.reason == "weight_exceeds_budget":
        return Failure.TOO_DEAR
    if refusal.limit == "openrouter_in_flight_budget":
        return Failure.TOO_MANY_IN_FLIGHT
    # Another `limit` names the budget, but not whether it is spent or only too small for this.
    if refusal.says("can only afford", "prompt tokens limit exceeded"):
        return Failure.TOO_DEAR
    if not refusal.limit and refusal.says("in_flight", "in-flight"):
        return Failure.TOO_MANY_IN_FLIGHT
    return Failure.OUT_OF_CREDIT


def _failure_of_a_403(refusal: _Refusal) -> Failure:
    if refusal.provider or refusal.flagged_for:
        return Failure.BLOCKED
    if refusal.limit or refusal.says("limit exceeded"):
        return Failure.OUT_OF_CREDIT
    return Failure.BLOCKED


def _failure_of(error: Exception) -> Failure:
    match error:
        case ModelQuotaExceededError():
            return _failure_to_pay(_Refusal.of(error))
        case ModelHTTPError(status_code=403):
            return _failure_of_a_403(_Refusal.of(error))
        case ModelAuthenticationError() if _Refusal.of(error).provider:
            return Failure.PROVIDER_REFUSED
        case ModelAuthenticationError():
            return Failure.KEY_REFUSED
        case ModelHTTPError(status_code=404) if mentions(error, "data policy"):
            return Failure.DATA_POLICY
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
