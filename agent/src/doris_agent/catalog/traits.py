"""What an item is, and what a few words ask of one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product

from doris_agent.catalog.evidence import Evidence
from doris_agent.catalog.item import Item
from doris_agent.catalog.sentence import read, words_of
from doris_agent.catalog.vocabulary import GARMENT_KINDS, Term, TermKind, scan, terms_in

# A piece has several of each of these, so a title that names one leaves room for more.
_OPEN_KINDS: tuple[TermKind, ...] = ("feature", "style", "occasion")
_JOINERS = re.compile(r"\s*([,;/])\s*(?:(?:e|ou|nem) )?| (e|ou|nem) ")
_QUALITIES: tuple[TermKind, ...] = ("colour", "fabric", "print")


@dataclass(frozen=True)
class Traits:
    """The vocabulary's terms, and other words as written, that an item has or is asked to have."""

    terms: tuple[Term, ...] = ()
    words: frozenset[str] = frozenset()
    in_all_colours: bool = False  # Otherwise any one of its colours will do: "preto ou azul".
    overruled: frozenset[Term] = frozenset()  # Broader terms that do not hold for this item.

    @property
    def piece(self) -> Term | None:
        return next(iter(self.of_kind("piece")), None)

    @property
    def slot(self) -> str:
        """The place that it fills in an outfit."""
        return self.piece.lineage[0] if self.piece else ""

    @property
    def garment(self) -> "Traits":
        """Leaves out styles, occasions and other words, which a shop may well not state."""
        return Traits(self.of_kind(*GARMENT_KINDS))

    def of_kind(self, *kinds: TermKind) -> tuple[Term, ...]:
        return tuple(term for term in self.terms if term.kind in kinds)

    @cached_property
    def families(self) -> frozenset[Term]:
        """The terms and all broader ones: mostarda is also amarelo."""
        implied = frozenset(broader for term in self.terms for broader in term.and_broader())
        return implied - self.overruled

    def describes(self, other: "Traits") -> bool:
        """Whether the other has all that this asks for. What asks for nothing describes nothing."""
        if not (self.terms or self.words):
            return False
        any_of, all_of = self._demands
        if any_of and any_of.isdisjoint(other.families):
            return False
        return all_of <= other.families and self.words <= other.words

    def agrees_with(self, other: "Traits", kind: TermKind) -> bool:
        """Whether both have a term of this kind in common, or one that narrows the other's."""
        pairs = product(self.of_kind(kind), other.of_kind(kind))
        return any(mine.overlaps(theirs) for mine, theirs in pairs)

    def differs_from(self, other: "Traits", kind: TermKind) -> bool:
        """Whether both have terms of this kind, and none of them agree."""
        both_say = bool(self.of_kind(kind) and other.of_kind(kind))
        return both_say and not self.agrees_with(other, kind)

    @cached_property
    def _demands(self) -> tuple[frozenset[Term], frozenset[Term]]:
        any_of = frozenset(() if self.in_all_colours else self.of_kind("colour"))
        return any_of, frozenset(self.terms) - any_of


@lru_cache(maxsize=4096)
def named_by(phrase: str) -> Traits:
    """What a few words ask for: a query, a taste or something to avoid."""
    said = read(phrase)
    unknown = [token for token in said.of_the_piece if token.text.isalpha() and not token.terms]
    words = words_of([*unknown, *said.of_details]) | said.lacks
    return Traits(_of_one_piece(terms_in(said.of_the_piece)), words)


@lru_cache(maxsize=4096)
def each_named_by(phrase: str) -> tuple[Traits, ...]:
    """The things that an entry names: one, unless it lists alternatives ("couro, lã e seda")."""
    first, *rest = _JOINERS.sub(r"\n\1\2\n", phrase).split("\n")
    joiners = rest[::2]
    parts = [named_by(part) for part in (first, *rest[1::2])]
    if _is_one_print(parts, joiners):
        return (replace(named_by(phrase), in_all_colours=True),)
    things = parts[:1]
    for joiner, part in zip(joiners, parts[1:], strict=True):
        last = things[-1]
        if _is_a_variant(part, last, joiner):
            things.append(Traits((*last.terms[:-1], *part.terms), last.words))
        elif joiner == "e" and _says_more_of(part, last):
            things[-1] = Traits((*last.terms, *part.terms), last.words | part.words)
        else:
            things.append(part)
    return tuple(things)


def _is_one_print(parts: list[Traits], joiners: list[str]) -> bool:
    """Whether the parts are a print and its colours: "xadrez preto e branco"."""
    if "e" not in joiners or not set(joiners) <= {"e", ","}:
        return False
    printed = [part for part in parts if part.of_kind("print")]
    pieces = [part for part in parts[1:] if part.piece]
    all_are_coloured = all(part.of_kind("colour") for part in parts)
    return len(printed) == 1 and all_are_coloured and not pieces


