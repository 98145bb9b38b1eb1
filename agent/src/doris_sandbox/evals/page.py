"""The report as one HTML file. It is built as a tree, so all text is escaped on the way out."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from doris_sandbox.cases import Scenario
from doris_sandbox.evals.report import Report
from doris_sandbox.evals.tables import Table, tables_of
from doris_sandbox.evals.transcript import transcript
from doris_sandbox.evals.trials import Result, case_ids

_UNLABELLED = ("Person", "Doris", "Status")  # Their style tells them apart.


def write_page(report: Report, path: Path) -> None:
    html = Element("html", lang="en")
    html.extend([_head(), _body(report)])
    path.write_bytes(b"<!doctype html>\n" + tostring(html, "utf-8", method="html"))


def _head() -> Element:
    head = Element("head")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", "Doris: evaluation")
    _add(head, "style", Path(__file__).with_suffix(".css").read_text("utf-8"))
    return head


def _body(report: Report) -> Element:
    """Puts what a reader came for first: the score, its limits, and why cases failed."""
    body = Element("body")
    _add(body, "h1", "\n".join(report.headlines()))
    for note in report.notes():
        _add(body, "p", note, "note")

    failed_ids = case_ids(result for result in report.results if not result.has_passed)
    failed = [_case(report, case) for case in report.played if case.id in failed_ids]
    passed = [_case(report, case) for case in report.played if case.id not in failed_ids]
    tables = [_table(rows) for rows in tables_of(report)]
    for title, elements in {"Failed": failed, "Figures": tables, "Passed": passed}.items():
        if elements:
            _add(body, "h2", title)
            body.extend(elements)
    return body


def _table(rows: Table) -> Element:
    table = Element("table")
    for number, cells in enumerate(rows):
        row = SubElement(table, "tr")
        for cell in cells:
            _add(row, "td" if number else "th", cell)
    return table


def _case(report: Report, case: Scenario) -> Element:
    """Gives each contender a column. Only a case with a failure starts open."""
    runs = [result for result in report.results if result.trial.scenario.id == case.id]
    passed = sum(run.has_passed for run in runs)
    has_failed = passed < len(runs)

    details = Element("details", {"open": ""} if has_failed else {})
    summary = f"{case.id} ({case.kind}, {case.level}): {passed} of {len(runs)} runs passed"
    _add(details, "summary", summary, "fail" if has_failed else "pass")
    row = SubElement(details, "div")
    for contender in report.setup.contenders:
        column = SubElement(row, "section")
        if report.is_comparison:
            _add(column, "h3", contender.name)
        column.extend([_run(result) for result in report.results_of(contender, case)])
    return details


def _run(result: Result) -> Element:
    run = Element("article")
    if result.has_passed:
        _add(run, "p", "Passed", "pass")
    else:
        _add(run, "p", "\n".join(result.faults), "fail")
    for role, text, _ in transcript(result.trial.scenario, result.played, result.unmet):
        _add(run, "p", text if role in _UNLABELLED else f"{role}: {text}", role.lower())
    return run


def _add(parent: Element, tag: str, text: str, style: str = "") -> None:
    SubElement(parent, tag, {"class": style} if style else {}).text = text
