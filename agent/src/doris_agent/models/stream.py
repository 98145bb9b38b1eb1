"""A host's stream, mended before the SDK reads it. The SDK gives up on chunks whose meaning is plain."""

import re
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import httpx2
from pydantic_core import from_json, to_json

Json = dict[str, Any]
_HEAD = {"id": "", "object": "chat.completion.chunk", "created": 0, "model": ""}
_SENTENCE_END = re.compile(r"[.!?…] |\\n")


async def mend(response: httpx2.Response) -> None:
    """An event hook for the HTTP client."""
    is_a_stream = response.headers.get("content-type", "").startswith("text/event-stream")
    if is_a_stream and response.request.url.path.endswith("/chat/completions"):
        source = httpx2.Response(
            200, headers=response.headers, stream=response.stream, request=response.request
        )
        response.headers.pop("content-encoding", None)
        response.stream = _MendedStream(source)


@dataclass
class _MendedStream(httpx2.AsyncByteStream):
    source: httpx2.Response
    _head: Json = field(default_factory=_HEAD.copy)
    _calls: list[Json] = field(default_factory=list)  # Each one's id and arguments so far.
    _places: dict[object, int] = field(
        default_factory=dict
    )  # From the host's index to a place in `_calls`.
    _held: str = ""  # Arguments of the last call, not yet passed on.
    _has_finished: bool = False

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for event in httpx2.EventSource(self.source):
                for data in self._mended(event.data):
                    yield b"data: " + data + b"\n\n"
        except httpx2.TransportError:
            if not self._is_complete:
                raise
        for data in self._release():
            yield b"data: " + data + b"\n\n"

    async def aclose(self) -> None:
        await self.source.aclose()

    @property
    def _is_complete(self) -> bool:
        return self._has_finished or (
            bool(self._calls) and all(_parsed(call["arguments"]) for call in self._calls)
        )

    def _mended(self, data: str) -> Iterator[bytes]:
        chunk = _parsed(data)
        match chunk and not chunk.get("error") and (chunk.get("choices") or [{}]):
            case [dict(choice), *_] if isinstance(delta := choice.get("delta") or {}, dict):
                self._head |= {
                    name: chunk[name] for name in (*_HEAD, "provider") if chunk.get(name)
                }
                yield from self._choice(delta, choice.get("finish_reason"), chunk.get("usage"))
            case _ if data and data != "[DONE]" and not self._is_complete:
                yield data.replace("\n", " ").encode()  # The SDK will raise the right error.

    def _choice(self, delta: Json, finish_reason: object, usage: object) -> Iterator[bytes]:
        calls = delta.pop("tool_calls", None) or []
        if any(value for name, value in delta.items() if name != "role"):
            yield self._chunk(delta)
        for call in calls:
            yield from self._call(call)
        if finish_reason and not self._has_finished:
            reason = (
                finish_reason
                if finish_reason in ("length", "tool_calls", "content_filter", "error")
                else "stop"
            )
            yield from self._release()
            yield self._chunk({}, reason)
            self._has_finished |= reason != "error"
        match usage:
            case {"prompt_tokens": int(sent), "completion_tokens": int(received)} if isinstance(
                usage, dict
            ):
                yield to_json(
                    self._head
                    | {"choices": [], "usage": {**usage, "total_tokens": sent + received}}
                )

    def _call(self, call: Json) -> Iterator[bytes]:
        """Some hosts give every call the index 0. Each chunk costs CPU, so arguments go on in few pieces:
        up to the end of their first list, and then a sentence at a time.
        """
        function, place = call.get("function") or {}, self._places.get(call.get("index"))
        piece = function.get("arguments") or ""
        piece = piece if isinstance(piece, str) else to_json(piece).decode()
        if place is None or (function.get("name") and _is_another(call, self._calls[place])):
            yield from self._release()
            place = self._places[call.get("index")] = len(self._calls)
            self._calls.append({"id": call.get("id"), "arguments": piece})
            yield self._chunk(
                {
                    "tool_calls": [
                        {**call, "index": place, "function": {**function, "arguments": piece}}
                    ]
                }
            )
            return
        before = self._calls[place]["arguments"]
        is_at_a_boundary = _SENTENCE_END.search(before[-1:] + piece) or (
            "]" in piece and "]" not in before
        )
        self._calls[place]["arguments"] += piece
        if place < len(self._calls) - 1:
            yield self._arguments(place, piece)
            return
        self._held += piece
        if is_at_a_boundary:
            yield from self._release()

    def _release(self) -> Iterator[bytes]:
        if self._held:
            held, self._held = self._held, ""
            yield self._arguments(len(self._calls) - 1, held)

    def _arguments(self, place: int, piece: str) -> bytes:
        return self._chunk({"tool_calls": [{"index": place, "function": {"arguments": piece}}]})

    def _chunk(self, delta: Json, finish_reason: object = None) -> bytes:
        return to_json(
            self._head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}
        )


def _is_another(call: Json, current: Json) -> bool:
    return call.get("id") not in (None, "", current["id"]) or (
        not call.get("id") and _is_whole(current["arguments"])
    )


def _is_whole(arguments: str) -> bool:
    return bool(_parsed(arguments)) or arguments.strip() == "{}"


def _parsed(text: str) -> Json:
    """Empty for all that is not a JSON object."""
    with suppress(ValueError):
        if isinstance(value := from_json(text), dict):
            return value
    return {}
