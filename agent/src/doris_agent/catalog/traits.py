"""What an item is, read from its name and its whole description."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

from doris_agent.catalog.item import Item
from doris_agent.catalog.vocabulary import GARMENT_KINDS, Term, TermKind, Token, scan, terms_in
from doris_agent.text import stems


@dataclass(frozen=True)
class Traits:
    """Of an item, or asked of one: the vocabulary's terms, and other words as written."""

    terms: tuple[Term, ...] = ()
    words: frozenset[str] = frozenset()

    @property
    def piece(self) -> Term | None:
        return next((term for term in self.terms if term.kind == "piece"), None)

    @property
    def slot(self) -> str:
        """The place that it fills in an outfit."""
        return self.piece.lineage[0] if self.piece else ""

    @property
    def garment(self) -> "Traits":
        """Without styles, occasions and other words, which a shop's text may well leave unsaid."""
        return Traits(tuple(term for term in self.terms if term.kind in GARMENT_KINDS))

    @cached_property
    def families(self) -> frozenset[Term]:
        """The terms and all broader ones: mostarda is also amarelo."""
        return frozenset(broader for term in self.terms for broader in term.and_broader())

    def describes(self, other: "Traits") -> bool:
        """Whether the other has all of these. Colours are alternatives: "preto ou azul"."""
        colours, rest = self._demands
        has_colour = not colours or not colours.isdisjoint(other.families)
        return (
            has_colour
            and rest <= other.families
            and self.words <= other.words
            and bool(self.terms or self.words)
        )

    @cached_property
    def _demands(self) -> tuple[frozenset[Term], frozenset[Term]]:
        colours = frozenset(term for term in self.terms if term.kind == "colour")
        return colours, frozenset(self.terms) - colours


@lru_cache(maxsize=4096)
def named_by(phrase: str) -> Traits:
    """What a few words ask for: a query, a taste or something to avoid."""
    stated, details, lacks = _read(phrase)
    written = " ".join(
        token.text for token in (*(token for token in stated if token.is_unknown), *details)
    )
    return Traits(_of_one_piece(terms_in(stated)), stems(written, shortest=2) | lacks)


def each_named_by(phrase: str) -> list[Traits]:
    """Three for "couro, lã e seda"."""
    return [named_by(part) for part in re.split(r"[,;/]| e | ou | nem ", phrase)]


def traits(item: Item) -> Traits:
    return _traits(item.name, item.description)


@lru_cache(maxsize=1024)
def _traits(name: str, description: str) -> Traits:
    """The name decides. The description refines it, and speaks where it is silent."""
    stated, details, lacks = _read(f"{name}. {description}")
    named = terms_in(_read(name)[0])
    decided = {term.kind for term in named} - {"feature", "style", "occasion"}
    described = [
        t for t in terms_in(stated) if t.kind not in decided or any(n.covers(t) for n in named)
    ]
    words = stems(" ".join(token.text for token in stated + details), shortest=2) | lacks
    return Traits(_of_one_piece(dict.fromkeys([*named, *described])), words)


def _of_one_piece(terms: Iterable[Term]) -> tuple[Term, ...]:
    """The first piece is the garment: a "vestido com saia ampla" is no skirt."""
    piece = Traits(terms := tuple(terms)).piece
    return tuple(term for term in terms if term.kind != "piece" or (piece and piece.covers(term)))


def _read(text: str) -> tuple[list[Token], list[Token], frozenset[str]]:
    """What is said of the garment, what of its details ("botões dourados"), and what it lacks ("sem estampa")."""
    stated, details, lacks = [], [], set[str]()
    for clause in re.split(r"[.,;:!?()\n]| mas ", text):
        tokens = list(takewhile(lambda token: not token.has("pairing"), scan(clause)))
        markers = {
            other: token
            for n, token in enumerate(tokens)
            for other in _governed(token, tokens[n + 1 :])
        }
        for token in (token for token in tokens if not token.has("filler", "without")):
            if (marker := markers.get(token)) and marker.has("without"):
                lacks |= {
                    f"sem {stem}"
                    for stem in stems(token.terms[0].name if token.terms else token.text, 2)
                }
            elif marker or token.has("detail"):
                details.append(token)
            else:
                stated.append(token)
    return stated, details, frozenset(lacks)


def _governed(marker: Token, rest: list[Token]) -> list[Token]:
    """In "sem alça amarelo" and "camisa com botões amarela", the colour is the garment's."""
    if marker.has("without"):
        return rest[: 2 if rest and rest[0].has("filler") else 1]
    if not marker.has("detail"):
        return []
    disagrees = (
        rest and rest[0].terms and marker.text.endswith("s") and not rest[0].text.endswith("s")
    )
    return (
        [] if disagrees else list(takewhile(lambda token: token.text not in ("cor", "com"), rest))
    )


def twin(product: Item, wardrobe: Iterable[Item]) -> Item | None:
    """An owned piece of the same kind and colour, with nothing stated that tells the two apart."""

    def agree(owned: Item, kind: TermKind, *, if_unstated: bool) -> bool:
        pairs = [
            (a, b)
            for a in traits(product).terms
            for b in traits(owned).terms
            if a.kind == b.kind == kind
        ]
        return any(a.overlaps(b) for a, b in pairs) if pairs else if_unstated

    kinds: dict[TermKind, bool] = {"piece": False, "colour": False, "feature": True, "fabric": True}
    return next(
        (o for o in wardrobe if all(agree(o, kind, if_unstated=kinds[kind]) for kind in kinds)),
        None,
    )
