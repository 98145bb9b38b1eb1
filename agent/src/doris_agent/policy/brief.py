"""What the reader makes of a message. agent/reader.md says what each field means."""

import re
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
)

from doris_agent.catalog.money import numbers_in
from doris_agent.lenient import Forgiving, required
from doris_agent.memory.changes import Change, canonical

MOST_TRY_ONS = 3
_MOST_WORDS = 20


def _as_number(amount: object) -> object:
    return next(iter(numbers_in(amount)), None) if isinstance(amount, str) else amount


def _strings_in(written: object) -> list[str]:
    """Small models wrap a word in a list or an object. To drop it would let that thing through."""
    if isinstance(written, dict):
        written = list(written.values())
    if isinstance(written, list | tuple):
        return [words for entry in written for words in _strings_in(entry)]
    return [written] if isinstance(written, str) else []


def _numbers_in(written: object) -> list[str]:
    """Takes "1, 2" and [[1], 2] for [1, 2]. A -1 is a model's way to say none."""
    return re.findall(r"(?<![-\w.])\d{1,6}", str(written))


def _as_shop_words(entries: list[str]) -> list[str]:
    return [canonical("taste", words) for words in entries[:_MOST_WORDS]]


def _or_unclear(change: object, validate: ValidatorFunctionWrapHandler) -> object:
    """An unreadable change becomes one with no quote. That is dropped, and the person told."""
    try:
        return validate(change)
    except ValidationError:
        return Change(kind="note")


# Gemini refuses a list of types in a schema, so the model writes 0 for no amount.
Reais = Annotated[
    Decimal | None,
    Field(ge=0, lt=10**9),
    BeforeValidator(_as_number),
    WithJsonSchema({"type": "number"}),
]
ShopWords = Annotated[list[str], BeforeValidator(_strings_in), AfterValidator(_as_shop_words)]
Numbers = Annotated[list[int], BeforeValidator(_numbers_in)]
TryOns = Annotated[int, AfterValidator(lambda count: min(max(count, 0), MOST_TRY_ONS))]
_ALWAYS_ASKED = required("budget", "amount", "avoid", "allow", "try_ons", "wants_try_on", "memory")


class Brief(Forgiving, json_schema_extra=_ALWAYS_ASKED):
    never_defaulted = frozenset({"try_ons", "needs_care"})

    budget: Literal["same", "piece", "total", "lifted", "usual"]
    amount: Reais = None
    avoid: ShopWords = []
    allow: ShopWords = []
    try_ons: TryOns = 1
    wants_try_on: bool = False
    memory: list[Annotated[Change, WrapValidator(_or_unclear)]] = []
    floor: Reais = None
    turned_down: Numbers = []
    insists_on: list[str] = []
    resumes: int = 0
    wearer: str = ""
    cut: Literal["same", "feminino", "masculino", "infantil", "any"] = "same"
    try_on_rule: Literal["same", "only_when_asked", "lifted"] = "same"
    notes: list[str] = []
    needs_care: bool = False

    @property
    def allowed(self) -> list[str]:
        """The words of `allow`, less any that are on both lists."""
        return [words for words in self.allow if words not in self.avoid]

    @property
    def lacks_its_amount(self) -> bool:
        return self.budget in ("piece", "total") and not (self.amount or self.floor)
