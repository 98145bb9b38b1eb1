"""What a turn leaves behind. It is built once, at the end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal, Self

from pydantic_ai import ModelMessagesTypeAdapter, ModelResponse

from doris_agent.catalog.item import Card
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.plan_edit import PlanEdit
from doris_agent.policy.brief import Brief
from doris_agent.store.rows import CARDS, as_json
from doris_agent.store.tables import TurnResult
from doris_agent.turn.phrases import CARE

Ending = Literal[
    "answered",  # By a hosted model.
    "offline",  # By basic mode.
    "care",
    "asked to erase",
    "erased",
    "not forgotten",
    "busy",
    "deadline",
    "abandoned",
    "error",
]
_ABOUT_A_SEARCH = ("not found", "not affordable")


@dataclass(frozen=True)
class TurnRecord:
    ending: Ending
    model: str  # The one that wrote the reply, if one did.
    answer: str
    cards: tuple[Card, ...]
    conversation: Conversation | None  # Its next state. None leaves it as it was.
    plan_edit: PlanEdit | None  # What its answer adds to its plan.
    is_kept_apart: bool
    brief: Brief | None
    displaced: tuple[Fact, ...]  # The facts that the message replaced or forgot.
    transcript: Sequence[ModelResponse]
    incidents: tuple[tuple[str, str], ...]
    cost_by_model: Mapping[str, Decimal]
    first_word_seconds: float | None
    seconds: float

    @property
    def outcome(self) -> str:
        """What the report and the metrics count it under."""
        return self.model if self.ending == "answered" else self.ending

    def without_words(self, receipt: str) -> Self:
        """For a turn that was asked to forget a subject: any of its words may name that subject."""
        conversation = self.conversation and replace(self.conversation, mentioned=(), left_out=())
        return replace(
            self,
            answer=CARE if self.ending == "care" else receipt,
            conversation=conversation,
            brief=None,
            displaced=(),
            transcript=(),
            incidents=tuple(each for each in self.incidents if each[0] not in _ABOUT_A_SEARCH),
        )

    def result(self, plan_id: str | None) -> TurnResult:
        transcript = ModelMessagesTypeAdapter.dump_json([*self.transcript], exclude_none=True)
        return TurnResult(
            answer=self.answer,
            cards=CARDS.dump_json(self.cards, exclude_defaults=True).decode(),
            transcript=transcript.decode(),
            plan_id=plan_id,
            is_kept_apart=self.is_kept_apart,
            brief=self.brief.model_dump_json(exclude_defaults=True) if self.brief else None,
            displaced_facts=as_json(self.displaced),
            incidents=as_json(self.incidents),
            outcome=self.outcome,
            first_word_seconds=self.first_word_seconds,
            seconds=self.seconds,
        )
