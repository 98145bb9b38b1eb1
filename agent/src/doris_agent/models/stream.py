"""Mends a host's stream before the SDK reads it.

The SDK gives up on chunks whose meaning is plain, and spends CPU on every chunk that it takes. So
it gets few and clean ones: what has arrived goes on only when the turn has a use for it.
"""

import json
import re
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field

import httpx2

from doris_agent.models.deltas import Json, Prose, ToolCalls

_HEAD = {"id": "", "object": "chat.completion.chunk", "created": 0, "model": ""}
_HEAD_FIELDS = (*_HEAD, "provider")
_FINISH_REASONS = ("stop", "length", "tool_calls", "content_filter", "error")
_END_OF_EVENT = re.compile(rb"\n\n|\r\n\r\n|\r\r")


async def mend(response: httpx2.Response) -> None:
    """Swaps a chat completion's stream for a mended one. It is an event hook of the HTTP client."""
    is_a_stream = response.headers.get("content-type", "").startswith("text/event-stream")
    if is_a_stream and response.request.url.path.endswith("/chat/completions"):
        source = httpx2.Response(
            200, headers=response.headers, stream=response.stream, request=response.request
        )
        response.headers.pop("content-encoding", None)  # `source` does the decoding.
        response.stream = _MendedStream(source)


@dataclass
class _MendedStream(httpx2.AsyncByteStream):
    source: httpx2.Response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        answer = _Answer()
        try:
            async for events in _events_of_each_read(self.source):
                for chunk in answer.take(events):
                    yield _event(chunk)
        except httpx2.TransportError:
            if not answer.is_complete:
                raise
        for chunk in answer.release(is_last=True):
            yield _event(chunk)

    async def aclose(self) -> None:
        await self.source.aclose()


@dataclass
class _Answer:
    """Holds what the host has sent and the SDK has not yet been given."""

    _head: Json = field(default_factory=_HEAD.copy)
    _prose: Prose = field(default_factory=Prose)
    _calls: ToolCalls = field(default_factory=ToolCalls)
    _finish_reason: str | None = None
    _usage: Json | None = None
    _has_ended: bool = False

    @property
    def is_complete(self) -> bool:
        """Whether nothing is lost if the stream goes wrong from here on."""
        return self._finish_reason not in (None, "error") or self._calls.are_whole

    def take(self, events: list[bytes]) -> Iterator[bytes]:
        """Takes the events of one network read, and gives the chunks that are then due."""
        for data in events:
            if data == b"[DONE]":
                yield from self.release(is_last=True)
            elif not self._absorb(data) and not self.is_complete:
                yield from self._release_if_due()
                yield data  # The SDK will raise the right error for it.
        yield from self._release_if_due()

    def release(self, *, is_last: bool) -> Iterator[bytes]:
        if self._has_ended:
            return
        self._has_ended = is_last
        deltas = self._prose.release()
        if calls := self._calls.release(is_last=is_last):
            deltas.append({"tool_calls": calls})
        last_delta = deltas.pop() if deltas else {}
        for delta in deltas:
            yield self._chunk(delta)
        if is_last:
            yield self._chunk(last_delta, self._finish_reason, self._usage)
        elif last_delta:
            yield self._chunk(last_delta)

    def _release_if_due(self) -> Iterator[bytes]:
        if self._calls.are_due:
            yield from self.release(is_last=False)

    def _absorb(self, data: bytes) -> bool:
        """Adds a chunk to the answer. Returns False if it is an error or makes no sense."""
        chunk = _json_object(data)
        if not chunk or chunk.get("error"):
            return False
        match chunk.get("choices") or [{}]:
            case [dict(choice), *_] if self._absorb_delta(choice.get("delta") or {}):
                self._head |= {name: chunk[name] for name in _HEAD_FIELDS if chunk.get(name)}
                self._absorb_ending(choice.get("finish_reason"), chunk.get("usage"))
                return True
        return False

    def _absorb_delta(self, delta: object) -> bool:
        if not isinstance(delta, dict):
            return False
        calls = delta.pop("tool_calls", None) or []
        if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
            return False
        self._prose.add(delta)
        for call in calls:
            self._calls.add(call)
        return True

    def _absorb_ending(self, reason: str | None, usage: Json | None) -> None:
        if reason and self._finish_reason in (None, "error"):
            self._finish_reason = reason if reason in _FINISH_REASONS else "stop"
        match usage:
            case {"prompt_tokens": int(sent), "completion_tokens": int(received)} if usage:
                self._usage = {**usage, "total_tokens": sent + received}

    def _chunk(self, delta: Json, reason: str | None = None, usage: Json | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        chunk = {**self._head, "choices": [choice], "usage": usage}
        return _with_whole_characters(json.dumps(chunk, ensure_ascii=False)).encode()


def _with_whole_characters(text: str) -> str:
    """Joins the halves of an emoji that came in two chunks, and drops a half that is alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


async def _events_of_each_read(response: httpx2.Response) -> AsyncIterator[list[bytes]]:
    """Gives the data of the events, grouped as they arrived, which `httpx2.EventSource` hides."""
    unfinished = b""
    async for read in response.aiter_bytes():
        *events, unfinished = _END_OF_EVENT.split(unfinished + read)
        yield [data for event in events if (data := _data_of(event))]
    if data := _data_of(unfinished):
        yield [data]


def _data_of(event: bytes) -> bytes:
    lines = [line.removeprefix(b"data:") for line in event.splitlines() if line[:5] == b"data:"]
    return b" ".join(lines).strip()


def _event(data: bytes) -> bytes:
    return b"data: " + data + b"\n\n"


def _json_object(data: bytes) -> Json | None:
    try:
        value = json.loads(data)  # Unlike Pydantic's parser, it takes half of an emoji.
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
