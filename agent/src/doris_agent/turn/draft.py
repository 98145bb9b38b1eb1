"""A reply on its way to the screen: sentence by sentence while it streams, then whatever was held back."""

import json
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from pydantic_ai import PartDeltaEvent, PartStartEvent, ToolCallPart, ToolCallPartDelta
from pydantic_core import from_json

from doris_agent.agent.deps import TurnState
from doris_agent.agent.reply import Reply
from doris_agent.agent.review import Selection, checked_sentences, omissions, select
from doris_agent.text import sentences
from doris_agent.turn import phrases
from doris_agent.turn.presenter import Presenter
from doris_agent.turn.try_on import FittingRoom


@dataclass(eq=False)
class Draft:
    turn: TurnState
    presenter: Presenter
    fitting_room: FittingRoom
    _arguments: str | None = (
        None  # Of `reply`, while it is the response's only call and all of it has passed.
    )
    _calls: int = 0
    _progress: tuple[int, int] = (0, 0)  # Ids to try on, and sentences, that have been looked at.

    def follow(self, event: object) -> None:
        match event:
            case PartStartEvent(index=index, part=part):
                self._calls = (self._calls if index else 0) + isinstance(part, ToolCallPart)
                self._arguments, self._progress = None, (0, 0)
                if (
                    isinstance(part, ToolCallPart)
                    and part.tool_name == "reply"
                    and self._calls == 1
                ):
                    self._arguments = (
                        json.dumps(part.args) if isinstance(part.args, dict) else part.args or ""
                    )
            case PartDeltaEvent(delta=ToolCallPartDelta(args_delta=str(piece))) if (
                self._arguments is not None
            ):
                self._arguments += piece
        self.catch_up()

    def catch_up(self) -> None:
        """Nothing that the stylist writes is shown before the brief is in."""
        if self._arguments and self.turn.briefed.is_set():
            with suppress(ValueError):  # What cannot be read yet waits for `settle`.
                written = from_json(self._arguments, allow_partial="trailing-strings")
                self._advance(Reply.model_validate(written), list(written))

    def _advance(self, reply: Reply, fields: list[str]) -> None:
        if "show" not in fields and "]" not in (self._arguments or ""):
            return  # The last id may be half written.
        progress = (len(reply.try_on), len(sentences(reply.text)) - 1)
        if progress == self._progress:
            return
        self._progress, selection = progress, select(reply, self.turn)
        for item in selection.try_on:
            self.fitting_room.prepare(item)
        needed = (
            {"try_on", "show", "outfit"} if self.turn.limits.budget.is_total else {"try_on", "show"}
        )
        if not (progress[1] and needed <= set(fields[: fields.index("text")])):
            return
        if selection.refusals or (not self.turn.was_sent_back and omissions(selection, self.turn)):
            self._arguments = None
            return
        finished = reply.model_copy(update={"text": "".join(sentences(reply.text)[:-1])})
        checked = takewhile(
            lambda each: not each[1], checked_sentences(finished, selection, self.turn)
        )
        self.presenter.say(*(sentence for sentence, _ in checked))

    def settle(self, reply: Reply) -> Selection:
        """Says the sound part of the final reply, with a plain true sentence in place of the rest."""
        self._arguments, selection = None, select(reply, self.turn)
        checked = checked_sentences(reply, selection, self.turn)
        # Text written around a refused card would speak of something that is not there.
        sound = (
            []
            if selection.refusals
            else [sentence for sentence, objection in checked if not objection]
        )
        self.presenter.say(*sound)
        if len(sound) < len(checked) or not checked:
            if selection.cards:
                self.presenter.say(phrases.plainly(selection.cards))
            elif self.turn.found.failed:
                self.presenter.say(phrases.LOOKUP_FAILED)
            elif not (sound or (self.presenter.text and not checked)):
                self.presenter.say(phrases.AT_A_LOSS)
        return selection
