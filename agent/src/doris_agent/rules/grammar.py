"""cues.yaml and grammar.yaml: from text to tokens, and the patterns that match them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, get_args

import yaml
from rapidfuzz import process
from rapidfuzz.distance import OSA

from doris_agent.catalog.money import NUMBER, amount_of, with_digits
from doris_agent.catalog.vocabulary import (
    GARMENT_KINDS,
    SPELLINGS,
    Matcher,
    TermKind,
    Token,
    phrase,
    sound,
)

Tokens = Sequence[Token]


def load(name: str) -> Any:
    return yaml.safe_load(Path(__file__).with_name(name).read_bytes())


CUES, GRAMMAR = load("cues.yaml"), load("grammar.yaml")
PUNCTUATION = {"stop": ".!?;\n", "pause": ",:()—–", "question": "?", "quote": '"“”«»', "unit": "%/"}

_MATCHER = Matcher(CUES)
_TAGS = (
    *get_args(TermKind),
    "small",
    "medium",
    "large",
    "ordinal",
    "currency",
    "quote",
    "mark",
    "unknown",
)
_BRACKETS = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "{": "(?>", "}": ")*", "|": "|"}
_DASH_IN_A_RANGE = re.compile(
    r"(?<=0) ?[-–] ?(?=\d\d0?0\b)"
)  # Between round numbers, unlike a telephone's.
# Shorter words have too many real neighbours: preto and perto, linho and linha.
_TYPO_TARGETS = [
    sound(t.name)
    for t in SPELLINGS
    if t.kind in GARMENT_KINDS and len(t.name) > 5 and t.name.isalpha()
]


def tokens_of(text: str) -> list[Token]:
    """One for each term and for each other word, with the cues of the phrase that it is in."""
    scanned = _MATCHER.scan(with_digits(_DASH_IN_A_RANGE.sub(" a ", text)))
    is_a_request, tokens = has(scanned, "seek", "browse", "try_on"), []
    for token in scanned:
        if token.terms and not token.has("plain"):
            tokens.append(token)
        elif marks := {cue for cue, marks in PUNCTUATION.items() if token.text in marks}:
            tokens.append(Token(token.text, cues=frozenset(marks)))
        elif is_a_request and token.is_unknown:
            tokens.append(_corrected(token))
        elif token.has("plain"):
            tokens.append(replace(token, terms=()))
        elif token.text.isascii():
            tokens += [Token(word, cues=token.cues) for word in token.text.split()]
    return tokens


def _corrected(token: Token) -> Token:
    """A letter dropped or two swapped. A changed letter more often makes another word: Renata is no regata."""
    word = sound(token.text)
    match = process.extractOne(word, _TYPO_TARGETS, scorer=OSA.distance, score_cutoff=1)
    is_a_slip = (
        match
        and match[0][0] == word[0]
        and (len(word) < len(match[0]) or sorted(word) == sorted(match[0]))
    )
    return replace(token, terms=_MATCHER.scan(match[0])[0].terms) if match and is_a_slip else token


def has(tokens: Tokens, *cues: str) -> bool:
    return any(token.has(*cues) for token in tokens)


class Line:
    """Tokens written as "word~tag ", so that a pattern can ask for either."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self._written = [
            f"{sound('_'.join(token.text.split()))}~{_tag(token)} " for token in tokens
        ]
        self._text = "".join(self._written)

    def find(self, name: str) -> Iterator[Tokens]:
        """Each stretch that this part of the grammar matches."""
        for match in _compiled(f"<{name}>").finditer(self._text):
            yield self.tokens[
                self._text.count(" ", 0, match.start()) : self._text.count(" ", 0, match.end())
            ]

    def first(self, name: str) -> Tokens:
        return next(self.find(name), ())

    def reach(self, pattern: str, start: int) -> int:
        """Where a match that begins at this token ends; `start` if there is none."""
        match = _compiled(pattern).match(self._text, sum(map(len, self._written[:start])))
        return self._text.count(" ", 0, match.end()) if match else start


def _tag(token: Token) -> str:
    if token.terms:
        return token.terms[0].kind
    if token.text[0].isdigit() and re.fullmatch(
        rf"(?!20[1-4]\d$){NUMBER}", token.text
    ):  # Not a year.
        return (
            "small"
            if (number := amount_of(token.text)) <= 60
            else "medium"
            if number < 200
            else "large"
        )
    if token.text[0].isdigit() and token.text[-1] in "ao":
        return "ordinal"
    if token.text in PUNCTUATION["stop"] + PUNCTUATION["pause"]:
        return "mark"
    return next(
        (cue for cue in ("currency", "quote") if token.has(cue)),
        "unknown" if token.is_unknown else "",
    )


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S){_regex(pattern)}")


@cache
def _regex(pattern: str) -> str:
    symbols = re.findall(r"<\w+>|[][(){}|]|[^][(){}|\s]+", pattern)
    return f"(?:{''.join(_BRACKETS.get(symbol) or _symbol(symbol) for symbol in symbols)})"


def _symbol(symbol: str) -> str:
    name = symbol.strip("<>")
    if name == symbol:
        return "".join(rf"{re.escape(word)}~\w* " for word in phrase(symbol))
    if name in _TAGS or name == "any":
        return r"\S+ " if name == "any" else rf"[^ ~]*~{name} "
    if name == "more":
        return rf"(?!{_regex('<joiner>')})\S+ "
    if name == "end":
        return rf"(?={_regex('<joiner> | <next_request>')}|\Z)"
    if pattern := GRAMMAR["parts"].get(name) or GRAMMAR["signals"].get(name):
        return _regex(pattern)
    return _regex("|".join(sorted(CUES[name].split(","), key=len, reverse=True)))
