"""A trial is one play of one case by one contender, and a result is how it went."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, product, zip_longest
from uuid import uuid4

from doris_sandbox.cases import Failure, Scenario
from doris_sandbox.chat import Exchange
from doris_sandbox.evals.contenders import Contender

Played = list[Exchange]


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    contender: Contender
    serial: str = field(default_factory=lambda: uuid4().hex[:12])

    def user_id(self, attempt: int) -> str:
        """Names a fresh copy of the case's person, so that no attempt remembers another."""
        return f"{self.scenario.user}__{self.serial}_{attempt}"


@dataclass(frozen=True)
class Result:
    trial: Trial
    played: Played
    unmet: Mapping[int, Sequence[Failure]] = field(default_factory=dict)  # By turn, from 1.
    crash: str = ""  # Why the trial could not be played to its end.
    verdicts: Mapping[str, bool] = field(default_factory=dict)  # By rubric.
    objections: Sequence[str] = ()  # The judge's reasons, or why it gave none.

    @property
    def met_expectations(self) -> bool:
        return not (self.unmet or self.crash)

    @property
    def has_passed(self) -> bool:
        return self.met_expectations and not self.objections

    @property
    def faults(self) -> list[str]:
        """Everything that went wrong, each in a few words."""
        faults = [self.crash] if self.crash else []
        for number, failures in self.unmet.items():
            checks = dict.fromkeys(failure.check for failure in failures)
            faults.append(f"turn {number}: {', '.join(checks)}")
        return [*faults, *self.objections]


def schedule(
    scenarios: Sequence[Scenario], contenders: Sequence[Contender], repeat: int
) -> list[Trial]:
    """Goes case by case with the kinds in turn, so that a run cut short is still a broad sample."""
    by_kind: dict[str, list[Scenario]] = defaultdict(list)
    for scenario in scenarios:
        by_kind[scenario.kind].append(scenario)
    rounds = zip_longest(*by_kind.values())
    cases = [case for case in chain.from_iterable(rounds) if case]
    plays = product(cases, range(repeat), contenders)
    return [Trial(case, contender) for case, _, contender in plays]


def case_ids(results: Iterable[Result]) -> set[str]:
    return {result.trial.scenario.id for result in results}
