"""`doris-agent doctor`: first contact with the proxy, the key and each model."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from io import BytesIO
from itertools import zip_longest
from typing import Literal, TypeVar

import httpx
from PIL import Image
from pydantic import BaseModel
from pydantic_ai import BinaryContent, UsageLimits
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_before_delay

from doris_agent.agent import runs
from doris_agent.agent.agent import Deps
from doris_agent.agent.context.stylist_prompt import Hint
from doris_agent.agent.lookups import Lookups
from doris_agent.agent.recall import Recall
from doris_agent.agent.send_back import SendBack
from doris_agent.agent.tasks import Awaited
from doris_agent.clock import Clock
from doris_agent.incidents import Incidents
from doris_agent.message import Message
from doris_agent.models.attempt import Attempt, Run
from doris_agent.models.chain import Chain, NoModelAnswered
from doris_agent.models.embeddings import EmbeddingFailed
from doris_agent.models.failures import Failure, Trouble
from doris_agent.models.health import Extra
from doris_agent.models.hosts import Host, Hosts
from doris_agent.policy.brief import Brief
from doris_agent.policy.decision import Decision, decide
from doris_agent.policy.situation import Situation
from doris_agent.proxy.client import Proxy, ProxyError
from doris_agent.settings import Settings
from doris_agent.store.memory import MemoryRepository
from doris_agent.turn.doris import Doris
from doris_agent.turn.presenter import Presenter
from doris_agent.turn.services import Services

Result = TypeVar("Result")

_MOST_SPENT = Decimal("0.007")  # No run starts past this, so that the last ends under a cent.
_REQUEST = "Confira no meu armário se eu tenho uma peça da cor desta foto. Responda em uma frase."
_WARDROBE = {
    "ok": True,
    "data": {"garments": [{"garment_id": "w_1", "metadata": {"tags": ["camisa", "azul"]}}]},
}
_CHAINS = "DORIS_FAST_MODELS and DORIS_SMART_MODELS"
_ADVICE = {
    Failure.KEY_REFUSED: "set a valid OPENROUTER_API_KEY",
    Failure.OUT_OF_CREDIT: "add credit or raise the key's cap",
    Failure.TOO_DEAR: f"add credit, or name a cheaper model in {_CHAINS}",
    Failure.NOT_FOUND: f"correct the name in {_CHAINS}",
    Failure.BLOCKED: "allow this model for the key, or name another",
    Failure.RATE_LIMITED: "wait, or raise the key's rate limit",
    Failure.UNREACHABLE: "check the network and OPENROUTER_BASE_URL",
    Failure.REJECTED: f"change the model or its @effort in {_CHAINS}",
}


def _has_the_budget(brief: Brief) -> bool:
    return brief.budget == "piece" and brief.amount == 120


def _has_the_dislike(brief: Brief) -> bool:
    dislikes = [change.value for change in brief.memory if change.stance == "dislike"]
    return any("rox" in value.lower() for value in dislikes)


def _sets_no_budget(brief: Brief) -> bool:
    return brief.budget not in ("piece", "total")


def _forgets_nothing(brief: Brief) -> bool:
    return not any(change.stance == "forget" for change in brief.memory)


# Each message tests two things, since each reading pays for the reader's whole prompt.
_READINGS: dict[str, dict[str, Callable[[Brief], bool]]] = {
    "Detesto roxo, sempre detestei. Me mostra uma blusa de até 120 reais": {
        "a budget": _has_the_budget,
        "a taste": _has_the_dislike,
    },
    "Ah, esquece tudo isso. Faço 52 no sábado, tem alguma saia?": {
        "a number that is no budget": _sets_no_budget,
        "a dropped subject": _forgets_nothing,
    },
}


async def examine(settings: Settings) -> bool:
    """Prints a line for each check, and returns whether none failed."""
    async with Doris.open(settings, with_upkeep=False) as doris:
        services = doris.services
        _report("ok", "settings", "valid, with the routing file and the prompts")
        await services.history.check()
        _report("ok", "database", "migrated and writable")
        passed = [
            await _check_proxy(services),
            await _check_key(settings),
            await _check_embeddings(services),
        ]
        spent = Decimal(0)
        for host in _first_choices_first(services.hosts):
            check = _ModelCheck(services, host, allowance=_MOST_SPENT - spent)
            passed.append(await check.run())
            spent += check.spent
        print(f"Spent US$ {spent:.4f}.")
        return all(passed)


def _report(verdict: Literal["ok", "WARN", "FAIL"], name: str, detail: str) -> bool:
    print(f"{verdict:4} {name}: {detail}", flush=True)
    return verdict != "FAIL"


def _first_choices_first(hosts: Hosts) -> list[Host]:
    """Lists each host once, so that a dear fallback cannot use up a first choice's allowance."""
    ranks = zip_longest(*hosts.tiers.values())
    by_label = {_label(host): host for rank in ranks for host in rank if host}
    return list(by_label.values())


