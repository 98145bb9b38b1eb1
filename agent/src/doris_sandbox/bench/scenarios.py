"""The six scenarios, timed with Doris and with a plain tool loop."""

import asyncio
from os.path import commonprefix
from pathlib import Path
from statistics import mean

from rich.progress import track
from rich.table import Table

from doris_sandbox.bench.script import LINES, NAMED_PIECE
from doris_sandbox.bench.subject import Subject, console
from doris_sandbox.bench.timeline import timeline
from doris_sandbox.faults import SECONDS
from doris_sandbox.host import prompt_of, tokens
from doris_sandbox.proxy import Conversation
from doris_sandbox.tools import Json

_FLOOR_TOOLS = ("search_by_text", "garment_creation", "tryon", "show_artifact")


async def play_scenarios(subjects: list[Subject], picture: Path) -> None:
    floor = subjects[0].chat.proxy.latency * sum(sum(SECONDS[tool]) / 2 for tool in _FLOOR_TOOLS)
    columns = (
        "Feedback",
        "First word",
        "Try-on card",
        "End",
        "Model calls",
        "Proxy calls",
        "Tokens",
        "Cacheable",
        "US$",
    )
    title = f"Seconds (ratio to the floor of {floor:.1f} s); scripted model, {subjects[0].host.seconds} s a call"
    table = Table(
        "Turn", "Agent", *columns, title=title, caption="Tokens: the turn's largest prompt."
    )
    conversations: list[Conversation] = []
    played = []
    for line in track(LINES, "Scenarios"):
        conversations = (
            conversations if line.is_follow_up else [subject.open(line, "") for subject in subjects]
        )
        earlier = [len(subject.host.requests) for subject in subjects]
        turns = await asyncio.gather(
            *(s.chat.say(c, line.text) for s, c in zip(subjects, conversations, strict=True))
        )
        played += [
            (line, s, turn, slice(n, len(s.host.requests)))
            for s, turn, n in zip(subjects, turns, earlier, strict=True)
        ]
    for line, subject, turn, calls in played:
        sizes = [tokens(prompt_of(request)) for request in subject.host.requests[calls]]
        cacheable = sum(
            _shared_tokens(request, subject.host.requests)
            for request in subject.host.requests[calls]
        )
        moments = (turn.first_feedback, turn.first_word, turn.try_on_card, turn.events[-1]["at"])
        table.add_row(
            line.name,
            subject.name,
            *(f"{at:.2f} ({at / floor:.2f})" if at else "" for at in moments),
            *map(str, (turn.usage["model_calls"], len(turn.calls), max(sizes))),
            f"{cacheable / sum(sizes):.0%}",
            f"{turn.usage['cost']:.5f}",
        )
    console.print(table)
    costs = [
        turn.usage["cost"]
        for line, subject, turn, _ in played
        if subject is subjects[0] and not line.pick
    ]
    console.print(f"A turn of the six scenarios costs US$ {mean(costs):.5f} on average.")
    drawn = {
        s.name: (turn, s.host.spans[calls])
        for line, s, turn, calls in played
        if line is NAMED_PIECE
    }
    await asyncio.to_thread(picture.write_text, timeline(drawn))
    console.print(f"The timeline is in {picture}.")


def _shared_tokens(request: Json, requests: list[Json]) -> int:
    """With every request of the same run."""
    alike = [prompt_of(other) for other in requests if other["tools"] == request["tools"]]
    return tokens(commonprefix(alike))  # noqa: RUF071 - Texts, not paths.
