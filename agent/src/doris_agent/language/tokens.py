"""The one matcher: text in, tokens with their meanings out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from price_parser import Price
from rapidfuzz import process
from rapidfuzz.distance import OSA
from text_to_num import alpha2digit

from doris_agent.domain.reading import Term, TermKind
from doris_agent.language.vocabulary import CUES, SPELLINGS, TERMS, contains, phrase, sound, words

_LONGEST_PHRASE = max(map(len, [*CUES, *TERMS]))
_LONGEST_CLAUSE = 100  # Rules look back through a clause, so an endless one would stall everyone.
_THOUSANDS = re.compile(r"(?i)\b(\d{1,3}(?:[.,]\d)?) ?(?:mil|k)\b(?: e (\d{1,3})\b)?")
_DASHED_RANGE = re.compile(r"(?<=\d) ?[-–] ?(?=\d)")
# Shorter words have too many real neighbours: preto and perto, linho and linha.
_TYPO_TARGETS = [
    form[0]
    for term, spellings in SPELLINGS.items()
    if term.kind in ("piece", "colour", "fabric", "feature") and len(term.lineage) <= (3 if term.kind == "piece" else 1)
    for form in (phrase(term.name), phrase(spellings[0].replace("o/a", "a")))
    if len(form) == 1 and len(form[0]) >= 6
]


@dataclass(frozen=True, eq=False)
class Token:
    text: str
    terms: tuple[Term, ...] = ()
    cues: frozenset[str] = frozenset()
    number: Decimal | None = None

    def has(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    @property
    def is_piece(self) -> bool:
        return any(term.kind == "piece" for term in self.terms)

    @property
    def is_unknown(self) -> bool:
        return self.text.isalpha() and not (self.terms or self.cues)


Tokens = Sequence[Token]
NOTHING = Token("")


@lru_cache(maxsize=1024)
def scan(text: str, *, typos: bool = False) -> tuple[Token, ...]:
    typed = words(_with_digits(text))
    sounds = tuple(map(sound, typed))
    tokens, start = [], 0
    while start < len(typed):
        candidates = (sounds[start : start + length] for length in range(_LONGEST_PHRASE, 0, -1))
        found = next((c for c in candidates if c in CUES or c in TERMS), sounds[start : start + 1])
        written = " ".join(typed[start : start + len(found)])
        start += len(found)
        if typos and found not in CUES and found not in TERMS:
            found = (_corrected(found[0]),)
        number = Price.fromstring(written).amount if re.fullmatch(r"[\d.,]{1,15}", written) else None
        terms = tuple(dict.fromkeys(TERMS.get(found, ())))
        tokens.append(Token(written, terms, frozenset(CUES.get(found, ())), number))
    return tuple(tokens)


def _with_digits(text: str) -> str:
    text = _THOUSANDS.sub(lambda m: str(int(Decimal(m[1].replace(",", ".")) * 1000) + int(m[2] or 0)), text)
    return str(alpha2digit(_DASHED_RANGE.sub(" a ", text), "pt", threshold=4))


def _corrected(word: str) -> str:
    match = process.extractOne(word, _TYPO_TARGETS, scorer=OSA.distance, score_cutoff=1)
    return match[0] if match and match[0][0] == word[0] else word


def at(tokens: Tokens, index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else NOTHING


def has(tokens: Iterable[Token], *cues: str) -> bool:
    return any(token.has(*cues) for token in tokens)


def quoted(quote: str, message: str) -> Tokens:
    """The quote's tokens, or none if the message does not hold it."""
    return scan(quote, typos=True) if quote and contains(message, quote) else ()


def says_more(tokens: Tokens, *cues: str) -> bool:
    """Than a plain request, every word of which is known: it has one of the cues, or an unknown word."""
    return has(tokens, *cues) or any(token.is_unknown for token in tokens)


def terms_in(tokens: Iterable[Token], *kinds: TermKind) -> tuple[Term, ...]:
    """The narrowest terms, in order: "amarelo-mostarda" is just mostarda."""
    terms = dict.fromkeys(t for token in tokens for t in token.terms if not kinds or t.kind in kinds)
    return tuple(term for term in terms if not term.covers_any(t for t in terms if t != term))


def is_another_kind(token: Token, following: Token) -> bool:
    """Whether two neighbours are terms of different kinds, as in "couro preto"."""
    return bool(token.terms and following.terms) and token.terms[0].kind != following.terms[0].kind


def split(tokens: Tokens, *cues: str) -> Iterator[Tokens]:
    """Stretches that end at, and keep, a token with one of the cues."""
    start = 0
    for end, token in enumerate(tokens, 1):
        if token.has(*cues) or end in (len(tokens), start + _LONGEST_CLAUSE):
            yield tokens[start:end]
            start = end


def sentences(tokens: Tokens) -> Iterator[Tokens]:
    return split(tokens, "stop")


def clauses(tokens: Tokens) -> Iterator[Tokens]:
    return split(tokens, "stop", "pause")


def listed_after(tokens: Tokens, index: int) -> list[Token]:
    """The terms that a cue governs: in "odeio amarelo, rosa e lilás", three colours."""
    if tokens[index].terms and not tokens[index].has("like"):
        return [tokens[index]]
    listed: list[Token] = []
    for position, clause in enumerate(clauses(tokens[index + 1 :])):
        if position and not (listed and all(t.terms or t.has("filler", "pause", "stop") for t in clause)):
            break
        for token in clause:
            starts_a_request = token.is_piece and listed and not listed[-1].is_piece
            starts_a_taste = token.has("like") and listed and not listed[-1].is_piece
            if token.terms and not (starts_a_request or starts_a_taste or token.has("without")):
                listed.append(token)
            elif token.text != "," and (token.terms or not token.has("filler")):
                return listed
    return listed


def listed_before(clause: Tokens, index: int) -> list[Token]:
    """The terms of a clause that ends in its cue: "amarelo eu não uso"."""
    head, tail = clause[:index], clause[index + 1 :]
    if all(t.terms or t.has("filler") for t in head) and all(t.has("filler", "stop", "pause") for t in tail):
        return [token for token in head if token.terms]
    return []
