"""Shares an archive's entries among the runs that read them, and orders those of a long one.

Words and meaning choose only what is read. They never choose what is deleted.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby

from doris_agent.memory.archive import Entry, Section
from doris_agent.memory.nearest import Meanings
from doris_agent.text import fold

Page = list[Entry]
_PAGE_CHARACTERS = 24_000
_PAGE_ENTRIES = 400  # The numbers of all of them must fit in one answer.
_LINE_OVERHEAD = 12  # Its number and its label.
_ROOT = re.compile(r"\b\w{2,5}")  # "Gravidez" and "grávida" share five letters.


def paged(entries: Sequence[Entry]) -> list[Page]:
    pages: list[Page] = []
    room = 0
    for entry in entries:
        size = len(entry.words) + _LINE_OVERHEAD
        if size > room or len(pages[-1]) == _PAGE_ENTRIES:
            pages.append([])
            room = _PAGE_CHARACTERS
        pages[-1].append(entry)
        room -= size
    return pages


def likeliest_first(
    entries: Sequence[Entry], first: Collection[Entry], subject: str, meanings: Meanings
) -> list[Page]:
    """Pages in the order in which to read them. One fact, plan or turn stays together."""
    places = {entry: place for place, entry in enumerate(entries)}
    by_words = _bearing(entries, subject)
    of_its_section: dict[Section, float] = defaultdict(float)
    for entry in entries:
        of_its_section[entry.section] = max(of_its_section[entry.section], by_words[entry.owner])
    by_meaning = {turn_id: meanings.closeness(turn_id) for turn_id in meanings.turns}

    def likelihood(entry: Entry) -> tuple[float, ...]:
        turn_id = entry.owner if isinstance(entry.owner, int) else 0
        is_read_back_daily = entry.section.kind != "conversation"
        beside_it = of_its_section[entry.section]
        closeness = by_meaning.get(turn_id, 0)
        words = by_words[entry.owner]
        return entry in first, words, is_read_back_daily, beside_it, closeness, turn_id

    ranked = sorted(entries, key=likelihood, reverse=True)
    return [sorted(page, key=places.__getitem__) for page in paged(ranked)]


def lines(page: Page, this_conversation: str) -> list[str]:
    """Numbers the entries from 1, under headings that hold none of the person's words."""
    written = []
    for section, numbered in groupby(enumerate(page, 1), key=lambda pair: pair[1].section):
        written.append(_heading(section, this_conversation))
        for number, entry in numbered:
            written.append(f"{number}. {entry.label}: {' '.join(entry.words.split())}")
    return written


def _heading(section: Section, this_conversation: str) -> str:
    if section.kind == "facts":
        return "# facts"
    if section.kind == "plan":
        return "# a plan"
    which = "this" if section.id == this_conversation else "another"
    return f"# {which} conversation, {section.day}"


def _bearing(entries: Sequence[Entry], subject: str) -> dict[str | int, float]:
    """How many words each fact, plan or turn shares with the subject. A rare one says more."""
    asked = set(_ROOT.findall(fold(subject)))
    shared: dict[str | int, set[str]] = defaultdict(set)
    for entry in entries:
        shared[entry.owner] |= asked.intersection(_ROOT.findall(fold(entry.words)))
    commonness = Counter(root for roots in shared.values() for root in roots)
    rarity = {root: 1 / uses for root, uses in commonness.items()}
    return {owner: sum(map(rarity.__getitem__, roots)) for owner, roots in shared.items()}
