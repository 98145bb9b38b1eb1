"""The report, printed as text or as JSON."""

import json
from dataclasses import asdict

from rich.console import Console
from rich.table import Column, Table

from doris_sandbox.evals.report import Report
from doris_sandbox.evals.tables import tables_of
from doris_sandbox.evals.transcript import as_text, transcript
from doris_sandbox.evals.trials import Result
from doris_sandbox.tools import Json


def print_report(report: Report, *, verbose: bool) -> None:
    console = Console(markup=False, highlight=False, emoji=False, width=120)
    for result in report.results:
        if result.has_passed and not verbose:
            continue
        console.print(_verdict(result, report), style="bold", soft_wrap=True)
        if verbose or not report.is_comparison:  # A comparison's transcripts would bury its tables.
            lines = transcript(result.trial.scenario, result.played, result.unmet)
            console.print(as_text(lines), end="\n\n", soft_wrap=True)

    for header, *rows in tables_of(report):
        titles = [title.replace("/", "/\n", 1) for title in header]  # A model's name, on two lines.
        table = Table(*(Column(title, overflow="fold") for title in titles))
        for row in rows:
            table.add_row(*row)
        console.print(table)

    for headline in report.headlines():
        console.print(f"{headline}.", style="bold", soft_wrap=True)
    for note in report.notes():
        console.print(note, soft_wrap=True)


def _verdict(result: Result, report: Report) -> str:
    name = result.trial.scenario.id
    if report.is_comparison:
        name += f" on {result.trial.contender.name}"
    if result.has_passed:
        return f"PASS {name}"
    return f"FAIL {name} {'; '.join(result.faults)}"


def print_json(report: Report) -> None:
    figures = {each.name: numbers.model_dump() for each, numbers in report.figures.items()}
    summary = {
        "passed": report.has_passed,
        "headlines": report.headlines(),
        "notes": report.notes(),
        "figures": figures,
        "failed": [_failed_run(result) for result in report.results if not result.has_passed],
        "unplayed": sorted(report.outcome.cut_short),
        "replays": report.outcome.replays,
        "dollars": report.spending.total,
    }
    print(json.dumps(summary, ensure_ascii=False, indent=2))


def _failed_run(result: Result) -> Json:
    unmet = []
    for turn, failures in result.unmet.items():
        unmet += [{"turn": turn, **asdict(failure)} for failure in failures]
    return {
        "case": result.trial.scenario.id,
        "contender": result.trial.contender.name,
        "unmet": unmet,
        "objections": result.objections,
        "crash": result.crash,
    }
