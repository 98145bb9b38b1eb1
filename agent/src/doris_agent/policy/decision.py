"""`decide`: from a situation and its brief to all that binds the rest of the turn.

The brief is the last word. Code checks that a quote is in the message, and reads no more of it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import named_by, traits
from doris_agent.memory.changes import Change, Pieces, piece_meant
from doris_agent.memory.conversation import Conversation, Erasure
from doris_agent.memory.facts import Fact, with_effect
from doris_agent.memory.kinds import Kind
from doris_agent.memory.people import person_named
from doris_agent.memory.plan import MOST_AVOIDED, MOST_NOTES, MOST_PLANS, Plan
from doris_agent.memory.plan_edit import PlanEdit
from doris_agent.memory.revision import MOST_CHANGES, Mishap, Revision, revise
from doris_agent.policy.brief import Brief
from doris_agent.policy.moving import move_for
from doris_agent.policy.shopping_list import with_purchases_marked
from doris_agent.policy.situation import Situation
from doris_agent.policy.terms import pieces_meant, with_the_terms_of
from doris_agent.policy.withdrawals import Withdrawals, withdrawals_in
from doris_agent.text import excerpt, one_line

_MOST_PURCHASES_SOUGHT = 6
_IN_THEIR_OWN_WORDS = (Kind.NOTE, Kind.RULE)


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

    changes = [*_changes_to_keep(brief, situation), *_bringing_back(brief, situation)]
    withdrawals = withdrawals_in(changes, situation)
    after = withdrawals.applied_to(situation)

    move = move_for(brief, _wearer_named(brief, situation), after)
    after = replace(after.with_plan(move.plan), plan_id=move.plan.id)

    pieces = _pieces(situation, after, sought)
    revision = _revised(situation, withdrawals.about_facts, pieces)
    asked_for = with_the_terms_of(brief, move.plan, revision, pieces)
    plan, not_kept = _as_far_as_it_may_be_kept(asked_for, move.plan, after)
    after = replace(
        with_purchases_marked(after.with_plan(plan), revision),
        facts=revision.facts,
        conversation=_next_conversation(situation, brief, revision),
        allowed=tuple(brief.allowed),
        insisted_on=tuple(words for words in brief.insists_on if not pieces_meant(words, pieces)),
    )
    mishaps = {*_changes_dropped(brief, situation), *withdrawals.mishaps, *not_kept}
    return Decision(
        brief, situation, after, revision, move.came_from, withdrawals, revision.mishaps | mishaps
    )


def _wearer_named(brief: Brief, situation: Situation) -> str | None:
    if not brief.wearer:
        return None
    return person_named(brief.wearer, situation.people, situation.message.profile)


# The changes to the facts


def _changes_to_keep(brief: Brief, situation: Situation) -> Iterator[Change]:
    for change in brief.memory[:MOST_CHANGES]:
        only_names_the_plan = change.kind == "plan" and change.stance != "forget" and brief.new_plan
        if not (only_names_the_plan or _must_stay_in_this_chat(change, situation)):
            about = person_named(change.about, situation.people, situation.message.profile)
            yield change.model_copy(update={"about": about})


def _changes_dropped(brief: Brief, situation: Situation) -> Iterator[Mishap]:
    if len(brief.memory) > MOST_CHANGES:
        yield "unclear"
    if any(_must_stay_in_this_chat(change, situation) for change in brief.memory):
        yield "kept apart"


def _must_stay_in_this_chat(change: Change, situation: Situation) -> bool:
    is_free_text = change.kind in _IN_THEIR_OWN_WORDS and change.stance != "forget"
    return situation.is_kept_apart and is_free_text


def _bringing_back(brief: Brief, situation: Situation) -> Iterator[Change]:
    """Whoever asks for a piece that was taken to be gone still has it."""
    not_of_the_plan = [words for words in brief.allowed if words not in situation.plan.avoid]
    asked_for = [*brief.insists_on, *not_of_the_plan]
    if not asked_for:
        return
    numbered = dict(enumerate(situation.numbered, 1))
    ids = {item.id for number, item in numbered.items() if str(number) in asked_for}
    for number, fact in enumerate(situation.facts, 1):
        if fact.kind == Kind.GONE and _is_asked_for(fact, asked_for, ids):
            quote = situation.message.text
            yield Change(kind=Kind.GONE, stance="forget", quote=quote, replaces=number)


def _is_asked_for(gone: Fact, phrases: Sequence[str], ids: set[str]) -> bool:
    garments = [garment for garment in map(piece_meant, phrases) if garment.piece]
    if not gone.items:
        return any(piece_meant(gone.value).describes(garment) for garment in garments)
    (item,) = gone.items
    is_described = any(garment.describes(traits(item)) for garment in garments)
    return item.kind == "owned" and (item.id in ids or is_described)


def _pieces(before: Situation, after: Situation, sought: Sequence[Item]) -> Pieces:
    on_this_list = [entry.item for entry in after.plan.listed]
    on_any_list = [entry.item for recap in after.plans for entry in recap.plan.listed]
    in_this_chat = list(before.conversation.items.values())
    bought = [item for purchase in before.purchases for item in purchase.items]
    return Pieces(
        numbered=before.numbered,
        in_sight=list(dict.fromkeys([*before.in_sight, *after.recap.items.values()])),
        on_screen=after.on_screen,
        elsewhere=(on_this_list, in_this_chat, on_any_list, before.numbered, bought, sought),
        wardrobe=[item for item in sought if item.kind == "owned"],
    )


def _revised(situation: Situation, changes: Sequence[Change], pieces: Pieces) -> Revision:
    revision = revise(situation.facts, changes, situation.message, pieces)
    return revision.unquoted() if situation.is_kept_apart else revision


# The plan and the conversation


def _as_far_as_it_may_be_kept(
    plan: Plan, before: Plan, situation: Situation
) -> tuple[Plan, set[Mishap]]:
    """Returns the plan, less what may not be stored, and why that was left out."""
    why: set[Mishap] = set()
    if situation.is_kept_apart:
        if plan.name != before.name:
            why.add("kept apart")
        plan = replace(plan, name=before.name, notes=before.notes)
    if plan.is_lasting and not before.is_lasting and situation.lasting_plans >= MOST_PLANS:
        why.add("too many plans")
        plan = replace(plan, name="")
    if len(plan.notes) > MOST_NOTES or len(plan.avoid) > MOST_AVOIDED:
        why.add("plan full")
        plan = replace(plan, notes=plan.notes[:MOST_NOTES], avoid=plan.avoid[:MOST_AVOIDED])
    if plan.budget != before.budget:
        may_be_quoted = plan.budget and not situation.is_kept_apart
        words = excerpt(situation.message.text, 200) if may_be_quoted else ""
        plan = replace(plan, budget_set_by=words)
    return plan, why


def _next_conversation(situation: Situation, brief: Brief, revision: Revision) -> Conversation:
    conversation = replace(situation.conversation, asked_to_erase=None)
    if situation.past and situation.past[-1].day != situation.message.day:
        conversation = replace(conversation, priced=())
    if brief.try_on_rule == "lifted" or with_effect(revision.forgotten, "holds back try-ons"):
        return replace(conversation, try_on_only_when_asked=False)
    if brief.try_on_rule == "only_when_asked":
        return replace(conversation, try_on_only_when_asked=True)
    return conversation
