"""The stylist's call of `reply`, pieced together while it streams in."""

import json
from contextlib import suppress
from dataclasses import dataclass

from pydantic_ai import PartDeltaEvent, PartStartEvent, ToolCallPart, ToolCallPartDelta
from pydantic_core import from_json

from doris_agent.policy.reply import Reply
from doris_agent.text import sentences


@dataclass(frozen=True)
class SoFar:
    reply: Reply  # Its text has only the sentences that are finished.
    fields_before_the_text: frozenset[str]


class PartialReply:
    """It follows a `reply` only while that is the response's one call."""

    def __init__(self) -> None:
        self._arguments: str | None = None
        self._calls = 0

    def follow(self, event: object) -> None:
        match event:
            case PartStartEvent(index=index, part=part):
                self._begin(part, is_a_new_response=index == 0)
            case PartDeltaEvent(delta=ToolCallPartDelta(args_delta=str(piece))):
                if self._arguments is not None:
                    self._arguments += piece

    def drop(self) -> None:
        """Stops following this call."""
        self._arguments = None

    def so_far(self) -> SoFar | None:
        """None until a list of ids has closed, since the last id may be half written."""
        arguments = self._arguments
        if not arguments:
            return None
        with suppress(ValueError):  # What cannot be read yet waits for the whole reply.
            written = from_json(arguments, allow_partial="trailing-strings")
            reply = Reply.model_validate(written)
            if "show" in written or "]" in arguments:
                finished = "".join(sentences(reply.text)[:-1])
                fields = list(written)
                before = fields[: fields.index("text")] if "text" in fields else fields
                return SoFar(reply.model_copy(update={"text": finished}), frozenset(before))
        return None

    def _begin(self, part: object, *, is_a_new_response: bool) -> None:
        self._arguments = None
        if is_a_new_response:
            self._calls = 0
        if not isinstance(part, ToolCallPart):
            return
        self._calls += 1
        if part.tool_name == "reply" and self._calls == 1:
            is_whole = isinstance(part.args, dict)
            self._arguments = json.dumps(part.args) if is_whole else str(part.args or "")
