"""Turns that are over, as they come back from the store."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from doris_agent.catalog.item import Card, Item
from doris_agent.memory.plan import Plan
from doris_agent.message import day_of


@dataclass(frozen=True)
class PastTurn:
    id: int
    at: datetime
    message: str
    answer: str
    cards: tuple[Card, ...] = ()
    conversation_id: str = ""
    outcome: str = ""
    plan_id: str | None = None  # None if nothing was settled by then.
    is_kept_apart: bool = False  # It, or an earlier turn of its conversation, needed care.

    @property
    def day(self) -> date:
        return day_of(self.at)

    @property
    def was_stopped(self) -> bool:
        """Whether the person left, or pressed stop, before its end."""
        return self.outcome == "abandoned"

    @property
    def pieces(self) -> list[Card]:
        """One card for each item: its try-on, if it had one."""
        return list({card.item.id: card for card in self.cards}.values())


@dataclass(frozen=True)
class Recap:
    """A plan, and the talk that led to it."""

    plan: Plan
    turns: tuple[PastTurn, ...] = ()  # Oldest first: the last few, and any that `matched`.
    matched: frozenset[int] = frozenset()  # The ids of the turns that a search found.

    @property
    def last_cards(self) -> list[Item]:
        with_cards = [turn for turn in self.turns if turn.cards]
        return [card.item for turn in with_cards[-1:] for card in turn.pieces]

    @cached_property
    def items(self) -> dict[str, Item]:
        """Every piece that it knows of, by id, the last cards first. Prices are of the time."""
        shown = [card.item for turn in self.turns for card in turn.cards]
        on_the_list = [entry.item for entry in self.plan.listed]
        pieces = (*self.last_cards, *self.plan.pieces, *shown, *on_the_list)
        return {item.id: item for item in pieces}
