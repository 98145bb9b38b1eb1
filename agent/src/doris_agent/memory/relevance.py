"""Which facts and plans bear on a message. A prompt has room for only some."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.vocabulary import Term, scan, terms_in
from doris_agent.memory.facts import Fact
from doris_agent.memory.kinds import Kind
from doris_agent.memory.plan import is_upcoming
from doris_agent.text import fold, stems

Clue = str | Term
_LASTING_PLANS_LISTED = 12


class PlanTitle(NamedTuple):
    """As much of a plan as it takes to choose it, so that the others need not be read."""

    id: str
    name: str
    wearer: str
    day: str


def plans_to_list(newest_first: Sequence[PlanTitle], text: str, today: date) -> list[str]:
    """Ids: the newest two, those that share words with the text, the upcoming, then the newer."""
    if len(newest_first) <= _LASTING_PLANS_LISTED:
        return [title.id for title in newest_first]
    bearing = bearing_on(text, [f"{title.name} {title.wearer}" for title in newest_first])

    def order(position: int) -> tuple[object, ...]:
        day = newest_first[position].day
        soonest_first = day if is_upcoming(day, today) else "never"
        return position >= 2, -bearing[position], soonest_first, position

    chosen = sorted(range(len(newest_first)), key=order)[:_LASTING_PLANS_LISTED]
    return [newest_first[position].id for position in chosen]


def bearing_on(text: str, names: Sequence[str]) -> list[float]:
    """How much each name bears on the text, by the words that they share."""
    asked = stems(text[:600], shortest=3)
    return _weighed([{*asked & stems(name, shortest=3)} for name in names])


def _weighed(shared: Sequence[set[Clue]]) -> list[float]:
    """A rare clue says more."""
    commonness = Counter(clue for clues in shared for clue in clues)
    return [sum(1 / commonness[clue] for clue in clues) for clues in shared]


def most_relevant_first(facts: Sequence[Fact], text: str, wearer: str) -> list[int]:
    """Positions in `facts`: what always applies, what the text speaks of, then the newest."""
    standing = _standing(facts, wearer)
    asked = _clues_in_text(text, wearer)
    bearing = _weighed([asked & _clues_in_fact(fact) for fact in facts])

    def relevance(position: int) -> tuple[float, ...]:
        return position in standing, bearing[position], position

    return sorted(range(len(facts)), key=relevance, reverse=True)


def _standing(facts: Sequence[Fact], wearer: str) -> set[int]:
    """The positions of the facts that apply whatever the message is."""
    rules: list[int] = []
    plain_notes: list[int] = []  # An instruction may have been kept as a note, and early on.
    measures: list[int] = []
    for position, fact in enumerate(facts):
        if fact.kind == Kind.RULE:
            rules.append(position)
        elif fact.kind == Kind.NOTE and not fact.items:
            plain_notes.append(position)
        elif fact.kind.nature.one_for_each == "person" and fold(fact.about) in ("", fold(wearer)):
            measures.append(position)
    return {*rules[-8:], *plain_notes[:2], *measures}


def _clues_in_text(text: str, wearer: str) -> set[Clue]:
    families = [broader for term in terms_in(scan(text)) for broader in term.and_broader()]
    return {*stems(f"{text} {wearer}", shortest=3), *families}


def _clues_in_fact(fact: Fact) -> set[Clue]:
    own = named_by(fact.value)
    clues: set[Clue] = {*own.words, *own.terms}
    for item in fact.items:
        clues.update(traits(item).terms)
    if fact.about:
        clues.update(stems(fact.about, shortest=3))
    return clues
