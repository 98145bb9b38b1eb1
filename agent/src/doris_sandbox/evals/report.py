"""What a run found, and the sentences that say how far it goes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from doris_sandbox.cases import Scenario
from doris_sandbox.evals.contenders import Contender, short_name
from doris_sandbox.evals.figures import Figures, figures_of
from doris_sandbox.evals.play import Outcome
from doris_sandbox.evals.spending import Spending
from doris_sandbox.evals.trials import Result
from doris_sandbox.shop import Shop


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What was asked to be played, and on what."""

    shop: Shop
    scenarios: Sequence[Scenario]
    contenders: Sequence[Contender]
    repeat: int = 1
    models: str = ""  # What answers for a contender with no model of its own. Empty in basic mode.
    judge: str = ""
    caveats: Sequence[str] = ()  # Whatever else a reader must know to weigh the figures.


@dataclass(frozen=True)
class Report:
    setup: Setup
    outcome: Outcome
    spending: Spending

    @property
    def results(self) -> list[Result]:
        return self.outcome.results

    @property
    def is_comparison(self) -> bool:
        return len(self.setup.contenders) > 1

    @property
    def has_passed(self) -> bool:
        return not self.outcome.cut_short and all(result.has_passed for result in self.results)

    @property
    def played(self) -> list[Scenario]:
        return [case for case in self.setup.scenarios if case.id not in self.outcome.cut_short]

    @cached_property
    def figures(self) -> dict[Contender, Figures]:
        return {
            contender: figures_of(self.results_of(contender), self.setup.shop)
            for contender in self.setup.contenders
        }

    def results_of(self, contender: Contender, case: Scenario | None = None) -> list[Result]:
        theirs = [result for result in self.results if result.trial.contender == contender]
        if case is None:
            return theirs
        return [result for result in theirs if result.trial.scenario.id == case.id]

    def headlines(self) -> list[str]:
        """Gives each contender's score, with what it ran on."""
        if not self.results:
            return ["No case was played to its end"]
        return [self._headline(contender) for contender in self.setup.contenders]

    def notes(self) -> list[str]:
        spent = self.spending
        bill = f"Spent US$ {spent.total:.4f} of {spent.limit:g}"
        if spent.on_judging:
            bill += f"; the judge's part was {spent.on_judging:.4f}"
        return [self._method(), *self.setup.caveats, *self._on_limits(), f"{bill}."]

    def _headline(self, contender: Contender) -> str:
        figures = self.figures[contender]
        played = "played cases" if self.outcome.cut_short else "cases"
        score = f"{figures.cases_passed} of {figures.cases} {played} passed"
        model = short_name(contender.model or self.setup.models)
        if not model:
            return f"{score} in basic mode, with no model"
        headline = f"{score} on {model}"
        if contender.prompts:
            headline += f", with the prompts in {contender.prompts}"
        if figures.turns_in_basic_mode:
            share = f"{figures.turns_in_basic_mode} of {figures.turns} turns"
            headline += f", but basic mode answered {share}"
        return headline

    def _method(self) -> str:
        repeat = self.setup.repeat
        runs = "once" if repeat == 1 else f"{repeat} times, and passed only if every run did"
        return f"Each case ran {runs}, against the stand-in proxy. {self._judging()}"

    def _judging(self) -> str:
        """Goes by the verdicts that came, and not by the judge that was set."""
        judge = self.setup.judge
        judged = sum(bool(result.verdicts) for result in self.results)
        if not judge:
            return "No model judged the wording."
        if not judged:
            return f"No model judged the wording: {judge} gave no verdict."
        if judged < len(self.results):
            return f"{judge} judged the wording of {judged} of {len(self.results)} runs."
        return f"{judge} judged the wording."

    def _on_limits(self) -> Iterator[str]:
        if self.outcome.replays:
            yield (
                f"Runs started over after a rate limit: {self.outcome.replays}. "
                "No rate-limited turn is in any figure."
            )
        by_cause = defaultdict(list)
        for case in self.setup.scenarios:
            if case.id in self.outcome.cut_short:
                by_cause[self.outcome.cut_short[case.id]].append(case.id)
        for cause, ids in by_cause.items():
            count = f"{len(ids)} of {len(self.setup.scenarios)} cases"
            yield f"{cause} left {count} unplayed or unfinished, and in no figure: {', '.join(ids)}"
