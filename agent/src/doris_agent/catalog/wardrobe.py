"""The few pieces of a large wardrobe that matter to a message."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from doris_agent.catalog.dress_codes import DRESS_CODES
from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import Traits, at_a_glance, named_by
from doris_agent.catalog.vocabulary import Term, scan, terms_in
from doris_agent.text import stems

_LONGEST_MESSAGE = 2000  # In characters.
_WEIGHT_OF_A_PIECE = 2  # "Saia verde" is about any skirt before any other green thing.


class _Tags(NamedTuple):
    """What a piece's name says of it."""

    families: frozenset[Term]
    words: frozenset[str]  # Those outside the vocabulary.
    kind: tuple[str, ...]  # Its slot, and what it is there: ("parte de cima", "camisa").


def shortlist(wardrobe: Sequence[Item], about: str, most: int) -> list[Item]:
    """Picks the pieces that the message names, and then a spread of those that go with them.

    A wardrobe that fits whole keeps its order.
    """
    if len(wardrobe) <= most:
        return list(wardrobe)
    message = about[:_LONGEST_MESSAGE]
    asked = Traits(terms_in(scan(message)), stems(message))
    tags = [_tags(piece.name) for piece in wardrobe]
    named = _named(tags, asked)
    # The named pieces leave room for others: "o que uso com a saia?" is not about skirts alone.
    first = named[: (most + 1) // 2]
    companions = _companions(tags, asked, {tags[position].kind[:1] for position in first})
    chosen = dict.fromkeys([*first, *islice(companions, most), *named, *range(most)])
    return [wardrobe[position] for position in islice(chosen, most)]


@lru_cache(maxsize=32768)
def _tags(name: str) -> _Tags:
    families = at_a_glance(name)
    words = frozenset[str]().union(*map(_unknown_words, name.split()))
    kinds = [term.lineage for term in families if term.kind == "piece" and len(term.lineage) == 2]
    return _Tags(families, words, min(kinds, default=()))


@lru_cache(maxsize=4096)
def _unknown_words(word: str) -> frozenset[str]:
    return named_by(word).words


def _named(tags: Sequence[_Tags], asked: Traits) -> list[int]:
    """The positions of the pieces that the message speaks of, the closest first."""
    pieces = frozenset(asked.of_kind("piece"))
    qualities = frozenset(asked.garment.terms) - pieces
    by_closeness: dict[int, list[int]] = defaultdict(list)
    for position, own in enumerate(tags):
        closeness = len(qualities & own.families) + len(asked.words & own.words)
        if not pieces.isdisjoint(own.families):
            closeness += _WEIGHT_OF_A_PIECE
        if closeness:
            by_closeness[closeness].append(position)
    named: list[int] = []
    for closeness in sorted(by_closeness, reverse=True):
        named += _in_turns(_by_kind(tags, by_closeness[closeness]).values())
    return named


def _companions(
    tags: Sequence[_Tags], asked: Traits, filled_slots: set[tuple[str, ...]]
) -> Iterator[int]:
    """The positions of pieces for the other slots, one of each kind in turn."""
    favoured, unsuitable = _dress_code(asked)
    suitable = [
        position for position, own in enumerate(tags) if unsuitable.isdisjoint(own.families)
    ]
    suitable.sort(key=lambda position: favoured.isdisjoint(tags[position].families))
    kinds = _by_kind(tags, suitable)
    for_other_slots = [group for kind, group in kinds.items() if kind[:1] not in filled_slots]
    return _in_turns(for_other_slots or kinds.values())


def _dress_code(asked: Traits) -> tuple[set[Term], set[Term]]:
    """The single terms that the message's occasions favour, and those that they rule out."""
    favoured: set[Term] = set()
    unsuitable: set[Term] = set()
    for occasion in asked.of_kind("occasion"):
        code = DRESS_CODES["occasions"][occasion.name]
        favoured.update(_single_terms(code.get("favoured", ())))
        unsuitable.update(_single_terms(code["unsuitable"]))
    return favoured, unsuitable


def _single_terms(entries: Iterable[str]) -> list[Term]:
    return [named.terms[0] for named in map(named_by, entries) if len(named.terms) == 1]


def _by_kind(tags: Sequence[_Tags], positions: Iterable[int]) -> dict[tuple[str, ...], list[int]]:
    kinds = defaultdict(list)
    for position in positions:
        kinds[tags[position].kind].append(position)
    return kinds


def _in_turns(groups: Iterable[list[int]]) -> Iterator[int]:
    """The first of each group, then the second of each, and so on."""
    rounds = chain.from_iterable(zip_longest(*groups))
    return (position for position in rounds if position is not None)
