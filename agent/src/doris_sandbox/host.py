"""A local server that speaks OpenRouter's wire format, with a script in place of a model."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from uuid import uuid4

from fastapi import FastAPI, Request
from fastapi.responses import Response

from doris_sandbox.tools import Json

_CHARACTERS_A_TOKEN = 3.4  # docs/measurements.md says where this comes from.
_CHARACTERS_A_CHUNK = 4
_FEWEST_CACHED_TOKENS = 1024

# List prices of openai/gpt-6-luna, for one token.
_DOLLARS_IN = 0.10 / 1e6
_DOLLARS_OUT = 0.50 / 1e6
_DOLLARS_TO_READ_CACHE = _DOLLARS_IN * 0.1
_DOLLARS_TO_WRITE_CACHE = _DOLLARS_IN * 1.25


@dataclass(frozen=True)
class Answer:
    calls: list[tuple[str, Json | str]] = field(default_factory=list)
    text: str = ""
    finish_reason: str | None = "stop"  # With None, the stream just ends.


@dataclass(frozen=True)
class CacheUse:
    """How many of a request's tokens were read from the cache, and how many written to it."""

    read: int = 0
    written: int = 0


_NO_CACHE_USE = CacheUse()


def calling(tool: str, **arguments: object) -> Answer:
    return Answer([(tool, arguments)], finish_reason="tool_calls")


def is_for_the_reader(request: Json) -> bool:
    return any(tool["function"]["name"] == "brief" for tool in request.get("tools", []))


Script = Callable[[Json], Awaitable[Answer | Response]]


class LocalHost:
    def __init__(self, script: Script, seconds: float = 0, *, caches: bool = False) -> None:
        """Each answer arrives whole after `seconds`.

        With `caches`, a prefix that ends in a cache breakpoint is counted and priced as cached.
        """
        self.script = script
        self.seconds = seconds
        self.caches = caches
        self.price_factors: dict[str, float] = {}  # By model: how many times Luna's price.
        self.requests: list[Json] = []
        self.spans: list[tuple[float, float]] = []
        self._cached_prefixes: set[tuple[str, str]] = set()
        self.app = FastAPI(
            openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False}
        )
        self.app.post("/chat/completions")(self._complete)

    async def _complete(self, request: Request) -> Response:
        body = await request.json()
        self.requests.append(body)
        self.spans.append((time.monotonic(), time.monotonic() + self.seconds))
        await asyncio.sleep(self.seconds)
        answer = await self.script(body)
        if isinstance(answer, Response):
            return answer
        cache_use = self._use_cache(body) if self.caches else _NO_CACHE_USE
        stream = chunks(answer, body, cache_use, self.price_factors.get(body["model"], 1))
        return Response("".join(stream), media_type="text/event-stream")

    def _use_cache(self, request: Json) -> CacheUse:
        prefix = _prefix_before_breakpoint(request)
        if tokens(prefix) < _FEWEST_CACHED_TOKENS:
            return _NO_CACHE_USE
        if (request["model"], prefix) in self._cached_prefixes:
            return CacheUse(read=tokens(prefix))
        self._cached_prefixes.add((request["model"], prefix))
        return CacheUse(written=tokens(prefix))


def chunk(delta: Json, finish_reason: str | None = None, **fields: object) -> str:
    head = {
        "id": "gen-1",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "scripted",
        "provider": "Local",
    }
    choice = {
        "index": 0,
        "delta": delta,
        "finish_reason": finish_reason,
        "native_finish_reason": finish_reason,
    }
    return f"data: {json.dumps({**head, 'choices': [choice], **fields})}\n\n"


def chunks(
    answer: Answer, request: Json, cache_use: CacheUse = _NO_CACHE_USE, price_factor: float = 1
) -> Iterator[str]:
    yield ": OPENROUTER PROCESSING\n\n"
    for piece in _pieces(answer.text):
        yield chunk({"role": "assistant", "content": piece})
    written = answer.text
    for index, (name, arguments) in enumerate(answer.calls):
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False)
        yield from _call_chunks(index, name, arguments)
        written += arguments
    if answer.finish_reason:
        usage = _usage(tokens(prompt_of(request)), tokens(written), cache_use)
        usage["cost"] *= price_factor
        yield chunk({}, answer.finish_reason)
        yield chunk({}, answer.finish_reason, usage=usage)
        yield "data: [DONE]\n\n"


def _call_chunks(index: int, name: str, arguments: str) -> Iterator[str]:
    opening = {
        "index": index,
        "id": f"call_{uuid4().hex[:8]}",
        "type": "function",
        "function": {"name": name, "arguments": ""},
    }
    yield chunk({"role": "assistant", "tool_calls": [opening]})
    for piece in _pieces(arguments):
        yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})


def _pieces(text: str) -> list[str]:
    starts = range(0, len(text), _CHARACTERS_A_CHUNK)
    return [text[start : start + _CHARACTERS_A_CHUNK] for start in starts]


def _usage(sent: int, received: int, cache: CacheUse) -> Json:
    uncached = sent - cache.read - cache.written
    cache_cost = cache.read * _DOLLARS_TO_READ_CACHE + cache.written * _DOLLARS_TO_WRITE_CACHE
    return {
        "prompt_tokens": sent,
        "completion_tokens": received,
        "total_tokens": sent + received,
        "prompt_tokens_details": {"cached_tokens": cache.read, "cache_write_tokens": cache.written},
        "cost": uncached * _DOLLARS_IN + cache_cost + received * _DOLLARS_OUT,
    }


def _prefix_before_breakpoint(request: Json) -> str:
    """Gives the prompt up to its first cache breakpoint, or nothing if it has none."""
    for count, message in enumerate(request["messages"], start=1):
        content = message.get("content")
        if isinstance(content, list) and any("cache_control" in part for part in content):
            return prompt_of({**request, "messages": request["messages"][:count]})
    return ""


def prompt_of(request: Json) -> str:
    """Gives what a model would read, pictures aside, in the order that a host caches it."""
    parts = [json.dumps(request.get("tools", []), separators=(",", ":"), ensure_ascii=False)]
    for message in request["messages"]:
        parts.append(text_of(message))
        parts += [call["function"]["arguments"] for call in message.get("tool_calls", [])]
    return "\n".join(parts)


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content)


def tokens(text: str) -> int:
    return round(len(text) / _CHARACTERS_A_TOKEN)
