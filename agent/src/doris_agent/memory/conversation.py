"""A conversation's screen and its try-on rule. What is settled belongs to its plan.

It is stored as JSON: new fields need defaults.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self, TypeVar

from doris_agent.catalog.item import Item

Erasure = Literal["everything", "conversation"]
Entry = TypeVar("Entry")
MOST_CARDS_KEPT = 60


@dataclass(frozen=True)
class Conversation:
    try_on_only_when_asked: bool = False

    # What they have seen.
    cards: dict[str, Item] = field(default_factory=dict)  # By id, in the order first shown.
    on_screen: tuple[str, ...] = ()  # The cards that "a segunda" counts.
    focus: str | None = None  # The piece that "ela", "sim" and "tenta de novo" mean.
    try_ons: dict[str, str] = field(default_factory=dict)  # Item id to try-on id.
    try_on_failed: bool = False
    asked_to_erase: Erasure | None = None

    # What it has found, and given no card.
    mentioned: tuple[Item, ...] = ()  # What Doris last gave a price for.
    left_out: tuple[Item, ...] = ()  # What a limit last kept back.
    priced: tuple[Item, ...] = ()  # The plan's pieces whose price is today's.

    @property
    def in_focus(self) -> Item | None:
        return self.cards.get(self.focus or "")

    @property
    def numbered(self) -> list[Item]:
        """The cards as the reader counts them: those on screen, then the earlier ones in order."""
        ids = dict.fromkeys([*self.on_screen, *self.cards])
        return [self.cards[item_id] for item_id in ids]

    @property
    def items(self) -> dict[str, Item]:
        """Every piece that it knows of, by id."""
        without_cards = (*self.left_out, *self.mentioned, *self.priced)
        return {item.id: item for item in without_cards} | self.cards

    def after_showing(self, items: Sequence[Item]) -> Self:
        if not items:
            return self
        shown = tuple(item.id for item in items)
        # "Prova a segunda" shows one card again, and "agora a terceira" counts the same list.
        # Nor does a look's card replace a list of pieces.
        pieces = [item.id for item in items if item.kind != "look"]
        is_from_the_list = len(pieces) == 1 and pieces[0] in self.on_screen
        has_a_list = any(self.cards[item_id].kind != "look" for item_id in self.on_screen)
        is_an_aside = has_a_list and not pieces
        after = replace(
            self,
            cards=self.cards | {item.id: item for item in items},
            on_screen=self.on_screen if is_from_the_list or is_an_aside else shown,
            focus=self.focus if is_an_aside else shown[0],
        )
        needed = {*both_ends(after.cards, MOST_CARDS_KEPT), *after.on_screen}
        return after.with_only_the_cards(needed)

    def with_only_the_cards(self, ids: Collection[str]) -> Self:
        return replace(
            self,
            cards={key: item for key, item in self.cards.items() if key in ids},
            try_ons={key: made for key, made in self.try_ons.items() if key in ids},
            on_screen=tuple(key for key in self.on_screen if key in ids),
            focus=self.focus if self.focus in ids else None,
        )


def both_ends(entries: Iterable[Entry], most: int) -> tuple[Entry, ...]:
    """Drops repeats, then the middle: what was said first often holds to the end."""
    unique = tuple(dict.fromkeys(entries))
    if len(unique) <= most:
        return unique
    first = most // 3
    return unique[:first] + unique[first - most :]
