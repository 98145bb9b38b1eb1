"""What one sentence says of a piece, as against its details, what it lacks, and other pieces."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from doris_agent.catalog.vocabulary import Term, Token, scan
from doris_agent.text import stems

_CLAUSE_END = re.compile(r"[.,;:!?()\n]| mas ")
_SHAPES = frozenset("uvx")  # Letters that are words: "decote em U".
_REACH_OF_A_PART = 3  # How many words after "manga" may still be about it.


@dataclass
class Said:
    of_the_piece: list[Token] = field(default_factory=list)
    of_details: list[Token] = field(default_factory=list)  # "Botões dourados".
    of_others: list[Token] = field(default_factory=list)  # "Combine com jeans".
    lacks: set[str] = field(default_factory=set)  # "Sem alç", for "sem alças".


def read(sentence: str, slots: Collection[str] = ()) -> Said:
    """Sorts a sentence's words. With the piece's `slots`, a piece for another slot is not it."""
    said = Said()
    is_an_aside = False
    for clause in _CLAUSE_END.split(sentence):
        tokens = _with_parts_joined(scan(clause))
        own = [] if is_an_aside else _before_other_pieces(tokens, slots)
        _sort(own, said)
        others = tokens[len(own) :]
        if not is_an_aside:
            said.of_the_piece += _composition_in(others)
        said.of_others += _less_what_lacks(others)
        is_an_aside = is_an_aside or any(token.has("aside") for token in others)
    return said


def words_of(tokens: Sequence[Token]) -> frozenset[str]:
    texts = [token.text for token in tokens]
    return stems(" ".join(texts), shortest=2) | _SHAPES.intersection(texts)


def _composition_in(tokens: list[Token]) -> list[Token]:
    """The fibres with a share. Naming another piece first does not make them that one's."""
    before_an_aside = takewhile(lambda token: not token.has("aside"), tokens)
    meaningful = [token for token in before_an_aside if not token.has("filler")]
    return [token for before, token in pairwise(meaningful) if before.text == "%"]


def _before_other_pieces(tokens: list[Token], slots: Collection[str]) -> list[Token]:
    for position, token in enumerate(tokens):
        # After "de", another piece only says what kind this one is: a "gola de camisa".
        is_a_kind = position > 0 and tokens[position - 1].text in ("de", "tipo", "estilo")
        is_another_piece = any(_is_for_another_slot(term, slots) for term in token.terms)
        if token.has("aside") or (is_another_piece and not is_a_kind):
            return tokens[:position]
    return tokens


def _is_for_another_slot(term: Term, slots: Collection[str]) -> bool:
    if term.kind != "piece" or term.is_also_a_part or not slots:
        return False
    return term.lineage[0] not in slots


def _with_parts_joined(tokens: list[Token]) -> list[Token]:
    """Makes one term of a part and a word for it that comes later: "salto grosso alto"."""
    joined = list(tokens)
    for position, part in enumerate(joined):
        if not part.has("part"):
            continue
        for later in joined[position + 1 : position + 1 + _REACH_OF_A_PART]:
            if later.has("part", "filler"):
                break
            together = scan(f"{part.text} {later.text}")
            if len(together) == 1:
                joined[position] = together[0]
                joined.remove(later)
                break
    return joined


def _sort(tokens: list[Token], said: Said) -> None:
    lacking = _lacking(tokens)
    details = _details(tokens)
    for token in tokens:
        if token.has("filler", "without"):
            continue
        if token in lacking:
            name = token.terms[0].name if token.terms else token.text
            said.lacks |= {f"sem {stem}" for stem in stems(name, shortest=2)}
        elif token in details:
            said.of_details.append(token)
        else:
            said.of_the_piece.append(token)


def _less_what_lacks(tokens: list[Token]) -> list[Token]:
    lacking = _lacking(tokens)
    return [token for token in tokens if token not in lacking and not token.has("filler")]


def _lacking(tokens: list[Token]) -> set[Token]:
    lacking: set[Token] = set()
    for position, token in enumerate(tokens):
        if token.has("without"):
            lacking.update(_denied(tokens[position + 1 :]))
    return lacking


def _denied(after: list[Token]) -> list[Token]:
    """What a "sem" denies: the next thing, and any that follow it with "ou".

    In "sem alça amarelo", the colour is the garment's.
    """
    denied: list[Token] = []
    expects_a_thing = True
    for token in after:
        if token.text == "ou":
            expects_a_thing = True
        elif expects_a_thing or _narrows(token, denied[-1]):
            denied.append(token)
            expects_a_thing = token.has("filler")
        else:
            break
    return denied


def _narrows(token: Token, before: Token) -> bool:
    """Whether it only says which one: "estampa floral"."""
    return any(broad.covers(term) for broad in before.terms for term in token.terms)


def _details(tokens: list[Token]) -> set[Token]:
    details: set[Token] = set()
    for position, token in enumerate(tokens):
        if token.has("detail"):
            details.update([token, *_said_of(token, tokens[position + 1 :])])
    return details


def _said_of(detail: Token, after: list[Token]) -> list[Token]:
    """The words about a detail. In "camisa com botões amarela", the colour is the garment's."""
    if after and after[0].terms:
        disagrees_in_number = detail.text.endswith("s") and not after[0].text.endswith("s")
        if disagrees_in_number:
            return []
    return list(takewhile(lambda token: token.text not in ("cor", "com"), after))
