"""What purchases, a reply and today's prices do to a plan's list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from doris_agent.catalog.item import Item
from doris_agent.memory.facts import Fact, with_effect
from doris_agent.memory.plan import Listed, Plan
from doris_agent.memory.revision import Revision
from doris_agent.policy.situation import Situation


@dataclass(frozen=True)
class Wanted:
    """How many of a piece a plan's list is to have."""

    plan_id: str
    item: Item
    quantity: int


def with_the_wanted(plan: Plan, wanted: Sequence[Wanted]) -> Plan:
    for each in wanted:
        if each.plan_id == plan.id:
            entry = plan.on_the_list(each.item.id) or Listed(each.item.to_keep())
            plan = plan.with_on_the_list(entry.with_quantity(each.quantity))
    return plan


def at_todays_prices(plan: Plan, today: Mapping[str, Item]) -> Plan:
    def repriced(item: Item) -> Item:
        price = today.get(item.id, item).price
        return item.model_copy(update={"price": price}) if item.price and price else item

    return replace(
        plan,
        listed=tuple(replace(entry, item=repriced(entry.item)) for entry in plan.listed),
        outfit=tuple(map(repriced, plan.outfit)),
    )


def with_purchases_marked(situation: Situation, revision: Revision) -> Situation:
    """Marks each new purchase on one list, which grows if they bought more. A return unmarks."""
    had = _purchases([*revision.replaced, *revision.forgotten])
    has = _purchases([*revision.added, *revision.repeated])
    gone = with_effect(revision.added, "takes a piece away")
    given_away = {item.id for fact in gone for item in fact.items}  # They still paid for those.
    for item_id in sorted({*had, *has} - given_away):
        situation = _marked(situation, item_id, had.get(item_id), has.get(item_id))
    return situation


def _purchases(facts: Sequence[Fact]) -> dict[str, Fact]:
    bought = with_effect(facts, "makes a piece theirs")
    return {item.id: fact for fact in bought for item in fact.items}


def _marked(situation: Situation, item_id: str, had: Fact | None, has: Fact | None) -> Situation:
    more = (has.quantity if has else 0) - (had.quantity if had else 0)
    dearer = (has.spent if has else Decimal(0)) - (had.spent if had else Decimal(0))
    its_plans = [situation.plan_with_id(fact.plan_id) for fact in (has, had) if fact]
    for plan in (*its_plans, situation.plan, *(recap.plan for recap in situation.plans)):
        entry = plan.on_the_list(item_id)
        if entry is None:
            continue
        bought = max(entry.bought + more, 0)
        if has and bought == has.quantity:  # The list has the whole purchase.
            paid = has.spent
        elif bought:
            paid = max(entry.paid + dearer, Decimal(0))
        else:
            paid = Decimal(0)
        marked = replace(entry, quantity=max(entry.quantity, bought), bought=bought, paid=paid)
        if marked != entry:
            return situation.with_plan(plan.with_on_the_list(marked))
    return situation
