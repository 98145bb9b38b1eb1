"""The money that code knows of when a reply comes, whatever its text says."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from doris_agent.catalog.amounts import amounts_in, figures_in
from doris_agent.catalog.item import Item
from doris_agent.catalog.naming import Names
from doris_agent.memory.facts import Fact, with_effect
from doris_agent.memory.plan import Plan
from doris_agent.policy.decision import Decision
from doris_agent.policy.rack import Rack
from doris_agent.policy.selection import Selection
from doris_agent.policy.shopping_list import at_todays_prices, with_the_wanted

Basket = Mapping[str, Decimal]  # Pieces that have a total: what each comes to, by id.
_MOST_FACTS_READ = 40


@dataclass(frozen=True, eq=False)
class Ledger:
    selection: Selection
    decision: Decision
    rack: Rack

    # The pieces

    @cached_property
    def products(self) -> dict[str, Item]:
        """Every piece with a price, at its latest. Those that they have bought too."""
        bought = [item for purchase in self.rack.situation.purchases for item in purchase.items]
        in_this_chat = self.rack.situation.conversation.items.values()
        oldest_first = [*bought, *self.rack.from_other_days.values(), *in_this_chat]
        pieces = [*oldest_first, *self.rack.found.products.values()]
        return {item.id: item for item in pieces if item.price}

    @cached_property
    def of_this_answer(self) -> list[Item]:
        selection = self.selection
        for_the_list = [wanted.item for wanted in selection.for_the_list]
        return self._priced([*selection.cards, *selection.outfit, *for_the_list])

    @cached_property
    def in_sight(self) -> list[Item]:
        """What "ela" or "as duas" can mean."""
        situation = self.rack.situation
        return self._priced([*self.of_this_answer, *situation.on_screen, *situation.plan.outfit])

    @cached_property
    def listed_or_bought(self) -> set[str]:
        listed = [entry.item for plan in self._lists for entry in plan.listed]
        bought = [item for purchase in self.rack.situation.purchases for item in purchase.items]
        return {item.id for item in (*listed, *bought)}

    @cached_property
    def at_hand(self) -> set[str]:
        return {item.id for item in self.in_sight} | self.listed_or_bought

    @cached_property
    def names(self) -> Names:
        return Names(self.products.values(), self.at_hand)

    def _priced(self, items: Iterable[Item]) -> list[Item]:
        ids = dict.fromkeys(item.id for item in items)
        return [self.products[item_id] for item_id in ids if item_id in self.products]

    @cached_property
    def prices(self) -> dict[str, set[Decimal]]:
        """What one of each piece costs, what it cost before, and what they paid for it."""
        situation = self.rack.situation
        earlier = [*self.rack.from_other_days.values(), *situation.conversation.items.values()]
        prices: dict[str, set[Decimal]] = {item_id: set() for item_id in self.products}
        for item in (*self.products.values(), *earlier):
            if item.price:
                prices[item.id].add(item.price)
        for purchase in situation.purchases:
            for item in self._priced(purchase.items):
                prices[item.id].add(round(purchase.spent / purchase.quantity, 2))
        return prices

    @cached_property
    def products_by_price(self) -> dict[Decimal, list[Item]]:
        by_price: dict[Decimal, list[Item]] = {}
        for item_id, prices in self.prices.items():
            for price in prices:
                by_price.setdefault(price, []).append(self.products[item_id])
        return by_price

    # Their totals

    @cached_property
    def plan(self) -> Plan:
        return self._as_the_reply_leaves_it(self.rack.situation.plan)

    @cached_property
    def _lists(self) -> list[Plan]:
        """This plan, then the others."""
        plans = [self._as_the_reply_leaves_it(recap.plan) for recap in self.rack.situation.plans]
        return [self.plan, *(plan for plan in plans if plan.id != self.plan.id)]

    def _as_the_reply_leaves_it(self, plan: Plan) -> Plan:
        today = at_todays_prices(plan, self.rack.found.products)
        return with_the_wanted(today, self.selection.for_the_list)

    @cached_property
    def lists_and_purchases(self) -> list[Basket]:
        """Each plan's sums, as they are and as they were; and all that they spent."""
        before = self.decision.before
        facts = self.rack.situation.facts
        baskets: list[Basket] = []
        for plan in self._lists:
            baskets += _sums_of(plan, facts)
            baskets += _sums_of(before.plan_with_id(plan.id), before.facts)
        spent = _spent_on(self.rack.situation.purchases)
        just_bought = _spent_on(self.decision.revision.added)
        return _each_once(
            *baskets,
            spent,
            just_bought,
            {"spent before this message": before.spent},
            {"spent": self.rack.situation.spent, "to pay": self.plan.still_to_pay},
            {plan.id: plan.list_total for plan in self._lists},
            {plan.id: plan.still_to_pay for plan in self._lists},
        )

    @cached_property
    def baskets(self) -> list[Basket]:
        """All that "tudo" can mean."""
        selection = self.selection
        situation = self.rack.situation
        groups = (
            selection.cards,
            selection.try_on,
            selection.outfit or situation.plan.outfit,
            self.of_this_answer,
            # New cards take the place of the old.
            () if selection.cards else situation.on_screen,
        )
        put_on_the_list = {
            wanted.item.id: self.price_of(wanted.item) * wanted.quantity
            for wanted in selection.for_the_list
        }
        shown = map(self._one_of_each, groups)
        return _each_once(*shown, put_on_the_list, *self.lists_and_purchases)

    def _one_of_each(self, items: Iterable[Item]) -> Basket:
        return {item.id: self.price_of(item) for item in self._priced(items)}

    def price_of(self, item: Item) -> Decimal:
        return self.products.get(item.id, item).price or Decimal(0)

    # The person's figures

    @cached_property
    def budgets(self) -> set[Decimal]:
        budgets = [self.decision.before.limits.budget, self.rack.situation.limits.budget]
        recaps = (*self.decision.before.plans, *self.rack.situation.plans)
        budgets += [recap.plan.budget for recap in recaps if recap.plan.budget]
        return {amount for budget in budgets for amount in (budget.ceiling, budget.floor) if amount}

    @cached_property
    def all_budgets_together(self) -> set[Decimal]:
        """The one sum, if any of their lasting plans has a ceiling."""
        plans = [recap.plan for recap in self.rack.situation.plans if recap.plan.is_lasting]
        ceilings = [plan.budget.ceiling for plan in plans if plan.budget and plan.budget.ceiling]
        return {sum(ceilings, Decimal(0))} if ceilings else set()

    @cached_property
    def left_of_all_totals(self) -> set[Decimal]:
        """The one sum, if any of their plans has a total budget."""
        lefts = [plan.left_of_the_total(self.rack.situation.facts) for plan in self._lists]
        known = [left for left in lefts if left is not None]
        return {abs(sum(known, Decimal(0)))} if known else set()

    @cached_property
    def own_figures(self) -> set[Decimal]:
        """The numbers that they have given for this purchase, such as a voucher's."""
        situation = self.rack.situation
        earlier = [turn.message for turn in (*situation.past, *situation.recap.turns)]
        return figures_in([situation.message.text, *earlier, *situation.plan.notes])

    @cached_property
    def remembered_figures(self) -> set[Decimal]:
        """Those in facts, in other plans, and in the old answers that a search brought back."""
        situation = self.rack.situation
        facts = [fact for fact in situation.facts if not fact.items][-_MOST_FACTS_READ:]
        words = [fact.in_words() for fact in facts]
        told = []
        for recap in (*situation.plans, *(self.rack.found.recalled or ())):
            words += [*recap.plan.notes, *(turn.message for turn in recap.turns)]
            told += [turn.answer for turn in recap.turns if turn.id in recap.matched]
        return figures_in(words) | {amount.value for text in told for amount in amounts_in(text)}


def _sums_of(plan: Plan, facts: Sequence[Fact]) -> list[Basket]:
    """Its list whole, the part to pay and the part paid; with its other purchases, and without."""
    whole = {entry.item.id: entry.cost for entry in plan.listed}
    to_pay = {entry.item.id: entry.to_pay for entry in plan.listed if entry.to_pay}
    paid = {entry.item.id: entry.paid for entry in plan.listed if entry.paid}
    others = _spent_on(plan.bought_off_the_list(facts))
    return [whole, to_pay, paid, others, whole | others, paid | others]


def _spent_on(facts: Iterable[Fact]) -> dict[str, Decimal]:
    purchases = with_effect(facts, "makes a piece theirs")
    return {fact.items[0].id if fact.items else fact.key: fact.spent for fact in purchases}


def total_of(basket: Basket) -> Decimal:
    return sum(basket.values(), Decimal(0))


def _each_once(*baskets: Basket) -> list[Basket]:
    distinct = {}
    for basket in baskets:
        with_a_cost = {key: cost for key, cost in basket.items() if cost}
        if with_a_cost:
            distinct[frozenset(with_a_cost.items())] = with_a_cost
    return list(distinct.values())
