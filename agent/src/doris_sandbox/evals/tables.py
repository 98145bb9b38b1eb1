"""The report's figures as tables of text, for the terminal and the page alike."""

from collections import defaultdict

from doris_sandbox.cases import Scenario
from doris_sandbox.evals.contenders import Contender
from doris_sandbox.evals.figures import Figures, figures_of
from doris_sandbox.evals.judge import RUBRICS
from doris_sandbox.evals.report import Report

Table = list[list[str]]  # The first row is the header.

_KIND_COLUMNS = ("Median s", "Proxy calls", "Model calls", "Basic mode", "US$")
_NONE = "–"


def tables_of(report: Report) -> list[Table]:
    if not report.results:
        return []
    if report.is_comparison:
        return [_side_by_side(report), _differences(report), _habits(report)]
    return [_by_kind(report), _habits(report)]


def _by_kind(report: Report) -> Table:
    by_kind = defaultdict(list)
    for result in report.results:
        by_kind[result.trial.scenario.kind].append(result)

    columns = [f"Pass^{report.setup.repeat}", *_KIND_COLUMNS]
    table = [["Kind", *columns]]
    for kind, results in [*by_kind.items(), ("all", report.results)]:
        cells = _cells(figures_of(results, report.setup.shop), report)
        table.append([kind, *(cells[column] for column in columns)])
    return table


def _side_by_side(report: Report) -> Table:
    columns = [_cells(figures, report) for figures in report.figures.values()]
    return _a_column_each(report, "", columns)


def _differences(report: Report) -> Table:
    table = [_header(report, "Runs passed, where they differ")]
    for case in report.played:
        cells = [_runs_passed(report, contender, case) for contender in report.setup.contenders]
        if len(set(cells)) > 1:
            table.append([case.id, *cells])
    if len(table) == 1:
        table.append(["No case differs", *(_NONE for _ in report.setup.contenders)])
    return table


def _runs_passed(report: Report, contender: Contender, case: Scenario) -> str:
    passed = sum(result.has_passed for result in report.results_of(contender, case))
    return f"{passed}/{report.setup.repeat}"


def _habits(report: Report) -> Table:
    """Shows how often replies were sent back, and how much the answers sound alike."""
    columns = [_habit_cells(figures) for figures in report.figures.values()]
    return _a_column_each(report, "Answers", columns)


def _habit_cells(figures: Figures) -> dict[str, str]:
    cells = {"Sent back": _share(figures.turns_sent_back, figures.turns)}
    for reason, count in figures.sent_back.items():
        cells[f"Sent back: {reason}"] = str(count)
    cells["With the person's name"] = _share(figures.turns_with_the_name, figures.turns)
    for opening, count in figures.repeated_openings.items():
        cells[f'With "{opening.capitalize()}…"'] = _share(count, figures.turns)
    return cells


def _cells(figures: Figures, report: Report) -> dict[str, str]:
    passes = f"Pass^{report.setup.repeat}"
    cells = {passes: _share(figures.cases_passed, figures.cases)}
    if report.setup.judge:
        cells[f"{passes}, judge aside"] = _share(figures.cases_passed_judge_aside, figures.cases)
        for rubric in RUBRICS:
            share = figures.rubrics.get(rubric)
            cells[rubric.capitalize()] = _NONE if share is None else f"{share:.0%}"
    return cells | {
        "Median s, first word": f"{figures.median_seconds_to_first_word:.2f}",
        "Median s": f"{figures.median_seconds:.2f}",
        "p95 s": f"{figures.p95_seconds:.2f}",
        "Proxy calls": f"{figures.proxy_calls_a_turn:.1f}",
        "Model calls": f"{figures.model_calls_a_turn:.1f}",
        "Basic mode": _percent(figures.turns_in_basic_mode, figures.turns),
        "US$": f"{figures.dollars:.4f}",
    }


def _a_column_each(report: Report, title: str, columns: list[dict[str, str]]) -> Table:
    """Lays the contenders' cells side by side, with a row for each name that any of them has."""
    table = [_header(report, title)]
    for name in dict.fromkeys(name for cells in columns for name in cells):
        table.append([name, *(cells.get(name, _NONE) for cells in columns)])
    return table


def _header(report: Report, title: str) -> list[str]:
    return [title, *(contender.name for contender in report.setup.contenders)]


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({_percent(part, whole)})"


def _percent(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else _NONE
