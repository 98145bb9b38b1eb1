"""Gathers the deltas of a streamed answer into fewer, and takes the repeats out of tool calls."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

_TEXT_FIELDS = ("content", "reasoning", "reasoning_content", "text", "summary")
_STRAY_EMPTY_OBJECTS = re.compile(r"^\s*(\{\s*\}\s*)+")
_SENTENCE_END = re.compile(r"[.!?…] |\\n")
_FIRST_HALF_AT_THE_END = re.compile(r"[\ud800-\udbff]\Z")
_JSON = json.JSONDecoder(strict=False)


@dataclass
class Prose:
    """Gathers text and reasoning. Neither is shown as it streams, so neither is urgent."""

    _deltas: list[Json] = field(default_factory=list)

    def add(self, delta: Json) -> None:
        said = {name: value for name, value in delta.items() if value and name != "role"}
        if not said:
            return
        if self._deltas and (joined := _joined(self._deltas[-1], said)):
            self._deltas[-1] = joined
        else:
            self._deltas.append(said)

    def release(self) -> list[Json]:
        released = self._deltas
        self._deltas = []
        return released


def _joined(first: Json, second: Json) -> Json | None:
    """Makes one delta of two that differ only in their text.

    Signed or encrypted reasoning is never joined, since the host wants it back unchanged.
    """
    if first.keys() != second.keys() or first.get("signature") or first.get("data"):
        return None
    joined: Json = {}
    for name in first:
        match first[name], second[name]:
            case str(start), str(rest) if name in _TEXT_FIELDS:
                joined[name] = start + rest
            case [dict(one)], [dict(other)] if name == "reasoning_details":
                detail = _joined(one, other)
                if detail is None:
                    return None
                joined[name] = [detail]
            case one, other if one == other:
                joined[name] = one
            case _:
                return None
    return joined


@dataclass(eq=False)
class _Call:
    opening: Json  # The call's first delta, which has its id and name.
    name: str | None
    arguments: str = ""
    value: object = None  # The arguments as parsed, once they are whole.
    is_due: bool = False
    place: int | None = None  # Its index for the SDK, once the SDK has heard of it.
    released: int = 0  # How many characters of the arguments the SDK has.

    @property
    def is_whole(self) -> bool:
        return self.value is not None

    def add(self, piece: str) -> None:
        """Takes more of the arguments, up to the end of their first object that is not empty."""
        if self.is_whole:
            return
        before = self.arguments
        piece = piece.removeprefix(before)  # Some hosts send all that came before once more.
        self.arguments = _STRAY_EMPTY_OBJECTS.sub("", before + piece)
        if "}" in piece:
            self._close_if_whole()
        # The first list says what to try on, and the text is shown by the sentence.
        ends_first_list = "]" in piece and "]" not in before
        ends_sentence = bool(_SENTENCE_END.search(before[-1:] + piece))
        self.is_due = self.is_due or self.is_whole or ends_first_list or ends_sentence

    def release(self) -> str:
        """Gives what the SDK lacks of the arguments. Half of an emoji waits for its other half."""
        piece = _FIRST_HALF_AT_THE_END.sub("", self.arguments[self.released :])
        self.released += len(piece)
        return piece

    def _close_if_whole(self) -> None:
        start = len(self.arguments) - len(self.arguments.lstrip())
        try:
            self.value, end = _JSON.raw_decode(self.arguments, start)
        except (ValueError, RecursionError):
            return
        self.arguments = self.arguments[:end]

    def is_followed_by(self, call_id: object, name: object) -> bool:
        """Whether a delta with this id and name starts a new call, though it has the same index."""
        if not name:
            return False
        if call_id:
            return bool(call_id != self.opening.get("id"))
        return name != self.name or self.is_whole


@dataclass
class ToolCalls:
    """Gathers tool calls. Hosts may give every call the index 0, or send a call twice."""

    _calls: list[_Call] = field(default_factory=list)
    _by_host_index: dict[str, _Call] = field(default_factory=dict)
    _places: int = 0

    @property
    def are_due(self) -> bool:
        return any(call.is_due for call in self._calls)

    @property
    def are_whole(self) -> bool:
        return bool(self._calls) and all(call.is_whole for call in self._calls)

    def add(self, delta: Json) -> None:
        function = delta.get("function") or {}
        index = str(delta.get("index"))
        call = self._by_host_index.get(index)
        if call is None or call.is_followed_by(delta.get("id"), function.get("name")):
            call = self._by_host_index[index] = _Call(delta, function.get("name"))
            self._calls.append(call)
        piece = function.get("arguments") or ""
        call.add(piece if isinstance(piece, str) else json.dumps(piece))

    def release(self, *, is_last: bool) -> list[Json]:
        """Gives one delta for each call that has news for the SDK."""
        deltas = []
        for position, call in enumerate(self._calls):
            has_more = call.is_due or is_last
            call.is_due = False
            if call.place is None and _may_repeat(call, self._calls[:position], is_last=is_last):
                continue
            piece = call.release() if has_more else ""
            if call.place is None:
                deltas.append(self._opening(call, piece))
            elif piece:
                deltas.append({"index": call.place, "function": {"arguments": piece}})
        return deltas

    def _opening(self, call: _Call, piece: str) -> Json:
        call.place = self._places
        self._places += 1
        function = {"name": call.name, "arguments": piece}
        return {**call.opening, "index": call.place, "function": function}


def _may_repeat(call: _Call, earlier: list[_Call], *, is_last: bool) -> bool:
    """A second call of one tool waits until its arguments show that it is not the first again."""
    namesakes = [other for other in earlier if other.name == call.name]
    if call.is_whole:
        return any(other.value == call.value for other in namesakes)
    is_a_bare_name = not (call.arguments or call.opening.get("id"))
    if is_last and not is_a_bare_name:
        return any(other.arguments == call.arguments for other in namesakes)
    return bool(namesakes)
