"""`decide`: from a situation and its brief to all that binds the rest of the turn.

The brief is the last word. Code checks that a quote is in the message, and reads no more of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import named_by
from doris_agent.memory.changes import Change
from doris_agent.memory.conversation import Conversation, Erasure
from doris_agent.memory.facts import with_effect
from doris_agent.memory.kinds import Kind
from doris_agent.memory.people import person_named
from doris_agent.memory.plan import Plan
from doris_agent.memory.plan_edit import PlanEdit
from doris_agent.memory.revision import Mishap, Revision, revise
from doris_agent.policy.brief import Brief
from doris_agent.policy.memory_requests import changes_in, pieces_within_reach
from doris_agent.policy.moving import move_for
from doris_agent.policy.other_plans import with_the_other_plans
from doris_agent.policy.shopping_list import with_purchases_marked
from doris_agent.policy.situation import Situation
from doris_agent.policy.terms import as_far_as_it_may_be_kept, pieces_meant, with_the_terms_of
from doris_agent.policy.withdrawals import Withdrawals, withdrawals_in
from doris_agent.text import one_line

_MOST_PURCHASES_SOUGHT = 6


@dataclass(frozen=True, eq=False)
class Decision:
    brief: Brief
    before: Situation
    after: Situation  # With the facts, the plans and the limits that the brief leads to.
    revision: Revision  # What is to be saved of the facts.
    came_from: Plan  # Its plan as that was stored; for a new one, the plan that was left.
    withdrawals: Withdrawals
    mishaps: frozenset[Mishap] = frozenset()

    @property
    def try_ons_allowed(self) -> int:
        """How many new try-ons this turn may make."""
        would_be_unasked = self.after.tries_on_only_when_asked and not self.brief.wants_try_on
        return 0 if would_be_unasked else self.brief.try_ons

    @property
    def has_moved(self) -> bool:
        return self.after.plan.id != self.before.plan.id

    @property
    def has_resumed(self) -> bool:
        """Whether the conversation has turned to a plan that was there before."""
        return (
            self.has_moved
            and self.came_from.id == self.after.plan.id
            and not self.came_from.is_blank
        )

    @property
    def plan_edits(self) -> list[PlanEdit]:
        """What is to be saved of the plans. One that is picked up becomes the newest."""
        edits = []
        for recap in self.after.plans:
            plan = recap.plan
            before = self.before.plan_with_id(plan.id)
            is_picked_up = self.has_resumed and plan.id == self.after.plan.id
            is_cancelled = before in self.withdrawals.plans
            if (plan != before or is_picked_up) and not is_cancelled:
                edits.append(PlanEdit(before, plan))
        return edits

    @property
    def plans_with_other_spending(self) -> list[Plan]:
        """Those with a total budget, against which it counts a purchase or a return off a list."""
        plans = [recap.plan for recap in self.after.plans]
        return [
            plan
            for plan in plans
            if plan.left_of_the_total(self.after.facts) != plan.left_of_the_total(self.before.facts)
        ]

    @cached_property
    def _changes_said(self) -> list[Change]:
        return [change for change in self.brief.memory if change.was_said_in(self.before.message)]

    @property
    def subject_to_forget(self) -> str:
        """In the reader's words. It is empty if they ask to forget none."""
        subjects = [change for change in self._changes_said if change.kind == "subject"]
        return one_line("; ".join(change.value or change.quote for change in subjects), 200)

    @property
    def unmatched_purchases(self) -> list[str]:
        """Their words for the pieces that they say they bought, where no card matches."""
        return self._unmatched(Kind.BOUGHT)[:_MOST_PURCHASES_SOUGHT]

    @property
    def may_mean_the_wardrobe(self) -> bool:
        """Whether they say that a piece is gone, and no card or fact says which."""
        return bool(self._unmatched(Kind.GONE))

    def _unmatched(self, kind: Kind) -> list[str]:
        stated = [*self.revision.added, *self.revision.repeated]
        words = [fact.value for fact in stated if fact.kind == kind and not fact.items]
        return [each for each in words if named_by(each).piece]

    def erasure_asked(self, *, firmly: bool = False) -> Erasure | None:
        """The narrower one, if both are. Any mention is worth a question; a `forget` is firm."""
        kinds = {
            change.kind for change in self._changes_said if change.stance == "forget" or not firmly
        }
        if "conversation" in kinds:
            return "conversation"
        return "everything" if "everything" in kinds else None


def decide(situation: Situation, brief: Brief, sought: Sequence[Item] = ()) -> Decision:
    """`sought` is what the shop and the wardrobe have for pieces that match no card."""
    if brief.needs_care:  # Such a message sets no fact or limit, and gets no try-on.
        subjects = [change for change in brief.memory if change.kind == "subject"]
        brief = Brief(budget="same", try_ons=0, needs_care=True, memory=subjects)

    changes, not_made = changes_in(brief, situation)
    withdrawals = withdrawals_in(changes, situation)
    after = withdrawals.applied_to(situation)

    move = move_for(brief, _wearer_named(brief, situation), after)
    after = replace(after.with_plan(move.plan), plan_id=move.plan.id)

    pieces = pieces_within_reach(situation, after, sought)
    revision = revise(situation.facts, withdrawals.about_facts, situation.message, pieces)
    if situation.is_kept_apart:
        revision = revision.unquoted()

    asked_for = with_the_terms_of(brief, move.plan, revision, pieces)
    plan, not_kept = as_far_as_it_may_be_kept(asked_for, move.plan, after)
    after, not_changed = with_the_other_plans(brief, after.with_plan(plan))
    after = replace(
        with_purchases_marked(after, revision),
        facts=revision.facts,
        conversation=_next_conversation(situation, brief, revision),
        allowed=tuple(brief.allowed),
        pieces_before=tuple(item for recap in situation.plans for item in recap.plan.pieces),
        insisted_on=tuple(words for words in brief.insists_on if not pieces_meant(words, pieces)),
    )
    mishaps = revision.mishaps | not_made | withdrawals.mishaps | not_kept | not_changed
    return Decision(brief, situation, after, revision, move.came_from, withdrawals, mishaps)


def _wearer_named(brief: Brief, situation: Situation) -> str | None:
    if not brief.wearer:
        return None
    return person_named(brief.wearer, situation.people, situation.message.profile)


def _next_conversation(situation: Situation, brief: Brief, revision: Revision) -> Conversation:
    conversation = replace(situation.conversation, asked_to_erase=None)
    if situation.past and situation.past[-1].day != situation.message.day:
        conversation = replace(conversation, priced=())
    if brief.try_on_rule == "lifted" or with_effect(revision.forgotten, "holds back try-ons"):
        return replace(conversation, try_on_only_when_asked=False)
    if brief.try_on_rule == "only_when_asked":
        return replace(conversation, try_on_only_when_asked=True)
    return conversation
