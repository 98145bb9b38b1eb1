"""A trial is one play of one case by one contender."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from uuid import uuid4

from doris_sandbox.cases import Scenario
from doris_sandbox.chat import Exchange
from doris_sandbox.evals.contenders import Contender

Played = list[Exchange]


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    contender: Contender
    serial: str = field(default_factory=lambda: uuid4().hex[:12])

    @property
    def user_id(self) -> str:
        """A fresh copy of the case's person."""
        return f"{self.scenario.user}__{self.serial}"


@dataclass(frozen=True)
class Result:
    trial: Trial
    played: Played
    unmet: Sequence[str] = ()
    verdicts: Mapping[str, bool] = field(default_factory=dict)  # By rubric.
    objections: Sequence[str] = ()  # The judge's reasons, or why it gave none.

    @property
    def faults(self) -> list[str]:
        return [*self.unmet, *self.objections]


def schedule(
    scenarios: Sequence[Scenario], contenders: Sequence[Contender], repeat: int
) -> list[Trial]:
    """Case by case, and the kinds in turn: a run that the spending limit stops is still a broad sample."""
    kinds = dict.fromkeys(scenario.kind for scenario in scenarios)
    rounds = zip_longest(*([case for case in scenarios if case.kind == kind] for kind in kinds))
    cases = [case for one_of_each in rounds for case in one_of_each if case]
    return [
        Trial(case, contender) for case in cases for _ in range(repeat) for contender in contenders
    ]


def case_ids(results: Iterable[Result]) -> set[str]:
    return {result.trial.scenario.id for result in results}


def transcript(scenario: Scenario, played: Played) -> list[tuple[str, str]]:
    """Each line, after whose or what it is."""
    lines = [("Remembered", f"{fact.kind} {fact.stance} {fact.value}") for fact in scenario.facts]
    for step, exchange in zip(scenario.turns, played, strict=False):
        lines += [("Later", "a new conversation")] if step.new_conversation else []
        lines += [("Person", exchange.said)]
        lines += [
            ("Error" if state == "error" else "Status", text)
            for text, state in exchange.feedback.items()
        ]
        lines += [("Doris", exchange.text)]
        for card in exchange.cards:
            price = "" if card.price is None else f", R$ {card.price:.2f}"
            lines += [("Try-on" if card.made else "Card", f"{card.title}{price} [{card.subject}]")]
        lines += [("Error", event["text"]) for event in exchange.of_type("error")]
    return lines


def as_text(lines: Iterable[tuple[str, str]]) -> str:
    return "\n".join(
        f"{'' if role in ('Person', 'Doris') else '  '}{role}: {text}" for role, text in lines
    )
