"""Doris always answers: each hosted model in turn, then the offline stylist."""

import asyncio
from dataclasses import dataclass

import logfire
from pydantic import ValidationError
from pydantic_ai import ModelRequest, UnexpectedModelBehavior, UsageLimitExceeded, UsageLimits
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, ModelRequestTimeout

from doris_agent.assistant.agent import run_agent
from doris_agent.assistant.deps import Deps
from doris_agent.assistant.hosts import Host
from doris_agent.assistant.offline.model import offline_model
from doris_agent.routing.router import Tier

FAILURES = (ModelAPIError, UnexpectedModelBehavior, UsageLimitExceeded, ValidationError)
_HOST_REST, _KEY_REST = 30, 300


@dataclass(frozen=True)
class Chain:
    hosts: dict[Tier, list[Host]]
    instructions: str
    limits: UsageLimits

    @property
    def every_host(self) -> list[Host]:
        return [host for hosts in self.hosts.values() for host in hosts]

    @property
    def has_a_host(self) -> bool:
        return any(not host.is_resting for host in self.every_host)

    async def answer(self, deps: Deps, tier: Tier) -> str:
        """Returns the name of the model that answered."""
        troubles = []
        for host in self.hosts[tier]:
            if host.is_resting:
                troubles.append(f"{host.name}: {host.health.trouble}")
                continue
            try:
                await self.ask(host, deps)
                return host.name
            except Exception as error:  # noqa: BLE001 - A malformed chunk can raise anything inside the SDK.
                troubles.append(f"{host.name}: {trouble(error)}")
                log = logfire.warn if isinstance(error, FAILURES) else logfire.exception
                log("{model} failed: {trouble}", model=host.name, trouble=trouble(error))
                self._rest(host, error)
        if troubles:
            logfire.error("BASIC MODE, as no model answered. {troubles}", troubles="; ".join(troubles))
        deps.presenter.notice("mode", "Estou no modo básico")
        deps.can_see = False
        await run_agent(deps, offline_model(deps))
        return "offline"

    async def ask(self, host: Host, deps: Deps) -> None:
        """Asks again without what the host rejects, and once more after a passing fault."""
        force_tools, may_retry, deps.can_see = host.health.takes_forced_tools, True, True
        while True:
            try:
                await self._run(host, deps, force_tools=force_tools)
                host.health.takes_forced_tools = force_tools
                return
            except ModelAPIError as error:
                is_rejected = status_of(error) in (400, 404, 413, 415, 422)
                blames_tools = force_tools and "tool" in str(error.body).lower()
                if is_rejected and deps.has_sent_pictures and not blames_tools:
                    deps.can_see = False
                elif is_rejected and force_tools:
                    force_tools = False
                elif may_retry and _is_passing(error):
                    may_retry = False
                    await asyncio.sleep(error.retry_after or 0)
                else:
                    raise
                logfire.warn("asking {model} again after {trouble}", model=host.name, trouble=trouble(error))

    async def _run(self, host: Host, deps: Deps, *, force_tools: bool) -> None:
        await run_agent(
            deps,
            host.model,
            self.instructions,
            lambda _: host.settings(deps.proxy.conversation_id, _seconds_for_a_call(deps), force_tools=force_tools),
            deps.usage,
            self.limits,
        )

    async def classify(self, deps: Deps, instructions: str, text: str) -> str:
        """One short call for the router, which has a fallback and so needs no retry."""
        host = next((host for host in self.hosts["fast"] if not host.is_resting), None)
        if host is None:
            return ""
        request = ModelRequest.user_text_prompt(text, instructions=instructions)
        settings = host.settings(deps.proxy.conversation_id, deps.proxy.timeouts.look_ahead)
        try:
            response = await model_request(host.model, [request], model_settings=settings)
        except FAILURES as error:
            logfire.warn("routing by model failed: {trouble}", trouble=trouble(error))
            return ""
        deps.usage.incr(response.usage)
        deps.usage.requests += 1
        return response.text or ""

    def _rest(self, host: Host, error: Exception) -> None:
        """A fault that one message could cause rests nothing, or one person could put everyone in basic mode."""
        if not isinstance(error, ModelAPIError):
            return
        if status_of(error) in (401, 402) and not _is_passing(error):
            on_the_same_key = {h.name: h for h in self.every_host}.values()
            for other in (h for h in on_the_same_key if h.model.system == host.model.system):
                other.rest(_KEY_REST, trouble(error))
        elif status_of(error) not in (400, 403, 413, 415, 422):
            host.rest(min(error.retry_after or _HOST_REST, _KEY_REST), trouble(error))


def trouble(error: Exception) -> str:
    """Never the body of the answer, which may echo the key or the person's words."""
    known = {401: "the key was refused", 402: "the key is out of credit", 429: "rate limited"}
    status = status_of(error)
    return f"HTTP {status}, {known.get(status, type(error).__name__)}" if status else type(error).__name__


def status_of(error: Exception) -> int:
    return error.status_code if isinstance(error, ModelHTTPError) else 0


def _is_passing(error: ModelAPIError) -> bool:
    if isinstance(error, ModelRequestTimeout) or (error.retry_after or 0) > 1:
        return False
    status = status_of(error)
    return status in (0, 408, 429) or status >= 500 or "openrouter_in_flight_budget" in str(error.body)


def _seconds_for_a_call(deps: Deps) -> float:
    """Leaves the offline stylist time for a try-on, if one may still be made."""
    timeouts = deps.proxy.timeouts
    reserve = timeouts.closing if deps.fitting.outcomes else timeouts.try_on_reserve
    seconds = min(timeouts.model, deps.deadline - asyncio.get_running_loop().time() - reserve)
    if seconds < timeouts.model / 4:
        raise UsageLimitExceeded("no time is left for a hosted model")
    return seconds
