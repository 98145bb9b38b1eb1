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
    """Yields the server-sent events of the whole answer, down to `[DONE]`."""
    head = _head("chat.completion.chunk")
    async with aclosing(rest):
        opening = _choice(delta={"role": "assistant"}, finish_reason=None)
        yield _line(head | opening) + _line(head | _chunk(first))
        try:
            async for event in rest:
                yield _line(head | _chunk(event))
        except Exception:  # noqa: BLE001 - The status is sent, so a bug can only be told.
            logfire.exception("the turn crashed")
            yield _line({"error": {"message": phrases.BUG, "type": "agent_error"}})
    yield "data: [DONE]\n\n"


async def whole(first: Event, rest: AsyncGenerator[Event]) -> Json:
    """Waits for the turn's end, and returns its text and usage. Feedback is left out."""
    events = [first] + [event async for event in rest]
    text = "".join(event.content for event in events if isinstance(event, Text))
    usage = _chunk(events[-1])["usage"]
    choice = _choice(message={"role": "assistant", "content": text}, finish_reason="stop")
    return _head("chat.completion") | choice | {"usage": usage}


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
    # `dumps` escapes all but ASCII, which matters: the proxy drops a chunk with a raw U+2028.
    return f"data: {json.dumps(chunk)}\n\n"
