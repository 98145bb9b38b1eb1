"""What a conversation carries from turn to turn. Stored as JSON: new fields need defaults."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Literal, Self, TypeVar

from pydantic import BaseModel

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import Budget
from doris_agent.message import Cut

Erasure = Literal["everything", "conversation"]
Entry = TypeVar("Entry")
MOST_NOTES = 9
MOST_FIGURES = 15
MOST_AVOIDED = 30
MOST_CARDS_KEPT = 60


class Conversation(BaseModel, frozen=True):
    # What the person has set.
    budget: Budget | None = None  # None is the remembered one, if any.
    budget_set_by: str = ""  # Their words, which say how long it was meant to last.
    avoid: tuple[str, ...] = ()
    turned_down: tuple[str, ...] = ()  # Ids of the cards that they rejected.
    freed: tuple[str, ...] = ()  # Ids of the pieces that they want though over the budget.
    wearer: str = ""  # Empty for the speaker.
    cut: Cut | Literal["any"] | None = None  # None is the speaker's own.
    try_on_only_when_asked: bool = False
    notes: tuple[str, ...] = ()
    figures: tuple[Decimal, ...] = ()  # Their own numbers, which Doris may work with.

    # What they have seen.
    cards: dict[str, Item] = {}  # By id, in the order first shown.
    on_screen: tuple[str, ...] = ()  # The cards that "a segunda" counts.
    focus: str | None = None  # The piece that "ela", "sim" and "tenta de novo" mean.
    shown_for: dict[str, str] = {}  # A card's wearer, where that is not the speaker.
    in_another_cut: tuple[str, ...] = ()  # Cards that this wearer was shown all the same.
    try_ons: dict[str, str] = {}  # Item id to try-on id.
    try_on_failed: bool = False
    asked_to_erase: Erasure | None = None

    # What Doris has spoken of, with a card or without.
    outfit: tuple[str, ...] = ()
    outfit_without_cards: tuple[Item, ...] = ()
    mentioned: tuple[Item, ...] = ()  # What she last gave a price for without a card.
    left_out: tuple[Item, ...] = ()  # What a limit last kept back.

    # What it took over from earlier conversations.
    resumed: tuple[str, ...] = ()  # Their ids.
    priced_earlier: tuple[str, ...] = ()  # Products whose price has not been checked since.

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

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
        without_cards = (*self.left_out, *self.mentioned, *self.outfit_without_cards)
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
        after = self.but(
            cards=self.cards | {item.id: item for item in items},
            on_screen=self.on_screen if is_from_the_list or is_an_aside else shown,
            focus=self.focus if is_an_aside else shown[0],
            shown_for=self.shown_for | self._wearers_of(shown),
        )
        needed = {*both_ends(after.cards, MOST_CARDS_KEPT), *after.on_screen, *after.outfit}
        return after.with_only_the_cards(needed)

    def _wearers_of(self, shown: Sequence[str]) -> dict[str, str]:
        """A card keeps the wearer that it was first shown for."""
        if not self.wearer:
            return {}
        return {item_id: self.wearer for item_id in shown if item_id not in self.cards}

    def with_only_the_cards(self, ids: set[str]) -> Self:
        return self.but(
            cards={key: item for key, item in self.cards.items() if key in ids},
            try_ons={key: made for key, made in self.try_ons.items() if key in ids},
            shown_for={key: wearer for key, wearer in self.shown_for.items() if key in ids},
            on_screen=tuple(key for key in self.on_screen if key in ids),
            focus=self.focus if self.focus in ids else None,
        )

    def resuming(self, earlier_id: str, earlier: "Conversation") -> Self:
        """Takes over another conversation's closing state. Where both have a say, this wins."""
        if earlier_id in self.resumed:
            return self
        budget_from = self if self.budget else earlier
        wearer_from = self if self.wearer else earlier
        screen_from = self if self.on_screen else earlier
        outfit_from = self if self.outfit else earlier
        priced_now = self.items
        priced_earlier = [item_id for item_id in earlier.items if item_id not in priced_now]
        return self.but(
            budget=budget_from.budget,
            budget_set_by=budget_from.budget_set_by,
            freed=budget_from.freed,
            avoid=both_ends([*earlier.avoid, *self.avoid], MOST_AVOIDED),
            turned_down=both_ends([*earlier.turned_down, *self.turned_down], MOST_CARDS_KEPT),
            wearer=wearer_from.wearer,
            cut=wearer_from.cut,
            in_another_cut=wearer_from.in_another_cut,
            try_on_only_when_asked=self.try_on_only_when_asked or earlier.try_on_only_when_asked,
            notes=both_ends([*earlier.notes, *self.notes], MOST_NOTES),
            figures=both_ends([*earlier.figures, *self.figures], MOST_FIGURES),
            cards=earlier.cards | self.cards,
            on_screen=screen_from.on_screen,
            focus=screen_from.focus,
            shown_for=earlier.shown_for | self.shown_for,
            try_ons=earlier.try_ons | self.try_ons,
            outfit=outfit_from.outfit,
            outfit_without_cards=outfit_from.outfit_without_cards,
            mentioned=self.mentioned or earlier.mentioned,
            resumed=(*self.resumed, *earlier.resumed, earlier_id),
            priced_earlier=(*self.priced_earlier, *priced_earlier),
        )


def both_ends(entries: Iterable[Entry], most: int) -> tuple[Entry, ...]:
    """Drops repeats, then the middle: what was said first often holds to the end."""
    unique = tuple(dict.fromkeys(entries))
    if len(unique) <= most:
        return unique
    first = most // 3
    return unique[:first] + unique[first - most :]
