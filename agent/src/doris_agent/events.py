"""What a turn tells its caller, in order. `Done` comes last."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal


@dataclass(frozen=True)
class Text:
    content: str


@dataclass(frozen=True)
class Feedback:
    id: str
    text: str
    state: Literal["running", "done", "error"]


@dataclass(frozen=True)
class Done:
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: Decimal = Decimal(0)
    sent_back: tuple[str, ...] = ()  # Why a reply went back to the stylist, if one did.
    rate_limited: bool = False  # Whether a model was passed over for that reason.


Event = Text | Feedback | Done
