"""Which products some words name, and how many of each: "5 camisetas e a polo"."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from text_to_num import alpha2digit

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import Traits, traits
from doris_agent.catalog.vocabulary import scan, terms_in
from doris_agent.text import fold, stems

Clues = frozenset[object]  # Stems of words, and terms of the vocabulary.

_PRICE = re.compile(r"r?\$ ?[\d.,]*|\d[\d.]*,\d+|\d+ ?(?:reais|%)")
_PAIR = re.compile(r"\b(?:1 |o )?par\b|\bdobro\b|\bamb[ao]s\b")
_END_OF_A_PHRASE = re.compile(r"[,.;:?!+()]| (?:e|mais|com|ou|pel[ao]s?|que) | (?=x?\d\d?[x×]?\b)")
_COUNT = re.compile(r"x?(?P<count>\d\d?)(?![\d/])(?P<of_something> ?[x×] \w| [a-z]+s\b)?")
_OF_THOSE = re.compile(r" (?:des[st]|del|igua|unidade|peca|junt|ultim|pares)")
_THEIRS = re.compile(r"\b(?:seu|sua|teu|tua|meu|minha)s?\b")


@dataclass(frozen=True)
class Phrase:
    """A few words that speak of one piece at most."""

    said: Traits
    count: int = 0  # Of the thing that it names: "5 camisetas".
    loose_count: int = 0  # Of something that it leaves unsaid: "três dessas", "as duas".
    is_about_their_own: bool = False

    @cached_property
    def clues(self) -> Clues:
        return self.said.words.union(self.said.terms)

    def may_mean(self, item: Item) -> bool:
        """Whether something in it points to the item, and nothing says that it is another."""
        if self.clues.isdisjoint(_clues_to(item)):
            return False
        if _stems_of(item.name) <= self.said.words:
            return True
        own = traits(item)
        return not (self.said.differs_from(own, "colour") or self.said.differs_from(own, "piece"))


@dataclass(frozen=True)
class Mention:
    pieces: tuple[Item, ...]  # Those that fit it best. It means one of them.
    count: int  # 0 if it gives none.
    is_sure: bool  # "A saia" is. "A branca" or "a sua saia" may be no product at all.


class Names:
    """Finds the products that a text names. Of two that fit alike, it means the one `at_hand`."""

    def __init__(self, products: Iterable[Item], at_hand: Collection[str]) -> None:
        self._clues = [(item, _clues_to(item)) for item in products]
        self._at_hand = at_hand
        self._already_read: dict[str, list[Mention]] = {}

    def mentions_in(self, text: str) -> list[Mention]:
        if text not in self._already_read:
            self._already_read[text] = list(self._read(text))
        return self._already_read[text]

    def _read(self, text: str) -> Iterator[Mention]:
        for phrase in phrases_in(text):
            if pieces := self._best_fitting(phrase):
                is_sure = phrase.said.piece is not None and not phrase.is_about_their_own
                yield Mention(tuple(pieces), phrase.count, is_sure)

    def _best_fitting(self, phrase: Phrase) -> list[Item]:
        """Keeps "a camisa de linho branca" from naming every shirt."""
        fitting: dict[Clues, list[Item]] = defaultdict(list)
        for item, clues in self._clues:
            fitting[clues & phrase.clues].append(item)

        best: dict[Clues, list[Item]] = {}
        for shared in sorted(filter(None, fitting), key=len, reverse=True):
            is_outdone = any(shared < other for other in best)
            if not is_outdone and (alike := list(filter(phrase.may_mean, fitting[shared]))):
                best[shared] = [item for item in alike if item.id in self._at_hand] or alike
        return [item for alike in best.values() for item in alike]


def _clues_to(item: Item) -> Clues:
    return _stems_of(item.name) | traits(item).families


_stems_of = lru_cache(maxsize=1024)(stems)


@lru_cache(maxsize=512)  # A reply is read again for each sentence that streams in.
def phrases_in(text: str) -> tuple[Phrase, ...]:
    in_digits = _PAIR.sub("2", fold(alpha2digit(text, "pt", 0)))
    parts = _END_OF_A_PHRASE.split(_PRICE.sub(",", in_digits))
    return tuple(_phrase(part.strip()) for part in parts if part.strip())


def _phrase(words: str) -> Phrase:
    count = 0
    loose_count = 0
    if number := _COUNT.match(words):
        if number["of_something"] and not _OF_THOSE.match(number["of_something"]):
            count = int(number["count"])
        else:
            loose_count = int(number["count"])
        words = words[number.end("count") :]
    said = Traits(terms_in(scan(words)), stems(words))
    return Phrase(said, count, loose_count, bool(_THEIRS.search(words)))
