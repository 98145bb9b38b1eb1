"""Doris in a crowd, past her capacity, over thousands of turns, and with one person who has a long past."""

import asyncio
from collections.abc import Sequence
from statistics import quantiles

import psutil
from rich.progress import track

from doris_agent.catalog.traits import named_by
from doris_agent.catalog.vocabulary import SPELLINGS
from doris_agent.memory.facts import Fact
from doris_agent.turn.phrases import CROWDED
from doris_sandbox.bench.script import LINES, NAMED_PIECE
from doris_sandbox.bench.subject import Subject, console
from doris_sandbox.chat import Exchange
from doris_sandbox.host import prompt_of, tokens
from doris_sandbox.seeding import seed

Workers = Sequence[psutil.Process]
_SEARCH = next(line for line in LINES if line.action == "search")


async def crowd(doris: Subject, workers: Workers, shoppers: int, seconds: float) -> None:
    """Try-on shoppers who arrive evenly over those seconds."""

    async def shop(number: int) -> Exchange:
        await asyncio.sleep(number * seconds / shoppers)
        return await doris.visit(NAMED_PIECE, f"{shoppers}-{number}")

    with console.status("One shopper alone"):
        alone = _end(await shop(0))
    cpu, everyone, peak = _cpu(workers), asyncio.gather(*map(shop, range(1, shoppers + 1))), 0.0
    with console.status(f"{shoppers} shoppers"):
        while not everyone.done():
            peak = max(peak, *_megabytes(workers))
            await asyncio.wait([everyone], timeout=0.5)
    turns = everyone.result()
    served = [
        turn
        for turn in turns
        if turn.ended_cleanly and turn.tried_on and turn.usage["model_calls"] == 2
    ]
    refused, p95 = (
        [turn for turn in turns if turn.text == CROWDED],
        quantiles(map(_end, served), n=20)[-1],
    )
    console.print(
        f"{shoppers} shoppers over {seconds:.0f} s, {len(workers)} workers: {len(served)} served, p95 {p95:.2f} s, "
        f"{p95 / alone:.2f} × one alone ({alone:.2f} s); {len(refused)} asked to come back, the last within "
        f"{max(map(_end, refused), default=0):.2f} s; {len(turns) - len(served) - len(refused)} failed. "
        f"{(_cpu(workers) - cpu) / len(served) * 1000:.0f} ms of CPU a turn; at most {peak:.0f} MB a worker."
    )


async def endurance(doris: Subject, workers: Workers) -> None:
    """5,000 try-on turns of new people, 20 at a time and with no latency."""
    for thousand in range(1, 6):
        for batch in track(range(50), f"Thousand {thousand}", transient=True):
            await asyncio.gather(
                *(doris.visit(NAMED_PIECE, f"{thousand}-{batch}-{n}") for n in range(20))
            )
        console.print(
            f"After {thousand},000 turns: {', '.join(f'{mb:.0f}' for mb in _megabytes(workers))} MB."
        )


async def long_use(doris: Subject, workers: Workers, database_url: str) -> None:
    """Each conversation is measured in alternate rounds, so that the machine's noise falls on all alike."""
    turns_before = {"turn 20": 20, "turn 500": 500, "turn 20 with 500 facts": 20}
    conversations = {name: doris.open(_SEARCH, name) for name in turns_before}
    await seed(database_url, {conversations["turn 20 with 500 facts"].user_id: _facts(500)})
    for name in track(
        [name for name, count in turns_before.items() for _ in range(count)], "Long conversations"
    ):
        await doris.chat.say(conversations[name], _SEARCH.text)
    cpu, largest, rounds = dict.fromkeys(conversations, 0.0), {}, 8
    for name in [*conversations] * rounds:
        before = _cpu(workers)
        for _ in range(5):
            await doris.chat.say(conversations[name], _SEARCH.text)
        cpu[name] += (_cpu(workers) - before) / (5 * rounds)
        largest[name] = max(tokens(prompt_of(request)) for request in doris.host.requests[-2:])
    for name, seconds in cpu.items():
        console.print(
            f"From {name}: {seconds * 1000:.0f} ms of CPU ({seconds / cpu['turn 20']:.2f} ×), {largest[name]} tokens."
        )


def _facts(count: int) -> list[Fact]:
    """Likes, dislikes and notes, none of which hides the jacket that the measured turn finds."""
    jacket = named_by("jaqueta de couro preta")
    words = list(dict.fromkeys(term.name for term in SPELLINGS if term not in jacket.families))[
        : count * 3 // 5
    ]
    tastes = [
        Fact(kind="taste", value=w, stance="like" if n % 2 else "dislike", quote=w)
        for n, w in enumerate(words)
    ]
    notes = [f"compromisso número {number} com a família" for number in range(count - len(tastes))]
    return tastes + [Fact(kind="note", value=note, stance="is", quote=note) for note in notes]


def _end(turn: Exchange) -> float:
    return float(turn.events[-1]["at"])


def _cpu(workers: Workers) -> float:
    return sum(sum(worker.cpu_times()[:2]) for worker in workers)


def _megabytes(workers: Workers) -> list[float]:
    return [worker.memory_info().rss / 1e6 for worker in workers]
