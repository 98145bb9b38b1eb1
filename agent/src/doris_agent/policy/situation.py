"""All that is known of the person and their conversation at one moment."""

from dataclasses import dataclass
from functools import cached_property

from pydantic_ai import BinaryContent, ImageUrl

from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Limits
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.in_force import limits_in_force
from doris_agent.memory.past import PastConversation, PastTurn
from doris_agent.message import Message

Picture = BinaryContent | ImageUrl
_LEFT_OUT_NUMBERED = 3


@dataclass(frozen=True, eq=False)
class Situation:
    """Storage makes the one before the message, and `decide` the one after it."""

    message: Message
    photos: tuple[Picture, ...] = ()
    facts: tuple[Fact, ...] = ()
    conversation: Conversation = Conversation()
    past: tuple[PastTurn, ...] = ()  # This conversation's first turn and its last ones.
    recent: tuple[PastConversation, ...] = ()  # Their last other conversations, newest first.
    is_memory_readable: bool = True

    # These hold for this message alone, so they are empty before it.
    allowed: tuple[str, ...] = ()  # What they ask to see in spite of a remembered dislike.
    insisted_on: tuple[str, ...] = ()  # Words for pieces not yet found that no budget binds.

    @cached_property
    def limits(self) -> Limits:
        return self.limits_in(self.conversation)

    def limits_in(self, conversation: Conversation) -> Limits:
        return limits_in_force(self.facts, conversation, self.message.profile.cut, self.allowed)

    @property
    def tries_on_only_when_asked(self) -> bool:
        is_remembered = any(fact.kind == "try_on_rule" and not fact.about for fact in self.facts)
        return is_remembered or self.conversation.try_on_only_when_asked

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
    def numbered(self) -> list[Item]:
        """The pieces that the reader can give by number: the cards, then some that had none."""
        conversation = self.conversation
        without_cards = [*conversation.mentioned, *conversation.left_out[:_LEFT_OUT_NUMBERED]]
        pieces = {item.id: item for item in conversation.numbered}
        for item in without_cards:
            pieces.setdefault(item.id, item)
        return list(pieces.values())

    @cached_property
    def bought(self) -> dict[str, Item]:
        """What they bought through Doris, as pieces of their own. None counts for someone else."""
        if self.conversation.wearer:
            return {}
        purchases = [fact for fact in self.facts if fact.kind == "bought" and not fact.about]
        as_theirs = {"kind": "bought", "price": None}
        return {
            item.id: item.model_copy(update=as_theirs) for fact in purchases for item in fact.items
        }
