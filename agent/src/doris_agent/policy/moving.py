"""Which plan a message is about. Moving on never harms the plan that is left."""

from dataclasses import dataclass, replace

from doris_agent.catalog.money import Budget
from doris_agent.memory.plan import Plan
from doris_agent.policy.brief import Brief, PassingBrief
from doris_agent.policy.situation import Situation
from doris_agent.text import fold


@dataclass(frozen=True)
class Move:
    plan: Plan  # The one to which the brief's terms will be applied.
    came_from: Plan  # Itself as it was stored, or else the one whose limits it takes over.


def move_for(brief: Brief, wearer: str | None, situation: Situation) -> Move:
    """`wearer` is the one that the brief names, if it names one."""
    move = _move_meant(brief, wearer, situation)
    if isinstance(brief, PassingBrief) and move.plan.is_lasting:
        return _to_another(move.plan, brief, wearer, situation)
    return move


def _move_meant(brief: Brief, wearer: str | None, situation: Situation) -> Move:
    current = situation.plan
    if resumed := _resumed(brief, wearer, situation):
        if _is_another(wearer, resumed):
            return _to_another(resumed, brief, wearer, situation)
        return Move(_with_the_limits_just_set(resumed, brief, situation), resumed)

    has_another_wearer = _is_another(wearer, current)
    if has_another_wearer and not brief.new_plan:
        for plan in situation.plans_of_this_chat:
            if not _is_another(wearer, plan):
                return Move(plan, plan)

    needs_its_own_name = bool(brief.new_plan) and current.is_lasting
    if has_another_wearer or needs_its_own_name or brief.budget == "usual":
        return _to_another(current, brief, wearer, situation)
    return Move(current, current)


def _is_another(wearer: str | None, plan: Plan) -> bool:
    return wearer is not None and fold(wearer) != fold(plan.wearer)


def _resumed(brief: Brief, wearer: str | None, situation: Situation) -> Plan | None:
    if numbered := situation.plan_numbered(brief.resumes):
        return numbered
    for recap in situation.plans:
        has_that_name = brief.new_plan and fold(recap.plan.name) == fold(brief.new_plan)
        if has_that_name and not _is_another(wearer, recap.plan):
            return recap.plan
    return None


def _to_another(left: Plan, brief: Brief, wearer: str | None, situation: Situation) -> Move:
    """The new plan takes over the limits in force, so a reader's mistake loosens none."""
    plan = replace(Plan.started_by(situation.message), avoid=left.avoid)
    if brief.budget != "usual":
        plan = replace(plan, budget=left.budget, budget_set_by=left.budget_set_by)
    if _is_another(wearer, left):
        return Move(replace(plan, wearer=wearer or ""), left)
    return Move(replace(plan, wearer=left.wearer, cut=left.cut, turned_down=left.turned_down), left)


def _with_the_limits_just_set(resumed: Plan, brief: Brief, situation: Situation) -> Plan:
    """Serves "nada de preto", and only then "é pro casamento"."""
    current = situation.plan
    is_a_preamble = not current.is_lasting and situation.began_in_this_chat(current)
    is_for_the_same_wearer = not _is_another(current.wearer, resumed)
    if not (is_a_preamble and is_for_the_same_wearer) or brief.budget == "usual":
        return resumed

    plan = replace(
        resumed,
        avoid=tuple(dict.fromkeys([*resumed.avoid, *current.avoid])),
        turned_down=tuple(dict.fromkeys([*resumed.turned_down, *current.turned_down])),
    )
    budget = _tighter(resumed.budget, current.budget)
    if budget == resumed.budget:
        return plan
    return replace(plan, budget=budget, budget_set_by=current.budget_set_by)


def _tighter(stored: Budget | None, just_set: Budget | None) -> Budget | None:
    """The stored budget gives way only to one that lets nothing more through."""
    if not (just_set and just_set.ceiling):
        return stored
    if stored is None:
        return just_set
    is_lower = stored.ceiling is None or just_set.ceiling < stored.ceiling
    if not is_lower or (stored.is_total and not just_set.is_total):
        return stored
    floor = max(filter(None, (stored.floor, just_set.floor)), default=None)
    return stored if floor and floor > just_set.ceiling else replace(just_set, floor=floor)
