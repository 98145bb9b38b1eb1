"""The budgets that a message plainly sets."""

from collections.abc import Sequence

from doris_agent.catalog.money import Budget
from doris_agent.rules.clauses import REQUESTS, Clause
from doris_agent.rules.grammar import Line
from doris_agent.rules.tokens import numbers


def budgets_in(clauses: Sequence[Clause], message: Line) -> tuple[Budget, ...]:
    is_total = bool(message.first("whole"))
    budgets = []
    for clause in clauses:
        if clause.kind in REQUESTS:
            budgets += _set_by(clause, is_total=is_total)
    return tuple(dict.fromkeys(budgets))


def _set_by(clause: Clause, *, is_total: bool) -> list[Budget]:
    line = clause.line
    if ends := numbers(line.first("range")):
        return [Budget(max(ends), min(ends), is_total)]

    amounts = line.find("money" if clause.kind == "budget" else "ceiling")
    ceilings = [numbers(found)[0] for found in amounts]
    floor = next(iter(numbers(line.first("floor"))), None)
    if floor and ceilings and floor >= min(ceilings):  # "Nada acima de 300" is a ceiling.
        floor = None

    if any(ceilings):
        return [Budget(ceiling, floor, is_total) for ceiling in ceilings if ceiling]
    return [Budget(floor=floor)] if floor else []
