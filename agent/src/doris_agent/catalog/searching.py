"""Searching wider than one page, in a shop whose search returns twelve and has no filter.

The search ranks by shared words, so each added word brings another part of the shop to the top.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from doris_agent.catalog.cuts import names_a_cut
from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Limits, is_same_store
from doris_agent.catalog.sizes import PLUS_SIZE, is_plus
from doris_agent.catalog.traits import Traits, named_by, stated, traits
from doris_agent.catalog.vocabulary import SPELLINGS, load, scan, terms_in, words
from doris_agent.message import Cut
from doris_agent.text import contains, fold

PAGE = 12
MOST_FURTHER_QUERIES = 8
_ENOUGH = 3  # As many as Doris shows at once.
_MOST_KINDS = 2
_WORDS = load("searching.yaml")
_TELLING_WORD = re.compile(r"\b[a-z]{4,20}\b")
_GENDERED = re.compile(r"(?P<stem>[^\W\d]{3,})(?P<ending>[oa])s?")
_ADJECTIVE = re.compile(r"(?:ad|id|ud|ic|in|iv|os)[oa]s?$")
_CUT_WORDS: dict[Cut | None, str] = {
    "feminino": "feminino feminina",
    "masculino": "masculino masculina",
    "infantil": "infantil",
}


@dataclass(frozen=True)
class Search:
    query: str
    order: Literal["best", "cheapest", "dearest"] = "best"
    store: str = ""


def in_both_genders(query: str) -> str:
    """Adds "dourada" to "dourado". The search matches words exactly, and a title has either."""
    others = [_in_the_other_gender(word) for word in query.lower().split()]
    return _each_word_once(" ".join([query.lower(), *others]))


def _in_the_other_gender(word: str) -> str:
    """Empty for a word that has no other, or that would become another thing: bolso and bolsa."""
    inflected = _GENDERED.fullmatch(word)
    if not inflected:
        return ""
    other = inflected["stem"] + ("a" if inflected["ending"] == "o" else "o")
    meaning = terms_in(scan(word))
    if meaning:
        is_an_adjective = meaning == terms_in(scan(other)) and meaning[0].kind != "piece"
    else:
        is_an_adjective = bool(_ADJECTIVE.search(fold(word))) and not terms_in(scan(other))
    return other if is_an_adjective else ""


def in_their_size(search: Search, page: Sequence[Item], limits: Limits) -> list[str]:
    """A query for plus size, if they wear it and the first page may have left some out.

    It is a query of its own: on the first, those two words would outrank the piece asked for.
    """
    size = limits.sizes.of(named_by(search.query))
    if len(page) < PAGE or not is_plus(size) or contains(search.query, PLUS_SIZE):
        return []
    return [f"{search.query} {PLUS_SIZE}"]


def wants_more(search: Search, page: Sequence[Item], passing: int) -> bool:
    """Whether to ask in more ways, given how many of the first page pass the limits.

    Count only those that are also `is_as_asked`: a "pijama regata" is no answer to "regata".
    """
    if _is_for_a_whole_range(search):
        return True
    if len(page) < PAGE:  # The shop has no more with these words.
        return False
    if passing and _trails_off(page, search):
        return False
    return passing < _ENOUGH or search.order != "best" or bool(search.store)


def further_queries(search: Search, page: Sequence[Item], limits: Limits) -> list[str]:
    """Other ways to ask for the same thing, to be sent all at once. None has a disliked word."""
    asked = _less_dislikes(search.query, Traits(), limits)
    garment = named_by(asked).garment
    # Few pieces are for children, so each query has to ask for them.
    always = "infantil" if limits.cut == "infantil" else ""
    queries = _by_its_other_names(garment, always, limits)
    for addition in _additions(search, page, limits):
        if added := _less_dislikes(addition, garment, limits):
            queries.append(_each_word_once(f"{asked} {added} {always}"))
    new = [query for query in dict.fromkeys(queries) if query != search.query]
    return new[:MOST_FURTHER_QUERIES]


def is_as_asked(item: Item, search: Search) -> bool:
    """Whether it is the garment that the query names. Anything is, if the query names none."""
    garment = named_by(search.query).garment
    return not garment.piece or garment.describes(traits(item))


def in_order(items: Iterable[Item], search: Search) -> list[Item]:
    """Keeps the named store's items, each once. In a price order, the piece asked for is first."""
    kept = list(dict.fromkeys(items))
    if search.store:
        kept = [item for item in kept if is_same_store(item.store, search.store)]
    if search.order == "best":
        return kept
    asked = named_by(search.query)
    kept.sort(key=lambda item: item.price or 0, reverse=search.order == "dearest")
    return sorted(kept, key=lambda item: _likeness(item, asked), reverse=True)


