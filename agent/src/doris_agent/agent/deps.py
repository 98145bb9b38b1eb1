"""What the Agent's runs are given. Identity travels here, never in a tool's arguments."""

import asyncio
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, Protocol

from pydantic_ai import ModelResponse

from doris_agent.agent.brief import Brief
from doris_agent.agent.pictures import Picture
from doris_agent.agent.tasks import SharedTasks
from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Limits, Refusal
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.traits import named_by, traits
from doris_agent.incidents import Incidents
from doris_agent.memory.conversation import Conversation, PastTurn
from doris_agent.memory.facts import Fact
from doris_agent.memory.limits import limits_in_force
from doris_agent.memory.recall import Embedder
from doris_agent.message import Message
from doris_agent.models.chain import Sight
from doris_agent.proxy.client import Proxy
from doris_agent.store.memory import MemoryRepository

Source = Literal["catalog", "wardrobe", "looks", "recall"]


class Screen(Protocol):
    """What the Agent's side needs of the presenter."""

    text: str

    def step(self, name: str) -> AbstractContextManager[None]: ...


@dataclass
class Findings:
    """What this turn's reads have returned."""

    items: dict[str, Item] = field(default_factory=dict)
    searches: dict[str, list[Item]] = field(default_factory=dict)  # By query.
    wardrobe: list[Item] | None = None
    looks: list[Item] | None = None
    pictured: list[Item] = field(default_factory=list)  # The looks under discussion.
    recalled: list[PastTurn] | None = None
    checked: dict[str, Item | None] = field(
        default_factory=dict
    )  # Saved products; None if gone from the shop.
    embedding_cost: Decimal = Decimal(0)
    failed: set[Source] = field(default_factory=set)
    has_searched_by_tool: bool = False


@dataclass(eq=False)
class TurnState:
    """All that a turn knows. Every attempt at an answer, by any model, starts from here."""

    message: Message
    screen: Screen
    photos: list[Picture] = field(default_factory=list)
    is_memory_readable: bool = False
    facts: list[Fact] = field(default_factory=list)
    conversation: Conversation = field(default_factory=Conversation)
    past: list[PastTurn] = field(
        default_factory=list
    )  # The conversation's first turn and its last ones.

    brief: Brief = field(default_factory=lambda: Brief(budget="same"))
    briefed: asyncio.Event = field(default_factory=asyncio.Event)
    guess: Preference = field(default_factory=Preference)
    found: Findings = field(default_factory=Findings)
    tasks: SharedTasks = field(default_factory=SharedTasks)
    sight: Sight = field(default_factory=Sight)
    incidents: Incidents = field(default_factory=Incidents)
    was_sent_back: bool = False
    transcript: list[ModelResponse] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.first_limits = self.limits = self._limits()

    def start_from(
        self, facts: list[Fact], conversation: Conversation, past: list[PastTurn]
    ) -> None:
        self.is_memory_readable, self.facts, self.conversation, self.past = (
            True,
            facts,
            conversation,
            past,
        )
        self.first_limits = self.limits = self._limits()

    def bind(self, brief: Brief, facts: list[Fact], conversation: Conversation) -> None:
        """From here on, the brief binds all that is shown."""
        self.brief, self.facts, self.conversation = brief, facts, conversation
        self.limits = self._limits()
        self.briefed.set()

    def _limits(self) -> Limits:
        return limits_in_force(
            self.facts, self.conversation, self.message.profile.cut, self.brief.allowed
        )

    @property
    def tries_on_only_when_asked(self) -> bool:
        return self.conversation.try_on_only_when_asked or any(
            fact.kind == "try_on_rule" for fact in self.facts
        )

    @property
    def try_ons_allowed(self) -> int:
        return (
            0
            if self.tries_on_only_when_asked and not self.brief.wants_try_on
            else self.brief.try_ons
        )

    @property
    def bought(self) -> dict[str, Item]:
        """Nothing is, when shopping for someone else."""
        facts = [
            fact
            for fact in self.facts
            if fact.kind == "bought" and not (fact.about or self.conversation.wearer)
        ]
        return {
            i.id: i.model_copy(update={"kind": "bought", "price": None})
            for fact in facts
            for i in fact.items
        }

    @property
    def saved(self) -> dict[str, Item]:
        """The pieces that notes and recalled turns name. A product's price there is an old one."""
        recalled = (card.item for turn in self.found.recalled or () for card in turn.cards)
        return _by_id(
            [
                *recalled,
                *(item for fact in self.facts if fact.kind == "note" for item in fact.items),
            ]
        )

    @property
    def items(self) -> dict[str, Item]:
        """All that may be shown if the limits allow: what tools have returned to this person."""
        unpriced = [item for item in self.saved.values() if item.kind != "product"]
        earlier = [
            *unpriced,
            *self.conversation.left_out,
            *self.conversation.mentioned,
            *self.conversation.cards.values(),
        ]
        return _by_id(earlier) | self.found.items | self.bought

    def refusal(self, item: Item, limits: Limits | None = None) -> Refusal | None:
        limits = limits or self.limits
        return limits.refusal(
            item, in_any_cut=not limits.fits_cut(item) and self._comes_in_no_other_cut(item, limits)
        )

    def _comes_in_no_other_cut(self, item: Item, limits: Limits) -> bool:
        """A man who asks for a skirt gets skirts, and goes on seeing those that he was shown."""
        if item.id in self.conversation.in_another_cut:
            return True
        return any(
            sought.piece
            and sought.describes(traits(item))
            and not any(
                limits.fits_cut(other) and sought.describes(traits(other)) for other in results
            )
            for query, results in self.found.searches.items()
            for sought in [named_by(query).garment]
        )


@dataclass(frozen=True, eq=False)
class Deps:
    proxy: Proxy
    conversation_id: str
    memory: MemoryRepository
    embedder: Embedder | None
    turn: TurnState


def _by_id(items: Iterable[Item]) -> dict[str, Item]:
    return {item.id: item for item in items}
