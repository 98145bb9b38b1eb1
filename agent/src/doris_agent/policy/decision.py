"""`decide`: from a situation and its brief to all that binds the rest of the turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import named_by
from doris_agent.memory.archive import Subject
from doris_agent.memory.changes import Change, Pieces
from doris_agent.memory.conversation import Conversation, Erasure
from doris_agent.memory.past import PastConversation
from doris_agent.memory.revision import Revision, revise
from doris_agent.policy.brief import Brief
from doris_agent.policy.situation import Situation
from doris_agent.policy.terms import pieces_meant, with_the_terms_of, without_outdated_bans
from doris_agent.text import one_line

_MOST_PURCHASES_SOUGHT = 3


@dataclass(frozen=True, eq=False)
class Decision:
    brief: Brief
    before: Situation
    after: Situation  # With the facts, the conversation and the limits that the brief leads to.
    revision: Revision  # What is to be saved of the facts.
    resumed: PastConversation | None = None

    @property
    def try_ons_allowed(self) -> int:
        """How many new try-ons this turn may make."""
        would_be_unasked = self.after.tries_on_only_when_asked and not self.brief.wants_try_on
        return 0 if would_be_unasked else self.brief.try_ons

    @cached_property
    def _changes_said(self) -> list[Change]:
        return [change for change in self.brief.memory if change.was_said_in(self.before.message)]

    @property
    def subject_to_forget(self) -> Subject | None:
        subjects = [
            change.value or change.quote
            for change in self._changes_said
            if change.kind == "subject"
        ]
        return Subject(one_line("; ".join(subjects), 200)) if subjects else None

    @property
    def unmatched_purchases(self) -> list[str]:
        """Their words for the pieces that they say they bought, where no card matches."""
        purchases = [fact for fact in self.revision.added if fact.kind == "bought"]
        words = [fact.value for fact in purchases if not fact.items]
        return [each for each in words if named_by(each).piece][:_MOST_PURCHASES_SOUGHT]

    def erasure_asked(self, *, firmly: bool = False) -> Erasure | None:
        """The narrower one, if both are. Any mention is worth a question; a `forget` is firm."""
        kinds = {
            change.kind for change in self._changes_said if change.stance == "forget" or not firmly
        }
        if "conversation" in kinds:
            return "conversation"
        return "everything" if "everything" in kinds else None


def decide(situation: Situation, brief: Brief, in_the_shop: Sequence[Item] = ()) -> Decision:
    """`in_the_shop` is what a search found for a purchase that matches no card."""
    if brief.needs_care:  # Such a message sets no fact or limit, and gets no try-on.
        brief = Brief(budget="same", try_ons=0, needs_care=True)

    resumed = _resumed(situation, brief)
    conversation = _resuming(situation, resumed).but(asked_to_erase=None)
    pieces = _pieces(situation, conversation, in_the_shop)
    revision = revise(
        situation.facts, brief.memory, situation.message, situation.conversation, pieces
    )
    after = replace(
        situation,
        facts=revision.facts,
        conversation=with_the_terms_of(brief, conversation, revision, situation.message, pieces),
        allowed=tuple(brief.allowed),
        insisted_on=tuple(words for words in brief.insists_on if not pieces_meant(words, pieces)),
    )
    return Decision(brief, situation, after, revision, resumed)


def _resumed(situation: Situation, brief: Brief) -> PastConversation | None:
    earlier = dict(enumerate(situation.recent, 1)).get(brief.resumes)
    if earlier and earlier.id not in situation.conversation.resumed:
        return earlier
    return None


def _resuming(situation: Situation, earlier: PastConversation | None) -> Conversation:
    if earlier is None:
        return situation.conversation
    return situation.conversation.resuming(
        earlier.id, without_outdated_bans(earlier, situation.facts)
    )


def _pieces(
    situation: Situation, conversation: Conversation, in_the_shop: Sequence[Item]
) -> Pieces:
    recently_seen = [item for earlier in situation.recent for item in earlier.items.values()]
    return Pieces(
        numbered=situation.numbered or conversation.numbered,
        on_screen=[conversation.cards[item_id] for item_id in conversation.on_screen],
        elsewhere=([*conversation.items.values()], recently_seen, in_the_shop),
    )