def _is_a_variant(part: Traits, last: Traits, joiner: str) -> bool:
    """Whether it stands in for the last word before it: "vestido preto ou azul"."""
    if part.piece or part.words or len(part.terms) != 1:
        return False
    if len(last.terms) < 2 or not last.of_kind("piece", "print"):
        return False
    kind = part.terms[0].kind
    # "Saia curta, decote" may well be a list of two things.
    return kind == last.terms[-1].kind and (kind in _QUALITIES or joiner in ("e", "ou"))


def _says_more_of(part: Traits, last: Traits) -> bool:
    """Whether it goes on describing the same piece: "vestido longo e estampado"."""
    is_described = len(last.terms) + len(last.words) > 1
    if not last.piece or not is_described or part.piece:
        return False
    return not any(last.of_kind(term.kind) for term in part.terms)


def traits(item: Item) -> Traits:
    """What the item is. Its title decides, and the rest speaks where the title is silent."""
    return _reading_of(item).traits


def stated(item: Item) -> Traits:
    """All that the item's listing states, which is what a dislike is enforced on."""
    return _reading_of(item).stated


def mentioned(item: Item) -> dict[str, Traits]:
    """Each sentence of the description, with what the item would be if it were about the item."""
    return _reading_of(item).mentioned


class _Reading:
    """One listing's traits, each kind worked out when it is first asked for."""

    def __init__(self, name: str, description: str, url: str, store: str) -> None:
        self._evidence = Evidence(name, description, url, store)

    @cached_property
    def traits(self) -> Traits:
        terms: list[Term] = []
        for source in self._evidence.most_trusted_first:
            terms += _news(source, terms)
        as_worn = _as_worn(_of_one_piece(dict.fromkeys(terms)))
        return Traits(as_worn, self._evidence.own_words, overruled=self._evidence.overruled)

    @cached_property
    def stated(self) -> Traits:
        return Traits(*self._evidence.stated, overruled=self._evidence.overruled)

    @cached_property
    def mentioned(self) -> dict[str, Traits]:
        stated = self.stated
        return {
            sentence: replace(
                stated, terms=(*stated.terms, *claim.terms), words=stated.words | claim.words
            )
            for sentence, claim in self._evidence.mentioned.items()
        }


# A wardrobe has many pieces with a few tags each, and a search few products with much text each.
_reading_of_tags = lru_cache(maxsize=8192)(_Reading)
_reading_of_a_listing = lru_cache(maxsize=512)(_Reading)


def _reading_of(item: Item) -> _Reading:
    cached = _reading_of_tags if item.kind == "owned" else _reading_of_a_listing
    return cached(item.name, item.description, item.url, item.store)


def _news(terms: Iterable[Term], known: list[Term]) -> list[Term]:
    """The terms that refine what is known, or are of a kind that is still open."""
    settled = {term.kind for term in known}.difference(_OPEN_KINDS)

    def refines(term: Term) -> bool:
        return term.is_also_a_part or any(broad.covers(term) for broad in known)

    return [term for term in terms if term.kind not in settled or refines(term)]


def _of_one_piece(terms: Iterable[Term]) -> tuple[Term, ...]:
    """Keeps the first piece, which is the garment: a "vestido com saia ampla" is no skirt."""
    every = Traits(tuple(terms))

    def belongs(term: Term) -> bool:
        if term.kind != "piece" or every.piece is None:
            return True
        return term.is_also_a_part or every.piece.covers(term)

    return tuple(filter(belongs, every.terms))


def _as_worn(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """Drops a piece for another slot: whoever asks for a moletom means no "calça de moletom"."""
    slot = Traits(terms).slot
    return tuple(term for term in terms if term.kind != "piece" or term.lineage[0] == slot)


@lru_cache(maxsize=32768)
def at_a_glance(name: str) -> frozenset[Term]:
    """The families of a name's terms, word by word. It is rough, but quick for a thousand names."""
    families = frozenset[Term]().union(*map(_families_in, name.split()))
    has_a_piece = any(term.kind == "piece" for term in families)
    return families if has_a_piece else _families_in(name)


@lru_cache(maxsize=4096)
def _families_in(text: str) -> frozenset[Term]:
    return Traits(terms_in(scan(text))).families


def twin(product: Item, wardrobe: Iterable[Item]) -> Item | None:
    """An owned piece of the same kind and colour, with nothing stated that tells the two apart."""
    new = traits(product)
    if not new.piece or not new.of_kind("colour"):
        return None
    kind = Term("piece", new.piece.lineage[:2])
    colours = {Term("colour", colour.lineage[:1]) for colour in new.of_kind("colour")}
    for owned in wardrobe:
        seen = at_a_glance(owned.name)
        is_only_tags = owned.kind == "owned"
        if is_only_tags and (kind not in seen or colours.isdisjoint(seen)):
            continue
        if _are_alike(new, traits(owned)):
            return owned
    return None


def _are_alike(one: Traits, other: Traits) -> bool:
    if one.differs_from(other, "feature") or one.differs_from(other, "fabric"):
        return False
    return one.agrees_with(other, "piece") and one.agrees_with(other, "colour")
