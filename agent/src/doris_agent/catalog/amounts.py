"""The check on amounts: Doris gives none that she cannot account for."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import combinations, product

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import NUMBER, amount_of, with_digits
from doris_agent.catalog.traits import traits
from doris_agent.catalog.vocabulary import scan, terms_in
from doris_agent.text import fold, stems

_AMOUNT = re.compile(
    rf"(?P<hedge>\b(?:uns|quase|cerca de|volta de|torno de|menos de|mais de|about|around|under) )?"
    rf"(?P<lead>(?:r?\$|\bbrl) ?|\b(?:custam?|(?:sai|saem) (?:por|a)) (?:(?:so|apenas) )?)?"
    rf"(?P<number>{NUMBER})(?P<unit> ?(?:reais|real|brl|contos?)\b)?(?P<no_money> ?(?:%|x\b|vezes))?"
)
_MOST_SUMMED = 8  # Among many more, nearly any amount would be some sum.


def amounts_in(sentence: str) -> list[tuple[Decimal, Decimal]]:
    """Each with how far off it may be: "uns R$ 250" is rounded."""
    found = [match for match in _AMOUNT.finditer(fold(with_digits(sentence))) if _is_money(match)]
    return [
        (amount := amount_of(match["number"]), amount / 20 * bool(match["hedge"]))
        for match in found
    ]


def unaccounted(
    sentence: str, at_hand: Sequence[Item], earlier: Collection[Item], figures: Collection[Decimal]
) -> Decimal | None:
    """The first amount that is no price, no figure of the person's, and no sum or difference of those.

    Any of the pieces `at_hand` may be added up; the `earlier` ones count one at a time.
    """
    possible = _possible(at_hand, earlier, figures)
    return next(
        (
            said
            for said, leeway in amounts_in(sentence)
            if all(abs(said - p) > leeway for p in possible)
        ),
        None,
    )


def _is_money(match: re.Match[str]) -> bool:
    has_cents = re.search(r"\d\d[.,]\d\d$", match["number"])  # 1,60 is a height.
    return bool(match["lead"] or match["unit"] or has_cents) and not match["no_money"]


def _possible(
    at_hand: Sequence[Item], earlier: Collection[Item], figures: Collection[Decimal]
) -> set[Decimal]:
    prices = [item.price for item in dict.fromkeys(at_hand) if item.price]
    summed = prices[:_MOST_SUMMED]
    totals = {
        sum(group, Decimal(0))
        for size in range(len(summed))
        for group in combinations(summed, size + 1)
    }
    totals |= {price * count for price in prices for count in (1, 2, 3, 4)}
    known = {*prices, *figures, *(item.price for item in earlier if item.price)}
    pairs = {
        each
        for a, b in product([*prices, *figures], known)
        if a != b
        for each in (a + b, abs(a - b))
    }
    return known | totals | pairs | {abs(figure - total) for figure in figures for total in totals}


def named_in(text: str, items: Collection[Item]) -> list[Item]:
    """The products that the text speaks of, by their kind or words of their name, and in no other colour."""
    terms, words = terms_in(scan(text)), stems(text)

    def mentioned(item: Item) -> frozenset[object]:
        own = traits(item)
        colours = [a.overlaps(b) for a in terms for b in own.terms if a.kind == b.kind == "colour"]
        is_another_colour = colours and not any(colours) and not stems(item.name) <= words
        return (
            frozenset()
            if is_another_colour
            else (words & stems(item.name)) | (own.families & set(terms))
        )

    mentions = {item: said for item in items if item.price and (said := mentioned(item))}
    # "A camisa de linho branca" does not name every shirt.
    named = [
        item
        for item, said in mentions.items()
        if not any(said < other for other in mentions.values())
    ]
    return sorted(named, key=lambda item: -len(mentions[item]))
