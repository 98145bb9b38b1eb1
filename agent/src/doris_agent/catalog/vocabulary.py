"""vocabulary.yaml, and the one matcher: text in, tokens with their meanings out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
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
    """Finds the vocabulary's terms and its own cues, each a name with comma-separated phrases. The longest wins."""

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
        sounds, tokens, start = tuple(map(sound, typed)), [], 0
        while start < len(typed):
            forms = (
                sounds[start : start + n] for n in range(self._longest.get(sounds[start], 0), 0, -1)
            )
            form = next(
                (form for form in forms if form in self.meanings), sounds[start : start + 1]
            )
            tokens.append(
                Token(" ".join(typed[start : start + len(form)]), *self.meanings.get(form, ()))
            )
            start += len(form)
        return tokens


def terms_in(tokens: Iterable[Token], *kinds: TermKind) -> tuple[Term, ...]:
    """The narrowest terms, in order: "amarelo-mostarda" is just mostarda."""
    terms = dict.fromkeys(
        term for token in tokens for term in token.terms if not kinds or term.kind in kinds
    )
    return tuple(
        term for term in terms if not any(term != other and term.covers(other) for other in terms)
    )


def words(text: str) -> list[str]:
    # Without its tilde, "lã" (wool) would be "lá" (there).
    return _WORD.findall(fold(re.sub(r"(?i)\blã", "lan", text)))


def sound(word: str) -> str:
    """One spelling for words that sound alike: camiza, amarella, oiii. Caro and carro do not."""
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
    parts = words(text)
    options = [
        [part, *(_diminutives(part) if len(parts) == 1 and len(part) > 3 else [])] for part in parts
    ]
    return product(
        *({sound(word) for form in forms for word in (form, _plural(form))} for forms in options)
    )


def _plural(word: str) -> str:
    ending = next((ending for ending in _PLURAL_ENDINGS if word.endswith(ending)), "")
    return word.removesuffix(ending) + _PLURAL_ENDINGS.get(ending, "s")


def _diminutives(word: str) -> list[str]:
    stem = re.sub(r"(?<!l)c$", "qu", re.sub(r"ia$|[aoe]$", "", word))
    ending = "inha" if word.endswith("a") else "inho"
    return [stem + ending, word + "z" + ending]


def _tables() -> tuple[dict[Phrase, list[Term]], dict[Phrase, list[Term]]]:
    written, inflected = defaultdict(list), defaultdict(list)
    for term, spellings in SPELLINGS.items():
        for text in (
            text for one in spellings for text in (one.replace("/a", ""), one.replace("o/a", "a"))
        ):
            written[phrase(text)].append(term)
            for form in _inflections(text):
                inflected[form].append(term)
    return dict(written), dict(inflected)


SPELLINGS = dict(
    entry for kind, tree in load("vocabulary.yaml").items() for entry in _entries(kind, tree)
)
_WRITTEN, _INFLECTED = _tables()
scan = Matcher(load("markers.yaml")).scan
