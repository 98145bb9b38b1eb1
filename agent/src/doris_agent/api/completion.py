"""A turn's events as an OpenAI chat completion, streamed or whole."""

import json
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import asdict
from textwrap import indent
from typing import Any
from uuid import uuid4

import logfire

from doris_agent.events import Done, Event, Feedback, Text
from doris_agent.turn import phrases

MODEL = "doris-agent"
Json = dict[str, Any]


async def streamed(first: Event, rest: AsyncGenerator[Event]) -> AsyncIterator[str]:
    """Yields the server-sent events of the whole answer. The last is `[DONE]`, or an error.

    No newline follows the last. The proxy stops reading at a complete last line, and if the body
    has not ended by then it loses one of its 100 connections for good. Without the newline, only
    the body's end completes that line.
    """
    head = _head("chat.completion.chunk")
    async with aclosing(rest):
        opening = _choice(delta={"role": "assistant"}, finish_reason=None)
        yield _line(head | opening) + _line(head | _chunk(first))
        try:
            async for event in rest:
                yield _line(head | _chunk(event))
        except Exception:  # noqa: BLE001 - The status is sent, so a bug can only be told.
            logfire.exception("the turn crashed")
            yield _error(phrases.BUG)
        else:
            yield "data: [DONE]"


async def whole(first: Event, rest: AsyncGenerator[Event]) -> Json:
    """Waits for the turn's end, and returns its text and usage. Feedback is left out."""
    events = [first] + [event async for event in rest]
    text = "".join(event.content for event in events if isinstance(event, Text))
    usage = _chunk(events[-1])["usage"]
    choice = _choice(message={"role": "assistant", "content": text}, finish_reason="stop")
    return _head("chat.completion") | choice | {"usage": usage}


def _error(message: str) -> str:
    """Says the error twice, since no one form reaches both kinds of reader.

    A standard client drops an event that has no blank line after it, so it gets a whole one. That
    is spread over several lines, which the proxy cannot parse and passes by. It gets the last line.
    """
    error = {"error": {"message": message, "type": "agent_error"}}
    whole_event = indent(json.dumps(error, indent=0), "data: ")
    return f"{whole_event}\n\ndata: {json.dumps(error)}"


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
