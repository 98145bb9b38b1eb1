"""`doris-agent doctor`: first contact with the proxy, the key and each model."""

import time
from dataclasses import replace
from decimal import Decimal
from io import BytesIO

import httpx
from openai import OpenAIError
from PIL import Image
from pydantic import BaseModel
from pydantic_ai import BinaryContent, ToolReturnPart, UsageLimits

from doris_agent.assistant.chain import FAILURES, status_of, trouble
from doris_agent.assistant.doris import Doris
from doris_agent.assistant.hosts import Host
from doris_agent.assistant.turn import Turn
from doris_agent.domain.message import Message
from doris_agent.proxy.client import Proxy, ProxyError
from doris_agent.settings import Settings

_MOST_SPENT = Decimal("0.007")  # No request starts past this, which leaves room under a cent for the last one.
_REQUEST = "Confira no meu armário se eu tenho uma peça da cor desta foto. Responda em uma frase."
_WARDROBE = {"ok": True, "data": {"garments": [{"garment_id": "w_1", "metadata": {"tags": ["camisa", "azul"]}}]}}
_ADVICE = {
    0: "check the network and OPENROUTER_BASE_URL",
    400: "change the model or its @effort in DORIS_FAST_MODELS and DORIS_SMART_MODELS",
    401: "set a valid OPENROUTER_API_KEY",
    402: "add credit or raise the key's cap",
    403: "allow this model for the key, or name another",
    404: "correct the name in DORIS_FAST_MODELS and DORIS_SMART_MODELS",
    429: "wait, or raise the key's rate limit",
}


class _Key(BaseModel):
    limit_remaining: float | None = None


async def examine(settings: Settings) -> bool:
    """Prints a line for each check, and returns whether all passed."""
    async with Doris.open(settings) as doris:
        _report("settings", True, "valid, with the routing file and the prompts")
        await doris.services.history.database.check()
        _report("database", True, "migrated and writable")
        passed = [await _check_proxy(doris), await _check_key(settings), await _check_embeddings(doris)]
        spent = Decimal(0)
        for host in {(h.name, h.effort): h for h in doris.services.chain.every_host}.values():
            is_well, cost = await _check_model(doris, host, _MOST_SPENT - spent)
            passed.append(is_well)
            spent += cost
        print(f"Spent US$ {spent:.4f}.")
        return all(passed)


def _report(name: str, is_well: bool, detail: str) -> bool:
    print(f"{'ok  ' if is_well else 'FAIL'} {name}: {detail}", flush=True)
    return is_well


async def _check_proxy(doris: Doris) -> bool:
    """A conversation that does not exist draws a well-formed refusal, and touches nobody's data."""
    try:
        await Proxy(doris.services.http, "doctor", doris.services.timeouts).avatar_picture()
    except ProxyError as error:
        if error.code != "conversation_not_found":
            return _report("proxy", False, f"{error.code}; start the proxy or correct PROXY_URL")
    return _report("proxy", True, "answers")


async def _check_key(settings: Settings) -> bool:
    if not settings.openrouter_api_key:
        return _report("key", True, "OPENROUTER_API_KEY is not set, so OpenRouter's models are skipped")
    headers = {"Authorization": f"Bearer {settings.openrouter_api_key.get_secret_value()}"}
    try:
        async with httpx.AsyncClient(base_url=str(settings.openrouter_base_url), headers=headers) as http:
            left = _Key.model_validate((await http.get("key")).raise_for_status().json()["data"]).limit_remaining
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        return _report("key", False, f"HTTP {status}; {_ADVICE[401 if status in (401, 403) else 0]}")
    except (httpx.HTTPError, ValueError, KeyError) as error:
        return _report("key", False, f"{type(error).__name__}; {_ADVICE[0]}")
    if left is not None and left <= 0:
        return _report("key", False, f"no credit left; {_ADVICE[402]}")
    return _report("key", True, "no spending cap" if left is None else f"US$ {left:.2f} left")


async def _check_embeddings(doris: Doris) -> bool:
    recall = doris.services.recall
    if recall.client is None:
        return True
    try:
        await recall.client.embeddings.create(model=recall.model, input=["camisa"])
    except (OpenAIError, ValueError) as error:
        return _report(recall.model, False, f"{type(error).__name__}; check the key and DORIS_EMBEDDING_MODEL")
    return _report(recall.model, True, "embeds")


async def _check_model(doris: Doris, host: Host, allowance: Decimal) -> tuple[bool, Decimal]:
    """The real Agent and prompt, with a picture and a canned wardrobe for the tool round trip."""
    name = f"{host.name}@{host.effort}".rstrip("@")
    if allowance <= 0:
        return _report(name, False, "not checked, to stay under a cent; check it with a shorter chain"), Decimal(0)
    canned = httpx.MockTransport(lambda request: httpx.Response(200, json=_WARDROBE))
    async with httpx.AsyncClient(base_url="http://proxy", transport=canned) as http:
        message = Message("doctor", "doctor", _REQUEST, photos=(_blue_square(),))
        deps = await Turn(replace(doris.services, http=http), message, lambda _: None).load()
        chain = replace(doris.services.chain, limits=UsageLimits(request_limit=3, cost_limit=allowance))
        started = time.monotonic()
        try:
            await chain.ask(host, deps)
        except FAILURES as error:
            status = status_of(error)
            advice = _ADVICE.get(status, "try again later") if status or not deps.usage.requests else _ADVICE[400]
            return _report(name, False, f"{trouble(error)}; {advice}"), deps.usage.cost or Decimal(0)
    cost, parts = deps.usage.cost or Decimal(0), [part for message in deps.transcript for part in message.parts]
    used_a_tool = any(isinstance(part, ToolReturnPart) and part.tool_name != "reply" for part in parts)
    notes = {
        f"{time.monotonic() - started:.1f} s for {deps.usage.requests} calls, US$ {cost:.4f}": True,
        "takes no forced tool choice, so Doris does without": not host.health.takes_forced_tools,
        "rejects pictures; name a model with vision": not deps.can_see,
        "called no tool; name a model that can": not used_a_tool,
    }
    return _report(name, deps.can_see and used_a_tool, "; ".join(note for note in notes if notes[note])), cost


def _blue_square() -> str:
    Image.new("RGB", (64, 64), "navy").save(buffer := BytesIO(), "PNG")
    return BinaryContent(buffer.getvalue(), media_type="image/png").data_uri
