"""What a brief does to the conversation's budget."""

from decimal import Decimal

from doris_agent.catalog.money import Budget, numbers_in
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.in_force import usual_budget
from doris_agent.memory.revision import Revision
from doris_agent.policy.brief import Brief


def next_budget(
    brief: Brief, before: Conversation, revision: Revision, message: str
) -> Budget | None:
    """None means that the remembered budget applies, and `Budget()` that they lifted it."""
    usual = usual_budget(revision.facts)
    in_force = before.budget or usual
    amount = _if_grounded(brief.amount, before, in_force, message)
    floor = _if_grounded(brief.floor, before, in_force, message)

    gives_way = _gives_way_to_a_new_usual(in_force, usual, revision)
    if gives_way:
        in_force = usual

    if brief.budget in ("piece", "total") and amount:
        budget = _with_floor(Budget(amount, is_total=brief.budget == "total"), floor, message)
    elif brief.budget == "lifted":
        return Budget(floor=floor)
    elif brief.budget == "usual":
        budget = _with_floor(usual, floor, message)
    elif floor:
        budget = _with_floor(in_force, floor, message)
    else:
        return None if gives_way else before.budget
    return None if budget == usual else budget


def figures_in(text: str) -> list[Decimal]:
    """The numbers that are large enough to be money."""
    return [number for number in numbers_in(text) if number >= 10]


def _if_grounded(
    amount: Decimal | None, before: Conversation, in_force: Budget, message: str
) -> Decimal | None:
    """Drops an amount that came from nowhere, as a weak reader's do.

    Any number at hand is enough, since the reader may have worked it out: "3 de 200", "o dobro".
    """
    if not amount:
        return None
    known = {*before.figures, *(card.price for card in before.cards.values())}
    can_be_worked_out = numbers_in(message) or in_force.ceiling or in_force.floor
    return round(amount, 2) if can_be_worked_out or amount in known else None


def _with_floor(budget: Budget, floor: Decimal | None, message: str) -> Budget:
    """A floor above the ceiling would let nothing pass, so one of the two must give way."""
    if not (floor and budget.ceiling and floor > budget.ceiling):
        return Budget(budget.ceiling, floor, budget.is_total)
    ceiling_was_just_stated = budget.ceiling in numbers_in(message)
    if ceiling_was_just_stated:
        return Budget(budget.ceiling, None, budget.is_total)
    return Budget(floor=floor)


def _gives_way_to_a_new_usual(in_force: Budget, usual: Budget, revision: Revision) -> bool:
    """A ceiling that has just been remembered takes the place of a looser one for each piece."""
    if not any(fact.kind == "budget" for fact in revision.added):
        return False
    if not in_force.ceiling:
        return True
    return not in_force.is_total and in_force.ceiling >= (usual.ceiling or 0)
