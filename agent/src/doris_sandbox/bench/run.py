"""The three parts of the benchmark."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass
from enum import StrEnum
from os.path import commonprefix
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

import psutil
from doris_agent.domain.fact import Fact
from doris_agent.language.tokens import scan, terms_in
from doris_agent.language.vocabulary import SPELLINGS
from rich.console import Console
from rich.progress import track
from rich.table import Table

from doris_agent.proxy.client import http_client
from doris_agent.store.database import Database
from doris_agent.store.memory import Memory
from doris_sandbox.bench.baseline import baseline_app
from doris_sandbox.bench.script import LINES, NAMED_PIECE, Line, scripted
from doris_sandbox.bench.timeline import timeline
from doris_sandbox.chat import Chat, Exchange
from doris_sandbox.faults import SECONDS
from doris_sandbox.host import LocalHost, prompt_of, tokens
from doris_sandbox.proxy import Conversation, StandInProxy
from doris_sandbox.servers import agent_client, agent_process, serving

_FLOOR_TOOLS = ("search_by_text", "garment_creation", "tryon", "show_artifact")
_SHOPPERS, _ARRIVAL_SECONDS = 100, 10
console = Console(width=160)


class Part(StrEnum):
    SCENARIOS = "scenarios"
    CROWD = "crowd"
    LONG = "long"


@dataclass(frozen=True)
class Subject:
    """An agent under test, with a model host of its own."""

    name: str
    chat: Chat
    host: LocalHost

    def open(self, line: Line, tag: object) -> Conversation:
        users = self.chat.proxy.shop.users
        return self.chat.proxy.open(f"{users[line.person % len(users)].user_id}__{self.name}-{tag}")


async def run_bench(proxy: StandInProxy, only: Part | None, model_seconds: float, picture: Path) -> None:
    async with AsyncExitStack() as stack:
        start = stack.enter_async_context
        proxy_url = await start(serving(proxy.app))
        database_url = f"sqlite:///{stack.enter_context(TemporaryDirectory())}/bench.db"
        host, plain_host = LocalHost(scripted, model_seconds), LocalHost(scripted, model_seconds)
        settings = {
            "PROXY_URL": proxy_url,
            "DATABASE_URL": database_url,
            "OPENROUTER_API_KEY": "local",
            "OPENROUTER_BASE_URL": await start(serving(host.app)),
            "DORIS_TURNS_PER_MINUTE": "100000",
        }
        agent = await start(agent_process(settings))
        doris, process = Subject("Doris", Chat(proxy, agent.http), host), psutil.Process(agent.process.pid)
        if only in (None, Part.SCENARIOS):
            plain_app = baseline_app(await start(serving(plain_host.app)), await start(http_client(proxy_url)))
            plain_chat = Chat(proxy, await start(agent_client(await start(serving(plain_app)))))
            await _scenarios([doris, Subject("Plain loop", plain_chat, plain_host)], picture)
        if only in (None, Part.CROWD):
            await _crowd(doris, process)
        if only in (None, Part.LONG):
            await _long_use(doris, process, database_url)


async def _scenarios(subjects: list[Subject], picture: Path) -> None:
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
    table = Table("Turn", "Agent", *columns, title=title, caption="Tokens: the turn's largest prompt.")
    conversations: list[Conversation] = []
    played = []
    for line in track(LINES, "Scenarios"):
        conversations = conversations if line.is_follow_up else [subject.open(line, "") for subject in subjects]
        earlier = [len(subject.host.requests) for subject in subjects]
        turns = await asyncio.gather(*(s.chat.say(c, line.text) for s, c in zip(subjects, conversations, strict=True)))
        played += [
            (line, s, turn, slice(n, len(s.host.requests))) for s, turn, n in zip(subjects, turns, earlier, strict=True)
        ]
    for line, subject, turn, calls in played:
        prefix = tokens(commonprefix([*map(prompt_of, subject.host.requests)]))  # noqa: RUF071 - Texts, not paths.
        largest = max(tokens(prompt_of(request)) for request in subject.host.requests[calls])
        moments = (turn.first_feedback, turn.first_word, turn.try_on_card, turn.events[-1]["at"])
        table.add_row(
            line.name,
            subject.name,
            *(f"{at:.2f} ({at / floor:.2f})" if at else "" for at in moments),
            *map(str, (turn.usage["model_calls"], len(turn.calls), largest)),
            f"{prefix / largest:.0%}",
            f"{turn.usage['cost']:.5f}",
        )
    console.print(table)
    drawn = {s.name: (turn, s.host.spans[calls]) for line, s, turn, calls in played if line is NAMED_PIECE}
    await asyncio.to_thread(picture.write_text, timeline(drawn))
    console.print(f"The timeline is in {picture}.")


async def _crowd(doris: Subject, process: psutil.Process) -> None:
    async def shop(number: int) -> Exchange:
        await asyncio.sleep(number * _ARRIVAL_SECONDS / _SHOPPERS)
        return await doris.chat.say(doris.open(NAMED_PIECE, f"crowd-{number}"), NAMED_PIECE.text)

    with console.status("One shopper alone"):
        alone = (await shop(0)).events[-1]["at"]
    crowd, peak = asyncio.gather(*map(shop, range(1, _SHOPPERS + 1))), 0
    with console.status(f"{_SHOPPERS} shoppers"):
        while not crowd.done():
            peak = max(peak, process.memory_info().rss)
            await asyncio.wait([crowd], timeout=0.25)
    turns = crowd.result()
    failed = sum(not (turn.ended_cleanly and turn.tried_on and turn.usage["model_calls"] == 2) for turn in turns)
    p95 = quantiles([turn.events[-1]["at"] for turn in turns], n=20)[-1]
    console.print(
        f"{_SHOPPERS} shoppers within {_ARRIVAL_SECONDS} s: {failed} failed; p95 {p95:.2f} s, "
        f"{p95 / alone:.2f} × one alone ({alone:.2f} s); peak memory {peak / 1e6:.0f} MB."
    )


async def _long_use(doris: Subject, process: psutil.Process, database_url: str) -> None:
    """Each conversation is measured in alternate rounds, so that the machine's noise falls on all alike."""
    doris.chat.proxy.latency = doris.host.seconds = 0
    line = next(line for line in LINES if line.action == "search")
    turns_before = {"turn 20": 20, "turn 500": 500, "turn 20 with 200 facts": 20}
    conversations = {name: doris.open(line, name) for name in turns_before}
    await _store_tastes(database_url, conversations["turn 20 with 200 facts"].user_id, 200)
    for name in track([name for name, count in turns_before.items() for _ in range(count)], "Long conversations"):
        await doris.chat.say(conversations[name], line.text)
    cpu, largest, rounds = dict.fromkeys(conversations, 0.0), {}, 8
    for name in [*conversations] * rounds:
        before = sum(process.cpu_times()[:2])
        for _ in range(5):
            await doris.chat.say(conversations[name], line.text)
        cpu[name] += (sum(process.cpu_times()[:2]) - before) / (5 * rounds)
        largest[name] = tokens(prompt_of(doris.host.requests[-1]))
    for name, seconds in cpu.items():
        console.print(
            f"From {name}: {seconds * 1000:.0f} ms of CPU ({seconds / cpu['turn 20']:.2f} ×), {largest[name]} tokens."
        )


async def _store_tastes(database_url: str, user_id: str, count: int) -> None:
    """Half likes and half dislikes, none of which hides the jacket that the measured turn finds."""
    jacket = terms_in(scan("jaqueta de couro preta"))
    tastes = list(dict.fromkeys(term.name for term in SPELLINGS if not term.covers_any(jacket)))[:count]
    async with Database.open(database_url) as database:
        for number, taste in enumerate(tastes):
            fact = Fact(kind="taste", value=taste, stance="like" if number % 2 else "dislike", quote=taste)
            await Memory(database).apply(user_id, fact)
