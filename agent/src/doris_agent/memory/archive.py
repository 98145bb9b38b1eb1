"""Forgetting a subject: what a model is asked to read, and what goes once it has answered."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from doris_agent.memory.facts import Fact
from doris_agent.memory.nearest import Meanings
from doris_agent.memory.past import PastTurn, TracedTurn
from doris_agent.message import Message
from doris_agent.text import contains, fold, one_line

_PAGE_CHARACTERS = 24_000
_MOST_PAGES = 5
_LINE_CHARACTERS = 14_000  # More than the longest message and answer together.
_ROOT_LETTERS = 5  # "Gravidez" and "grávida" share so many.
_FUNCTION_WORD = re.compile(
    r"[ao]s?|[dn][aeo]s?|d?el[ae]s?|e|em|uma?|com|que|pr[ao]|para|por|sobre|tudo|meus?|minhas?"
)


@dataclass(frozen=True)
class Subject:
    """What is to be forgotten, in the reader's words."""

    words: str

    def is_named_in(self, text: str) -> bool:
        """A rough test by words, for what no model reads."""
        return bool(self._roots and self._roots.search(fold(text)))

    @cached_property
    def _roots(self) -> re.Pattern[str] | None:
        roots = []
        for word in re.findall(r"\w+", fold(self.words)):
            if not _FUNCTION_WORD.fullmatch(word):
                is_whole = len(word) < _ROOT_LETTERS - 1
                roots.append(rf"{word}\b" if is_whole else word[:_ROOT_LETTERS])
        return re.compile(rf"\b(?:{'|'.join(roots)})") if roots else None


@dataclass(frozen=True)
class Forgetting:
    """All that goes with a subject."""

    fact_keys: frozenset[str]
    turn_ids: frozenset[int]
    conversation_ids: frozenset[str]  # Those that lose a turn, or were for a forgotten person.
    unquoted_keys: frozenset[str]  # Facts that stay, but whose quote goes.
    unrecorded_ids: frozenset[int]  # Turns that stay, but whose records go.


@dataclass(frozen=True)
class Archive:
    """All that is stored of a person, numbered from 1: their facts, then their turns."""

    facts: Sequence[Fact]
    turns: Sequence[TracedTurn]  # Oldest first. The last is the one that asks to forget.

    @classmethod
    def of(cls, facts: Sequence[Fact], turns: Sequence[TracedTurn], asking: Message) -> Self:
        others = [traced for traced in turns if traced.turn.at != asking.at]
        this = PastTurn(0, asking.at, asking.text, "", (), asking.conversation_id)
        return cls(facts, [*others, TracedTurn(this)])

    @cached_property
    def lines(self) -> dict[int, str]:
        entries = [*map(_fact_line, self.facts), *map(_turn_line, self.turns)]
        return {number: f"{number}. {entry}" for number, entry in enumerate(entries, 1)}

    @cached_property
    def is_too_long(self) -> bool:
        return len(self._paged(list(self.lines))) > _MOST_PAGES

    def pages(self, subject: Subject, meanings: Meanings) -> list[list[int]]:
        """The numbers that each run of the model gets. Of a long history, the likeliest ones."""
        numbers = list(self.lines)
        if self.is_too_long:
            numbers = self._likeliest_first(subject, meanings)
        return [sorted(page) for page in self._paged(numbers)[:_MOST_PAGES]]

    def forgetting(self, subject: Subject, numbers: Collection[int]) -> Forgetting:
        """What follows from the entries that the model listed. The asking turn's words go too."""
        facts = [fact for number, fact in enumerate(self.facts, 1) if number in numbers]
        turns = [traced.turn for number, traced in self._earlier_turns() if number in numbers]
        erased_words = " ".join(turn.message for turn in [*turns, self.turns[-1].turn])
        people = " ".join(fact.about for fact in facts)
        for_them = [traced.turn for traced in self.turns if contains(people, traced.wearer)]
        conversation_ids = frozenset(turn.conversation_id for turn in [*turns, *for_them])

        def has_a_tainted_quote(fact: Fact) -> bool:
            return subject.is_named_in(fact.quote) or contains(erased_words, fact.quote)

        def has_tainted_records(traced: TracedTurn) -> bool:
            return (
                traced.turn.conversation_id in conversation_ids
                or subject.is_named_in(traced.records)
                or any(map(has_a_tainted_quote, traced.displaced))
            )

        return Forgetting(
            fact_keys=frozenset(fact.key for fact in facts),
            turn_ids=frozenset(turn.id for turn in turns),
            conversation_ids=conversation_ids,
            unquoted_keys=frozenset(fact.key for fact in self.facts if has_a_tainted_quote(fact)),
            unrecorded_ids=frozenset(t.turn.id for t in self.turns if has_tainted_records(t)),
        )

    def _earlier_turns(self) -> list[tuple[int, TracedTurn]]:
        return list(enumerate(self.turns[:-1], len(self.facts) + 1))

    def _likeliest_first(self, subject: Subject, meanings: Meanings) -> list[int]:
        """What names it; the other facts; the rest of those conversations; the near in meaning."""
        naming = {number for number, line in self.lines.items() if subject.is_named_in(line)}
        turns = {number: traced.turn for number, traced in self._earlier_turns()}
        talks = {turns[number].conversation_id for number in naming & turns.keys()}

        def likelihood(number: int) -> tuple[float, ...]:
            if number not in turns:
                return number in naming, True, True, 0, number
            turn = turns[number]
            is_beside_it = turn.conversation_id in talks
            return number in naming, False, is_beside_it, meanings.closeness(turn), number

        return sorted(self.lines, key=likelihood, reverse=True)

    def _paged(self, numbers: Sequence[int]) -> list[list[int]]:
        pages: list[list[int]] = []
        room = 0
        for number in numbers:
            if len(self.lines[number]) > room:
                pages.append([])
                room = _PAGE_CHARACTERS
            pages[-1].append(number)
            room -= len(self.lines[number])
        return pages


def _fact_line(fact: Fact) -> str:
    # A fact about a piece is worded by its label, which may leave out what the person said.
    words = fact.in_words()
    unsaid = [fact.value] if fact.items and fact.value not in words else []
    names = [item.name for item in fact.items]
    return one_line(" | ".join([f"fact: {words}", *unsaid, *names]), _LINE_CHARACTERS)


def _turn_line(traced: TracedTurn) -> str:
    turn = traced.turn
    displaced = [fact.in_words() for fact in traced.displaced]
    noted = [traced.wearer, *traced.notes, *traced.avoid, *traced.changes, *displaced]
    parts = {
        "said": turn.message,
        "Doris": turn.answer,
        "cards": "; ".join(card.item.name for card in turn.pieces),
        "noted": "; ".join(filter(None, noted)),
    }
    line = " | ".join(f"{name}: {words}" for name, words in parts.items() if words)
    return one_line(line, _LINE_CHARACTERS)
