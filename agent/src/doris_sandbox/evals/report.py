"""What a run found, as tables and notes for the terminal and the page alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean, median, quantiles

from doris_sandbox.cases import Scenario
from doris_sandbox.chat import Exchange
from doris_sandbox.evals.contenders import Contender
from doris_sandbox.evals.judge import RUBRICS
from doris_sandbox.evals.spending import Spending
from doris_sandbox.evals.trials import Result, case_ids

Table = list[list[str]]  # The first row is the header.
_KIND_COLUMNS = ("Median s", "Proxy calls", "Model calls", "Basic mode", "US$")


@dataclass(frozen=True)
class Report:
    scenarios: Sequence[Scenario]
    contenders: Sequence[Contender]
    repeat: int
    results: Sequence[Result]
    spending: Spending

    @property
    def is_comparison(self) -> bool:
        return len(self.contenders) > 1

    @property
    def has_passed(self) -> bool:
        return not (self.unplayed or any(result.faults for result in self.results))

    @property
    def unplayed(self) -> list[str]:
        played = case_ids(self.results)
        return [scenario.id for scenario in self.scenarios if scenario.id not in played]

    def select(self, contender: Contender, scenario: Scenario | None = None) -> list[Result]:
        theirs = (result for result in self.results if result.trial.contender == contender)
        return [
            result for result in theirs if scenario is None or result.trial.scenario is scenario
        ]

    def tables(self) -> list[Table]:
        if not self.results:
            return []
        tables = (
            [self._side_by_side(), self._differences()] if self.is_comparison else [self._by_kind()]
        )
        return [table for table in tables if table[1:]]

    def notes(self) -> list[str]:
        spent, notes = self.spending, []
        if self.is_comparison and self.results and not self._differences()[1:]:
            notes.append("No case differs.")
        for contender in self.contenders:
            turns = _turns(self.select(contender))
            if contender != Contender() and (basic := sum(map(_is_basic, turns))):
                notes.append(
                    f"{contender.name}: basic mode, not the model, answered {basic} of {len(turns)} turns."
                )
        notes.append(
            f"Spent US$ {spent.total:.4f} of {spent.limit:g}; the judge's part was {spent.on_judging:.4f}."
        )
        if unplayed := self.unplayed:
            count = f"{len(unplayed)} of {len(self.scenarios)} cases"
            notes.append(
                f"--max-cost left {count} unplayed or unfinished, and in no figure: {', '.join(unplayed)}"
            )
        return notes

    def _by_kind(self) -> Table:
        kinds = dict.fromkeys(result.trial.scenario.kind for result in self.results)
        groups = [
            (kind, [result for result in self.results if result.trial.scenario.kind == kind])
            for kind in kinds
        ]
        columns = [f"Pass^{self.repeat}", *_KIND_COLUMNS]
        rows = [
            (kind, self._figures(results))
            for kind, results in [*groups, ("all", list(self.results))]
        ]
        return [
            ["Kind", *columns],
            *([kind, *(figures[name] for name in columns)] for kind, figures in rows),
        ]

    def _side_by_side(self) -> Table:
        columns = [self._figures(self.select(contender)) for contender in self.contenders]
        header = ["", *(contender.name for contender in self.contenders)]
        return [header, *([name, *(figures[name] for figures in columns)] for name in columns[0])]

    def _differences(self) -> Table:
        table = [
            ["Runs passed, where they differ", *(contender.name for contender in self.contenders)]
        ]
        for scenario in self.scenarios:
            passes = [
                sum(not run.faults for run in self.select(each, scenario))
                for each in self.contenders
            ]
            if len(set(passes)) > 1:
                table.append([scenario.id, *(f"{count}/{self.repeat}" for count in passes)])
        return table

    def _figures(self, results: list[Result]) -> dict[str, str]:
        """Seconds, calls and basic mode are per turn. A rubric's score is the share of runs that met it."""
        turns, passes = _turns(results), f"Pass^{self.repeat}"
        seconds = [turn.events[-1]["at"] for turn in turns if turn.events] or [0]
        figures = {passes: _passed(results, failed=(result for result in results if result.faults))}
        if any(result.verdicts or result.objections for result in self.results):
            figures[f"{passes}, judge aside"] = _passed(
                results, failed=(result for result in results if result.unmet)
            )
            for rubric in RUBRICS:
                figures[rubric.capitalize()] = _mean(
                    [r.verdicts[rubric] for r in results if r.verdicts], ".0%"
                )
        return figures | {
            "Median s, first word": f"{median([turn.first_word for turn in turns if turn.text] or [0]):.2f}",
            "Median s": f"{median(seconds):.2f}",
            "p95 s": f"{quantiles(seconds, n=20, method='inclusive')[-1] if seconds[1:] else seconds[0]:.2f}",
            "Proxy calls": _mean([len(turn.calls) for turn in turns], ".1f"),
            "Model calls": _mean([turn.usage.get("model_calls", 0) for turn in turns], ".1f"),
            "Basic mode": _mean([_is_basic(turn) for turn in turns], ".0%"),
            "US$": f"{sum(turn.usage.get('cost', 0) for turn in turns):.4f}",
        }


def _turns(results: Iterable[Result]) -> list[Exchange]:
    return [turn for result in results for turn in result.played]


def _is_basic(turn: Exchange) -> bool:
    return any(line["id"] == "mode" for line in turn.of_type("feedback"))


def _passed(results: Iterable[Result], failed: Iterable[Result]) -> str:
    """A case passes only if every one of its runs does."""
    cases = case_ids(results)
    passed = cases - case_ids(failed)
    return f"{len(passed)}/{len(cases)} ({len(passed) / len(cases):.0%})"


def _mean(values: Sequence[float], style: str) -> str:
    return format(mean(values), style) if values else "–"
