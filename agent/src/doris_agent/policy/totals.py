"""The totals that a sentence can mean, going by the pieces that it names.

A total is of a whole: the pieces named, or a basket with those put in or taken out. It is never
of just any few pieces, or a sum that forgot one would pass.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import combinations, islice

from doris_agent.catalog.naming import Mention
from doris_agent.catalog.traits import traits
from doris_agent.policy.ledger import Basket, Ledger, total_of
from doris_agent.policy.passage import Passage
from doris_agent.text import fold

_MOST_ALIKE = 4  # Of the pieces that one phrase can mean.
_MOST_TOTALS = 200  # Of one reading. Among many more, nearly any amount would be some total.
_ZERO = Decimal(0)
_LEAVING_OUT = re.compile(
    r"\b(?:sem|tir\w+|fora|menos|troc\w+|lugar|vez d[eao]s?|inves|ou|devol\w+|so|saiu|without)\b"
)
_MORE_OF_IT = re.compile(r"\b(?:mais (?:um|dois|duas|tres|\d)|outr[ao])")
_ORDINAL = re.compile(r"\b(?:primeir|segund|terceir|ultim)[ao]\b")
_THEY_COME_TO = re.compile(r"\b(?:dao|saem|somam|ficam|custam|totalizam)\b")
_AND_MORE = re.compile(r"\b(?:com|mais|el[ae]s?|ess[ae]s?|tudo|look|lista|conjunto)\b")


@dataclass(frozen=True, eq=False)
class Totals:
    """For one amount. `clause` has the words that lead up to it."""

    clause: str
    passage: Passage

    def __iter__(self) -> Iterator[Decimal]:
        """The likeliest come first, so that a right total is cheap to confirm."""
        if self._names_them_all:
            yield from self._with(self._named, {})
            # "As duas camisas" may be two of one, or the two that a list has.
            pieces = sum(mention.count or 1 for mention in self._named)
            lists = self._ledger.lists_and_purchases
            yield from (total_of(basket) for basket in lists if len(basket) == pieces)
            return
        for mentions in self._readings():
            for basket in self._baskets_for(mentions):
                yield from self._with(mentions, basket)
        if not any(map(self._must_count, self._named)):
            yield from self._of_pieces_unnamed()

    @property
    def _ledger(self) -> Ledger:
        return self.passage.ledger

    @cached_property
    def _named(self) -> list[Mention]:
        return self.passage.mentions(self.clause)

    @cached_property
    def _names_them_all(self) -> bool:
        """As in "a camisa e a saia dão", and not in "com a camisa e a saia, o look dá"."""
        is_plain = _THEY_COME_TO.search(self.clause) and not _AND_MORE.search(self.clause)
        are_several = sum(mention.count or 1 for mention in self._named if mention.is_sure) > 1
        return bool(is_plain and are_several)

    @cached_property
    def _may_leave_out(self) -> bool:
        return bool(_LEAVING_OUT.search(fold(self.passage.sentence)))

    def _readings(self) -> Iterator[list[Mention]]:
        """The clause's pieces: alone, then with those that the words around it name."""
        passage = self.passage
        yield self._named
        for around in (
            [passage.sentence],
            passage.earlier[-1:],
            passage.asked[:1],
            passage.asked[1:],
            [*passage.earlier, passage.sentence],
        ):
            mentions = passage.mentions(*around, self.clause)
            if mentions != self._named:
                yield mentions

    def _baskets_for(self, mentions: Sequence[Mention]) -> Iterator[Basket]:
        """What the pieces may be added to, or taken from."""
        ledger = self._ledger
        yield {}
        yield from ledger.baskets
        if not mentions:
            return
        for item in ledger.in_sight:  # "Com a saia, ela dá…"
            yield {item.id: ledger.price_of(item)}

        # One piece may take the place of another of its kind.
        slots = {traits(mention.pieces[0]).slot for mention in self._named}
        named = {item.id for mention in mentions for item in mention.pieces}
        for item in ledger.in_sight:
            if item.id not in named and traits(item).slot in slots:
                for basket in ledger.baskets:
                    yield {key: cost for key, cost in basket.items() if key != item.id}

    def _with(self, mentions: Sequence[Mention], basket: Basket) -> set[Decimal]:
        totals = {total_of(basket)}
        for mention in mentions:
            changes = self._changes_by(mention, basket)
            totals = {total + change for total in totals for change in changes}
            if len(totals) > _MOST_TOTALS:
                return set()
        return {total for total in totals if total > 0}

    def _changes_by(self, mention: Mention, basket: Basket) -> set[Decimal]:
        """What naming a piece may do to a basket's total."""
        changes = set() if self._must_count(mention) else {_ZERO}
        for item in mention.pieces[:_MOST_ALIKE]:
            held = basket.get(item.id, _ZERO)
            costs = self.passage.costs_of(item, mention.count)
            changes |= {cost - held for cost in costs}
            if held and _MORE_OF_IT.search(self.clause):
                changes |= costs
            if held and self._may_leave_out:
                changes |= {-held, *(-cost for cost in costs)}
        return changes

    def _must_count(self, mention: Mention) -> bool:
        """A piece that they have not seen may be named in passing: "pra usar com tênis"."""
        is_at_hand = mention.pieces[0].id in self._ledger.at_hand
        is_meant = is_at_hand or bool(mention.count) or self._names_them_all
        return mention.is_sure and is_meant and not self._may_leave_out

    def _of_pieces_unnamed(self) -> Iterator[Decimal]:
        """Serves "três dessas", "as duas mais baratas" and "a primeira com a terceira"."""
        prices = [self._ledger.price_of(item) for item in self._ledger.in_sight]
        for count in self.passage.loose_counts:
            yield from (price * count for price in prices)
        for count in {*self.passage.loose_counts, len(_ORDINAL.findall(self.clause))} - {0}:
            for few in islice(combinations(prices, count), _MOST_TOTALS):
                yield sum(few, _ZERO)
