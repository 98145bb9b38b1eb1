"""The report's fields, which are the keys of its JSON, and its printed form."""

from collections.abc import Mapping
from datetime import date

from pydantic import BaseModel

from doris_agent.text import one_line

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
    share_of_turns_sent_back: float  # From 0 to 1, as are the next.
    share_of_turns_sent_back_by_reason: dict[str, float]
    first_word_seconds: Seconds | None
    end_seconds: Seconds | None
    dollars_by_day_and_model: dict[date, dict[str, float]]

    def as_text(self) -> str:
        period = f" since {self.since}" if self.since else ""
        sent_back = f"Replies sent back, in {self.share_of_turns_sent_back:.1%} of turns"
        parts = [
            f"{self.turns} turns by {self.people} people{period}",
            _section("Not found", self.not_found),
            _section("Not affordable", self.not_affordable),
            _section("Most shown", self.most_shown),
            _section("Most tried on", self.most_tried_on),
            _section("Outcomes", self.outcomes),
            _section("Basic mode because", self.basic_mode_because),
            _section("Tool failures", self.tool_failures),
            _section("Host failures", self.host_failures),
            _section(sent_back, self._send_back_rows()),
            _section("First word seconds", dict(self.first_word_seconds or {})),
            _section("End seconds", dict(self.end_seconds or {})),
            _section("Dollars by day and model", self._dollar_rows()),
        ]
        return "\n\n".join(parts)

    def _send_back_rows(self) -> Counts:
        shares = self.share_of_turns_sent_back_by_reason
        return {
            f"{reason} ({shares[reason]:.1%} of turns)": count
            for reason, count in self.replies_sent_back.items()
        }

    def _dollar_rows(self) -> dict[str, str]:
        rows = {}
        for day, by_model in self.dollars_by_day_and_model.items():
            for model, dollars in by_model.items():
                rows[f"{day} {model}"] = f"{dollars:.4f}"
        return rows


def _section(title: str, rows: Mapping[str, object]) -> str:
    if not rows:
        return f"{title}\n{'none':>10}"
    lines = [f"{figure:>10}  {one_line(label, 200)}" for label, figure in rows.items()]
    return "\n".join([title, *lines])
