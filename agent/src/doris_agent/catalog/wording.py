"""Garments put into words, with Portuguese agreement."""

import re
from collections.abc import Sequence

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.traits import Traits, traits
from doris_agent.catalog.vocabulary import GARMENT_KINDS, SPELLINGS, Term, scan
from doris_agent.text import joined

# Pieces whose last letter misleads: all others are feminine exactly when they end in "a".
_IRREGULAR_GENDER = {
    "polo",
    "legging",
    "jogger",
    "clutch",
    "pochete",
    "ecobag",
    "mule",
    "papete",
    "pijama",
}


def is_feminine(piece: Term | None) -> bool:
    return piece is None or piece.name.split()[0].endswith("a") != (piece.name in _IRREGULAR_GENDER)


def agreeing(term: Term, piece: Term | None) -> str:
    return SPELLINGS[term][0].replace("o/a", "a") if is_feminine(piece) else term.name


def describe(garment: Traits) -> str:
    """As a shop would name it: "jaqueta de couro preta"."""
    parts = [garment.piece.name if garment.piece else "peça"]
    for kind in GARMENT_KINDS[1:]:
        names = [agreeing(term, garment.piece) for term in garment.terms if term.kind == kind][:2]
        if names and kind == "fabric" and names[0] != "jeans":
            parts.append("de")
        parts += [" e ".join(names)] if names and kind in ("colour", "fabric") else names
    return " ".join(parts)


def label(item: Item) -> str:
    """From the vocabulary alone, so none of the shop's own text gets through."""
    in_name = traits(item.model_copy(update={"description": ""})).terms
    has_said = {"feature", *(term.kind for term in in_name)}
    words = describe(
        Traits((*in_name, *(term for term in traits(item).terms if term.kind not in has_said)))
    )
    return f"look com {words}" if item.kind == "look" else words


def named(item: Item) -> str:
    """For Doris's own sentences: "a camisa de linho branca", "o seu blazer preto"."""
    # A wardrobe piece has only tags for a name, and a shop's name may say more than what the piece is.
    says_more = sum(token.is_unknown for token in scan(item.name)) > 1 or re.search(
        r"[^\w -]|\d", item.name
    )
    name = (
        label(item)
        if says_more or (item.kind == "owned" and traits(item).piece)
        else item.name.lower()
    )
    article, yours = ("a", "sua ") if is_feminine(traits(item).piece) else ("o", "seu ")
    return f"{article} {'' if item.kind == 'product' else yours}{name}"


def priced(items: Sequence[Item]) -> str:
    return joined(
        [f"{named(item)} ({brl(item.price)})" if item.price else named(item) for item in items]
    )
