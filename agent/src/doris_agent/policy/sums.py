"""The amounts that Doris may give: prices, the person's figures, and what code can work out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from doris_agent.catalog.amounts import (
    Amount,
    amounts_in,
    counts_in,
    figures_in,
    hinted_at,
    named_in,
)
from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.wording import times
from doris_agent.memory.plan import Plan
from doris_agent.policy.decision import Decision
from doris_agent.policy.rack import Rack
from doris_agent.policy.selection import Selection
from doris_agent.policy.shopping_list import at_todays_prices, with_the_wanted

_MOST_SUMS = 4000  # Among many more, nearly any amount would be some sum.
_MOST_NAMED = 8
_ZERO = Decimal(0)


@dataclass(frozen=True, eq=False)
class Sums:
    """For one sentence of a reply."""

    sentence: str
    earlier: Sequence[str]  # The reply's sentences before it.
    selection: Selection
    decision: Decision
    rack: Rack

    def wrong_amount(self) -> Decimal | None:
        for amount in amounts_in(self.sentence):
            if not self._accounts_for(amount):
                return amount.value
        return None

    def _accounts_for(self, amount: Amount) -> bool:
        """The cheap tests come first, since most amounts are a card's price."""
        if amount.is_among(item.price for item in self.selection.cards if item.price):
            return True
        if amount.is_among(self._quoted) or amount.is_among(self._totals):
            return True
        # "Sai por R$ 50" may follow from a voucher of theirs, but never from their budget.
        if amount.is_among(_gaps(self._own_figures - self._budgets, self._totals)):
            return True
        if amount.is_what_it_costs:
            return False
        return amount.is_among(_gaps(self._budgets, self._totals)) or amount.is_among(self._margins)

    def right_ones(self) -> str:
        """The sums that the stylist most likely meant."""
        sums = []
        if pieces := dict.fromkeys(self._spoken_of or self._of_this_answer, 1) | self._counted:
            terms = [times(count, brl(item.price or _ZERO)) for item, count in pieces.items()]
            total = sum(((item.price or _ZERO) * count for item, count in pieces.items()), _ZERO)
            sums.append(f"{' + '.join(terms)} = {brl(total)}")
        plan = self._plan
        if plan.listed:
            sums.append(
                f"the list is {brl(plan.list_total)}, {brl(plan.still_to_pay)} still to pay"
            )
        if spent := self.rack.situation.spent:
            sums.append(f"they have spent {brl(spent)}")
        budget = self.rack.situation.limits.budget
        if budget.is_total and budget.ceiling and (used := plan.list_total or spent):
            sums.append(f"that leaves {brl(budget.ceiling - used)} of their total")
        return "; ".join(sums)

    # The pieces

    @cached_property
    def _plan(self) -> Plan:
        """As this reply leaves it."""
        return with_the_wanted(self._plans[0], self.selection.for_the_list)

    @cached_property
    def _plans(self) -> list[Plan]:
        situation = self.rack.situation
        plans = [situation.plan, *(recap.plan for recap in situation.plans if recap.plan.listed)]
        return [at_todays_prices(plan, self.rack.found.products) for plan in plans]

    @cached_property
    def _products(self) -> dict[str, Item]:
        """Every piece with a price, those that they have bought too."""
        bought = [item for purchase in self.rack.situation.purchases for item in purchase.items]
        pieces = [*bought, *self.rack.from_other_days.values(), *self.rack.showable.values()]
        return {item.id: item for item in pieces if item.price} | dict(self.rack.found.products)

    @cached_property
    def _of_this_answer(self) -> list[Item]:
        selection = self.selection
        for_the_list = [wanted.item for wanted in selection.for_the_list]
        pieces = [*selection.cards, *selection.outfit, *for_the_list]
        return [item for item in dict.fromkeys(pieces) if item.price]

    @cached_property
    def _spoken_of(self) -> list[Item]:
        """The pieces that the reply names or prices, or that their message names."""
        products = self._products.values()
        so_far = " ".join([*self.earlier, self.sentence])
        prices = {amount.value for amount in amounts_in(so_far)}
        named = self._named_in(self.sentence) + self._named_in(" ".join(self.earlier[-1:]))[:2]
        priced = [item for item in hinted_at(so_far, products) if item.price in prices]
        asked_about = self._named_in(self.rack.situation.message.text[:600])
        return list(dict.fromkeys([*priced, *(named or asked_about)]))[:_MOST_NAMED]

    def _named_in(self, text: str) -> list[Item]:
        on_the_list = [entry.item for entry in self._plan.listed]
        at_hand = {item.id for item in (*self._of_this_answer, *on_the_list)}
        return named_in(text, self._products.values(), at_hand)

    @cached_property
    def _in_sight(self) -> list[Item]:
        situation = self.rack.situation
        lately_shown = list(situation.conversation.cards.values())[:-7:-1]
        pieces = [*situation.plan.outfit, *situation.on_screen, *lately_shown]
        today = [self.rack.known.get(item.id, item) for item in pieces]
        every = dict.fromkeys([*self._of_this_answer, *self._spoken_of, *today])
        return list({item.id: item for item in every if item.price}.values())

    # Their quantities

    @cached_property
    def _counts(self) -> list[tuple[int, str]]:
        """Each quantity in the reply or their last two messages, with the words that follow it."""
        situation = self.rack.situation
        messages = [turn.message for turn in situation.past[-1:]] + [situation.message.text]
        texts = [*(text[:600] for text in messages), *self.earlier, self.sentence]
        return [count for text in texts for count in counts_in(text)]

    @cached_property
    def _counted(self) -> dict[Item, int]:
        """The pieces that a quantity stands before: "5 camisetas"."""
        counted = {}
        for count, words in self._counts:
            for item in self._named_in(words)[:1]:
                counted[item] = count
        return counted

    def _costs_of(self, item: Item) -> set[Decimal]:
        """What the piece may count for in a sum."""
        quantities = {1, *(count for count, _ in self._counts[-4:])}
        quantities.update(count for each, count in self._counted.items() if each.id == item.id)
        costs = {(item.price or _ZERO) * quantity for quantity in quantities}
        for plan in (self._plan, *self._plans):
            if entry := plan.on_the_list(item.id):
                costs |= {entry.cost, entry.to_pay, entry.paid}
        for purchase in self.rack.situation.purchases:
            if item.id in [each.id for each in purchase.items]:
                costs.add(purchase.spent)
        return costs

    # What follows from them

    @cached_property
    def _totals(self) -> set[Decimal]:
        """What any group of these pieces costs; a list or the purchases, give or take a piece."""
        groups = {_ZERO}
        for item in self._in_sight:
            costs = self._costs_of(item)
            if len(groups) < _MOST_SUMS:
                groups |= {group + cost for group in groups for cost in costs}
            groups |= costs

        situation = self.rack.situation
        wholes = {situation.spent, self._plan.still_to_pay + situation.spent}
        for plan in (self._plan, *self._plans):
            wholes |= {plan.list_total, plan.still_to_pay, plan.list_total - plan.still_to_pay}
        wholes.add(sum((plan.still_to_pay for plan in _each_once(self._plans)), _ZERO))
        pieces = [*self._of_this_answer, *self._spoken_of]
        one_more = {cost for item in pieces for cost in self._costs_of(item)}
        one_more.add(sum((item.price or _ZERO for item in self._of_this_answer), _ZERO))
        wholes.discard(_ZERO)
        with_or_without = {
            whole + sign * cost for whole in wholes for cost in one_more for sign in (1, -1)
        }
        lines = {cost for entry in self._plan.listed for cost in (entry.cost, entry.to_pay)}
        return (groups | wholes | with_or_without | lines) - {_ZERO}

    @cached_property
    def _margins(self) -> set[Decimal]:
        """How much dearer one of these pieces is than another, or than it was."""
        margins = {abs(one - other) for one, other in combinations(_prices(self._in_sight), 2)}
        for item in self._in_sight:
            if before := self.rack.from_other_days.get(item.id):
                margins.add(abs((before.price or _ZERO) - (item.price or _ZERO)))
        return margins | set(_gaps(self._budgets, self._budgets))

    @cached_property
    def _budgets(self) -> set[Decimal]:
        budgets = [self.decision.before.limits.budget, self.rack.situation.limits.budget]
        budgets += [recap.plan.budget for recap in self.rack.situation.plans if recap.plan.budget]
        return {amount for budget in budgets for amount in (budget.ceiling, budget.floor) if amount}

    @cached_property
    def _own_figures(self) -> set[Decimal]:
        """The numbers that they have given lately, such as a voucher's."""
        situation = self.rack.situation
        messages = [situation.message.text, *(turn.message for turn in situation.past)]
        return figures_in([*messages, *situation.plan.notes])

    @cached_property
    def _quoted(self) -> set[Decimal]:
        """The amounts that may be repeated as they are."""
        rack = self.rack
        situation = rack.situation
        left_out = filter(rack.refusal, rack.found.products.values())
        seen = [*situation.conversation.items.values(), *rack.from_other_days.values()]
        today = [rack.known[item.id] for item in seen]
        amounts = {*_prices([*self._in_sight, *left_out, *seen, *today]), *self._budgets}
        for purchase in situation.purchases:
            amounts |= {purchase.spent, round(purchase.spent / purchase.quantity, 2)}

        words = [fact.in_words() for fact in situation.facts if not fact.items][-40:]
        for recap in (*situation.plans, *(rack.found.recalled or ())):
            words += [*recap.plan.notes, *(turn.message for turn in recap.turns)]
            told = [turn for turn in recap.turns if turn.id in recap.matched]
            amounts.update(each.value for turn in told for each in amounts_in(turn.answer))
        return amounts | self._own_figures | figures_in(words)


def _prices(items: Collection[Item]) -> list[Decimal]:
    return [item.price for item in items if item.price]


def _each_once(plans: Sequence[Plan]) -> Collection[Plan]:
    return {plan.id: plan for plan in plans}.values()


def _gaps(figures: Collection[Decimal], totals: Collection[Decimal]) -> Iterator[Decimal]:
    return (abs(figure - total) for figure in figures for total in totals)
