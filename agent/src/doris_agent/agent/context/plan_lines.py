"""The plans as the runs read them: one numbered line each, ending with its last messages.

Code builds every line from what is stored, so nothing false creeps in and there is no copy to
erase. The reader gets labels from our vocabulary, and so none of the shop's text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from doris_agent.catalog.item import Card, Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.wording import label, times
from doris_agent.memory.past import PastTurn, Recap
from doris_agent.memory.plan import Listed, is_upcoming
from doris_agent.memory.relevance import bearing_on
from doris_agent.policy.situation import Situation
from doris_agent.text import excerpt, one_line, shortened

Audience = Literal["reader", "stylist"]
Part = Literal["terms", "notes", "list", "pieces", "talk"]  # In the order of a line.
PLANS_CHARACTERS = 2500
_TERMS_CHARACTERS = 300
_LEAST_WORTH_ADDING = 60
_MOST_CARDS = 6


def listed(situation: Situation, audience: Audience) -> list[str]:
    """Every plan gets its terms. Then the likeliest get more, for as long as there is room."""
    card_numbers = {item.id: number for number, item in enumerate(situation.numbered, 1)}
    lines = {
        number: _Line(recap, situation, audience, card_numbers)
        for number, recap in enumerate(situation.plans, 1)
        if _is_worth_a_line(recap, situation)
    }
    if not lines:
        return []
    share = min(_TERMS_CHARACTERS, PLANS_CHARACTERS // len(lines))
    parts: dict[int, dict[Part, str]] = {
        number: {"terms": shortened(line.terms(), share)} for number, line in lines.items()
    }
    room = PLANS_CHARACTERS - sum(len(_joined(each)) for each in parts.values())
    likeliest = _likeliest_first(lines, situation)
    for numbers in (likeliest[:2], likeliest[2:]):
        for part, wording in _BY_WORTH:
            for number in numbers:
                if room > _LEAST_WORTH_ADDING:
                    room -= _added(parts[number], part, wording(lines[number]), room)
    first = likeliest[0]
    room -= _added(parts[first], "list", lines[first].the_list(with_links=True), room)
    for number in likeliest:
        if room > _LEAST_WORTH_ADDING:
            room -= _added(parts[number], "talk", lines[number].talk(characters=200), room)

    more = [f"(and {situation.plans_not_listed} older)"] if situation.plans_not_listed else []
    return [*(f"{number}. {_joined(each)}" for number, each in parts.items()), *more]


def in_full(recap: Recap, situation: Situation, query: str = "") -> str:
    """For the stylist, with the links, and with Doris's matching answers as they were written."""
    line = _Line(recap, situation, "stylist", {}, query)
    parts = [line.terms(), line.notes(), line.the_list(with_links=True), line.pieces()]
    return " | ".join(filter(None, [*parts, line.talk(characters=400)]))


def _is_worth_a_line(recap: Recap, situation: Situation) -> bool:
    """The context and the history already tell of a passing plan that began in this chat."""
    plan = recap.plan
    is_told = plan.id == situation.plan.id and situation.began_in_this_chat(plan)
    return not plan.is_blank and (plan.is_lasting or not is_told)


def _likeliest_first(lines: dict[int, "_Line"], situation: Situation) -> list[int]:
    plans = {number: line.recap.plan for number, line in lines.items()}
    names = [f"{plan.name} {plan.wearer}" for plan in plans.values()]
    bearing = dict(zip(plans, bearing_on(situation.message.text, names), strict=True))

    def order(number: int) -> tuple[float, ...]:
        return plans[number].id != situation.plan.id, -bearing[number], number

    return sorted(plans, key=order)


def _added(parts: dict[Part, str], part: Part, words: str, room: int) -> int:
    """Puts the words in their place if they fit, and returns how much the line grew."""
    growth = len(_joined(parts | {part: words})) - len(_joined(parts))
    if growth > room:
        return 0
    parts[part] = words
    return growth


def _joined(parts: dict[Part, str]) -> str:
    order: tuple[Part, ...] = ("terms", "notes", "list", "pieces", "talk")
    return " | ".join(parts[part] for part in order if parts.get(part))


