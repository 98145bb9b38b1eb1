"""vocabulary.yaml and cues.yaml, spelled out as a table from phrase to meaning."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from doris_agent.domain.reading import Term, TermKind
from doris_agent.domain.text import fold

Phrase = tuple[str, ...]

_WORD = re.compile(r"r\$|\d+[oaºª]\b|\d+(?:[.,]\d+)*|[a-z]+|[^\w\s'-]|\n")
_PLURAL_ENDINGS = {"ao": "oes", "l": "is", "m": "ns", "r": "res", "z": "zes", "s": "s"}
_PUNCTUATION = {"stop": ".!?;\n", "pause": ",:()—–", "question": "?", "quote": '"“”«»', "unit": "%/"}


def load(name: str) -> Any:
    return yaml.safe_load((Path(__file__).parent / name).read_bytes())


def words(text: str) -> list[str]:
    # Without its tilde, "lã" (wool) would be "lá" (there).
    return _WORD.findall(fold(re.sub(r"(?i)\blã", "lan", text)))


def sound(word: str) -> str:
    """One spelling for words that sound alike: camiza, amarella, oiii. Caro and carro do not."""
    return re.sub(r"(?!rr[aeiou])([a-z])\1+", r"\1", word.replace("z", "s").replace("y", "i"))


def phrase(text: str) -> Phrase:
    return tuple(map(sound, words(text)))


def contains(text: str, part: str) -> bool:
    """Word for word, case, accents and punctuation aside."""
    whole, wanted = (" ".join(word for word in phrase(t) if word[0].isalnum()) for t in (text, part))
    return bool(wanted) and f" {wanted} " in f" {whole} "


def _plural(word: str) -> str:
    ending = next((ending for ending in _PLURAL_ENDINGS if word.endswith(ending)), "")
    return word.removesuffix(ending) + _PLURAL_ENDINGS.get(ending, "s")


def _diminutives(word: str) -> list[str]:
    stem = re.sub(r"(?<!l)c$", "qu", re.sub(r"ia$|[aoe]$", "", word))
    ending = "inha" if word.endswith("a") else "inho"
    return [stem + ending, word + "z" + ending]


def _genders(spelling: str) -> set[str]:
    return {spelling.replace("/a", ""), spelling.replace("o/a", "a")}


def _inflections(text: str) -> Iterator[Phrase]:
    parts = words(text)
    if len(parts) == 1:
        forms = [[parts[0], *(_diminutives(parts[0]) if len(parts[0]) > 3 else [])]]
    else:
        forms = [[part] for part in parts]
    yield from product(*([sound(w) for form in options for w in (form, _plural(form))] for options in forms))


def _entries(kind: TermKind, tree: Any, above: Phrase = ()) -> Iterator[tuple[Term, list[str]]]:
    for entry in tree:
        spellings = entry.split(" | ")
        term = Term(kind, (*above, spellings[0].replace("/a", "")))
        yield term, spellings
        if isinstance(tree, dict):
            yield from _entries(kind, tree[entry], term.lineage)


def _cues() -> dict[Phrase, set[str]]:
    cues: dict[Phrase, set[str]] = defaultdict(set)
    for cue, phrases in load("cues.yaml").items():
        for text in phrases.strip().replace("\n", " ").split(","):
            cues[phrase(text)].add(cue)
    for cue, marks in _PUNCTUATION.items():
        for mark in marks:
            cues[(mark,)].add(cue)
    return dict(cues)


def _terms() -> dict[Phrase, list[Term]]:
    written: dict[Phrase, list[Term]] = defaultdict(list)
    inflected: dict[Phrase, list[Term]] = defaultdict(list)
    for term, spellings in SPELLINGS.items():
        for text in (text for spelling in spellings for text in _genders(spelling)):
            written[phrase(text)].append(term)
            for form in set(_inflections(text)) - CUES.keys():
                inflected[form].append(term)
    # What is written wins: a calcinha is not a small calça.
    return {**inflected, **written}


SPELLINGS = dict(entry for kind, tree in load("vocabulary.yaml").items() for entry in _entries(kind, tree))
CUES = _cues()
TERMS = _terms()
CUE_NAMES = frozenset().union(*CUES.values())
