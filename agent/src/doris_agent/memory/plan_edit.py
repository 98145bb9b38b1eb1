"""One turn's change to a plan, applied to the plan as it is stored by then.

Another conversation may have changed it meanwhile. What only one of them touched is kept, and
where both touched one piece or limit, the later message wins.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from doris_agent.memory.plan import Listed, Plan

Value = TypeVar("Value")
Claim = Callable[[str], bool]  # Takes a part for this edit, unless a later message changed it.


@dataclass(frozen=True)
class Restated:
    """What a message asks for outright. It wins over an earlier one even if it was so already."""

    budget: bool = False
    avoid: frozenset[str] = frozenset()  # Words to avoid, or to allow.
    quantities: frozenset[str] = frozenset()  # Ids of pieces on the list.


@dataclass(frozen=True)
class PlanEdit:
    before: Plan
    after: Plan
    restated: Restated = Restated()

    def applied_to(self, stored: Plan, claim: Claim) -> Plan:
        before = self.before
        after = self.after

        def value(part: str, read: Callable[[Plan], Value], *, is_restated: bool = False) -> Value:
            is_changed = read(before) != read(after) or is_restated
            return read(after if is_changed and claim(part) else stored)

        def entries(
            part: str,
            read: Callable[[Plan], Sequence[Value]],
            key: Callable[[Value], str] = str,
            restated: Collection[str] = (),
        ) -> tuple[Value, ...]:
            had = set(map(key, read(before)))
            has = {key(entry): entry for entry in read(after)}
            touched = {*(had ^ has.keys()), *restated}
            won = {name for name in touched if claim(f"{part} {name}")}
            removed = won - has.keys()
            added = {name: entry for name, entry in has.items() if name in won}
            merged = {key(entry): entry for entry in read(stored)} | added
            return tuple(entry for name, entry in merged.items() if name not in removed)

        return Plan(
            id=stored.id,
            name=value("name", lambda plan: plan.name),
            day=value("day", lambda plan: plan.day),
            wearer=value("wearer", lambda plan: plan.wearer),
            cut=value("cut", lambda plan: plan.cut),
            budget=value("budget", lambda plan: plan.budget, is_restated=self.restated.budget),
            budget_set_by=value(
                "budget", lambda plan: plan.budget_set_by, is_restated=self.restated.budget
            ),
            avoid=entries("avoid", lambda plan: plan.avoid, restated=self.restated.avoid),
            turned_down=entries("turned down", lambda plan: plan.turned_down, lambda item: item.id),
            freed=entries("freed", lambda plan: plan.freed),
            notes=entries("note", lambda plan: plan.notes),
            shown=entries("shown", lambda plan: plan.shown),
            outfit=value("outfit", lambda plan: plan.outfit),
            listed=self._list_applied_to(stored, claim),
        )

    def _list_applied_to(self, stored: Plan, claim: Claim) -> tuple[Listed, ...]:
        touched = {entry.item.id: entry.item for entry in (*self.before.listed, *self.after.listed)}
        for item in touched.values():
            absent = Listed(item, quantity=0)
            old = self.before.on_the_list(item.id) or absent
            new = self.after.on_the_list(item.id) or absent
            entry = stored.on_the_list(item.id) or absent
            if new.item != old.item:
                entry = replace(entry, item=new.item)
            if (new.bought, new.paid) != (old.bought, old.paid) and claim(f"bought {item.id}"):
                entry = replace(entry, bought=new.bought, paid=new.paid)
            is_counted = new.quantity != old.quantity or item.id in self.restated.quantities
            is_counted_anew = is_counted and claim(f"quantity {item.id}")
            quantity = new.quantity if is_counted_anew else entry.quantity
            stored = stored.with_on_the_list(entry.with_quantity(quantity))
        return stored.listed
