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
_DOLLARS_IN, _DOLLARS_OUT = 0.10 / 1e6, 0.50 / 1e6  # List prices of openai/gpt-6-luna.


@dataclass(frozen=True)
class Answer:
    calls: list[tuple[str, Json | str]] = field(default_factory=list)
    text: str = ""
    finish_reason: str | None = "stop"  # None ends the stream without a word.


def calling(tool: str, **arguments: object) -> Answer:
    return Answer([(tool, arguments)], finish_reason="tool_calls")


def is_for_the_reader(request: Json) -> bool:
    return any(tool["function"]["name"] == "brief" for tool in request.get("tools", []))


Script = Callable[[Json], Awaitable[Answer | Response]]


class LocalHost:
    def __init__(self, script: Script, seconds: float = 0) -> None:
        """Each answer arrives whole after `seconds`."""
        self.script, self.seconds = script, seconds
        self.requests: list[Json] = []
        self.spans: list[tuple[float, float]] = []
        self.app = FastAPI(
            openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False}
        )
        self.app.post("/chat/completions")(self._complete)

    async def _complete(self, request: Request) -> Response:
        self.requests.append(body := await request.json())
        self.spans.append((time.monotonic(), time.monotonic() + self.seconds))
        await asyncio.sleep(self.seconds)
        answer = await self.script(body)
        if isinstance(answer, Response):
            return answer
        return Response("".join(chunks(answer, body)), media_type="text/event-stream")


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


def chunks(answer: Answer, request: Json) -> Iterator[str]:
    yield ": OPENROUTER PROCESSING\n\n"
    yield from (chunk({"role": "assistant", "content": piece}) for piece in _pieces(answer.text))
    written = answer.text
    for index, (name, arguments) in enumerate(answer.calls):
        call = {"index": index, "id": f"call_{uuid4().hex[:8]}", "type": "function"}
        yield chunk(
            {
                "role": "assistant",
                "tool_calls": [call | {"function": {"name": name, "arguments": ""}}],
            }
        )
        text = (
            arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        )
        yield from (
            chunk({"tool_calls": [{"index": index, "function": {"arguments": p}}]})
            for p in _pieces(text)
        )
        written += text
    if answer.finish_reason:
        sent, received = tokens(prompt_of(request)), tokens(written)
        cost = sent * _DOLLARS_IN + received * _DOLLARS_OUT
        usage = {
            "prompt_tokens": sent,
            "completion_tokens": received,
            "total_tokens": sent + received,
            "cost": cost,
        }
        yield chunk({}, answer.finish_reason)
        yield chunk({}, answer.finish_reason, usage=usage)
        yield "data: [DONE]\n\n"


def _pieces(text: str) -> list[str]:
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def prompt_of(request: Json) -> str:
    """What a model would read, pictures aside, in the order that a host caches it."""
    parts = [json.dumps(request.get("tools", []), separators=(",", ":"), ensure_ascii=False)]
    for message in request["messages"]:
        parts += [
            text_of(message),
            *(call["function"]["arguments"] for call in message.get("tool_calls", [])),
        ]
    return "\n".join(parts)


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    return (
        content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    )


def tokens(text: str) -> int:
    return round(len(text) / _CHARACTERS_A_TOKEN)
