"""The decision of a message that asks to forget a subject, less all that may name that subject."""

from dataclasses import replace

from doris_agent.memory.archive import Archive
from doris_agent.memory.forgetting import Forgetting
from doris_agent.memory.past import Recap
from doris_agent.policy.decision import Decision
from doris_agent.policy.situation import Situation


def unquoted(decision: Decision) -> Decision:
    """Its new facts and budgets keep no words of the message."""
    revision = decision.revision.unquoted()
    after = replace(decision.after, facts=revision.facts)
    for edit in decision.plan_edits:
        is_this_chats = edit.after.id == after.plan.id
        before = decision.came_from if is_this_chats else edit.before
        if edit.after.budget_set_by != before.budget_set_by:
            after = after.with_plan(replace(edit.after, budget_set_by=""))
    return replace(decision, revision=revision, after=after)


def yet_to_be_stored(decision: Decision) -> Archive:
    """The message's other changes, which the forgetting run reads with the rest."""
    facts = [*decision.revision.added, *decision.revision.repeated]
    return Archive(facts, [edit.after for edit in decision.plan_edits])


def after_forgetting(decision: Decision, forgetting: Forgetting) -> Decision:
    """Takes from each part what was taken from the store, so that no save writes it back."""
    revision = decision.revision
    cancelled = [forgetting.plan(plan) for plan in decision.withdrawals.plans]
    return replace(
        decision,
        before=_what_is_left(decision.before, forgetting),
        after=_what_is_left(decision.after, forgetting),
        came_from=forgetting.plan(decision.came_from),
        withdrawals=replace(decision.withdrawals, plans=cancelled),
        revision=replace(
            revision,
            facts=forgetting.facts(revision.facts),
            added=forgetting.facts(revision.added),
            repeated=forgetting.facts(revision.repeated),
            forgotten=forgetting.facts(revision.forgotten),
        ),
    )


def _what_is_left(situation: Situation, forgetting: Forgetting) -> Situation:
    def left_of(recap: Recap) -> Recap:
        turns = tuple(map(forgetting.turn, recap.turns))
        return replace(recap, plan=forgetting.plan(recap.plan), turns=turns)

    return replace(
        situation,
        facts=forgetting.facts(situation.facts),
        conversation=forgetting.conversation(situation.conversation),
        past=tuple(map(forgetting.turn, situation.past)),
        plans=tuple(map(left_of, situation.plans)),
        pieces_before=(),
    )
