"""Turns text into tokens, each with its terms from the vocabulary and its cues from cues.yaml."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import yaml
from rapidfuzz import process
from rapidfuzz.distance import OSA

from doris_agent.catalog.money import NUMBER, amount_of, with_digits
from doris_agent.catalog.vocabulary import GARMENT_KINDS, SPELLINGS, Matcher, Token, sound, words

Tokens = Sequence[Token]

CUES: dict[str, str] = yaml.safe_load(Path(__file__).with_name("cues.yaml").read_bytes())
PUNCTUATION = {"stop": ".!?;\n", "pause": ",:()—–", "question": "?", "quote": '"“”«»', "unit": "%/"}

_MATCHER = Matcher(CUES)
# Between round numbers, unlike the dash in a telephone number.
_DASH_IN_A_RANGE = re.compile(r"(?<=0) ?[-–] ?(?=\d\d0?0\b)")
_NUMBER_SIGN = re.compile(r"(?i)(?:\b(?:n\.?[º°]|nro?|n)|#)\s*(?=\d)")
# Shorter words have too many real neighbours: preto and perto, linho and linha.
_TYPO_TARGETS = [
    sound(term.name)
    for term in SPELLINGS
    if term.kind in GARMENT_KINDS and len(term.name) > 5 and term.name.isalpha()
]


def tokens_of(text: str) -> list[Token]:
    """One for each term and for each other word, with the cues of the phrase that it is in."""
    scanned = _MATCHER.scan(_spelt_one_way(text))
    is_a_request = has(scanned, "seek", "browse", "try_on")
    tokens = []
    for token in scanned:
        if token.has("plain"):
            tokens.append(replace(token, terms=()))
        elif token.terms:
            tokens.append(token)
        elif marks := {cue for cue, marks in PUNCTUATION.items() if token.text in marks}:
            tokens.append(Token(token.text, cues=frozenset(marks)))
        elif is_a_request and token.is_unknown:
            tokens.append(_corrected(token))
        elif token.text.isascii():
            tokens += [Token(word, cues=token.cues) for word in token.text.split()]
    return tokens


def has(tokens: Tokens, *cues: str) -> bool:
    return any(token.has(*cues) for token in tokens)


def numbers(tokens: Tokens) -> list[Decimal]:
    return [amount_of(token.text) for token in tokens if re.fullmatch(NUMBER, token.text)]


def as_typed(tokens: Tokens, text: str) -> str:
    """Gives the tokens back the case and accents that they have in the text."""
    typed = {" ".join(words(word)): word for word in re.findall(r"\w+", text)}
    return " ".join(typed.get(token.text, token.text) for token in tokens)


def _spelt_one_way(text: str) -> str:
    text = _DASH_IN_A_RANGE.sub(" a ", text)
    text = _NUMBER_SIGN.sub(" número ", text)
    return with_digits(text)


def _corrected(token: Token) -> Token:
    """Mends a dropped letter or two swapped. Not a changed one: Renata is no regata."""
    word = sound(token.text)
    match = process.extractOne(word, _TYPO_TARGETS, scorer=OSA.distance, score_cutoff=1)
    if match is None:
        return token
    meant = match[0]
    is_a_slip = len(word) < len(meant) or sorted(word) == sorted(meant)
    if is_a_slip and word[0] == meant[0]:
        return replace(token, terms=_MATCHER.scan(meant)[0].terms)
    return token
