"""What a message takes back of the plans: a whole one, or one of its notes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from doris_agent.memory.changes import Change
from doris_agent.memory.kinds import Kind
from doris_agent.memory.plan import Plan
from doris_agent.memory.revision import Mishap
from doris_agent.policy.situation import PlanNote, Situation
from doris_agent.text import contains, fold


@dataclass
class Withdrawals:
    plans: list[Plan] = field(default_factory=list)
    notes: list[PlanNote] = field(default_factory=list)
    about_facts: list[Change] = field(default_factory=list)  # The changes that are left.
    mishaps: set[Mishap] = field(default_factory=set)

    def applied_to(self, situation: Situation) -> Situation:
        for plan_id, text in self.notes:
            plan = situation.plan_with_id(plan_id)
            notes = tuple(note for note in plan.notes if note != text)
            situation = situation.with_plan(replace(plan, notes=notes))
        for plan in self.plans:
            situation = situation.without_plan(plan)
        return situation


def withdrawals_in(changes: Sequence[Change], situation: Situation) -> Withdrawals:
    found = Withdrawals()
    for change in changes:
        if change.kind == "plan":
            _take_a_plan(found, change, situation)
            continue
        notes = _notes_meant(change, situation) if change.was_said_in(situation.message) else []
        found.notes += notes
        if not (notes and change.stance == "forget"):
            found.about_facts.append(change)
    return found


def _take_a_plan(found: Withdrawals, change: Change, situation: Situation) -> None:
    if change.stance != "forget" or not change.was_said_in(situation.message):
        found.mishaps.add("unclear")
    elif plan := _plan_meant(change, situation):
        found.plans.append(plan)
    else:
        found.mishaps.add("unknown")


def _plan_meant(change: Change, situation: Situation) -> Plan | None:
    number = int(change.value[:6]) if change.value.isdecimal() else 0
    if numbered := situation.plan_numbered(change.replaces or number):
        return numbered
    plans = [recap.plan for recap in situation.plans if recap.plan.name]
    named = [plan for plan in plans if fold(plan.name) == fold(change.value)]
    return named[0] if len(named) == 1 else None


def _notes_meant(change: Change, situation: Situation) -> list[PlanNote]:
    """The note with that number; or, with no number, the one note that has those words."""
    if note := situation.notes.get(change.replaces):
        return [note]
    if (change.kind, change.stance, change.replaces) != (Kind.NOTE, "forget", 0):
        return []
    if any(fold(fact.value) == fold(change.value) for fact in situation.facts):
        return []
    worded = [note for note in situation.notes.values() if contains(note.text, change.value)]
    return worded if len(worded) == 1 else []
