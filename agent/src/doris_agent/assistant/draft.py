"""Streams a reply while the model is still writing it, one checked sentence at a time."""

import json
from dataclasses import dataclass

from pydantic_ai import PartDeltaEvent, PartStartEvent, ToolCallPart, ToolCallPartDelta
from pydantic_core import from_json

from doris_agent.assistant.deps import Deps
from doris_agent.assistant.reply import checked, say, sentences_of


@dataclass
class Draft:
    """Whatever is held back here is settled by `deliver`, once the reply is whole."""

    deps: Deps
    _arguments: str = ""
    _calls: int = 0
    _sentences_sent: int = 0
    _is_streaming: bool = False

    def follow(self, event: object) -> None:
        if isinstance(event, PartStartEvent):
            self._calls = (self._calls if event.index else 0) + isinstance(event.part, ToolCallPart)
            self._is_streaming = False
            if isinstance(event.part, ToolCallPart) and event.part.tool_name == "reply" and self._calls == 1:
                self._arguments, self._sentences_sent = "", 0
                self._is_streaming = not self.deps.fitting.is_due
                self._add(event.part.args)
        elif isinstance(event, PartDeltaEvent) and isinstance(event.delta, ToolCallPartDelta):
            self._add(event.delta.args_delta)

    def _add(self, piece: object) -> None:
        if not (self._is_streaming and piece):
            return
        self._arguments += piece if isinstance(piece, str) else json.dumps(piece)
        try:
            partial = from_json(self._arguments, allow_partial="trailing-strings")
        except ValueError:
            return
        match partial:
            case {"show": list(ids), "text": str(text)} if list(partial)[:2] == ["show", "text"]:
                finished = sentences_of(text)[:-1]
                if len(finished) > self._sentences_sent:
                    self._is_streaming = self._send(list(map(str, ids)), finished)

    def _send(self, ids: list[str], sentences: list[str]) -> bool:
        """Returns whether all was allowed."""
        if any(map(self.deps.notebook.refusal_of_id, ids)):
            return False
        items = [self.deps.notebook.items[item_id] for item_id in ids]
        for sentence, refused in checked(self.deps, sentences, items, start=self._sentences_sent):
            if refused:
                return False
            say(self.deps, sentence)
        self._sentences_sent = len(sentences)
        return True
