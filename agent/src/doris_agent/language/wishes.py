"""The garments that a text asks for, and the traits that it rules out."""

from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Literal

from doris_agent.domain.reading import TermKind, Wish
from doris_agent.language.tokens import (
    Token,
    Tokens,
    at,
    clauses,
    has,
    is_another_kind,
    listed_after,
    listed_before,
    terms_in,
)

GARMENT_KINDS: tuple[TermKind, ...] = ("piece", "fabric", "feature", "print", "colour")
_ACTIONS = ("seek", "browse", "try_on", "price", "pairing")


def ruled_out(tokens: Tokens) -> list[Token]:
    """The tokens under a "sem", "nada de" or "que não seja"."""
    excluded: list[Token] = []
    for clause in clauses(tokens):
        for index, token in enumerate(clause):
            # "Não vivo sem preto" is a double negative.
            if token.has("without") and not (token.text == "sem" and has(clause[:index], "never")):
                listed = _up_to_another_kind(listed_after(tokens, tokens.index(token)), tokens)
                if not listed and not has(clause, "question"):
                    listed = listed_before(clause, index)
                # "Não quero vestido preto" rules out black, not dresses.
                excluded += [t for t in listed if not t.is_piece] or listed
    return excluded


def _up_to_another_kind(listed: list[Token], tokens: Tokens) -> list[Token]:
    """A "vestido sem alça amarelo" is yellow."""
    for count, token in enumerate(listed, 1):
        if not token.is_piece and is_another_kind(token, at(tokens, tokens.index(token) + 1)):
            return listed[:count]
    return listed


def read_wishes(tokens: Tokens) -> list[Wish]:
    wishes: list[Wish] = []
    for clause in clauses(tokens):
        heads = [index for index in range(len(clause)) if _is_head(clause, index)]
        for head, end in pairwise([*heads, len(clause)]):
            wishes.append(_wish(clause, head, end, is_first=head == heads[0]))
        # A lone "e em preto?" is a wish; "amarelo me apaga" is not.
        is_request = has(clause, *_ACTIONS) or not any(token.is_unknown for token in clause)
        if not heads and is_request and not has(clause, "past") and (loose := _describing(clause)):
            typed = tuple(token.text for token in loose)
            wish = Wish(terms_in(loose, *GARMENT_KINDS), typed, owned=has(clause, "own"), role=_role(clause))
            is_afterthought = wishes and not has(clause, "try_on", "price")
            wishes.append(_merged(wishes.pop(), wish) if is_afterthought else wish)
    if len(wishes) > 1 and not wishes[0].piece:
        wishes[:2] = [_merged(wishes[1], wishes[0])]
    return wishes


def _merged(wish: Wish, more: Wish) -> Wish:
    return replace(wish, terms=tuple(dict.fromkeys(wish.terms + more.terms)), words=wish.words + more.words)


def _is_head(clause: Tokens, index: int) -> bool:
    """A piece straight after another garment's words describes it: "colete preto cropped"."""
    run = takewhile(lambda token: terms_in([token], *GARMENT_KINDS), reversed(clause[:index]))
    return clause[index].is_piece and not any(token.is_piece for token in run)


def _describing(tokens: Tokens) -> list[Token]:
    about_it = takewhile(lambda token: not token.has("pairing", "detail"), tokens)
    return [token for token in about_it if terms_in([token], *GARMENT_KINDS)]


def _wish(clause: Tokens, head: int, end: int, *, is_first: bool) -> Wish:
    before, after = clause[:head], clause[head + 1 : end]
    described = [*(_describing(before) if is_first else []), clause[head], *_describing(after)]
    piece = terms_in([clause[head]], "piece")[0]
    named = list(takewhile(lambda token: token.terms or token.is_unknown or token.has("of"), after))[:6]
    is_owned = has([*before[-2:], clause[head]], "own") or has(after, "wardrobe") or has(before[-3:], "past")
    return Wish(
        terms=(piece, *terms_in(described, *GARMENT_KINDS[1:])),
        words=tuple(t.text for t in [*described, *(t for t in named if t.is_unknown)]),
        required=tuple(t.text for i, t in enumerate(named) if t.is_unknown and at(named, i - 1).has("of")),
        owned=is_owned and not has(after, "shop"),
        role=_role(before),
    )


def _role(before: Tokens) -> Literal["wanted", "priced", "companion"]:
    action = next((token for token in reversed(before) if token.has(*_ACTIONS, "past")), None)
    if action and action.has("pairing", "past"):
        return "companion"
    return "priced" if action and action.has("price") else "wanted"
