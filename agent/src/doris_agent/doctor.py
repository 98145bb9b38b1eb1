"""`doris-agent doctor`: first contact with the proxy, the key and each model."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from io import BytesIO
from typing import Literal

import httpx
from PIL import Image
from pydantic import BaseModel
from pydantic_ai import BinaryContent, UsageLimits

from doris_agent.agent import agent
from doris_agent.agent.brief import Brief
from doris_agent.agent.deps import Deps, TurnState
from doris_agent.message import Message
from doris_agent.models.chain import Chain, NoModelAnswered
from doris_agent.models.hosts import Host, Hosts
from doris_agent.proxy.client import Proxy, ProxyError
from doris_agent.settings import Clock, Settings
from doris_agent.store.memory import MemoryRepository
from doris_agent.turn.doris import Doris
from doris_agent.turn.presenter import Presenter
from doris_agent.turn.services import Services

_MOST_SPENT = Decimal(
    "0.007"
)  # No run starts past this, which leaves room under a cent for the last one.
_REQUEST = "Confira no meu armário se eu tenho uma peça da cor desta foto. Responda em uma frase."
_WARDROBE = {
    "ok": True,
    "data": {"garments": [{"garment_id": "w_1", "metadata": {"tags": ["camisa", "azul"]}}]},
}
# Two answers to a message, since each reading pays for the reader's whole prompt.
_READINGS: dict[str, dict[str, Callable[[Brief], bool]]] = {
    "Detesto roxo, sempre detestei. Me mostra uma blusa de até 120 reais": {
        "a budget": lambda brief: brief.budget == "piece" and brief.amount == 120,
        "a taste": lambda brief: any(
            c.stance == "dislike" and "rox" in c.value.lower() for c in brief.memory
        ),
    },
    "Ah, esquece tudo isso. Faço 52 no sábado, tem alguma saia?": {
        "a number that is no budget": lambda brief: brief.budget not in ("piece", "total"),
        "a dropped subject": lambda brief: (
            not any(change.stance == "forget" for change in brief.memory)
        ),
    },
}
_ADVICE = {
    "key was refused": "set a valid OPENROUTER_API_KEY",
    "out of credit": "add credit or raise the key's cap",
    "not found": "correct the name in DORIS_FAST_MODELS and DORIS_SMART_MODELS",
    "blocked": "allow this model for the key, or name another",
    "rate limited": "wait, or raise the key's rate limit",
    "unreachable": "check the network and OPENROUTER_BASE_URL",
    "rejected": "change the model or its @effort in DORIS_FAST_MODELS and DORIS_SMART_MODELS",
}


class _Key(BaseModel):
    limit_remaining: float | None = None


async def examine(settings: Settings) -> bool:
    """Prints a line for each check, and returns whether none failed."""
    canned = httpx.MockTransport(lambda request: httpx.Response(200, json=_WARDROBE))
    async with (
        Doris.open(settings, with_upkeep=False) as doris,
        httpx.AsyncClient(base_url="http://proxy", transport=canned) as canned_proxy,
    ):
        _report("ok", "settings", "valid, with the routing file and the prompts")
        await doris.services.history.check()
        _report("ok", "database", "migrated and writable")
        passed = [
            await _check_proxy(doris.services),
            await _check_key(settings),
            await _check_embedder(doris.services),
        ]
        models = _ModelChecks(doris.services, canned_proxy)
        passed += [
            await models.check(host)
            for host in {(h.name, h.effort): h for h in doris.services.hosts.all}.values()
        ]
        print(f"Spent US$ {models.spent:.4f}.")
        return all(passed)


def _report(verdict: Literal["ok", "WARN", "FAIL"], name: str, detail: str) -> bool:
    print(f"{verdict:4} {name}: {detail}", flush=True)
    return verdict != "FAIL"


async def _check_proxy(services: Services) -> bool:
    """A conversation that does not exist draws a well-formed refusal, and touches nobody's data."""
    try:
        await Proxy(services.proxy_http, "doctor", Clock(12)).avatar_picture()
    except ProxyError as error:
        if error.code != "conversation_not_found":
            return _report("FAIL", "proxy", f"{error.code}; start the proxy or correct PROXY_URL")
    return _report("ok", "proxy", "answers")


