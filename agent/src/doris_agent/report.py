"""`doris-agent report`: what shoppers want, and how Doris serves them."""

import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import accumulate

from pydantic import BaseModel

from doris_agent.store.database import Database
from doris_agent.store.statistics import Statistics
from doris_agent.text import one_line

_TOP = 20
Counts = dict[str, int]  # Most frequent first.


class Seconds(BaseModel):
    p50: float
    p95: float


class Report(BaseModel):
    since: date | None
    turns: int
    people: int
    not_found: Counts
    not_affordable: Counts
    most_shown: Counts
    most_tried_on: Counts
    outcomes: Counts
    basic_mode_because: Counts
    tool_failures: Counts
    host_failures: Counts
    replies_sent_back: Counts
    first_word_seconds: Seconds | None
    end_seconds: Seconds | None
    dollars_by_day_and_model: dict[date, dict[str, float]]

    def lines(self) -> Iterator[str]:
        yield f"{self.turns} turns by {self.people} people" + (
            f" since {self.since}" if self.since else ""
        )
        for name, section in list(self)[3:]:
            yield f"\n{name.replace('_', ' ').capitalize()}"
            rows = dict(section or {})
            if name == "dollars_by_day_and_model":
                rows = {
                    f"{day} {model}": f"{cost:.4f}"
                    for day in rows
                    for model, cost in rows[day].items()
                }
            yield from [f"{value:>10}  {one_line(key, 200)}" for key, value in rows.items()] or [
                f"{'none':>10}"
            ]


async def build_report(database: Database, since: date | None) -> Report:
    statistics = Statistics(database, since, await database.columns("turn"))
    products, (turns, people), by_outcome, first_words, ends, costs = await asyncio.gather(
        statistics.products(),
        statistics.turns_and_people(),
        statistics.outcomes(),
        statistics.hundredths("first_word_seconds"),
        statistics.hundredths("seconds"),
        statistics.costs(),
    )
    outcomes: Counter[str] = Counter()
    incidents: dict[str, Counter[str]] = defaultdict(Counter)
    for outcome, listed, count in by_outcome:
        outcomes[outcome or "unknown"] += count
        for kind, name in json.loads(listed or "[]"):
            incidents[kind][name] += count
    outcomes["unknown"] += max(turns - outcomes.total(), 0)
    dollars: dict[date, dict[str, float]] = defaultdict(dict)
    for day, model, cost in costs:
        dollars[day][model] = round(cost, 6)
    return Report(
        since=since,
        turns=turns,
        people=people,
        not_found=_top(incidents["not found"]),
        not_affordable=_top(incidents["not affordable"]),
        most_shown=_top(Counter({f"{name} ({key})": shown for key, name, shown, _ in products})),
        most_tried_on=_top(Counter({f"{name} ({key})": tried for key, name, _, tried in products})),
        outcomes=_top(outcomes),
        basic_mode_because=_top(incidents["basic mode"]),
        tool_failures=_top(incidents["tool failed"]),
        host_failures=_top(incidents["host failed"]),
        replies_sent_back=_top(incidents["sent back"]),
        first_word_seconds=_percentiles(first_words),
        end_seconds=_percentiles(ends),
        dollars_by_day_and_model=dollars,
    )


def _top(counter: Counter[str]) -> Counts:
    return dict((+counter).most_common(_TOP))


def _percentiles(histogram: Iterable[tuple[float | None, int]]) -> Seconds | None:
    known = sorted(
        (hundredths / 100, count) for hundredths, count in histogram if hundredths is not None
    )
    so_far = list(accumulate(count for _, count in known))

    def at(share: float) -> float:
        return next(
            seconds
            for (seconds, _), count in zip(known, so_far, strict=True)
            if count >= share * so_far[-1]
        )

    return Seconds(p50=at(0.5), p95=at(0.95)) if known else None
