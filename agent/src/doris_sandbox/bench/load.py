"""What a turn costs, and how Doris holds up as people pile up."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from itertools import count
from statistics import quantiles

from rich.progress import track

from doris_agent.turn.pace import Pace
from doris_agent.turn.phrases import CROWDED
from doris_sandbox.bench.runner import Runner, console, cpu_of_each, end_of
from doris_sandbox.bench.script import NAMED_PIECE
from doris_sandbox.chat import Exchange
from doris_sandbox.servers import PROXY_CONNECTIONS

_OVERLOAD_SECONDS = 30
_visitors = count()


async def cpu(doris: Runner, other: Runner | None) -> None:
    """Prints the CPU of a try-on turn, beside that of another release if one is given."""
    runners = [doris, other] if other else [doris]
    with console.status("CPU"):
        seconds = await _cpu_of_a_try_on(runners, rounds=30)
    line = f"CPU: {seconds[doris.name] * 1000:.0f} ms for a turn with a try-on"
    if other:
        ratio = seconds[doris.name] / seconds[other.name]
        line += f", {ratio:.2f} × the other release ({seconds[other.name] * 1000:.0f} ms)"
    console.print(f"{line}.")


async def hundred(doris: Runner) -> None:
    """Sends all the turns that one proxy can. The last arrives before the first has ended."""
    console.print(f"Hundred: {await _arrivals(doris, shoppers=PROXY_CONNECTIONS, seconds=12)}")


async def crowd(doris: Runner) -> None:
    console.print(f"Crowd: {await _arrivals(doris, shoppers=500, seconds=40)}")


async def overload(doris: Runner) -> None:
    """Sends twice as many turns as the workers could serve if each had a core to itself."""
    seconds = (await _cpu_of_a_try_on([doris], rounds=10))[doris.name]
    capacity = len(doris.workers) / seconds
    result = await _arrivals(doris, round(2 * capacity * _OVERLOAD_SECONDS), _OVERLOAD_SECONDS)
    console.print(f"Overload, at twice {capacity:.0f} turns a second: {result}")


async def many_people(doris: Runner) -> None:
    """Weighs the rate limiter, with everyone inside its one minute, against a whole turn."""
    a_turn = (await _cpu_of_a_try_on([doris], rounds=4))[doris.name]
    pace = Pace(turns_per_minute=50)
    people = count()
    ratios = []
    for crowd_size in (100_000, 300_000):
        while (person := next(people)) < crowd_size:
            pace.admit(str(person))
        started = time.process_time()
        for _ in range(1000):
            pace.admit(str(next(people)))
        limiter = (time.process_time() - started) / 1000
        ratios.append(f"{(a_turn + limiter) / a_turn:.2f} × at {crowd_size:,}")
    console.print(f"Many people: the rate limiter makes a turn cost {' and '.join(ratios)}.")


async def endurance(doris: Runner) -> None:
    """Plays 5,000 try-on turns of new people, 20 at a time, and prints each worker's memory."""
    with doris.without_latency():
        for thousand in range(1, 6):
            for _ in track(range(50), f"Thousand {thousand}", transient=True):
                await asyncio.gather(*(_try_on(doris) for _ in range(20)))
            sizes = ", ".join(f"{megabytes:.0f}" for megabytes in doris.megabytes())
            console.print(f"After {thousand},000 turns: {sizes} MB.")


async def _arrivals(doris: Runner, shoppers: int, seconds: float) -> str:
    """Plays try-on shoppers who arrive evenly over those seconds, and says how they fared."""

    async def shop(number: int) -> Exchange:
        await asyncio.sleep(number * seconds / shoppers)
        return await _try_on(doris)

    with console.status(f"One shopper alone, and then {shoppers}"):
        alone = end_of(await _try_on(doris))
        everyone = asyncio.gather(*map(shop, range(shoppers)))
        peak_megabytes = 0.0
        while not everyone.done():
            peak_megabytes = max(peak_megabytes, *doris.megabytes())
            await asyncio.wait([everyone], timeout=0.5)

    turns = everyone.result()
    served = [turn for turn in turns if _was_served(turn)]
    refused = [turn for turn in turns if turn.text == CROWDED]
    failed = len(turns) - len(served) - len(refused)
    p95 = quantiles(map(end_of, served), n=20)[-1]
    return (
        f"{shoppers} shoppers in {seconds:.0f} s on {len(doris.workers)} worker(s). "
        f"{len(served)} served, with a p95 of {p95:.2f} s, {p95 / alone:.2f} × one alone; "
        f"{len(refused)} asked to come back, within {max(map(end_of, refused), default=0):.2f} s; "
        f"{failed} failed. At most {peak_megabytes:.0f} MB a worker."
    )


async def _cpu_of_a_try_on(runners: Sequence[Runner], rounds: int) -> dict[str, float]:
    plays = {runner.name: (runner, partial(_try_on, runner)) for runner in runners}
    return await cpu_of_each(plays, rounds)


async def _try_on(runner: Runner) -> Exchange:
    return await runner.visit(NAMED_PIECE, next(_visitors))


def _was_served(turn: Exchange) -> bool:
    is_whole = turn.ended_cleanly and bool(turn.tried_on)
    return is_whole and "mode" not in {line["id"] for line in turn.of_type("feedback")}
