"""A turn's events as an OpenAI chat completion, streamed or whole."""

import json
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import asdict
from typing import Any
from uuid import uuid4

import logfire

from doris_agent.events import Done, Event, Feedback, Text
from doris_agent.turn import phrases

MODEL = "doris-agent"
Json = dict[str, Any]


async def streamed(first: Event, rest: AsyncGenerator[Event]) -> AsyncIterator[str]:
    head = _head("chat.completion.chunk")
    async with aclosing(rest):
        yield _line(head | _choice(delta={"role": "assistant"}, finish_reason=None))
        yield _line(head | _chunk(first))
        try:
            async for event in rest:
                yield _line(head | _chunk(event))
        except Exception:  # noqa: BLE001 - The status is already sent, so a bug can only be logged and told.
            logfire.exception("the turn crashed")
            yield _line({"error": {"message": phrases.BUG, "type": "agent_error"}})
    yield "data: [DONE]\n\n"


async def whole(first: Event, rest: AsyncGenerator[Event]) -> Json:
    events = [first, *[event async for event in rest]]
    message = {
        "role": "assistant",
        "content": "".join(e.content for e in events if isinstance(e, Text)),
    }
    return (
        _head("chat.completion")
        | _chunk(events[-1])
        | _choice(message=message, finish_reason="stop")
    )


def _head(kind: str) -> Json:
    return {
        "id": f"chatcmpl-{uuid4().hex}",
        "object": kind,
        "created": int(time.time()),
        "model": MODEL,
    }


def _choice(**fields: object) -> Json:
    return {"choices": [{"index": 0, **fields}]}


def _chunk(event: Event) -> Json:
    match event:
        case Text(content):
            return _choice(delta={"content": content}, finish_reason=None)
        case Feedback():
            return {"choices": [], "doris": {"type": "feedback", **asdict(event)}}
        case Done():
            total = event.prompt_tokens + event.completion_tokens
            usage = asdict(event) | {"total_tokens": total, "cost": float(event.cost)}
            return _choice(delta={}, finish_reason="stop") | {"usage": usage}


def _line(chunk: Json) -> str:
    return (
        f"data: {json.dumps(chunk)}\n\n"  # ASCII only: the proxy drops a chunk with a raw U+2028.
    )
