"""vocabulary.yaml, and the one matcher: text in, tokens with their meanings out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from doris_agent.text import fold

TermKind = Literal["piece", "fabric", "feature", "print", "colour", "style", "occasion"]
GARMENT_KINDS: tuple[TermKind, ...] = ("piece", "fabric", "feature", "print", "colour")
Phrase = tuple[str, ...]

_WORD = re.compile(r"r\$|\d+[oa]\b|\d+(?:[.,]\d+)*|[a-z]+|[^\w\s'-]|\n")
_DOUBLED = re.compile(r"(?!rr[aeiou])([a-z])\1+")
_PARTS = ("moletom", "salto", "salto alto")
_PLURAL_ENDINGS = {"ao": "oes", "l": "is", "m": "ns", "r": "res", "z": "zes", "s": "s"}


class Term(NamedTuple):
    """A word of the vocabulary under its broader words, such as (amarelo, mostarda)."""

    kind: TermKind
    lineage: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.lineage[-1]

    def and_broader(self) -> Iterator["Term"]:
        return (Term(self.kind, self.lineage[: depth + 1]) for depth in range(len(self.lineage)))

    def covers(self, other: "Term") -> bool:
        return self.kind == other.kind and other.lineage[: len(self.lineage)] == self.lineage

    def overlaps(self, other: "Term") -> bool:
        return self.covers(other) or other.covers(self)

    @property
    def is_also_a_part(self) -> bool:
        """Whether another piece can be made of it or have it: a calça de moletom."""
        return self.kind == "piece" and self.name in _PARTS


@dataclass(frozen=True, eq=False, slots=True)
class Token:
    text: str
    terms: tuple[Term, ...] = ()
    cues: frozenset[str] = frozenset()

    def has(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    @property
    def is_unknown(self) -> bool:
        return self.text.isalpha() and not (self.terms or self.cues)


class Matcher:
    """Finds the vocabulary's terms, and its own cues, in a text. The longest phrase wins.

    Each cue is a name with its phrases, separated by commas.
    """

    def __init__(self, cues: Mapping[str, str]) -> None:
        named: dict[Phrase, set[str]] = defaultdict(set)
        for cue, phrases in cues.items():
            for text in phrases.replace("\n", " ").split(","):
                named[phrase(text)].add(cue)
        # What is written wins over an inflection: a calcinha is not a small calça.
        terms = {form: found for form, found in _INFLECTED.items() if form not in named} | _WRITTEN
        self.meanings = {
            form: (tuple(dict.fromkeys(terms.get(form, ()))), frozenset(named.get(form, ())))
            for form in terms | named
        }
        self._longest = {form[0]: len(form) for form in sorted(self.meanings, key=len)}

    def scan(self, text: str) -> list[Token]:
        typed = words(text)
        sounds = tuple(map(sound, typed))
        tokens = []
        start = 0
        while start < len(typed):
            end = self._end_of_phrase(sounds, start)
            meaning = self.meanings.get(sounds[start:end], ())
            tokens.append(Token(" ".join(typed[start:end]), *meaning))
            start = end
        return tokens

    def _end_of_phrase(self, sounds: Phrase, start: int) -> int:
        """Where the longest known phrase from `start` ends. An unknown word stands alone."""
        furthest = min(start + self._longest.get(sounds[start], 1), len(sounds))
        for end in range(furthest, start + 1, -1):
            if sounds[start:end] in self.meanings:
                return end
        return start + 1


def terms_in(tokens: Iterable[Token], *kinds: TermKind) -> tuple[Term, ...]:
    """The narrowest terms, in order: "amarelo-mostarda" is just mostarda."""
    terms = dict.fromkeys(
        term for token in tokens for term in token.terms if not kinds or term.kind in kinds
    )
    broader = {above for term in terms for above in term.and_broader() if above != term}
    return tuple(term for term in terms if term not in broader)


def words(text: str) -> list[str]:
    # Without its tilde, "lã" (wool) would be "lá" (there).
    return _WORD.findall(fold(re.sub(r"(?i)\blã", "lan", text)))


@lru_cache(maxsize=16384)
def sound(word: str) -> str:
    """Gives one spelling to words that sound alike: camiza, amarella, oiii. Not caro and carro."""
    return _DOUBLED.sub(lambda doubled: doubled[1], word.replace("z", "s").replace("y", "i"))


def phrase(text: str) -> Phrase:
    return tuple(map(sound, words(text)))


def load(name: str) -> Any:
    return yaml.safe_load((Path(__file__).parent / name).read_bytes())


def _entries(kind: TermKind, tree: Any, above: Phrase = ()) -> Iterator[tuple[Term, list[str]]]:
    for entry in tree:
        spellings = entry.split(" | ")
        term = Term(kind, (*above, spellings[0].replace("/a", "")))
        yield term, spellings
        if isinstance(tree, dict):
            yield from _entries(kind, tree[entry], term.lineage)


def _inflections(text: str) -> Iterator[Phrase]:
    """The phrase with any of its words in the plural. A single word also has diminutives."""
    parts = words(text)
    if len(parts) == 1 and len(parts[0]) > 3:
        return product(_in_both_numbers(parts[0], *_diminutives(parts[0])))
    return product(*map(_in_both_numbers, parts))


def _in_both_numbers(*singulars: str) -> set[str]:
    return {sound(form) for word in singulars for form in (word, _plural(word))}


def _plural(word: str) -> str:
    ending = next((ending for ending in _PLURAL_ENDINGS if word.endswith(ending)), "")
    return word.removesuffix(ending) + _PLURAL_ENDINGS.get(ending, "s")


def _diminutives(word: str) -> list[str]:
    stem = re.sub(r"(?<!l)c$", "qu", re.sub(r"ia$|[aoe]$", "", word))
    ending = "inha" if word.endswith("a") else "inho"
    return [stem + ending, word + "z" + ending]


def _in_both_genders(spellings: Iterable[str]) -> Iterator[str]:
    for spelling in spellings:
        yield spelling.replace("/a", "")
        yield spelling.replace("o/a", "a")


def _tables() -> tuple[dict[Phrase, list[Term]], dict[Phrase, list[Term]]]:
    """The terms behind each phrase: as the vocabulary writes it, and inflected."""
    written = defaultdict(list)
    inflected = defaultdict(list)
    for term, spellings in SPELLINGS.items():
        for text in _in_both_genders(spellings):
            written[phrase(text)].append(term)
            for form in _inflections(text):
                inflected[form].append(term)
    return dict(written), dict(inflected)


SPELLINGS = dict(
    entry for kind, tree in load("vocabulary.yaml").items() for entry in _entries(kind, tree)
)
_WRITTEN, _INFLECTED = _tables()
scan = Matcher(load("markers.yaml")).scan
