"""All that is known of the person, their plans and this conversation at one moment."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, Self

from pydantic_ai import BinaryContent, ImageUrl

from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Limits
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact, with_effect
from doris_agent.memory.in_force import limits_in_force
from doris_agent.memory.past import PastTurn, Recap
from doris_agent.memory.plan import Plan
from doris_agent.message import Message

Picture = BinaryContent | ImageUrl
_LEFT_OUT_NUMBERED = 3


class PlanNote(NamedTuple):
    plan_id: str
    text: str


@dataclass(frozen=True, eq=False)
class Situation:
    """Storage makes the one before the message, and `decide` the one after it."""

    message: Message
    photos: tuple[Picture, ...] = ()
    facts: tuple[Fact, ...] = ()
    conversation: Conversation = Conversation()
    past: tuple[PastTurn, ...] = ()  # This conversation's first turn and its last ones.
    plans: tuple[Recap, ...] = ()  # Those that the runs are told of, newest first.
    plan_id: str | None = None  # The one that this conversation points at.
    plans_not_listed: int = 0  # Of those with a name or a list.
    is_memory_readable: bool = True
    operators_links: frozenset[str] = frozenset()  # Those that the knowledge files give.

    # These hold for this message alone, so they are empty before it.
    allowed: tuple[str, ...] = ()  # What they ask to see in spite of a remembered dislike.
    insisted_on: tuple[str, ...] = ()  # Words for pieces not yet found that no budget binds.
    # The plans' pieces as it found them. It may take one off a plan, and still speak of it.
    pieces_before: tuple[Item, ...] = ()

    # Plans

    @cached_property
    def recap(self) -> Recap:
        """Of the plan that this conversation points at. It starts on a blank one."""
        pointed_at = (recap for recap in self.plans if recap.plan.id == self.plan_id)
        return next(pointed_at, None) or Recap(Plan.started_by(self.message))

    @property
    def plan(self) -> Plan:
        return self.recap.plan

    def plan_with_id(self, plan_id: str) -> Plan:
        return next((each.plan for each in self.plans if each.plan.id == plan_id), Plan(plan_id))

    def plan_numbered(self, number: int) -> Plan | None:
        plan = self.plans[number - 1].plan if 0 < number <= len(self.plans) else None
        return None if plan is None or plan.is_blank else plan

    def with_plan(self, plan: Plan) -> Self:
        """A new plan comes last, so that the others keep their numbers."""
        recaps = {recap.plan.id: recap for recap in self.plans}
        recaps[plan.id] = replace(recaps.get(plan.id, Recap(plan)), plan=plan)
        return replace(self, plans=tuple(recaps.values()))

    def without_plan(self, plan: Plan) -> Self:
        """A blank one keeps its place, so that the others keep their numbers."""
        plans = [Recap(Plan(plan.id)) if each.plan.id == plan.id else each for each in self.plans]
        plan_id = None if self.plan_id == plan.id else self.plan_id
        return replace(self, plans=tuple(plans), plan_id=plan_id)

    @property
    def plans_of_this_chat(self) -> list[Plan]:
        """Newest first."""
        used = {turn.plan_id for turn in self.past}
        return [
            recap.plan
            for recap in self.plans
            if (recap.plan.id in used or any(map(self.is_of_this_chat, recap.turns)))
            and not recap.plan.is_blank
        ]

    def began_in_this_chat(self, plan: Plan) -> bool:
        turns = [turn for recap in self.plans if recap.plan.id == plan.id for turn in recap.turns]
        return all(map(self.is_of_this_chat, turns))

    def is_of_this_chat(self, turn: PastTurn) -> bool:
        return turn.conversation_id == self.message.conversation_id

    @property
    def lasting_plans(self) -> int:
        return self.plans_not_listed + sum(recap.plan.is_lasting for recap in self.plans)

    # Limits

    @cached_property
    def limits(self) -> Limits:
        return self.limits_in(self.plan)

    def limits_in(self, plan: Plan) -> Limits:
        return limits_in_force(self.facts, plan, self.message.profile.cut, self.allowed)

    @property
    def tries_on_only_when_asked(self) -> bool:
        is_remembered = bool(with_effect(self.facts, "holds back try-ons", about=""))
        return is_remembered or self.conversation.try_on_only_when_asked

    # This conversation

    @property
    def topic(self) -> str:
        """What the talk is about: this message, and the start of the one before it."""
        last_messages = [turn.message[:200] for turn in self.past[-1:]]
        return " ".join([self.message.text[:600], *last_messages])

    @property
    def last_answer(self) -> str:
        """What a "sim" replies to. A stopped turn leaves the question before it open."""
        finished = [turn.answer for turn in self.past if not turn.was_stopped]
        return finished[-1] if finished else ""

    @property
    def is_kept_apart(self) -> bool:
        """Whether it has needed care, so that its words may reach no other conversation."""
        return any(turn.is_kept_apart for turn in self.past)

    @property
    def on_screen(self) -> list[Item]:
        """An empty screen has the plan's last cards."""
        cards = self.conversation.cards
        return [cards[item_id] for item_id in self.conversation.on_screen] or self.recap.last_cards

    @property
    def try_ons(self) -> dict[str, str]:
        """Those made in this conversation, or lately for its plan: item id to try-on id."""
        cards = [card for turn in self.recap.turns for card in turn.cards]
        earlier = {card.item.id: card.tryon_id for card in cards if card.tryon_id}
        return earlier | self.conversation.try_ons

    # What the reader can give by number

    @property
    def in_sight(self) -> list[Item]:
        """This conversation's pieces: its cards, then some that had none."""
        conversation = self.conversation
        without_cards = [*conversation.mentioned, *conversation.left_out[:_LEFT_OUT_NUMBERED]]
        pieces = {item.id: item for item in conversation.numbered}
        for item in without_cards:
            pieces.setdefault(item.id, item)
        return list(pieces.values())

    @cached_property
    def numbered(self) -> list[Item]:
        """Those in sight, then those of the plans."""
        pieces = {item.id: item for item in self.in_sight}
        for recap in (self.recap, *self.plans):
            for item in recap.items.values():
                pieces.setdefault(item.id, item)
        return list(pieces.values())

    @cached_property
    def notes(self) -> dict[int, PlanNote]:
        """The notes of the plans, this one's first. Their numbers go on from the facts'."""
        plans = {recap.plan.id: recap.plan for recap in (self.recap, *self.plans)}
        notes = [PlanNote(plan.id, text) for plan in plans.values() for text in plan.notes]
        return dict(enumerate(notes, len(self.facts) + 1))

    # The person

    @property
    def people(self) -> list[str]:
        """The others that they have spoken of, by the names that are stored."""
        wearers = [recap.plan.wearer for recap in self.plans]
        names = [*wearers, *(fact.about for fact in reversed(self.facts))]
        return list(dict.fromkeys(filter(None, names)))

    @cached_property
    def purchases(self) -> list[Fact]:
        return with_effect(self.facts, "makes a piece theirs")

    @property
    def spent(self) -> Decimal:
        return sum((purchase.spent for purchase in self.purchases), Decimal(0))

    @cached_property
    def bought(self) -> dict[str, Item]:
        """What they bought through Doris, as pieces of their own. None counts for someone else."""
        if self.plan.wearer:
            return {}
        items = [item for fact in self.purchases if not fact.about for item in fact.items]
        return {
            item.id: item.model_copy(update={"kind": "bought", "price": None}) for item in items
        }
