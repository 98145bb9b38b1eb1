"""The six scenarios, timed with Doris and with a plain tool loop."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path
from statistics import mean

from rich.table import Table

from doris_sandbox.bench.runner import Runner, console, end_of
from doris_sandbox.bench.script import LINES, NAMED_PIECE, Line
from doris_sandbox.bench.timeline import Span, timeline
from doris_sandbox.chat import Exchange
from doris_sandbox.faults import SECONDS
from doris_sandbox.host import prompt_of, tokens
from doris_sandbox.tools import Json

_FLOOR_TOOLS = ("search_by_text", "garment_creation", "tryon", "show_artifact")
_COLUMNS = (
    *("Turn", "Agent", "Feedback", "First word", "Try-on card", "End"),
    *("Model calls", "Proxy calls", "Tokens", "Cacheable", "US$"),
)


@dataclass(frozen=True)
class _Played:
    line: Line
    runner: Runner
    turn: Exchange
    requests: Sequence[Json]
    spans: Sequence[Span]


async def play_scenarios(doris: Runner, plain: Runner, picture: Path) -> None:
    with console.status("Scenarios"):
        by_doris, by_the_loop = await asyncio.gather(_play(doris), _play(plain))

    floor = doris.chat.proxy.latency * sum(mean(SECONDS[tool]) for tool in _FLOOR_TOOLS)
    title = (
        f"Seconds (ratio to the floor of {floor:.1f} s); "
        f"scripted model, {doris.host.seconds} s a call"
    )
    table = Table(*_COLUMNS, title=title, caption="Tokens: the turn's largest prompt.")
    for pair in zip(by_doris, by_the_loop, strict=True):
        for played in pair:
            table.add_row(*_row(played, floor))
    console.print(table)
    cost = mean(played.turn.usage["cost"] for played in by_doris if not played.line.pick)
    console.print(f"A turn of the six scenarios costs US$ {cost:.5f} on average.")

    named_piece = [played for played in (*by_doris, *by_the_loop) if played.line is NAMED_PIECE]
    drawing = timeline({played.runner.name: (played.turn, played.spans) for played in named_piece})
    await asyncio.to_thread(picture.write_text, drawing)
    console.print(f"The timeline is in {picture}.")


async def _play(runner: Runner) -> list[_Played]:
    host = runner.host
    played = []
    for line in LINES:
        if not line.is_follow_up:
            conversation = runner.open(line, "")
        earlier_requests = len(host.requests)
        earlier_spans = len(host.spans)
        turn = await runner.chat.say(conversation, line.text)
        requests = host.requests[earlier_requests:]
        played.append(_Played(line, runner, turn, requests, host.spans[earlier_spans:]))
    return played


def _row(played: _Played, floor: float) -> list[str]:
    turn = played.turn
    sizes = [tokens(prompt_of(request)) for request in played.requests]
    all_requests = played.runner.host.requests
    cacheable = sum(_shared_tokens(request, all_requests) for request in played.requests)
    moments = (turn.first_feedback, turn.first_word, turn.try_on_card, end_of(turn))
    return [
        played.line.name,
        played.runner.name,
        *(f"{at:.2f} ({at / floor:.2f})" if at else "" for at in moments),
        *map(str, (turn.usage["model_calls"], len(turn.calls), max(sizes))),
        f"{cacheable / sum(sizes):.0%}",
        f"{turn.usage['cost']:.5f}",
    ]


def _shared_tokens(request: Json, requests: list[Json]) -> int:
    """Counts the tokens that a request has in common with every other of the same run."""
    alike = [prompt_of(other) for other in requests if other["tools"] == request["tools"]]
    return tokens(commonprefix(alike))  # noqa: RUF071 - Texts, not paths.
