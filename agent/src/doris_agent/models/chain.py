"""One turn's use of the hosted models: each in turn until one answers, and what that cost."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

import logfire
from pydantic_ai import ModelRequest, ModelSettings, RunUsage, UsageLimitExceeded, UsageLimits
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import RunCancelled

from doris_agent.events import Done
from doris_agent.incidents import Incidents
from doris_agent.message import Message
from doris_agent.models.failures import (
    OF_THE_HOST,
    OF_THE_KEY,
    PASSING,
    described,
    failure_of,
    mentions,
)
from doris_agent.models.hosts import Host, Hosts, Tier
from doris_agent.models.sight import Sight
from doris_agent.settings import Clock

__all__ = ["Attempt", "Chain", "NoModelAnswered", "Sight"]

Result = TypeVar("Result")


class NoModelAnswered(Exception):
    """Its text says why."""


@dataclass
class Attempt:
    """What a fresh run on one host needs."""

    host: Host
    conversation_id: str
    seconds_for_a_call: Callable[[], float]
    usage: RunUsage
    limits: UsageLimits
    forces_tools: bool = True
    sight: Sight = field(default_factory=Sight)

    @property
    def capabilities(self) -> list[AbstractCapability[Any]]:
        """Every run passes these to the Agent."""
        return []

    def settings(self, _: object = None) -> ModelSettings:
        if (seconds := self.seconds_for_a_call()) <= 0:
            raise UsageLimitExceeded("no time is left for a hosted model")
        return self.host.settings(self.conversation_id, seconds, force_tools=self.forces_tools)


Run = Callable[[Attempt], Awaitable[Result]]


@dataclass
class Chain:
    hosts: Hosts
    message: Message
    clock: Clock
    stylist_limits: UsageLimits
    incidents: Incidents
    closed_because: str = ""  # Of a spending cap.
    cost_by_model: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    _caller: object = field(default_factory=object)  # Stands for this turn.
    _reading: RunUsage = field(default_factory=RunUsage)
    _styling: RunUsage = field(default_factory=RunUsage)
    _forgetting: list[RunUsage] = field(default_factory=list)

    def charge(self, model: str, cost: Decimal) -> None:
        self.cost_by_model[model] += cost

    def totals(self) -> Done:
        usage = sum(self._forgetting, self._reading + self._styling)
        cost = sum(self.cost_by_model.values(), Decimal(0))
        sent_back = tuple(name for kind, name in self.incidents if kind == "sent back")
        rate_limited = any("rate limited" in name for _, name in self.incidents)
        return Done(
            usage.requests, usage.input_tokens, usage.output_tokens, cost, sent_back, rate_limited
        )

    @property
    def may_answer(self) -> bool:
        return bool(self.hosts.all) and not (self.closed_because or self.hosts.why_none_answers)

    @property
    def is_making_a_trial(self) -> bool:
        return any(host.health.on_trial_for == self._caller for host in self.hosts.all)

    async def read(self, run: Run[Result]) -> Result:
        """The reader's time is split, so that a hung host leaves the next one some."""
        ends, last = self.clock.elapsed + self.clock.reader, self.hosts.tiers["smart"][-1:]

        def seconds(host: Host) -> float:
            return (ends - self.clock.elapsed) * (1 if host in last else 0.6)

        result, _ = await self._first_answer("smart", run, seconds, self._reading, UsageLimits())
        return result

    async def style(self, tier: Tier, run: Run[Result]) -> tuple[Result, str]:
        """With the name of the model that answered."""
        return await self._first_answer(
            tier, run, lambda _: self.clock.stylist_call, self._styling, self.stylist_limits
        )

    async def forget(self, run: Run[Result]) -> Result:
        """Runs the search for a subject to forget. Several may run at once."""
        usage = RunUsage()
        self._forgetting.append(usage)
        result, _ = await self._first_answer(
            "smart", run, lambda _: self.clock.stylist_call, usage, UsageLimits()
        )
        return result

    async def classify(self, instructions: str, text: str) -> str:
        """One short call for the router, which has a fallback and so needs no retry."""
        host = next((host for host in self.hosts.tiers["fast"] if not host.health.trouble), None)
        if host is None or self.closed_because:
            return ""
        request = ModelRequest.user_text_prompt(text, instructions=instructions)
        settings = host.settings(self.message.conversation_id, self.clock.guess)
        try:
            response = await model_request(host.model, [request], model_settings=settings)
        except Exception as error:  # noqa: BLE001 - As in `_first_answer`.
            self.incidents.note("host failed", f"{host.name}: {described(error)}")
            return ""
        self._styling.incr(response.usage)
        self._styling.requests += 1
        self.cost_by_model[host.name] += response.usage.cost or 0
        return response.text or ""

    async def _first_answer(
        self,
        tier: Tier,
        run: Run[Result],
        seconds: Callable[[Host], float],
        usage: RunUsage,
        limits: UsageLimits,
    ) -> tuple[Result, str]:
        troubles = [self.closed_because] if self.closed_because else []
        for host in [] if troubles else self.hosts.tiers[tier]:
            if not host.health.admits(self._caller):
                troubles.append(host.health.trouble)
                continue
            spent, is_cut_off = usage.cost or Decimal(0), False
            try:
                attempt = Attempt(
                    host, self.message.conversation_id, partial(seconds, host), usage, limits
                )
                return await self._ask(attempt, run), host.name
            except asyncio.CancelledError:
                is_cut_off = True
                raise
            except Exception as error:  # noqa: BLE001 - A malformed answer can raise anything inside the SDK.
                is_cut_off = failure_of(error) == "timed out"
                troubles.append(described(error))
                if isinstance(error, UsageLimitExceeded):
                    break
                self._blame(host, error)
            finally:
                host.health.end_trial(self._caller)
                self._charge(host, (usage.cost or 0) - spent, is_cut_off=is_cut_off)
        raise NoModelAnswered("; ".join(dict.fromkeys(troubles)) or "no model is set up")

    async def _ask(self, attempt: Attempt, run: Run[Result]) -> Result:
        """Asks again without what the host rejects, and after a passing fault if there is time."""
        health, retries = attempt.host.health, 0
        attempt.forces_tools = health.takes_forced_tools
        while True:
            try:
                result = await run(attempt)
            except Exception as error:
                if isinstance(error, RunCancelled) or (
                    (task := asyncio.current_task()) and task.cancelling()
                ):
                    raise asyncio.CancelledError from None
                if (
                    wait := _wait_after(error, retries)
                ) is not None and wait < attempt.seconds_for_a_call() / 2:
                    retries += 1
                    await asyncio.sleep(wait)
                elif not _ask_for_less(attempt, error):
                    raise
                logfire.warn(
                    "asking {model} again: {why}", model=attempt.host.name, why=described(error)
                )
            else:
                health.answered(self.message.user_id, was_forced=attempt.forces_tools)
                return result

    def _charge(self, host: Host, cost: Decimal, *, is_cut_off: bool) -> None:
        host.health.last_cost = cost or host.health.last_cost
        self.cost_by_model[host.name] += host.health.last_cost if is_cut_off else cost

    def _blame(self, host: Host, error: Exception) -> None:
        failure = failure_of(error)
        self.incidents.note("host failed", f"{host.name}: {described(error)}")
        if failure in OF_THE_KEY:
            for other in (
                other for other in self.hosts.all if other.model.system == host.model.system
            ):
                other.health.rest(described(error))
        elif failure in OF_THE_HOST:
            host.health.failed(
                self.message.user_id, described(error), getattr(error, "retry_after", None)
            )
        elif failure == "unexpected error":
            logfire.exception("{model} raised {kind}", model=host.name, kind=type(error).__name__)


def _wait_after(error: Exception, retries: int) -> float | None:
    """None if asking again is not worth it. The in-flight budget is the key's, so the next host would not help."""
    failure, wait = failure_of(error), getattr(error, "retry_after", None)
    if failure == "too many requests in flight":
        return (wait or 0.5) if retries < 3 else None
    return (wait or 0) if failure in PASSING and not retries and (wait or 0) <= 2 else None


def _ask_for_less(attempt: Attempt, error: Exception) -> bool:
    if failure_of(error) not in ("rejected the request", "not found"):
        return False
    blames_forcing = attempt.forces_tools and mentions(error, "tool_choice", "tool choice")
    if attempt.sight.has_sent_pictures and not blames_forcing:
        attempt.sight = attempt.sight.narrowed()
    elif attempt.forces_tools:
        attempt.forces_tools = False
        if blames_forcing:
            attempt.host.health.stop_forcing_tools()
    else:
        return False
    return True
