"""A sentence of Doris's, and the words around it that may say which pieces it is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from doris_agent.catalog.item import Item
from doris_agent.catalog.naming import Mention, phrases_in
from doris_agent.policy.ledger import Ledger


@dataclass(frozen=True, eq=False)
class Passage:
    sentence: str
    earlier: Sequence[str]  # The reply's sentences before it.
    ledger: Ledger

    @cached_property
    def asked(self) -> list[str]:
        """Their message, and the one before it."""
        situation = self.ledger.rack.situation
        messages = [situation.message.text, *(turn.message for turn in situation.past[-1:])]
        return [text[:600] for text in messages]

    @cached_property
    def nearby(self) -> list[str]:
        return [self.sentence, *self.earlier[-1:], *self.asked]

    def mentions(self, *texts: str) -> list[Mention]:
        """One for each piece, in order. The last quantity given for it stands."""
        by_piece: dict[Item, Mention] = {}
        for text in texts:
            for mention in self.ledger.names.mentions_in(text):
                known = by_piece.get(mention.pieces[0])
                if known is None or mention.count or (mention.is_sure and not known.count):
                    by_piece[mention.pieces[0]] = mention
        return list(by_piece.values())

    @cached_property
    def loose_counts(self) -> set[int]:
        phrases = [phrase for text in self.nearby for phrase in phrases_in(text)]
        return {phrase.loose_count for phrase in phrases if phrase.loose_count > 1}

    @cached_property
    def counts(self) -> dict[str, int]:
        """The quantities that were given for pieces, by id."""
        mentions = self.mentions(*reversed(self.nearby))
        return {item.id: each.count for each in mentions if each.count for item in each.pieces}

    def costs_of(self, item: Item, count: int) -> set[Decimal]:
        """What the piece may come to. With no count, it is one given nearby, or a list's."""
        ledger = self.ledger
        if count:
            return {price * count for price in ledger.prices[item.id]}
        quantities = {self.counts.get(item.id, 1), *self.loose_counts}
        costs = {price * quantity for price in ledger.prices[item.id] for quantity in quantities}
        return costs | {each[item.id] for each in ledger.lists_and_purchases if item.id in each}