def _label(host: Host) -> str:
    return f"{host.name}@{host.effort}" if host.effort else host.name


async def _check_proxy(services: Services) -> bool:
    """Asks about a conversation that does not exist, which touches nobody's data."""
    try:
        await Proxy(services.proxy_http, "doctor", Clock(12)).avatar_picture()
    except ProxyError as error:
        if error.code != "conversation_not_found":
            return _report("FAIL", "proxy", f"{error.code}; start the proxy or correct PROXY_URL")
    return _report("ok", "proxy", "answers")


class _Key(BaseModel):
    limit_remaining: float | None = None


class _KeyAnswer(BaseModel):
    data: _Key


async def _check_key(settings: Settings) -> bool:
    if not settings.openrouter_api_key:
        skipped = "OPENROUTER_API_KEY is not set, so OpenRouter's models are skipped"
        return _report("ok", "key", skipped)
    key = settings.openrouter_api_key.get_secret_value()
    try:
        left = await _patiently(settings, partial(_credit_left, settings, key))
    except httpx.HTTPStatusError as error:
        [trouble] = _troubles_in(error)
        return _report("FAIL", "key", f"HTTP {trouble.status}; {_advice([trouble])}")
    except (httpx.HTTPError, ValueError) as error:
        return _report("FAIL", "key", f"{type(error).__name__}; {_ADVICE[Failure.UNREACHABLE]}")
    if left is None:
        return _report("ok", "key", "no spending cap")
    if left <= 0:
        return _report("FAIL", "key", f"no credit left; {_ADVICE[Failure.OUT_OF_CREDIT]}")
    return _report("ok", "key", f"US$ {left:.2f} left")


async def _credit_left(settings: Settings, key: str) -> float | None:
    async with httpx.AsyncClient(base_url=str(settings.openrouter_base_url)) as http:
        response = await http.get("key", headers={"Authorization": f"Bearer {key}"})
    response.raise_for_status()
    return _KeyAnswer.model_validate_json(response.content).data.limit_remaining


async def _check_embeddings(services: Services) -> bool:
    embeddings = services.hosts.embeddings
    if not embeddings:
        return True
    try:
        await _patiently(services.settings, partial(embeddings.of, ["camisa"]))
    except EmbeddingFailed as why:
        return _report("FAIL", embeddings.model, f"{why}; check the key and DORIS_EMBEDDING_MODEL")
    return _report("ok", embeddings.model, "embeds")


@dataclass
class _ModelCheck:
    """Gives one host two messages to read, and then a picture and a tool round trip."""

    services: Services
    host: Host
    allowance: Decimal
    spent: Decimal = Decimal(0)
    _seconds: float = 0  # Without the waits for a rate limit.
    _faults: list[str] = field(default_factory=list)
    _misread: list[str] = field(default_factory=list)
    _notes: list[str] = field(default_factory=list)

    async def run(self) -> bool:
        try:
            await self._check_reading()
            await self._check_styling()
        except NoModelAnswered as why:
            if self.spent >= self.allowance:
                unchecked = "not fully checked, to stay under a cent; check it in a shorter chain"
                return _report("WARN", _label(self.host), unchecked)
            return _report("FAIL", _label(self.host), f"{why}; {_advice(why.troubles)}")
        return _report(self._verdict(), _label(self.host), "; ".join(self._findings()))

    def _verdict(self) -> Literal["ok", "WARN", "FAIL"]:
        if self._faults:
            return "FAIL"
        return "WARN" if self._misread else "ok"

    def _findings(self) -> list[str]:
        findings = [f"{self._seconds:.1f} s, US$ {self.spent:.4f}", *self._notes, *self._faults]
        if self._misread:
            findings.append(f"too weak to be the reader: it misread {', '.join(self._misread)}")
        for extra in Extra:
            if not self.host.health.takes(extra):
                findings.append(f"takes no {extra}, so Doris does without")
        return findings

    async def _check_reading(self) -> None:
        usages = []
        for text, tests in _READINGS.items():
            try:
                brief, attempt = await self._ask(partial(_read, self.services, text))
            except NoModelAnswered as why:
                if not _has(why.troubles, Failure.UNUSABLE):
                    raise
                self._misread += tests
                continue
            self._misread += [what for what, is_right in tests.items() if not is_right(brief)]
            usages.append(attempt.usage)
        if len(usages) > 1:
            cached = f"{usages[1].cache_read_tokens} of {usages[1].input_tokens} tokens"
            self._notes.append(f"a second call read {cached} from the cache")

    async def _check_styling(self) -> None:
        has_called_a_tool, attempt = await self._ask(partial(_style, self.services))
        if not attempt.sight.allows("person"):
            self._faults.append("rejects pictures; name a model with vision")
        if not has_called_a_tool:
            self._faults.append("called no tool; name a model that can")

    async def _ask(self, run: Run[Result]) -> tuple[Result, Attempt]:
        async def run_and_keep_the_attempt(attempt: Attempt) -> tuple[Result, Attempt]:
            return await run(attempt), attempt

        ask_once = partial(self._ask_once, run_and_keep_the_attempt)
        result, attempt = await _patiently(self.services.settings, ask_once)
        if attempt.suspect:
            self.host.health.leave_out(attempt.suspect)  # These messages cannot be the cause.
        return result, attempt

    async def _ask_once(self, run: Run[Result]) -> Result:
        left = self.allowance - self.spent
        if left <= 0:
            raise NoModelAnswered("no allowance is left")
        chain = Chain(
            Hosts({"smart": [self.host]}),
            Message("doctor", "doctor", ""),
            Clock(self.services.settings.doris_turn_seconds),
            UsageLimits(request_limit=3, cost_limit=left),
            Incidents(),
        )
        started = time.monotonic()
        try:
            result, _ = await chain.style("smart", run)
        finally:
            self.spent += chain.totals().cost
            self._seconds += time.monotonic() - started
        return result


