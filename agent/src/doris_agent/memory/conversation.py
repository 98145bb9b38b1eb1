"""What a conversation carries from turn to turn. Stored as JSON: new fields need defaults."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Literal, Self, TypeVar

from pydantic import BaseModel

from doris_agent.catalog.item import Card, Item
from doris_agent.catalog.money import Budget
from doris_agent.message import Cut

Erasure = Literal["everything", "conversation"]
Entry = TypeVar("Entry")
_MOST_CARDS = 60


class Conversation(BaseModel, frozen=True):
    budget: Budget | None = None  # None is the remembered one, if any.
    budget_set_by: str = ""  # The person's words, which say how long it was meant to last.
    avoid: tuple[str, ...] = ()
    turned_down: tuple[str, ...] = ()
    freed: tuple[str, ...] = ()
    wearer: str = ""  # Empty for the speaker.
    cut: Cut | Literal["any"] | None = None  # None is the speaker's own.
    try_on_only_when_asked: bool = False
    notes: tuple[str, ...] = ()
    figures: tuple[Decimal, ...] = ()  # The person's own numbers, which Doris may work with.

    cards: dict[str, Item] = {}  # By id, in the order first shown.
    on_screen: tuple[str, ...] = ()  # The cards that "a segunda" counts.
    focus: str | None = None  # The piece that "ela", "sim" and "tenta de novo" mean.
    in_another_cut: tuple[str, ...] = ()  # Cards that this wearer was shown all the same.
    outfit: tuple[str, ...] = ()
    left_out: tuple[Item, ...] = ()  # What a limit last kept back.
    mentioned: tuple[Item, ...] = ()  # What Doris last gave a price for without a card.
    try_ons: dict[str, str] = {}  # Item id to try-on id.
    try_on_failed: bool = False
    asked_to_erase: Erasure | None = None

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    @property
    def numbered(self) -> list[Item]:
        """The cards as the reader counts them, from 1: those on screen, then the earlier ones in order."""
        return [self.cards[item_id] for item_id in dict.fromkeys([*self.on_screen, *self.cards])]

    def after_showing(self, items: Sequence[Item]) -> Self:
        if not items:
            return self
        shown, cards = (
            tuple(item.id for item in items),
            self.cards | {item.id: item for item in items},
        )
        # "Prova a segunda" shows one card again, and "agora a terceira" still counts the earlier list.
        on_screen = self.on_screen if len(shown) == 1 and shown[0] in self.on_screen else shown
        kept = {*both_ends(cards, _MOST_CARDS), *on_screen, *self.outfit}
        return self.but(
            cards={item_id: item for item_id, item in cards.items() if item_id in kept},
            try_ons={item_id: made for item_id, made in self.try_ons.items() if item_id in kept},
            on_screen=on_screen,
            focus=shown[0],
        )


def both_ends(entries: Iterable[Entry], most: int) -> tuple[Entry, ...]:
    """Without repeats. What was said first often holds to the end, so the middle is what gives way."""
    unique, first = tuple(dict.fromkeys(entries)), most // 3
    return unique if len(unique) <= most else unique[:first] + unique[first - most :]


class PastTurn(BaseModel, frozen=True):
    id: int
    at: datetime
    message: str
    answer: str
    cards: tuple[Card, ...]

    @property
    def pieces(self) -> list[Card]:
        """One card for each item: its try-on, if it had one."""
        return list({card.item.id: card for card in self.cards}.values())
