"""What a message probably asks for, so that the first reads need not wait for a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Exclusion, Limits
from doris_agent.catalog.money import Budget
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.searching import Search
from doris_agent.catalog.traits import Traits, named_by, traits
from doris_agent.policy.situation import Situation
from doris_agent.rules.need import Need, need_now, searches_for
from doris_agent.rules.parse import Parse
from doris_agent.rules.pointing import pointed_at
from doris_agent.rules.wishes import excluded_in
from doris_agent.text import contains

Days = tuple[date | None, date | None]  # The first and the last.
_DAYS_IN_TWO_MONTHS = 62


@dataclass(frozen=True)
class Guess:
    need: Need
    preference: Preference
    searches: tuple[Search, ...]
    pointed: tuple[Item, ...]
    expects_try_on: bool
    days: Days
    means_the_look_before: bool

    def looks_meant(self, looks: Sequence[Item]) -> list[Item]:
        """The look before the last, or else the newest one with each garment that is named."""
        if self.means_the_look_before:
            return list(looks[1:2])
        garments = [wish.traits for wish in self.need.wishes if wish.traits.piece]
        meant: list[Item] = []
        for garment in garments[:3]:
            meant += [look for look in looks if garment.describes(traits(look))][:1]
        return meant


def guess_for(situation: Situation, parsed: Parse) -> Guess:
    need = need_now(situation, parsed)
    return Guess(
        need=need,
        preference=_preference(need, parsed),
        searches=searches_for(need, parsed, situation.message.text),
        pointed=tuple(pointed_at(situation, parsed)),
        expects_try_on=_expects_try_on(situation, parsed),
        days=_days(situation.message.text[:600], situation.message.day),
        means_the_look_before=parsed.has("older"),
    )


def _preference(need: Need, parsed: Parse) -> Preference:
    garments = [wish.with_their_words for wish in need.wishes if wish.role != "companion"]
    styles = [Traits((style,)) for style in parsed.styles]
    budget = parsed.budgets[0] if parsed.budgets else Budget(parsed.maybe_ceiling)
    exclusions = tuple(Exclusion(words, named_by(words)) for words in excluded_in(parsed.line))
    return Preference((*garments, *styles), need.occasions, Limits(budget, exclusions))


def _expects_try_on(situation: Situation, parsed: Parse) -> bool:
    conversation = situation.conversation
    if parsed.has("refuses_try_on", "care"):
        return False
    retries_one = parsed.has("retry") and conversation.try_on_failed
    if retries_one or parsed.has("asks_try_on"):
        return True

    stays_with_another = situation.plan.wearer and not parsed.has("for_me")
    is_for_another = stays_with_another or parsed.has("gift", "child")
    only_wants_to_know = parsed.has("price", "opinion", "wonders", "look", "remembers")
    if situation.tries_on_only_when_asked or is_for_another or only_wants_to_know:
        return False
    verbs = [token for token in parsed.line.tokens if token.has("seek", "browse")]
    return parsed.has("clothes") and bool(verbs) and verbs[-1].has("seek")


def _days(text: str, today: date) -> Days:
    """The days that "ontem", "semana passada" or "dia 22" stand for."""
    days_ago = [today - timedelta(days) for days in range(_DAYS_IN_TWO_MONTHS)]
    monday = today - timedelta(today.weekday())
    end_of_last_month = today - timedelta(today.day)
    periods = {
        "anteontem": (days_ago[2], days_ago[2]),
        "ontem": (days_ago[1], days_ago[1]),
        "semana passada": (monday - timedelta(7), monday - timedelta(1)),
        "mês passado": (end_of_last_month.replace(day=1), end_of_last_month),
    }
    if contains(text, "dia"):
        periods |= {f"dia {day.day}": (day, day) for day in reversed(days_ago)}
    return next((days for words, days in periods.items() if contains(text, words)), (None, None))
