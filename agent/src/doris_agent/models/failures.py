"""What a model's failure means. Never the body of the answer, which may echo the key or the person's words."""

from typing import Literal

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

Failure = Literal[
    "the key was refused",
    "the key is out of credit",
    "too many requests in flight",
    "rate limited",
    "timed out",
    "unreachable",
    "server error",
    "not found",
    "blocked the message",
    "rejected the request",
    "gave no usable answer",
    "the turn's calls, cost or time ran out",
    "unexpected error",
]
OF_THE_KEY: set[Failure] = {"the key was refused", "the key is out of credit"}
PASSING: set[Failure] = {
    "too many requests in flight",
    "rate limited",
    "unreachable",
    "server error",
}
OF_THE_HOST: set[Failure] = {
    "rate limited",
    "timed out",
    "unreachable",
    "server error",
    "not found",
}


def failure_of(error: Exception) -> Failure:
    match error:
        case ModelQuotaExceededError() if mentions(error, "in_flight", "in-flight"):
            return "too many requests in flight"
        case ModelQuotaExceededError():
            return "the key is out of credit"
        case ModelAuthenticationError() if mentions(error, "limit exceeded", "limit_source"):
            return "the key is out of credit"
        case ModelHTTPError(status_code=403):
            return "blocked the message"
        case ModelAuthenticationError():
            return "the key was refused"
        case ModelNotFoundError():
            return "not found"
        case ModelRequestRejectedError():
            return "rejected the request"
        case ModelRateLimitError():
            return "rate limited"
        case ModelRequestTimeout():
            return "timed out"
        case ModelConnectionError():
            return "unreachable"
        case UnexpectedModelBehavior() | ValidationError():
            return "gave no usable answer"
        case ModelAPIError():
            return "server error"
        case UsageLimitExceeded():
            return "the turn's calls, cost or time ran out"
    return "unexpected error"


def mentions(error: Exception, *phrases: str) -> bool:
    body = str(getattr(error, "body", "")).lower()
    return any(phrase in body for phrase in phrases)


def described(error: Exception) -> str:
    return failure_of(error) + (
        f" (HTTP {error.status_code})" if isinstance(error, ModelHTTPError) else ""
    )
