"""Turns and conversations that are over, as they come back from the store."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from doris_agent.catalog.item import Card, Item
from doris_agent.catalog.money import numbers_in
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.message import day_of
from doris_agent.text import contains


@dataclass(frozen=True)
class PastTurn:
    id: int
    at: datetime
    message: str
    answer: str
    cards: tuple[Card, ...] = ()
    conversation_id: str = ""
    outcome: str = ""

    @property
    def was_stopped(self) -> bool:
        """Whether the person left, or pressed stop, before its end."""
        return self.outcome == "abandoned"

    @property
    def pieces(self) -> list[Card]:
        """One card for each item: its try-on, if it had one."""
        return list({card.item.id: card for card in self.cards}.values())


@dataclass(frozen=True)
class PastConversation:
    """The unit of recall: what a person settles on is the end of a conversation."""

    id: str
    turns: tuple[PastTurn, ...]  # Oldest first: the first, the last few, and any that `matched`.
    state: Conversation  # As it closed.
    matched: frozenset[int] = frozenset()  # The ids of the turns that a search found.

    @property
    def day(self) -> date:
        return day_of(self.turns[-1].at)

    @property
    def items(self) -> dict[str, Item]:
        """Every piece that it knows of, by id, with the price of the time."""
        shown = {card.item.id: card.item for turn in self.turns for card in turn.cards}
        return shown | self.state.items


@dataclass(frozen=True)
class TracedTurn:
    """A turn with all the words that came from it, for when some of them must go."""

    turn: PastTurn
    notes: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    wearer: str = ""
    changes: tuple[str, ...] = ()  # The words of its changes to the facts.
    displaced: tuple[Fact, ...] = ()  # The facts that it replaced or forgot.
    records: str = ""  # What is kept for the operator alone, such as the stylist's calls.


def only_from(state: Conversation, remaining: Sequence[TracedTurn]) -> Conversation:
    """Strips a state of the words, figures and cards that none of these turns gave it."""
    notes = " ".join(note for traced in remaining for note in traced.notes)
    avoided = {words for traced in remaining for words in traced.avoid}
    messages = " ".join(traced.turn.message for traced in remaining)
    shown = {card.item.id for traced in remaining for card in traced.turn.cards}
    keeps_wearer = any(contains(traced.wearer, state.wearer) for traced in remaining)
    keeps_budget_words = contains(messages, state.budget_set_by)
    said = {number for traced in remaining for number in numbers_in(traced.turn.message)}
    stripped = state.with_only_the_cards(shown)
    return stripped.but(
        notes=tuple(note for note in state.notes if contains(notes, note)),
        avoid=tuple(words for words in state.avoid if words in avoided),
        budget_set_by=state.budget_set_by if keeps_budget_words else "",
        wearer=state.wearer if keeps_wearer else "",
        cut=state.cut if keeps_wearer or not state.wearer else None,
        shown_for=stripped.shown_for if keeps_wearer else {},
        figures=tuple(figure for figure in state.figures if figure in said),
        outfit=tuple(item_id for item_id in state.outfit if item_id in shown),
        outfit_without_cards=(),
        mentioned=(),
        left_out=(),
    )
