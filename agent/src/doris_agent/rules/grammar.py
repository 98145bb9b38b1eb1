"""Matches the patterns of grammar.yaml against tokens. That file's header explains the notation."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import get_args

import yaml

from doris_agent.catalog.money import NUMBER, amount_of
from doris_agent.catalog.vocabulary import TermKind, Token, phrase, sound
from doris_agent.rules.tokens import CUES, PUNCTUATION, Tokens

GRAMMAR = yaml.safe_load(Path(__file__).with_name("grammar.yaml").read_bytes())

_NUMBER_TAGS = ("small", "medium", "large", "ordinal")
_TAGS = (*get_args(TermKind), *_NUMBER_TAGS, "currency", "quote", "mark", "unknown")
_BRACKETS = {"(": "(?:", ")": ")", "[": "(?:", "]": ")?", "{": "(?>", "}": ")*", "|": "|"}
_SYMBOL = re.compile(r"<\w+>|[][(){}|]|[^][(){}|\s]+")
_YEAR = re.compile(r"20[1-4]\d")


class Line:
    """Tokens written out as "word~tag ", so that a pattern can ask for either."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        written = [f"{sound('_'.join(token.text.split()))}~{_tag(token)} " for token in tokens]
        self._text = "".join(written)
        self._offsets = [0, *accumulate(map(len, written))]

    def find(self, name: str) -> Iterator[Tokens]:
        """Each stretch that this part of the grammar matches."""
        for match in _compiled(f"<{name}>").finditer(self._text):
            yield self.tokens[self._index(match.start()) : self._index(match.end())]

    def first(self, name: str) -> Tokens:
        return next(self.find(name), ())

    def covered_by(self, name: str) -> set[Token]:
        """The tokens of all the stretches that this part of the grammar matches."""
        return {token for found in self.find(name) for token in found}

    def without(self, tokens: set[Token]) -> "Line":
        return Line([token for token in self.tokens if token not in tokens])

    def reach(self, pattern: str, start: int) -> int:
        """Where a match that begins at this token ends; `start` if there is none."""
        match = _compiled(pattern).match(self._text, self._offsets[start])
        return self._index(match.end()) if match else start

    def starts_with(self, pattern: str) -> bool:
        return self.reach(pattern, 0) > 0

    def _index(self, offset: int) -> int:
        return bisect_left(self._offsets, offset)


def _tag(token: Token) -> str:
    if token.terms:
        return token.terms[0].kind
    if token.text[0].isdigit():
        return _tag_of_a_number(token.text)
    if token.text in PUNCTUATION["stop"] + PUNCTUATION["pause"]:
        return "mark"
    for cue in ("currency", "quote"):
        if token.has(cue):
            return cue
    return "unknown" if token.is_unknown else ""


def _tag_of_a_number(text: str) -> str:
    if text.endswith(("a", "o")):
        return "ordinal"
    if _YEAR.fullmatch(text) or not re.fullmatch(NUMBER, text):
        return ""
    number = amount_of(text)
    if number <= 60:
        return "small"
    return "medium" if number < 200 else "large"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S){_regex(pattern)}")


@cache
def _regex(pattern: str) -> str:
    return f"(?:{''.join(map(_regex_of_a_symbol, _SYMBOL.findall(pattern)))})"


def _regex_of_a_symbol(symbol: str) -> str:
    if symbol in _BRACKETS:
        return _BRACKETS[symbol]
    if symbol.startswith("<"):
        return _regex_of_a_name(symbol.strip("<>"))
    if symbol.endswith("*"):
        return rf"{phrase(symbol)[0]}\S+ "
    return "".join(rf"{re.escape(word)}~\w* " for word in phrase(symbol))


def _regex_of_a_name(name: str) -> str:
    if name in _TAGS:
        return rf"[^ ~]*~{name} "
    if name == "any":
        return r"\S+ "
    if name == "more":
        return rf"(?!{_regex('<joiner>')})\S+ "
    if name == "end":
        return rf"(?={_regex('<joiner> | <next_request>')}|\Z)"
    if pattern := GRAMMAR["parts"].get(name) or GRAMMAR["signals"].get(name):
        return _regex(pattern)
    longest_first = sorted(CUES[name].split(","), key=len, reverse=True)
    return _regex("|".join(longest_first))
