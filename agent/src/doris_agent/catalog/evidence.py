"""What a listing says of its piece, graded by how far it can be trusted.

It is *stated* in the title, a labelled field, a composition, a bullet, the first sentence, a
sentence that says what the piece has or is made of, and the link's colour where those have none.
Anywhere else it is only *mentioned*.
"""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from doris_agent.catalog.listing import SHOP_WORDS, colours_in_link, field_in, listing_of
from doris_agent.catalog.sentence import Said, read, words_of
from doris_agent.catalog.vocabulary import Term, Token, scan, terms_in, words
from doris_agent.text import fold

_WHAT_IT_IS_FOR = re.compile(r"(?i)\b(?:para|pra|p/)\s")
_COTTON = Term("fabric", ("algodão",))
_NO_SHARE = re.compile(r"(?<![\d.,])0 ?%")
# "Tecido: liso de algodão" denies nothing.
_NEVER_LACKING = ("cor", "tecido", "materia", "composicao", "cabedal")


class Claim(NamedTuple):
    """The terms and the words that a part of a listing puts forward."""

    terms: tuple[Term, ...]
    words: frozenset[str]


class Evidence:
    """One listing, read only as far as it is asked about."""

    def __init__(self, name: str, description: str, url: str, store: str) -> None:
        self._name = name
        self._listing = listing_of(description)
        self._url = url
        self._store = store

    @property
    def stated(self) -> Claim:
        title = self._title
        sources = [title, *self._facts, *self._prose]
        in_title = [*title.of_the_piece, *title.of_details, *title.of_others]
        in_facts = _own_tokens(self._facts)
        terms = [*terms_in(in_title), *self._of_this_piece([*in_facts, *_main_tokens(self._prose)])]
        if not any(term.kind == "colour" for term in terms):
            terms += self._link_colours
        return Claim(tuple(dict.fromkeys(terms)), words_of(in_title) | _own_words(sources))

    @property
    def mentioned(self) -> dict[str, Claim]:
        """A claim for each sentence of the description, with all that is in it."""
        listing = self._listing
        sentences = [*listing.facts, listing.opening, *listing.talk]
        readings = [*self._facts, self._opening, *map(self._read, listing.talk)]
        claims = {}
        for sentence, said in zip(sentences, readings, strict=True):
            tokens = [*said.of_the_piece, *said.of_details, *said.of_others]
            terms = self._of_this_piece(tokens)
            claims[sentence] = Claim(terms, words_of(tokens) | said.lacks)
        return claims

    @property
    def most_trusted_first(self) -> list[tuple[Term, ...]]:
        """The terms that each source gives to the piece itself, less those of its details."""
        return [
            self._title_terms,
            terms_in(_main_tokens(self._facts)),
            terms_in(self._opening.of_the_piece),
            self._link_colours,
            self._of_this_piece(_main_tokens([*self._prose[1:], *self._talk])),
        ]

    @property
    def overruled(self) -> frozenset[Term]:
        """The cotton that a weave implies, where the listing states another fibre instead."""
        tokens = _main_tokens([self._title, *self._facts, *self._prose])
        fabrics = {term for token in tokens for term in token.terms if term.kind == "fabric"}
        families = {fold(name) for term in fabrics for name in term.lineage}
        if _COTTON in fabrics or families.isdisjoint(SHOP_WORDS["other_fibres"]):
            return frozenset()
        return frozenset([_COTTON])

    @property
    def own_words(self) -> frozenset[str]:
        """The words that the listing uses of the piece or of its details."""
        return _own_words([self._title, *self._facts, *self._prose, *self._talk])

    @cached_property
    def _title(self) -> Said:
        return read(self._name)

    @cached_property
    def _title_terms(self) -> tuple[Term, ...]:
        """Leaves out a piece that the item is only meant for: a "cabide para calça" is no calça."""
        terms = terms_in(self._title.of_the_piece)
        what_it_is, *what_it_is_for = _WHAT_IT_IS_FOR.split(self._name, maxsplit=1)
        if what_it_is_for and not terms_in(scan(what_it_is), "piece"):
            return tuple(term for term in terms if term.kind != "piece")
        return terms

    @cached_property
    def _pieces(self) -> tuple[Term, ...]:
        return terms_in(self._title.of_the_piece, "piece")

    @cached_property
    def _facts(self) -> list[Said]:
        return [self._read(_as_a_sentence(fact)) for fact in self._listing.facts]

    @cached_property
    def _prose(self) -> list[Said]:
        return [self._read(sentence) for sentence in self._listing.prose]

    @property
    def _opening(self) -> Said:
        return self._prose[0]

    @cached_property
    def _talk(self) -> list[Said]:
        return [self._read(sentence) for sentence in self._listing.early_talk]

    @cached_property
    def _link_colours(self) -> tuple[Term, ...]:
        return colours_in_link(self._url, self._store) if self._url else ()

    def _read(self, sentence: str) -> Said:
        return read(sentence, slots={piece.lineage[0] for piece in self._pieces})

    def _of_this_piece(self, tokens: Iterable[Token]) -> tuple[Term, ...]:
        """Drops the pieces that the title rules out: a vestido with a "saia ampla" is no saia."""
        return tuple(term for term in terms_in(tokens) if _can_be_said_of(term, self._pieces))


def _can_be_said_of(term: Term, pieces: Collection[Term]) -> bool:
    if term.kind != "piece" or term.is_also_a_part or not pieces:
        return True
    return any(piece.covers(term) for piece in pieces)


def _as_a_sentence(fact: str) -> str:
    """Rewords a field as prose: "Manga: curta" as "manga curta", "Bojo: não" as "sem bojo"."""
    field = field_in(fact)
    if field is None:
        return _NO_SHARE.sub("sem ", fact)
    label = field.label.removeprefix("tipo de ")
    first_word = next(iter(words(field.value)), "")
    if first_word in SHOP_WORDS["denials"] and not label.startswith(_NEVER_LACKING):
        return f"sem {label}"
    return f"{label} {_NO_SHARE.sub('sem ', field.value)}"


def _main_tokens(sources: Iterable[Said]) -> list[Token]:
    return [token for said in sources for token in said.of_the_piece]


def _own_tokens(sources: Iterable[Said]) -> list[Token]:
    return [token for said in sources for token in (*said.of_the_piece, *said.of_details)]


def _own_words(sources: Collection[Said]) -> frozenset[str]:
    lacks = [said.lacks for said in sources]
    return words_of(_own_tokens(sources)).union(*lacks)
