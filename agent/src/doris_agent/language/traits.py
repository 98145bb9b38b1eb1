"""What an item is, read from its name and description."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from doris_agent.domain.item import Item
from doris_agent.domain.reading import Term, TermKind, Wish
from doris_agent.language.tokens import Token, Tokens, clauses, scan, terms_in
from doris_agent.language.vocabulary import phrase
from doris_agent.language.wishes import ruled_out


def traits(item: Item) -> tuple[Term, ...]:
    return _traits(item.name, item.description)


@lru_cache(maxsize=2048)
def _traits(name: str, description: str) -> tuple[Term, ...]:
    """The name decides. The description refines it, and speaks where it is silent."""
    named = _stated(name)
    decided = {term.kind for term in named} - {"feature", "style", "occasion"}
    described = [
        term
        for term in _stated(description)
        if term.kind not in decided or any(broader.covers(term) for broader in named)
    ]
    terms = list(dict.fromkeys([*named, *described]))
    piece = next((term for term in terms if term.kind == "piece"), None)
    return tuple(term for term in terms if term.kind != "piece" or (piece and piece.covers(term)))


def _stated(text: str) -> tuple[Term, ...]:
    """Leaves out "sem estampa", "botões dourados" and "combina com preto"."""
    tokens = scan(text)
    left_out = {*ruled_out(tokens), *(token for index in range(len(tokens)) for token in _of_detail(tokens, index))}
    return terms_in(
        token
        for clause in clauses(tokens)
        for token in takewhile(lambda token: not token.has("pairing"), clause)
        if token not in left_out
    )


def _of_detail(tokens: Tokens, index: int) -> list[Token]:
    """The words that describe a detail. In "camisa com botões amarela", agreement says that it is the shirt."""
    detail = tokens[index]
    if not detail.has("detail"):
        return []
    words = list(takewhile(lambda t: t.terms or t.is_unknown or t.has("filler") or t.text == "em", tokens[index + 1 :]))
    disagrees = words and words[0].terms and detail.text.endswith("s") and not words[0].text.endswith("s")
    return [] if disagrees else words


def piece_of(item: Item) -> Term | None:
    return Wish(traits(item)).piece


def slot_of(item: Item) -> str:
    return piece.lineage[0] if (piece := piece_of(item)) else ""


def is_same_piece(wish: Wish, item: Item) -> bool:
    return wish.piece is None or wish.piece.covers_any(traits(item))


def matches(wish: Wish, item: Item) -> bool:
    """Whether the item is all that was asked. Colours are alternatives: "preto ou azul"."""
    found = {term: term.covers_any(traits(item)) for term in wish.terms}
    colours = [is_found for term, is_found in found.items() if term.kind == "colour"]
    return (
        all(is_found for term, is_found in found.items() if term.kind != "colour")
        and (not colours or any(colours))
        and (not wish.required or shared_words(wish.required, f"{item.name} {item.description} {item.store}") > 0)
    )


def best_matches(wish: Wish, items: Iterable[Item]) -> list[Item]:
    """A word outside the vocabulary, such as "premium", narrows the matches to those that carry it."""
    unknown = [token.text for token in scan(" ".join(wish.words)) if token.is_unknown]
    scores = {item: shared_words(unknown, item.name) for item in items if matches(wish, item)}
    best = max(scores.values(), default=0)
    return [item for item, score in scores.items() if score == best]


def shared_words(wanted: Iterable[str], text: str) -> int:
    return len(stems(" ".join(wanted)) & stems(text))


@lru_cache(maxsize=2048)
def stems(text: str) -> frozenset[str]:
    """The content words, less gender and number."""
    return frozenset(word.rstrip("s").rstrip("ao") for word in phrase(text) if len(word) > 3)


def twin(product: Item, wardrobe: Iterable[Item]) -> Item | None:
    """An owned piece of the same kind and colour, with nothing stated that tells the two apart."""

    def agree(owned: Item, kind: TermKind, *, if_unstated: bool) -> bool:
        pairs = [(a, b) for a in traits(product) for b in traits(owned) if a.kind == b.kind == kind]
        return any(a.overlaps(b) for a, b in pairs) if pairs else if_unstated

    kinds: dict[TermKind, bool] = {"piece": False, "colour": False, "feature": True, "fabric": True}
    return next((o for o in wardrobe if all(agree(o, kind, if_unstated=kinds[kind]) for kind in kinds)), None)
