"""Which facts bear on a message. Code enforces them all, but a prompt has room for only some."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.vocabulary import Term, scan, terms_in
from doris_agent.memory.facts import Fact
from doris_agent.text import fold, stems

Clue = str | Term


def most_relevant_first(facts: Sequence[Fact], text: str, wearer: str, today: date) -> list[int]:
    """Positions in `facts`: what always applies, what the text speaks of, plans, the newest."""
    standing = _standing(facts, wearer)
    asked = _clues_in_text(text, wearer)
    shared = [asked & _clues_in_fact(fact) for fact in facts]
    commonness = Counter(clue for clues in shared for clue in clues)

    def relevance(position: int) -> tuple[float, ...]:
        bearing = sum(1 / commonness[clue] for clue in shared[position])  # A rare clue says more.
        timing = facts[position].timing(today)
        return position in standing, bearing, timing == "upcoming", timing == "undated", position

    return sorted(range(len(facts)), key=relevance, reverse=True)


def _standing(facts: Sequence[Fact], wearer: str) -> set[int]:
    """The positions of the facts that apply whatever the message is."""
    rules: list[int] = []
    plain_notes: list[int] = []  # An instruction may have been kept as a note, and early on.
    measures: list[int] = []
    for position, fact in enumerate(facts):
        if fact.kind == "rule":
            rules.append(position)
        elif fact.kind == "note" and not (fact.day or fact.month or fact.items):
            plain_notes.append(position)
        elif fact.is_one_per_person and fold(fact.about) in ("", fold(wearer)):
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
    if fact.day:
        clues.add(str(fact.day.day))
    return clues
