"""What may be shown: budget, bans, dislikes, pieces given away, and cut."""

from dataclasses import dataclass
from typing import Literal

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import Budget
from doris_agent.catalog.sizes import Sizes, product_key
from doris_agent.catalog.traits import Traits, mentioned, named_by, stated, traits
from doris_agent.catalog.vocabulary import TermKind
from doris_agent.message import Cut
from doris_agent.text import contains, shortened, stems

Reason = Literal[
    "banned",
    "turned down",
    "banned store",
    "given away",
    "avoided",
    "other cut",
    "over budget",
    "under price range",
]

_SEEN_IN_A_PICTURE: tuple[TermKind, ...] = ("colour", "print")
_PLAIN = stems("liso") | {f"sem {stem}" for stem in stems("estampado")}
_SENTENCE_CHARACTERS = 160
_WORDS_AROUND = 8


@dataclass(frozen=True)
class Refusal:
    reason: Reason
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


@dataclass(frozen=True)
class Doubt:
    """A dislike that the listing neither states nor rules out."""

    words: str
    grade: Literal["mentioned", "unsaid"]
    sentence: str = ""  # The one that mentions it.


@dataclass(frozen=True)
class Exclusion:
    """Something ruled out, with the person's words for it."""

    words: str
    traits: Traits
    but: tuple[Traits, ...] = ()  # These escape it: "adoro mostarda" after "odeio amarelo".

    def hits(self, found: Traits) -> bool:
        if not self.traits.describes(found):
            return False
        return not any(escape.describes(found) for escape in self.but)

    def may_show_in_a_picture(self, known: Traits) -> bool:
        """Whether a colour or a print is all that the listing leaves open about this."""
        visible = self.traits.of_kind(*_SEEN_IN_A_PICTURE)
        if not visible or known.of_kind("colour"):
            return False
        is_plain = not _PLAIN.isdisjoint(known.words)
        if self.traits.of_kind("print") and is_plain:
            return False
        if self.traits.differs_from(known, "print"):
            return False
        return self.hits(Traits((*known.terms, *visible), known.words))


@dataclass(frozen=True)
class Limits:
    budget: Budget = Budget()
    exclusions: tuple[Exclusion, ...] = ()
    banned: tuple[Item, ...] = ()  # These, and the next, in any size.
    turned_down: tuple[Item, ...] = ()
    freed_ids: frozenset[str] = frozenset()  # Insisted on, so the budget does not bind them.
    banned_stores: tuple[str, ...] = ()
    gone_ids: frozenset[str] = frozenset()
    gone: tuple[Traits, ...] = ()
    cut: Cut | None = None
    sizes: Sizes = Sizes()  # They steer the search and the order, and refuse nothing.

    def refusal(self, item: Item, *, in_any_cut: bool = False) -> Refusal | None:
        """Why the item may not be shown or tried on. The person's own looks always may."""
        if item.kind == "look":
            return None
        if product_key(item) in map(product_key, self.banned):
            return Refusal("banned")
        if product_key(item) in map(product_key, self.turned_down):
            return Refusal("turned down")
        if item.kind in ("owned", "bought") and self._is_gone(item):
            return Refusal("given away")
        if item.kind == "product" and self._is_banned(item.store):
            return Refusal("banned store")
        for exclusion in self.exclusions:
            if exclusion.hits(stated(item)):
                return Refusal("avoided", exclusion.words)
        may_cross_cuts = in_any_cut and item.cut != "infantil"
        if item.kind == "product" and not (may_cross_cuts or self.fits_cut(item)):
            return Refusal("other cut", item.cut)
        return self._refusal_of_price(item)

    def doubts(self, item: Item) -> list[Doubt]:
        """The dislikes that a product's listing only mentions, or that its picture could settle."""
        if item.kind != "product" or not self.exclusions:
            return []
        doubts = []
        for exclusion in self.exclusions:
            if exclusion.hits(stated(item)):
                continue
            if sentence := _sentence_that_mentions(exclusion, item):
                doubts.append(Doubt(exclusion.words, "mentioned", sentence))
            if exclusion.may_show_in_a_picture(stated(item)):
                doubts.append(Doubt(exclusion.words, "unsaid"))
        return list(dict.fromkeys(doubts))

    def fits_cut(self, item: Item) -> bool:
        """Children's pieces are for children alone, and children get no others."""
        if "infantil" in (self.cut, item.cut):
            return self.cut == item.cut
        return self.cut is None or item.cut in (self.cut, "unissex")

    def _is_gone(self, item: Item) -> bool:
        is_described = any(gone.describes(traits(item)) for gone in self.gone)
        return item.id in self.gone_ids or (item.kind == "owned" and is_described)

    def _is_banned(self, store: str) -> bool:
        return any(is_same_store(store, banned) for banned in self.banned_stores)

    def _refusal_of_price(self, item: Item) -> Refusal | None:
        if not item.price or item.id in self.freed_ids:
            return None
        if self.budget.ceiling is not None and item.price > self.budget.ceiling:
            return Refusal("over budget")
        if self.budget.floor and item.price < self.budget.floor:
            return Refusal("under price range")
        return None


def is_same_store(one: str, other: str) -> bool:
    return contains(one, other) or contains(other, one)


def _sentence_that_mentions(exclusion: Exclusion, item: Item) -> str:
    """The first sentence that would rule the piece out, if it were about the piece."""
    for sentence, found in mentioned(item).items():
        if exclusion.hits(found):
            return _around_the_mention(sentence, exclusion)
    return ""


def _around_the_mention(sentence: str, exclusion: Exclusion) -> str:
    """Shortens a sentence, from its start too if that is what keeps the mention in it."""
    words = sentence.split()
    is_a_mention = [_is_part_of(word, exclusion.traits) for word in words]
    first = is_a_mention.index(True) if any(is_a_mention) else 0
    if len(" ".join(words[: first + _WORDS_AROUND])) < _SENTENCE_CHARACTERS:
        return shortened(sentence, _SENTENCE_CHARACTERS)
    from_nearby = " ".join(words[max(first - _WORDS_AROUND, 0) :])
    return shortened(f"…{from_nearby}", _SENTENCE_CHARACTERS)


def _is_part_of(word: str, ruled_out: Traits) -> bool:
    found = named_by(word)
    qualities = [term for term in ruled_out.terms if term.kind != "piece"] or ruled_out.terms
    return bool(found.families.intersection(qualities) or found.words & ruled_out.words)
