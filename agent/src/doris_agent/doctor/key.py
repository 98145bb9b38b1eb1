"""Asks OpenRouter whether the key is valid, and how much it may still spend."""

from functools import partial

import httpx
from pydantic import BaseModel

from doris_agent.doctor.findings import ADVICE, CheckFailed, Finding, patiently
from doris_agent.models.failures import Failure, Trouble
from doris_agent.settings import Settings

_FAILURE_BY_STATUS = {401: Failure.KEY_REFUSED, 403: Failure.KEY_REFUSED, 429: Failure.RATE_LIMITED}


class _Budget(BaseModel):
    """What a guardrail or a workspace allows, apart from the key's own cap."""

    remaining_usd: float | None = None
    limit_usd: float | None = None
    spend_usd: float = 0

    @property
    def left(self) -> float | None:
        if self.remaining_usd is None and self.limit_usd is not None:
            return self.limit_usd - self.spend_usd
        return self.remaining_usd


class _Key(BaseModel):
    limit_remaining: float | None = None
    effective_budget: _Budget | None = None


class _KeyAnswer(BaseModel):
    data: _Key


async def check_key(settings: Settings) -> Finding:
    if not settings.openrouter_api_key:
        skipped = "OPENROUTER_API_KEY is not set, so OpenRouter's models are skipped"
        return Finding("ok", "key", skipped)
    secret = settings.openrouter_api_key.get_secret_value()
    try:
        key = await patiently(settings, partial(_look_up, settings, secret))
    except CheckFailed as why:
        return Finding.of_a_failure("key", why.trouble)

    in_the_budget = key.effective_budget.left if key.effective_budget else None
    amounts = [left for left in (key.limit_remaining, in_the_budget) if left is not None]
    if not amounts:
        return Finding("ok", "key", "no spending cap")
    if in_the_budget is not None and in_the_budget <= 0:
        spent = "no credit left: its guardrail's or workspace's budget is spent; raise that budget"
        return Finding("FAIL", "key", spent)
    if min(amounts) <= 0:
        return Finding("FAIL", "key", f"no credit left; {ADVICE[Failure.OUT_OF_CREDIT]}")
    return Finding("ok", "key", f"US$ {min(amounts):.2f} left")


async def _look_up(settings: Settings, secret: str) -> _Key:
    try:
        async with httpx.AsyncClient(base_url=str(settings.openrouter_base_url)) as http:
            response = await http.get("key", headers={"Authorization": f"Bearer {secret}"})
        if response.is_success:
            return _KeyAnswer.model_validate_json(response.content).data
    except (httpx.HTTPError, ValueError):
        raise CheckFailed(Trouble(Failure.UNREACHABLE)) from None
    failure = _FAILURE_BY_STATUS.get(response.status_code, Failure.UNREACHABLE)
    raise CheckFailed(Trouble(failure, response.status_code))
