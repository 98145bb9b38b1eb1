"""The report, printed."""

from rich.console import Console
from rich.table import Column, Table

from doris_sandbox.evals.report import Report
from doris_sandbox.evals.trials import as_text, transcript


def print_report(report: Report, *, verbose: bool) -> None:
    """A comparison gives a failure one line, since its transcripts would bury the tables."""
    console = Console(markup=False, highlight=False, emoji=False, width=120)
    for result in report.results:
        trial = result.trial
        name = (
            f"{trial.scenario.id} on {trial.contender.name}"
            if report.is_comparison
            else trial.scenario.id
        )
        if result.faults or verbose:
            verdict = "FAIL" if result.faults else "PASS"
            console.print(
                f"{verdict} {name} {'; '.join(result.faults)}", style="bold", soft_wrap=True
            )
            if verbose or not report.is_comparison:
                console.print(
                    as_text(transcript(trial.scenario, result.played)), end="\n\n", soft_wrap=True
                )
    for header, *rows in report.tables():
        table = Table(*(Column(title.replace("/", "/\n", 1), overflow="fold") for title in header))
        for row in rows:
            table.add_row(*row)
        console.print(table)
    for note in report.notes():
        console.print(note, soft_wrap=True)
