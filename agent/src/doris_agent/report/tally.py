"""Counts the stored turns into a report."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

from doris_agent.report import privacy
from doris_agent.report.layout import Counts, Report, Seconds
from doris_agent.store.database import Database
from doris_agent.store.statistics import Statistics, StoredCard, TurnSummary
from doris_agent.store.tables import SpendingRow

_LONGEST_LIST = 20


async def build_report(database: Database, since: date | None) -> Report:
    statistics = Statistics(database, since)
    tally = _Tally()
    async for turn in statistics.turns():
        tally.add(turn)
    spending = await statistics.spending_by_model()
    return Report(
        since=since,
        turns=tally.turns,
        people=len(tally.people),
        not_found=_top(tally.not_found.by_public_name()),
        not_affordable=_top(tally.not_affordable.by_public_name()),
        most_shown=_top(tally.shown),
        most_tried_on=_top(tally.tried_on),
        outcomes=_top(tally.outcomes),
        basic_mode_because=_top(tally.troubles["basic mode"]),
        tool_failures=_top(tally.troubles["tool failed"]),
        host_failures=_top(tally.troubles["host failed"]),
        replies_sent_back=_top(tally.send_backs.by_reason),
        share_of_turns_sent_back=tally.share(tally.send_backs.turns),
        share_of_turns_sent_back_by_reason={
            reason: tally.share(turns)
            for reason, turns in tally.send_backs.turns_by_reason.most_common()
        },
        first_word_seconds=tally.first_words.percentiles(),
        end_seconds=tally.ends.percentiles(),
        dollars_by_day_and_model=_by_day_and_model(spending),
    )


class _Tally:
    """The running counts. No turn is kept, so a million of them need little memory."""

    def __init__(self) -> None:
        self.turns = 0
        self.people: set[str] = set()
        self.outcomes: Counter[str] = Counter()
        self.shown: Counter[str] = Counter()
        self.tried_on: Counter[str] = Counter()
        self.not_found = _Searches()
        self.not_affordable = _Searches()
        self.send_backs = _SendBacks()
        self.troubles: dict[str, Counter[str]] = defaultdict(Counter)  # Code alone names these.
        self.first_words = _Times()
        self.ends = _Times()

    def add(self, turn: TurnSummary) -> None:
        self.turns += 1
        self.people.add(turn.user_id)
        self.outcomes[turn.outcome or "unknown"] += 1
        self.first_words.add(turn.first_word_seconds)
        self.ends.add(turn.seconds)
        for card in turn.cards:
            self._add_card(card)
        if turn.incidents:
            self._add_incidents(turn)

    def share(self, turns: int) -> float:
        return turns / self.turns if self.turns else 0

    def _add_card(self, card: StoredCard) -> None:
        if card.item.kind != "product":  # The others are the person's own.
            return
        counts = self.tried_on if card.tryon_id else self.shown
        counts[f"{card.item.name} ({card.item.id})"] += 1

    def _add_incidents(self, turn: TurnSummary) -> None:
        send_backs = []
        for incident in turn.incidents or ():
            match incident.kind:
                case "not found":
                    self.not_found.add(incident.name, turn.user_id)
                case "not affordable":
                    self.not_affordable.add(incident.name, turn.user_id)
                case "sent back":
                    send_backs.append(privacy.public_reason(incident.name))
                case _:
                    self.troubles[incident.kind][incident.name] += 1
        self.send_backs.add_turn(send_backs)


class _Searches:
    """Searches that the shop could not meet."""

    def __init__(self) -> None:
        self._times: Counter[str] = Counter()
        self._people: dict[str, set[str]] = defaultdict(set)

    def add(self, words: str, user_id: str) -> None:
        self._times[words] += 1
        self._people[words].add(user_id)

    def by_public_name(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for words, times in self._times.items():
            name = privacy.public_search(words, people=len(self._people[words]))
            counts[name] += times
        return counts


class _SendBacks:
    def __init__(self) -> None:
        self.by_reason: Counter[str] = Counter()
        self.turns = 0  # Those with any send-back.
        self.turns_by_reason: Counter[str] = Counter()

    def add_turn(self, reasons: list[str]) -> None:
        if not reasons:
            return
        self.by_reason.update(reasons)
        self.turns += 1
        self.turns_by_reason.update(set(reasons))


class _Times:
    """How many turns took each time, to the hundredth of a second."""

    def __init__(self) -> None:
        self._turns: Counter[float] = Counter()

    def add(self, seconds: float | None) -> None:
        if seconds is not None:
            self._turns[round(seconds, 2)] += 1

    def percentiles(self) -> Seconds | None:
        if not self._turns:
            return None
        return Seconds(p50=self._enough_for(0.5), p95=self._enough_for(0.95))

    def _enough_for(self, share: float) -> float:
        """Returns the shortest time within which that share of the turns came."""
        turns_left = share * self._turns.total()
        for seconds in sorted(self._turns):
            turns_left -= self._turns[seconds]
            if turns_left <= 0:
                break
        return seconds


def _top(counter: Counter[str]) -> Counts:
    return dict(counter.most_common(_LONGEST_LIST))


def _by_day_and_model(spending: Iterable[SpendingRow]) -> dict[date, dict[str, float]]:
    dollars: dict[date, dict[str, float]] = defaultdict(dict)
    for row in spending:
        dollars[row.day][row.model] = round(row.dollars, 6)
    return dollars
