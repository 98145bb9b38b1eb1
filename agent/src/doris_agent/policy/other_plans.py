"""What a message does to plans other than the one that its conversation is on."""

from dataclasses import replace

from doris_agent.memory.changes import Pieces
from doris_agent.memory.people import person_named
from doris_agent.memory.plan import Plan
from doris_agent.memory.revision import Mishap, Revision
from doris_agent.policy.brief import Brief, OtherPlan
from doris_agent.policy.situation import Situation
from doris_agent.policy.terms import as_far_as_it_may_be_kept, with_the_terms_of
from doris_agent.text import fold

_MOST_IN_A_MESSAGE = 10


def with_the_other_plans(brief: Brief, situation: Situation) -> tuple[Situation, set[Mishap]]:
    """Starts, renames or changes each. Also returns why any change was not made."""
    mishaps: set[Mishap] = {"unclear"} if brief.other_plans[_MOST_IN_A_MESSAGE:] else set()
    for place, other in enumerate(brief.other_plans[:_MOST_IN_A_MESSAGE], 1):
        before = _plan_meant(other, place, situation)
        terms = other.as_a_brief()
        if before is None or terms.lacks_its_amount:
            mishaps.add("unclear")
        if before is None:
            continue
        named = replace(before, name=other.name or before.name)
        asked_for = with_the_terms_of(terms, named, Revision(situation.facts), Pieces())
        plan, not_kept = as_far_as_it_may_be_kept(asked_for, before, situation)
        mishaps |= not_kept
        is_new = situation.plan_with_id(plan.id).is_blank
        if plan.name or not is_new:  # With no name and no talk, nothing could reach it.
            situation = situation.with_plan(plan)
    return situation, mishaps


def _plan_meant(other: OtherPlan, place: int, situation: Situation) -> Plan | None:
    """The one with that number or that name, or else a new one."""
    numbered = situation.plan_numbered(other.number)
    if numbered or not other.name:
        return numbered
    for recap in situation.plans:
        if fold(recap.plan.name) == fold(other.name):
            return recap.plan
    message = situation.message
    wearer = person_named(other.wearer, situation.people, message.profile)
    return replace(Plan.started_by(message, place), wearer=wearer)