async def _patiently(settings: Settings, call: Callable[[], Awaitable[Result]]) -> Result:
    """Makes the call, and waits out a rate limit for as long as a turn may last."""
    clock = Clock(settings.doris_turn_seconds)

    def seconds_to_wait(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        return _troubles_in(error)[-1].retry_after or clock.patience

    retrying = AsyncRetrying(
        retry=retry_if_exception(lambda error: _has(_troubles_in(error), Failure.RATE_LIMITED)),
        wait=seconds_to_wait,
        stop=stop_before_delay(clock.seconds),
        before_sleep=lambda _: print("     rate limited, so waiting", flush=True),
        reraise=True,
    )
    return await retrying(call)


def _troubles_in(error: BaseException | None) -> Sequence[Trouble]:
    match error:
        case NoModelAnswered():
            return error.troubles
        case EmbeddingFailed():
            return [error.trouble]
        case httpx.HTTPStatusError(response=httpx.Response(status_code=401 | 403 as status)):
            return [Trouble(Failure.KEY_REFUSED, status)]
        case httpx.HTTPStatusError(response=httpx.Response(status_code=429)):
            return [Trouble(Failure.RATE_LIMITED, 429)]
        case httpx.HTTPStatusError():
            return [Trouble(Failure.UNREACHABLE, error.response.status_code)]
    return []


def _has(troubles: Sequence[Trouble], failure: Failure) -> bool:
    return any(trouble.failure == failure for trouble in troubles)


def _advice(troubles: Sequence[Trouble]) -> str:
    for trouble in troubles:
        if trouble.failure in _ADVICE:
            return _ADVICE[trouble.failure]
    return "try again later"


async def _read(services: Services, text: str, attempt: Attempt) -> Brief:
    """Runs the real reader."""
    deps = _deps(services, text, services.proxy_http)
    return await runs.read(deps, services.instructions.reader, attempt)


async def _style(services: Services, attempt: Attempt) -> bool:
    """Runs the real stylist on a photo and a canned proxy. Returns whether it called the proxy."""
    proxy_requests = []

    def answer_with_a_wardrobe(request: httpx.Request) -> httpx.Response:
        proxy_requests.append(request)
        return httpx.Response(200, json=_WARDROBE)

    canned = httpx.MockTransport(answer_with_a_wardrobe)
    async with httpx.AsyncClient(base_url="http://proxy", transport=canned) as proxy_http:
        deps = _deps(services, _REQUEST, proxy_http, [_blue_square()])
        await runs.style(deps, "End with `reply`.", Hint(), runs.Follower(), attempt)
    return bool(proxy_requests)


def _deps(
    services: Services,
    text: str,
    proxy_http: httpx.AsyncClient,
    photos: Sequence[BinaryContent] = (),
) -> Deps:
    proxy = Proxy(proxy_http, "doctor", Clock(services.settings.doris_turn_seconds))
    memory = MemoryRepository(services.history.database, "doctor")
    situation = Situation(Message("doctor", "doctor", text), tuple(photos))
    decision = Awaited[Decision]()
    decision.give(decide(situation, Brief(budget="same")))
    screen = Presenter(proxy, lambda event: None)
    lookups = Lookups(proxy, Recall(), screen)
    send_back = SendBack(screen, Incidents())
    return Deps(proxy, "doctor", memory, situation, decision, lookups, send_back)


def _blue_square() -> BinaryContent:
    png = BytesIO()
    Image.new("RGB", (64, 64), "navy").save(png, "PNG")
    return BinaryContent(png.getvalue(), media_type="image/png")