@dataclass(frozen=True)
class _Line:
    """The parts of one plan's line."""

    recap: Recap
    situation: Situation
    audience: Audience
    card_numbers: dict[str, int]
    query: str = ""

    @property
    def _is_current(self) -> bool:
        return self.recap.plan.id == self.situation.plan.id

    def terms(self) -> str:
        plan = self.recap.plan
        terms = [plan.name or "(no name)"]
        if self._is_current:
            terms.append("this chat is on it")
        if plan.day:
            is_past = not is_upcoming(plan.day, self.situation.message.day)
            terms.append(f"{plan.day} (past)" if is_past else plan.day)
        if plan.wearer:
            terms.append(f"for {plan.wearer}")
        if plan.cut:
            terms.append(f"cut {plan.cut}")
        if plan.budget:
            terms.append(str(plan.budget))
        if plan.listed:
            terms.append(f"list of {len(plan.listed)}, {brl(plan.list_total)} in all")
        if plan.avoid:
            terms.append(f"avoid {', '.join(plan.avoid)}")
        return "; ".join(terms)

    def notes(self) -> str:
        plan = self.recap.plan
        if self._is_current or not plan.notes:  # The context has the current plan's.
            return ""
        if self.audience == "stylist":
            return f"notes: {'; '.join(plan.notes)}"
        own = [(n, note) for n, note in self.situation.notes.items() if note.plan_id == plan.id]
        return "; ".join(f"note {number}: {note.text}" for number, note in own)

    def the_list(self, *, with_links: bool = False) -> str:
        plan = self.recap.plan
        facts = self.situation.facts
        off_the_list = plan.spent_off_the_list(facts)
        if not (plan.listed or off_the_list):
            return ""
        entries = [self._entry(entry, with_link=with_links) for entry in plan.listed] or ["empty"]
        if plan.still_to_pay != plan.list_total:
            entries.append(f"still to pay {brl(plan.still_to_pay)}")
        if off_the_list:
            entries.append(f"also spent on it, off the list {brl(off_the_list)}")
        if (left := plan.left_of_the_total(facts)) is not None:
            entries.append(f"left of the total {brl(left)}")
        return f"list: {'; '.join(entries)}"

    def _entry(self, entry: Listed, *, with_link: bool) -> str:
        words = times(entry.quantity, self._piece(entry.item))
        if entry.bought:
            words += f" ({entry.bought} bought, for {brl(entry.paid)})"
        if with_link and self.audience == "stylist":
            words += f" {entry.item.url}"
        return words

    def pieces(self) -> str:
        plan = self.recap.plan
        groups = {"outfit": plan.outfit, "turned down": plan.turned_down[-_MOST_CARDS:]}
        return "; ".join(
            f"{name}: {', '.join(map(self._piece, items))}"
            for name, items in groups.items()
            if items
        )

    def last_talk(self) -> str:
        """The last cards, and the last message."""
        turns = self._turns()
        with_cards = [turn for turn in turns if turn.cards]
        last = {turn.id: turn for turn in (*with_cards[-1:], *turns[-1:])}
        return self._told(list(last.values()), 100, with_answers=False)

    def talk(self, characters: int) -> str:
        return self._told(self._turns(), characters, with_answers=self.audience == "stylist")

    def _turns(self) -> list[PastTurn]:
        """Both runs get this chat's own turns elsewhere, unless a search has asked for them."""
        turns = self.recap.turns
        if self._is_current and not self.recap.matched:
            return [turn for turn in turns if not self.situation.is_of_this_chat(turn)]
        return list(turns)

    def _told(self, turns: Sequence[PastTurn], characters: int, *, with_answers: bool) -> str:
        told = []
        day = None
        for turn in turns:
            words = f"“{self._cut(turn.message, characters) or '(foto)'}”"
            if turn.day != day:
                day = turn.day
                words = f"{day}: {words}"
            if cards := [self._card(card) for card in turn.pieces[:_MOST_CARDS]]:
                words += f" → {', '.join(cards)}"
            if turn.id in self.recap.matched and turn.answer:
                words += f" Doris: “{turn.answer}”"
            elif with_answers and turn is turns[-1] and turn.answer:
                words += f" Doris: “{self._cut(turn.answer, characters)}”"
            told.append(words)
        return " ".join(told)

    def _card(self, card: Card) -> str:
        piece = self._piece(card.item)
        return f"{piece} (tried on)" if card.tryon_id else piece

    def _piece(self, item: Item) -> str:
        price = f" {brl(item.price)}" if item.price else ""
        if self.audience == "reader":
            return f"card {self.card_numbers[item.id]} {label(item)}{price}"
        return f"[{item.id}] {item.name[:50]}{price}"

    def _cut(self, text: str, characters: int) -> str:
        return one_line(excerpt(text, characters, self.query), 2 * characters)


_BY_WORTH: tuple[tuple[Part, Callable[[_Line], str]], ...] = (
    ("notes", _Line.notes),
    ("list", _Line.the_list),
    ("talk", _Line.last_talk),
    ("pieces", _Line.pieces),
)
