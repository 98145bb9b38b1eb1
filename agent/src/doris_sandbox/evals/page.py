"""The report as one HTML file. It is built as a tree, so all text is escaped on the way out."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from doris_sandbox.cases import Scenario
from doris_sandbox.evals.report import Report, Table
from doris_sandbox.evals.trials import Result, transcript

_TITLE = "Doris: transcripts"


def write_page(report: Report, path: Path) -> None:
    html = Element("html", lang="en")
    head, body = SubElement(html, "head"), SubElement(html, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", _TITLE)
    _add(head, "style", Path(__file__).with_suffix(".css").read_text("utf-8"))
    _add(body, "h1", _TITLE)
    body.extend([_table(table) for table in report.tables()])
    for note in report.notes():
        _add(body, "p", note)
    unplayed = report.unplayed
    body.extend(
        [_case(report, scenario) for scenario in report.scenarios if scenario.id not in unplayed]
    )
    path.write_bytes(b"<!doctype html>\n" + tostring(html, "utf-8", method="html"))


def _table(rows: Table) -> Element:
    table = Element("table")
    for number, cells in enumerate(rows):
        row = SubElement(table, "tr")
        for cell in cells:
            _add(row, "td" if number else "th", cell)
    return table


def _case(report: Report, scenario: Scenario) -> Element:
    """A column for each contender. Only a case with a failure starts open."""
    columns = {
        contender.name: report.select(contender, scenario) for contender in report.contenders
    }
    failed = [bool(result.faults) for results in columns.values() for result in results]
    case = Element("details", {"open": ""} if any(failed) else {})
    summary = f"{scenario.id} ({scenario.kind}, {scenario.level}): {failed.count(False)} of {len(failed)} runs passed"
    _add(case, "summary", summary, "fail" if any(failed) else "pass")
    row = SubElement(case, "div")
    for name, results in columns.items():
        column = SubElement(row, "section")
        _add(column, "h2", name)
        column.extend([_run(result) for result in results])
    return case


def _run(result: Result) -> Element:
    run = Element("article")
    _add(run, "p", "\n".join(result.faults) or "Passed", "fail" if result.faults else "pass")
    for role, text in transcript(result.trial.scenario, result.played):
        _add(
            run,
            "p",
            text if role in ("Person", "Doris", "Status") else f"{role}: {text}",
            role.lower(),
        )
    return run


def _add(parent: Element, tag: str, text: str, style: str = "") -> None:
    SubElement(parent, tag, {"class": style} if style else {}).text = text
