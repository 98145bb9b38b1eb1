"""Basic mode's fixed lines, and the one that fits a message when there is nothing to show."""

from pathlib import Path

import yaml

from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Reason
from doris_agent.catalog.wording import priced
from doris_agent.memory.plan import Plan
from doris_agent.policy.decision import Decision
from doris_agent.rules.parse import Parse

_FILE = yaml.safe_load(Path(__file__).with_name("lines.yaml").read_bytes())
LINES: dict[str, str] = _FILE["lines"]
TALK: dict[str, str] = _FILE["talk"]
_BECAUSE: dict[Reason, str] = _FILE["because"]


def why_not(item: Item, reason: Reason | None) -> str:
    """With no reason against the piece itself, it was a total budget that had no room for it."""
    return f"Deixei de fora {priced([item])}, porque {_BECAUSE[reason or 'over budget']}."


def stock_line(decision: Decision, parsed: Parse) -> str:
    """What changed is told from the decision, since a model may have understood more or less."""
    if decision.brief.budget == "lifted":
        return LINES["lifted"]
    if decision.brief.try_on_rule == "only_when_asked":
        return LINES["try_on_rule"]
    if parsed.of_kind("drop", "done"):
        return LINES["dropped"]
    has_new_terms = _terms(decision.after.plan) != _terms(decision.before.plan)
    if decision.brief.amount or has_new_terms:
        return LINES["agreed"]
    fitting = (line for signal, line in TALK.items() if parsed.has(signal))
    return next(fitting, LINES["not_understood"])


def _terms(plan: Plan) -> tuple[object, ...]:
    return plan.budget, plan.avoid, plan.wearer, plan.cut, plan.notes
