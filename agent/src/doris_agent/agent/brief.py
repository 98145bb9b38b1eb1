"""What the reader makes of a message, and what that does to the conversation's limits."""

from collections.abc import Sequence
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

from doris_agent.catalog.money import Budget, numbers_in
from doris_agent.catalog.traits import each_named_by, named_by
from doris_agent.lenient import Forgiving, required
from doris_agent.memory.changes import Change, Revision, canonical
from doris_agent.memory.conversation import Conversation, both_ends
from doris_agent.memory.facts import Fact, person_named
from doris_agent.memory.limits import tastes_of, usual_budget
from doris_agent.message import Message
from doris_agent.text import excerpt, fold, one_line

MOST_TRY_ONS = 3


def _as_number(amount: object) -> object:
    return next(iter(numbers_in(amount)), None) if isinstance(amount, str) else amount


def _or_unclear(change: object, validate: ValidatorFunctionWrapHandler) -> object:
    """One without a quote is dropped, and the person is told."""
    try:
        return validate(change)
    except ValidationError:
        return Change(kind="note")


Reais = Annotated[
    Decimal | None,
    Field(ge=0, lt=10**9),
    BeforeValidator(_as_number),
    WithJsonSchema({"type": ["number", "null"]}),
]
Words = Annotated[
    list[str], AfterValidator(lambda words: [canonical("taste", each) for each in words[:20]])
]


class Brief(
    Forgiving,
    json_schema_extra=required(
        "budget", "amount", "avoid", "allow", "try_ons", "wants_try_on", "memory"
    ),
):
    budget: Literal["same", "piece", "total", "lifted", "usual"]
    amount: Reais = None
    avoid: Words = []
    allow: Words = []
    try_ons: Annotated[int, AfterValidator(lambda count: min(max(count, 0), MOST_TRY_ONS))] = 1
    wants_try_on: bool = False
    memory: list[Annotated[Change, WrapValidator(_or_unclear)]] = []
    floor: Reais = None
    wearer: str = ""
    cut: Literal["same", "feminino", "masculino", "any"] = "same"
    try_on_rule: Literal["same", "only_when_asked", "lifted"] = "same"
    notes: list[str] = []

    @property
    def allowed(self) -> list[str]:
        """A word on both lists stays out."""
        return [words for words in self.allow if words not in self.avoid]

    def applied_to(
        self, before: Conversation, revision: Revision, message: Message
    ) -> Conversation:
        facts = list(revision.facts.values())
        keeps_wearer = self.wearer.lower() in ("", "same", "none")
        wearer = (
            before.wearer
            if keeps_wearer
            else person_named(self.wearer, facts, message.profile.name)
        )
        budget, is_same_wearer = (
            self._budget(before, revision, message.text),
            fold(wearer) == fold(before.wearer),
        )
        rule = {"only_when_asked": True, "lifted": False}.get(
            self.try_on_rule, before.try_on_only_when_asked
        )
        return before.but(
            budget=budget,
            budget_set_by=before.budget_set_by
            if budget == before.budget
            else excerpt(message.text, 200)
            if budget
            else "",
            avoid=self._avoid(before, revision, tastes_of(facts, wearer)),
            wearer=wearer,
            cut=self.cut if self.cut != "same" else before.cut if is_same_wearer else None,
            in_another_cut=before.in_another_cut if is_same_wearer else (),
            try_on_only_when_asked=rule
            and not any(fact.kind == "try_on_rule" for fact in revision.forgotten),
            notes=both_ends(
                [*before.notes, *filter(None, (one_line(note, 120) for note in self.notes))], 9
            ),
            figures=both_ends(
                [
                    *before.figures,
                    *filter(None, [budget and budget.ceiling, *figures_in(message.text)]),
                ],
                15,
            ),
            outfit=before.outfit if self.budget != "usual" else (),
        )

    def _budget(self, before: Conversation, revision: Revision, message: str) -> Budget | None:
        usual = usual_budget(list(revision.facts.values()))
        in_force = before.budget or usual
        # A weak reader invents limits, so an amount needs some number of the person's to come from.
        known = {*before.figures, *(card.price for card in before.cards.values())}
        has_a_number = numbers_in(message) or in_force.ceiling or in_force.floor
        amount, floor = (
            round(n, 2) if n and (has_a_number or n in known) else None
            for n in (self.amount, self.floor)
        )
        if self.budget in ("piece", "total") and amount:
            budget = Budget(
                amount,
                floor if floor and floor <= amount else None,
                is_total=self.budget == "total",
            )
        elif self.budget in ("lifted", "usual"):
            budget = Budget(usual.ceiling if self.budget == "usual" else None, floor)
        elif floor:
            keeps_ceiling = in_force.ceiling and in_force.ceiling >= floor
            budget = (
                Budget(in_force.ceiling, floor, in_force.is_total)
                if keeps_ceiling
                else Budget(floor=floor)
            )
        else:
            # A ceiling that is now remembered takes the place of a looser one for each piece.
            is_new = any(fact.kind == "budget" for fact in revision.added)
            is_looser = not in_force.ceiling or (
                not in_force.is_total and in_force.ceiling >= (usual.ceiling or 0)
            )
            return None if is_new and is_looser else before.budget
        return None if budget == usual else budget

    def _avoid(
        self, before: Conversation, revision: Revision, tastes: Sequence[Fact]
    ) -> tuple[str, ...]:
        """Without those that are now allowed or liked, and those that a remembered dislike already says."""
        changed = [
            fact.value for fact in (*revision.forgotten, *revision.added) if fact.kind == "taste"
        ]
        freed = [each for words in (*self.allowed, *changed) for each in each_named_by(words)]
        dropped = {change.value for change in self.memory if change.stance == "forget"}
        kept = [
            w
            for w in before.avoid
            if w not in dropped and not any(each.describes(named_by(w)) for each in freed)
        ]
        remembered = {taste.value for taste in tastes if taste.stance == "dislike"}
        return both_ends(
            (words for words in (*kept, *self.avoid) if words and words not in remembered), 30
        )


def figures_in(text: str) -> list[Decimal]:
    """The numbers that are large enough to be money."""
    return [number for number in numbers_in(text) if number >= 10]
