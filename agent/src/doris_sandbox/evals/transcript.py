"""A trial as lines to read, for the judge, the terminal and the page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from doris_sandbox.cases import Failure, Scenario
from doris_sandbox.chat import Exchange
from doris_sandbox.evals.trials import Played

Role = Literal[
    "Remembered", "Later", "Person", "Status", "Doris", "Card", "Try-on", "Error", "Expected", "But"
]


class Line(NamedTuple):
    role: Role
    text: str
    item_id: str = ""  # A card's, for whoever writes a case.


def transcript(
    scenario: Scenario, played: Played, unmet: Mapping[int, Sequence[Failure]]
) -> Iterator[Line]:
    """Each turn is followed by what it was expected to do and did not."""
    for fact in scenario.facts:
        yield Line("Remembered", f"{fact.kind} {fact.stance} {fact.value}")
    for number, exchange in enumerate(played, 1):
        if scenario.turns[number - 1].new_conversation:
            yield Line("Later", "a new conversation")
        yield from _lines_of(exchange)
        for failure in unmet.get(number, []):
            yield Line("Expected", failure.expected)
            yield Line("But", failure.happened)


def _lines_of(exchange: Exchange) -> Iterator[Line]:
    yield Line("Person", exchange.said)
    for text, state in exchange.feedback.items():
        yield Line("Error" if state == "error" else "Status", text)
    yield Line("Doris", exchange.text)
    for card in exchange.cards:
        price = "" if card.price is None else f", R$ {card.price:.2f}"
        yield Line("Try-on" if card.made else "Card", f"{card.title}{price}", card.subject)
    for event in exchange.of_type("error"):
        yield Line("Error", event["text"])


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join(_indented(line) for line in lines)


def _indented(line: Line) -> str:
    indent = "" if line.role in ("Person", "Doris") else "  "
    item_id = f" [{line.item_id}]" if line.item_id else ""
    return f"{indent}{line.role}: {line.text}{item_id}"
