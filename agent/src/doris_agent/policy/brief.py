"""What the reader makes of a message. agent/reader.md says what each field means."""

import re
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from doris_agent.lenient import Forgiving, required
from doris_agent.memory.changes import Change
from doris_agent.memory.kinds import Kind
from doris_agent.memory.written import DayOrMonth, Name, Notes, Numbers, Reais, ShopWords

MOST_TRY_ONS = 3
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def _or_unclear(change: object, validate: ValidatorFunctionWrapHandler) -> object:
    """An unreadable change becomes one with no quote. That is dropped, and the person told."""
    try:
        return validate(change)
    except ValidationError:
        return Change(kind=Kind.NOTE)


def _is_garbled(written: object) -> bool:
    if isinstance(written, dict):
        return any(map(_is_garbled, written.values()))
    if isinstance(written, list | tuple):
        return any(map(_is_garbled, written))
    return isinstance(written, str) and bool(_CONTROL_CHARACTER.search(written))


CutAsked = Literal["same", "feminino", "masculino", "infantil", "any"]
TryOns = Annotated[int, AfterValidator(lambda count: min(max(count, 0), MOST_TRY_ONS))]
_ALWAYS_ASKED = required(
    "resumes", "budget", "amount", "avoid", "allow", "try_ons", "wants_try_on", "memory"
)


class OtherPlan(Forgiving):
    number: int = 0
    name: Name = ""
    plan_day: DayOrMonth = ""
    budget: Literal["same", "piece", "total", "lifted"] = "same"
    amount: Reais = None
    avoid: ShopWords = []
    allow: ShopWords = []
    wearer: Name = ""
    cut: CutAsked = "same"
    notes: Notes = []

    def as_a_brief(self) -> "Brief":
        return Brief(**self.model_dump(exclude={"number", "name"}))


class Brief(Forgiving, json_schema_extra=_ALWAYS_ASKED):
    never_defaulted = frozenset({"try_ons", "needs_care"})

    # The plan comes first, since the limits that follow are changes to it.
    resumes: int = 0
    new_plan: Name = ""
    plan_day: DayOrMonth = ""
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
    wearer: Name = ""
    cut: CutAsked = "same"
    try_on_rule: Literal["same", "only_when_asked", "lifted"] = "same"
    notes: Notes = []
    other_plans: list[OtherPlan] = []
    needs_care: bool = False

    @model_validator(mode="before")
    @classmethod
    def _is_legible(cls, written: Any) -> Any:
        """Some hosts mangle an accent's escape. What is left of the word would match nothing."""
        if _is_garbled(written):
            raise ValueError("a word has a control character: write accents as they are, unescaped")
        return written

    @property
    def allowed(self) -> list[str]:
        """The words of `allow`, less any that are on both lists."""
        return [words for words in self.allow if words not in self.avoid]

    @property
    def names_a_subject(self) -> bool:
        return any(change.kind == "subject" for change in self.memory)

    @property
    def lacks_its_amount(self) -> bool:
        return self.budget in ("piece", "total") and not (self.amount or self.floor)


class PassingBrief(Brief):
    """Written by the rules, which cannot tell whether a new limit is meant for a lasting plan.

    So it goes to a plan of its own, and the lasting one stays as it is.
    """
