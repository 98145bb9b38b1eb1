"""Garments put into words, with Portuguese agreement."""

from collections.abc import Sequence

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.titles import short_title
from doris_agent.catalog.traits import Traits, traits
from doris_agent.catalog.vocabulary import GARMENT_KINDS, SPELLINGS, Term, TermKind
from doris_agent.text import joined

# Pieces whose last letter misleads: all others are feminine exactly when they end in "a".
_IRREGULAR_GENDER = {
    *("polo", "t-shirt", "tshirt", "baby", "chemise", "bomber", "puffer", "legging", "jogger"),
    *("clutch", "pochete", "ecobag", "echarpe", "mule", "papete", "lingerie", "pijama"),
}
_YOURS = {"a": "sua", "o": "seu", "as": "suas", "os": "seus"}


def is_feminine(piece: Term | None) -> bool:
    return piece is None or _is_a_feminine_noun(piece.name.split()[0])


def _is_a_feminine_noun(noun: str) -> bool:
    return noun.endswith("a") != (noun in _IRREGULAR_GENDER)


def agreeing(term: Term, piece: Term | None) -> str:
    return SPELLINGS[term][0].replace("o/a", "a") if is_feminine(piece) else term.name


def describe(garment: Traits) -> str:
    """Names the garment as a shop would: "jaqueta de couro preta"."""
    noun = garment.piece.name if garment.piece else "peça"
    qualities = [_qualities(garment, kind) for kind in GARMENT_KINDS[1:]]
    return " ".join(filter(None, [noun, *qualities]))


def _qualities(garment: Traits, kind: TermKind) -> str:
    names = [agreeing(term, garment.piece) for term in garment.of_kind(kind)[:2]]
    if kind not in ("colour", "fabric"):
        return " ".join(names)
    needs_de = kind == "fabric" and names and names[0] != "jeans"
    return f"de {joined(names)}" if needs_de else joined(names)


def label(item: Item) -> str:
    """Names the item from the vocabulary alone, so that none of the shop's text gets through."""
    in_name = traits(item.model_copy(update={"description": "", "url": ""})).terms
    kinds_said = {"feature", *(term.kind for term in in_name)}
    from_the_rest = [term for term in traits(item).terms if term.kind not in kinds_said]
    words = describe(Traits((*in_name, *from_the_rest)))
    return f"look com {words}" if item.kind == "look" else words


def named(item: Item) -> str:
    """Names the item in Doris's own sentences: "a camisa de linho branca", "o seu blazer preto"."""
    name = short_name(item)
    article = _article(name)
    if item.kind == "product":
        return f"{article} {name}"
    return f"{article} {_YOURS[article]} {name}"


def short_name(item: Item) -> str:
    # A wardrobe piece has only tags for a name.
    has_no_title = item.kind == "look" or (item.kind == "owned" and traits(item).piece)
    return label(item) if has_no_title else short_title(item) or label(item)


def _article(name: str) -> str:
    """The article for the name's first word, which is a noun."""
    noun = name.split()[0]
    is_plural = noun.endswith(("as", "os", "es")) and noun != "óculos"
    singular = noun.removesuffix("s") if is_plural else noun
    article = "a" if _is_a_feminine_noun(singular) else "o"
    return f"{article}s" if is_plural else article


def times(quantity: int, words: str) -> str:
    return words if quantity == 1 else f"{quantity}× {words}"


def priced(items: Sequence[Item]) -> str:
    return joined([_with_its_price(item) for item in items])


def _with_its_price(item: Item) -> str:
    return f"{named(item)} ({brl(item.price)})" if item.price else named(item)