async def _check_key(settings: Settings) -> bool:
    if not settings.openrouter_api_key:
        return _report(
            "ok", "key", "OPENROUTER_API_KEY is not set, so OpenRouter's models are skipped"
        )
    headers = {"Authorization": f"Bearer {settings.openrouter_api_key.get_secret_value()}"}
    try:
        async with httpx.AsyncClient(
            base_url=str(settings.openrouter_base_url), headers=headers
        ) as http:
            left = _Key.model_validate(
                (await http.get("key")).raise_for_status().json()["data"]
            ).limit_remaining
    except httpx.HTTPStatusError as error:
        advice = _ADVICE[
            "key was refused" if error.response.status_code in (401, 403) else "unreachable"
        ]
        return _report("FAIL", "key", f"HTTP {error.response.status_code}; {advice}")
    except (httpx.HTTPError, ValueError, KeyError) as error:
        return _report("FAIL", "key", f"{type(error).__name__}; {_ADVICE['unreachable']}")
    if left is not None and left <= 0:
        return _report("FAIL", "key", f"no credit left; {_ADVICE['out of credit']}")
    return _report("ok", "key", "no spending cap" if left is None else f"US$ {left:.2f} left")


async def _check_embedder(services: Services) -> bool:
    if not (embedder := services.hosts.embedder):
        return True
    if (await embedder.embed(["camisa"]))[0]:
        return _report("ok", embedder.model, "embeds")
    return _report("FAIL", embedder.model, "no embedding; check the key and DORIS_EMBEDDING_MODEL")


@dataclass
class _ModelChecks:
    """The real Agent on one host at a time, with a canned proxy."""

    services: Services
    canned_proxy: httpx.AsyncClient
    spent: Decimal = Decimal(0)

    async def check(self, host: Host) -> bool:
        name, started, spent_before = (
            f"{host.name}@{host.effort}".rstrip("@"),
            time.monotonic(),
            self.spent,
        )
        try:
            faults = await self._style(host)
            misread = [
                what
                for text, answers in _READINGS.items()
                for what in await self._misread(host, text, answers)
            ]
        except NoModelAnswered as why:
            advice = next(
                (advice for words, advice in _ADVICE.items() if words in str(why)),
                "try again later",
            )
            if self.spent >= _MOST_SPENT:
                return _report(
                    "WARN",
                    name,
                    "not fully checked, to stay under a cent; check it in a shorter chain",
                )
            return _report("FAIL", name, f"{why}; {advice}")
        notes = [
            f"{time.monotonic() - started:.1f} s, US$ {self.spent - spent_before:.4f}",
            *faults,
        ]
        notes += [f"too weak to be the reader: it misread {', '.join(misread)}"] if misread else []
        notes += (
            []
            if host.health.takes_forced_tools
            else ["takes no forced tool choice, so Doris does without"]
        )
        return _report("FAIL" if faults else "WARN" if misread else "ok", name, "; ".join(notes))

    async def _style(self, host: Host) -> list[str]:
        deps, chain = self._turn(host, _REQUEST)
        Image.new("RGB", (64, 64), "navy").save(square := BytesIO(), "PNG")
        deps.turn.photos = [BinaryContent(square.getvalue(), media_type="image/png")]
        deps.turn.briefed.set()
        try:
            await chain.style(
                "smart", partial(agent.style, deps, "End with `reply`.", lambda event: None)
            )
        finally:
            self.spent += chain.totals().cost
        faults = {
            "rejects pictures; name a model with vision": not deps.turn.sight.is_on,
            "called no tool; name a model that can": deps.turn.found.wardrobe is None,
        }
        return [fault for fault, holds in faults.items() if holds]

    async def _misread(
        self, host: Host, text: str, answers: dict[str, Callable[[Brief], bool]]
    ) -> list[str]:
        deps, chain = self._turn(host, text)
        try:
            brief = await chain.read(partial(agent.read, deps, self.services.instructions.reader))
        except NoModelAnswered as why:
            if "no usable answer" not in str(why):
                raise
            return list(answers)
        finally:
            self.spent += chain.totals().cost
        return [what for what, is_right in answers.items() if not is_right(brief)]

    def _turn(self, host: Host, text: str) -> tuple[Deps, Chain]:
        message, clock = (
            Message("doctor", "doctor", text),
            Clock(self.services.settings.doris_turn_seconds),
        )
        proxy = Proxy(self.canned_proxy, "doctor", clock)
        turn = TurnState(message, Presenter(proxy, lambda event: None), is_memory_readable=True)
        deps = Deps(
            proxy, "doctor", MemoryRepository(self.services.history.database, "doctor"), None, turn
        )
        closed = "no allowance is left" if self.spent >= _MOST_SPENT else ""
        limits = UsageLimits(
            request_limit=3, cost_limit=None if closed else _MOST_SPENT - self.spent
        )
        return deps, Chain(Hosts({"smart": [host]}), message, clock, limits, turn.incidents, closed)
