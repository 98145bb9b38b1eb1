"""What the reader and the stylist are both told: the day, the limits and the facts."""

from collections.abc import Callable, Iterator

from doris_agent.agent.context.fences import within
from doris_agent.memory.facts import Fact
from doris_agent.memory.relevance import most_relevant_first
from doris_agent.policy.situation import Situation

_WEEKDAYS = ("segunda", "terça", "quarta", "quinta", "sexta", "sábado", "domingo")
_MEMORY_CHARACTERS = 2000


def today(situation: Situation) -> str:
    day = situation.message.day
    return f"{_WEEKDAYS[day.weekday()]}, {day}"


def limits(situation: Situation) -> dict[str, object]:
    return {
        "budget": _budget(situation),
        "avoid": situation.plan.avoid,
        "wearer": situation.plan.wearer,
        "cut": situation.limits.cut or situation.plan.cut,
        "try_on": "only when they ask for it" if situation.tries_on_only_when_asked else None,
    }


def memory(situation: Situation, line: Callable[[int, Fact], str]) -> dict[str, object]:
    """The facts that bear on the message, each worded by `line` from its number."""
    if not situation.is_memory_readable:
        return {"memory": "DOWN: it cannot be read now"}
    fitting = within(_MEMORY_CHARACTERS, _numbered_lines(situation, line))
    listed = [text for _, text in sorted(fitting)]
    return {
        "memory": listed or "empty",
        "more_facts_not_listed": len(situation.facts) - len(listed),
    }


def _numbered_lines(
    situation: Situation, line: Callable[[int, Fact], str]
) -> Iterator[tuple[int, str]]:
    for position in most_relevant_first(situation.facts, situation.topic, situation.plan.wearer):
        yield position, line(position + 1, situation.facts[position])


def _budget(situation: Situation) -> str | None:
    budget = situation.limits.budget
    if situation.plan.budget is not None:
        return str(budget)
    return f"{budget} (the remembered one)" if budget.ceiling else None
