"""What a brief does to its plan's terms. Each stays until a field of a brief changes it."""

from collections.abc import Sequence
from dataclasses import replace

from doris_agent.catalog.item import Item, total_price
from doris_agent.catalog.money import Budget
from doris_agent.catalog.traits import named_by, traits
from doris_agent.memory.changes import Pieces
from doris_agent.memory.conversation import MOST_CARDS_KEPT, both_ends
from doris_agent.memory.facts import with_effect
from doris_agent.memory.in_force import tastes_of, usual_budget
from doris_agent.memory.plan import MOST_AVOIDED, MOST_NOTES, MOST_PLANS, Plan
from doris_agent.memory.revision import Mishap, Revision
from doris_agent.policy.brief import Brief
from doris_agent.policy.situation import Situation
from doris_agent.text import excerpt


def with_the_terms_of(brief: Brief, plan: Plan, revision: Revision, pieces: Pieces) -> Plan:
    plan = replace(
        plan,
        name=plan.name or brief.new_plan,
        day=brief.plan_day or plan.day,
        notes=tuple(dict.fromkeys([*plan.notes, *brief.notes])),
    )
    plan = _with_budget(plan, brief, revision)
    plan = _with_cut(plan, brief, revision)
    plan = _with_avoided(plan, brief, revision)
    return _with_verdicts(plan, brief, revision, pieces)


def as_far_as_it_may_be_kept(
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


def _with_budget(plan: Plan, brief: Brief, revision: Revision) -> Plan:
    budget = _next_budget(plan, brief, revision)
    return plan if budget == plan.budget else replace(plan, budget=budget, freed=())


def _next_budget(plan: Plan, brief: Brief, revision: Revision) -> Budget | None:
    """None means that the remembered budget applies, and `Budget()` that they lifted it."""
    usual = usual_budget(revision.facts)
    is_the_usual_new = bool(with_effect(revision.added, "sets the ceiling", about=""))
    own = None if is_the_usual_new and _is_looser(plan.budget, usual) else plan.budget
    in_force = own or usual

    # A floor that reaches the ceiling would let nothing pass, so the older of the two gives way.
    if brief.budget in ("piece", "total") and brief.amount:
        floor = brief.floor or in_force.floor
        has_room = floor is not None and floor < brief.amount
        return Budget(brief.amount, floor if has_room else None, brief.budget == "total")
    if brief.budget == "lifted":
        return Budget(floor=brief.floor)
    if brief.floor and in_force.ceiling and brief.floor >= in_force.ceiling:
        return Budget(floor=brief.floor)
    return replace(in_force, floor=brief.floor) if brief.floor else own


def _is_looser(budget: Budget | None, usual: Budget) -> bool:
    """A ceiling that has just been remembered takes the place of a looser one for each piece."""
    if budget is None or budget.is_total or budget.floor:
        return False
    return budget.ceiling is None or budget.ceiling >= (usual.ceiling or 0)


def _with_cut(plan: Plan, brief: Brief, revision: Revision) -> Plan:
    if brief.cut != "same":
        return replace(plan, cut=brief.cut)
    has_a_new_lasting_one = with_effect(revision.added, "sets the cut", about=plan.wearer)
    return replace(plan, cut=None) if has_a_new_lasting_one else plan


def _with_avoided(plan: Plan, brief: Brief, revision: Revision) -> Plan:
    """A dislike that this message states for good is kept once, as a fact."""
    kept = [words for words in plan.avoid if not _is_covered(words, brief.allowed)]
    tastes = tastes_of([*revision.added, *revision.repeated], plan.wearer)
    disliked = {taste.value for taste in tastes if taste.stance == "dislike"}
    new = [words for words in brief.avoid if words not in disliked]
    return replace(plan, avoid=tuple(dict.fromkeys([*kept, *new])))


def _with_verdicts(plan: Plan, brief: Brief, revision: Revision, pieces: Pieces) -> Plan:
    """Applies what they say of single pieces: those turned down, and those insisted on."""
    rejected = {item.id: item.to_keep() for item in pieces.by_number(brief.turned_down)}
    insisted = {item.id: item for entry in brief.insists_on for item in pieces_meant(entry, pieces)}
    still_down = [item for item in plan.turned_down if item.id not in {*insisted, *rejected}]
    plan = replace(
        plan,
        turned_down=both_ends([*still_down, *rejected.values()], MOST_CARDS_KEPT),
        outfit=tuple(item for item in plan.outfit if item.id not in rejected),
    )
    budget = plan.budget or usual_budget(revision.facts)
    freed = [item.id for item in insisted.values() if is_outside(budget, item, plan.outfit)]
    return replace(plan, freed=both_ends([*plan.freed, *freed], MOST_CARDS_KEPT))


def is_outside(budget: Budget, item: Item, outfit: Sequence[Item] = ()) -> bool:
    """Whether the budget has no room for the piece, so that to insist on it changes something."""
    if not item.price:
        return False
    beside_it = [other for other in outfit if budget.is_total and other.id != item.id]
    is_too_dear = budget.ceiling and total_price([item, *beside_it]) > budget.ceiling
    return bool(is_too_dear or item.price < (budget.floor or 0))


def pieces_meant(entry: str, pieces: Pieces) -> list[Item]:
    """The piece with that number, or those in sight that the words describe."""
    if entry.isdecimal():
        return pieces.by_number([int(entry[:6])])
    return [item for item in pieces.in_sight if is_one_of(item, [entry])]


def is_one_of(item: Item, phrases: Sequence[str]) -> bool:
    """Whether one of the phrases names a kind of piece, and describes this one."""
    garments = [named_by(words).garment for words in phrases]
    return any(garment.piece and garment.describes(traits(item)) for garment in garments)


def _is_covered(words: str, by: Sequence[str]) -> bool:
    return words in by or any(named_by(other).describes(named_by(words)) for other in by)
