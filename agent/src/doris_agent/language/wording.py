"""Garments put into words, with Portuguese agreement."""

from collections.abc import Sequence

from doris_agent.domain.item import Item
from doris_agent.domain.reading import Term, Wish
from doris_agent.domain.text import fold
from doris_agent.language.traits import shared_words, traits
from doris_agent.language.vocabulary import SPELLINGS
from doris_agent.language.wishes import GARMENT_KINDS

# Pieces whose last letter misleads: all others are feminine exactly when they end in "a".
_IRREGULAR_GENDER = {"polo", "legging", "jogger", "clutch", "pochete", "ecobag", "mule", "papete", "pijama"}
# No product is called "calçado", so a search for it also names some of its kinds.
_KINDS_OF_A_BROAD_PIECE = 5


def is_feminine(piece: Term | None) -> bool:
    return piece is None or piece.name.split()[0].endswith("a") != (piece.name in _IRREGULAR_GENDER)


def _agreeing(term: Term, wish: Wish) -> str:
    spelling = SPELLINGS.get(term, [term.name])[0]
    return spelling.replace("o/a", "a") if is_feminine(wish.piece) else term.name


def describe(wish: Wish) -> str:
    """As a shop would name it: "jaqueta de couro preta"."""
    parts = [] if wish.piece else ["peça"]
    for kind in GARMENT_KINDS:
        names = [_agreeing(term, wish) for term in wish.terms if term.kind == kind]
        if names and kind == "fabric" and names != ["jeans"]:
            parts.append("de")
        parts += [" ou ".join(names)] if names and kind == "colour" else names
    return " de ".join([" ".join(parts), *wish.required])


def describe_item(item: Item) -> str:
    """From the vocabulary alone, so none of the shop's own text gets through."""
    return describe(Wish(traits(item)))


def query(wish: Wish) -> str:
    """Search words: the shop's likely names, then the person's own."""
    names = [_agreeing(term, wish) for term in wish.terms]
    kinds = [term.name for term in SPELLINGS if wish.piece and term.lineage[:-1] == wish.piece.lineage]
    examples = kinds[:3] if len(kinds) >= _KINDS_OF_A_BROAD_PIECE else []
    typed = [word for word in wish.words if not shared_words([word], " ".join(names))]
    everything = fold(" ".join([*names, *typed, *examples])).replace("-", " ").split()
    return " ".join(word for word in dict.fromkeys(everything) if word not in ("de", "um", "o", "meu"))


def joined(parts: Sequence[str]) -> str:
    return " e ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
