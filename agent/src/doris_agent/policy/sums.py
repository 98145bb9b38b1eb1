"""The amounts that Doris may give: prices, the person's figures, and what code can work out."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import chain, combinations

from doris_agent.catalog.amounts import Amount, amounts_in
from doris_agent.catalog.item import Item, total_price
from doris_agent.catalog.money import brl
from doris_agent.catalog.naming import Mention, phrases_in
from doris_agent.catalog.wording import times
from doris_agent.policy.ledger import Ledger, total_of
from doris_agent.policy.passage import Passage
from doris_agent.policy.totals import Totals
from doris_agent.text import fold

_NEW_CLAUSE = re.compile(r";|, (?:e|ja) |\b(?:mas|enquanto) ")
# In "pagou R$ 199 na saia e faltam R$ 458", the skirt has no part in the second amount.
_OF_THE_AMOUNT_BEFORE = re.compile(r"^ (?:em|[nd][ao]s?|pel[ao]s?) [^,]*(?:,| e) ")
_OF_ANOTHER = re.compile(
    r"\b(?:outr[ao]|tambem|aquel[ae]|anterior|antes|ontem|versao|pass(?:a|am|ou)\b|acima|fora"
    r"|estour|mais (?:car|barat|em conta)|a partir|vao de|variam|other)"
)
_VOUCHER = re.compile(r"\b(?:vale|voucher|cupom|credito|desconto|premio|saldo|bolso)")


@dataclass(frozen=True, eq=False)
class Sums:
    """The check on one sentence's amounts."""

    passage: Passage

    def wrong_amount(self) -> str | None:
        """Tells the stylist of the first one, with the sums that it most likely meant."""
        words = ""  # Those since the last amount that had to be worked out.
        costs: list[Decimal] = []  # The amounts among those words, budgets aside.
        added_up: set[Decimal] = set()  # The sums that the sentence has spelled out.
        for amount in amounts_in(self.passage.sentence):
            words += _OF_THE_AMOUNT_BEFORE.sub(" ", amount.lead)
            if self._is_a_price(amount) or self._is_a_line(amount) or self._is_their_figure(amount):
                if amount.value not in self._ledger.budgets:
                    costs.append(amount.value)
                if amount.is_what_it_costs and amount.tail.startswith(" e "):
                    words = ""  # "A saia sai por R$ 199 e as camisetas dão…"
                continue
            clause = _NEW_CLAUSE.split(words)[-1]
            totals = Totals(clause, self.passage)
            if self._adds_up(amount, costs, words):
                added_up.add(amount.value)
            elif not (
                amount.is_among(totals) or self._is_a_difference(amount, {*totals, *added_up})
            ):
                why = f"{brl(amount.value)} is no price of that piece, figure of theirs or true sum"
                return "; ".join([why, *self._right_sums(clause)])
            words = ""
            costs = []
        return None

    def _adds_up(self, amount: Amount, costs: Sequence[Decimal], words: str) -> bool:
        """Whether it is the sum of the costs just given, with one for each piece that is named.

        So a cost that only the person knows, such as another shop's price, can be in a total.
        """
        pieces = [mention for mention in self.passage.mentions(words) if mention.is_sure]
        return len(costs) >= max(len(pieces), 2) and amount.value == sum(costs)

    @property
    def _ledger(self) -> Ledger:
        return self.passage.ledger

    # Prices

    def _is_a_price(self, amount: Amount) -> bool:
        return any(map(self._may_be_spoken_of, self._costing(amount)))

    def _costing(self, amount: Amount) -> list[Item]:
        ledger = self._ledger
        if amount.leeway:
            near = [price for price in ledger.products_by_price if amount.is_among([price])]
            return [item for price in near for item in ledger.products_by_price[price]]
        return ledger.products_by_price.get(amount.value, [])

    def _is_a_line(self, amount: Amount) -> bool:
        """Whether it is what the one piece beside it comes to: "2 camisetas (R$ 119,80)"."""
        for words in (amount.lead, amount.tail):
            match self.passage.mentions(words):
                case [mention]:
                    costs = (self.passage.costs_of(item, mention.count) for item in mention.pieces)
                    if any(map(amount.is_among, costs)):
                        return True
        return False

    def _may_be_spoken_of(self, item: Item) -> bool:
        """Beside a card, another piece's price is taken for the card's unless the words say not."""
        ledger = self._ledger
        if item in ledger.of_this_answer:
            return True
        phrases = phrases_in(self.passage.sentence)
        is_hinted_at = any(phrase.may_mean(item) for phrase in phrases)
        if is_hinted_at and item.id in ledger.listed_or_bought:
            return True
        if ledger.selection.cards and not self._speaks_of_another:
            return item in self._named
        if is_hinted_at or not any(phrase.said.piece for phrase in phrases):
            return True
        return item in _pieces_in(self.passage.mentions(*self.passage.nearby))

    @cached_property
    def _speaks_of_another(self) -> bool:
        return bool(_OF_ANOTHER.search(fold(self.passage.sentence)))

    @cached_property
    def _named(self) -> list[Item]:
        """The pieces that the sentence names; if it names none for sure, those named nearby."""
        mentions = self.passage.mentions(self.passage.sentence)
        if not any(mention.is_sure for mention in mentions):
            mentions = self.passage.mentions(*self.passage.nearby)
        return _pieces_in(mentions)

    # The person's figures

    def _is_their_figure(self, amount: Amount) -> bool:
        ledger = self._ledger
        if amount.is_among(ledger.budgets):
            return not amount.is_what_it_costs
        figures = (ledger.own_figures, ledger.remembered_figures, ledger.all_budgets_together)
        return any(map(amount.is_among, figures))

    # Differences

    def _is_a_difference(self, amount: Amount, totals: Collection[Decimal]) -> bool:
        """What is left or lacking of their money, or how much dearer one piece is."""
        ledger = self._ledger
        costs = {*totals, *self._prices_in_play}
        vouchers = ledger.own_figures - ledger.budgets
        if amount.is_what_it_costs:  # A voucher lowers what they pay, and nothing else does.
            has_a_voucher = _VOUCHER.search(fold(" ".join(self.passage.nearby)))
            return bool(has_a_voucher) and amount.is_among(_gaps(vouchers, costs))
        return amount.is_among(
            chain(
                _gaps(ledger.budgets | vouchers, costs),
                _gaps(ledger.budgets, [*map(total_of, ledger.lists_and_purchases)]),
                _gaps_among(self._prices_in_play),
                _gaps_among(ledger.budgets),
                ledger.left_of_all_totals,
                self._changes_of_price(),
            )
        )

    @cached_property
    def _prices_in_play(self) -> set[Decimal]:
        """Those of the pieces in sight, and of those that were just named or priced."""
        passage = self.passage
        just_said = [*passage.earlier[-1:], passage.sentence]
        amounts = [amount for text in just_said for amount in amounts_in(text)]
        priced = [item for amount in amounts for item in self._costing(amount)]
        pieces = [*self._ledger.in_sight, *self._named, *priced]
        return set(map(self._ledger.price_of, pieces))

    def _changes_of_price(self) -> Iterator[Decimal]:
        ledger = self._ledger
        before = ledger.rack.situation.plan
        for item in (*ledger.in_sight, *self._named):
            yield from _gaps_among(ledger.prices[item.id])
        yield from _gaps_among({ledger.plan.list_total, before.list_total})
        if ledger.selection.outfit and before.outfit:
            yield abs(total_price(ledger.selection.outfit) - total_price(before.outfit))

    # What the stylist is told

    def _right_sums(self, clause: str) -> Iterator[str]:
        ledger = self._ledger
        situation = ledger.rack.situation
        plan = ledger.plan
        counts = self._likeliest_pieces(clause)
        prices = {item: ledger.price_of(item) for item in counts}
        total = sum((prices[item] * count for item, count in counts.items()), Decimal(0))
        if counts:
            terms = [times(n, f"{item.id} {brl(prices[item])}") for item, n in counts.items()]
            yield f"{' + '.join(terms)} = {brl(total)}"
        if plan.listed:
            yield f"the list is {brl(plan.list_total)}, with {brl(plan.still_to_pay)} still to pay"
        if situation.spent:
            yield f"they have spent {brl(situation.spent)} in all"

        left = plan.left_of_the_total(situation.facts)
        if left is not None:
            yield f"after its list and purchases, this plan's total has {brl(left)} left"
            new = [item for item in counts if item.id not in ledger.listed_or_bought]
            if cost := sum(prices[item] * counts[item] for item in new):
                yield f"after those too, it has {brl(left - cost)} left"

    def _likeliest_pieces(self, clause: str) -> dict[Item, int]:
        """With the quantity of each."""
        passage = self.passage
        ledger = self._ledger
        pieces = ledger.of_this_answer or ledger.in_sight
        for text in (clause, *passage.earlier[-1:], passage.asked[0]):
            if named := [each.pieces[0] for each in passage.mentions(text) if each.is_sure]:
                pieces = named
                break
        usual = max(passage.loose_counts, default=1) if len(pieces) == 1 else 1
        return {item: passage.counts.get(item.id, usual) for item in pieces}


def _pieces_in(mentions: Iterable[Mention]) -> list[Item]:
    return [item for mention in mentions for item in mention.pieces]


def _gaps(figures: Iterable[Decimal], costs: Collection[Decimal]) -> Iterator[Decimal]:
    return (abs(figure - cost) for figure in figures for cost in costs)


def _gaps_among(amounts: Collection[Decimal]) -> Iterator[Decimal]:
    return (abs(one - other) for one, other in combinations(amounts, 2))