def _likeness(item: Item, asked: Traits) -> tuple[bool, bool, bool]:
    """Whether it is the garment asked for, or that piece at least, and then has the other words."""
    found = traits(item)
    has_the_words = asked.words <= found.words
    return asked.garment.describes(found), asked.piece in found.families, has_the_words


def _trails_off(page: Sequence[Item], search: Search) -> bool:
    """Whether the page ends in other pieces, and so already holds the best matches of this one."""
    piece = named_by(search.query).piece
    if piece is None:
        return False
    # The search goes by words: a "blusa de frio" is a sweater, but ranks as high as any blusa.
    return not any(
        piece in stated(item).families or contains(item.name, piece.name) for item in page[-2:]
    )


def _by_its_other_names(garment: Traits, always: str, limits: Limits) -> list[str]:
    """A shop may call a "sandália prateada" a "rasteira prata", which shares no word with it."""
    piece = garment.piece
    qualities = [term for term in garment.terms if term != piece]
    kinds = [term.name for term in SPELLINGS if piece and term.lineage[:-1] == piece.lineage]
    if not (qualities and kinds):
        return []
    spellings = [words.replace("o/a", "o") for term in qualities for words in SPELLINGS[term][:2]]
    # One kind to a query, or titles that pile up kinds would outrank the quality sought.
    queries = [" ".join([kind, *spellings, always]) for kind in kinds[:_MOST_KINDS]]
    return [_each_word_once(_less_dislikes(query, Traits(), limits)) for query in queries]


def _is_for_a_whole_range(search: Search) -> bool:
    return bool(search.store) and named_by(search.query).piece is None


def _additions(search: Search, page: Sequence[Item], limits: Limits) -> list[str]:
    """The words to add to the query, one entry for each new query, the most promising first."""
    if _is_for_a_whole_range(search):
        return [f"{pieces} {search.store}" for pieces in _WORDS["range"]]
    first = [search.store, _CUT_WORDS.get(limits.cut, "")]
    shop_words = _shop_words(page, search)
    if search.order == "dearest" or (search.order == "best" and limits.budget.floor):
        return [*first, *_WORDS["dear"], *shop_words[:2], *_WORDS["any"]]
    if search.order == "cheapest" or limits.budget.ceiling is not None:
        return [*first, *_WORDS["cheap"], *shop_words[:5], *_WORDS["any"]]
    return [*first, *shop_words[:3], *_WORDS["any"]]


def _shop_words(page: Sequence[Item], search: Search) -> list[str]:
    """The words that this shop uses in titles for this piece, the commonest first."""
    counts: Counter[str] = Counter()
    for item in sorted(page, key=lambda item: item.price or 0, reverse=search.order == "dearest"):
        counts.update(dict.fromkeys(_TELLING_WORD.findall(fold(item.name)), 1))
    spent = {*words(search.query), *_WORDS["untelling"]}
    return [word for word, _ in counts.most_common() if word not in spent and not names_a_cut(word)]


def _less_dislikes(text: str, garment: Traits, limits: Limits) -> str:
    """Leaves out each word that is ruled out, alone or on that garment."""

    def is_disliked(word: str) -> bool:
        named = named_by(word)
        together = Traits((*garment.terms, *named.terms), named.words)
        return any(exclusion.hits(together) for exclusion in limits.exclusions)

    return " ".join(word for word in text.split() if not is_disliked(word))


def _each_word_once(query: str) -> str:
    return " ".join(dict.fromkeys(query.split()))
