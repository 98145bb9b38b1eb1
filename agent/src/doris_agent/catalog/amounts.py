"""The check on amounts: Doris gives none that she cannot account for."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import combinations, product

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import NUMBER, amount_of, with_digits
from doris_agent.catalog.traits import Traits, traits
from doris_agent.catalog.vocabulary import scan, terms_in
from doris_agent.text import fold, stems

_AMOUNT = re.compile(
    r"(?P<hedge>\b(?:uns|quase|cerca de|volta de|torno de|menos de|mais de|about|around|under) )?"
    r"(?P<lead>(?:r?\$|\bbrl) ?|\b(?:custam?|(?:sai|saem) (?:por|a)) (?:(?:so|apenas) )?)?"
    rf"(?P<number>{NUMBER})"
    r"(?P<unit> ?(?:reais|real|brl|contos?)\b)?"
    r"(?P<no_money> ?(?:%|x\b|vezes))?"
)
_ROUNDING = Decimal("0.05")
_MOST_SUMMED = 8  # Among many more, nearly any amount would be some sum.
_QUANTITIES = (1, 2, 3, 4)


def amounts_in(sentence: str) -> list[tuple[Decimal, Decimal]]:
    """The amounts of money in a sentence, each with how far off it may be: "uns R$ 250"."""
    found = []
    for match in _AMOUNT.finditer(fold(with_digits(sentence))):
        if _is_money(match):
            amount = amount_of(match["number"])
            leeway = amount * _ROUNDING if match["hedge"] else Decimal(0)
            found.append((amount, leeway))
    return found


def unaccounted(
    sentence: str, at_hand: Sequence[Item], earlier: Collection[Item], figures: Collection[Decimal]
) -> Decimal | None:
    """The first amount that is no price, no figure of the person's, and no sum or difference.

    Any of the pieces `at_hand` may be added up; the `earlier` ones count one at a time.
    """
    said = amounts_in(sentence)
    if not said:
        return None
    possible = _possible(at_hand, earlier, figures)
    for amount, leeway in said:
        if all(abs(amount - other) > leeway for other in possible):
            return amount
    return None


def _is_money(match: re.Match[str]) -> bool:
    if match["no_money"]:
        return False
    has_cents = re.search(r"\d\d[.,]\d\d$", match["number"])  # 1,60 is a height.
    return bool(match["lead"] or match["unit"] or has_cents)


def _possible(
    at_hand: Sequence[Item], earlier: Collection[Item], figures: Collection[Decimal]
) -> set[Decimal]:
    prices = [item.price for item in dict.fromkeys(at_hand) if item.price]
    earlier_prices = [item.price for item in earlier if item.price]
    known = {*prices, *figures, *earlier_prices}
    totals = _totals(prices)
    change = {abs(figure - total) for figure, total in product(figures, totals)}
    pairs = [(one, other) for one, other in product([*prices, *figures], known) if one != other]
    sums = {one + other for one, other in pairs}
    differences = {abs(one - other) for one, other in pairs}
    return known | totals | change | sums | differences


def _totals(prices: Sequence[Decimal]) -> set[Decimal]:
    """What any group of these pieces costs, or a few of the same one."""
    totals = {price * quantity for price, quantity in product(prices, _QUANTITIES)}
    summed = prices[:_MOST_SUMMED]
    for size in range(2, len(summed) + 1):
        totals |= {sum(group, Decimal(0)) for group in combinations(summed, size)}
    return totals


def named_in(text: str, items: Collection[Item]) -> list[Item]:
    """The products that the text speaks of, by their kind or their name, the likeliest first."""
    said = Traits(terms_in(scan(text)), stems(text))
    clues = {item: _clues_to(item, said) for item in items if item.price}

    def is_outdone(item: Item) -> bool:
        # "A camisa de linho branca" does not name every shirt.
        return any(clues[item] < other for other in clues.values())

    named = [item for item in clues if clues[item] and not is_outdone(item)]
    return sorted(named, key=lambda item: -len(clues[item]))


def _clues_to(item: Item, said: Traits) -> frozenset[object]:
    """The words and terms that point to the item. None do if it is said to be another colour."""
    own = traits(item)
    name = stems(item.name)
    is_named_in_full = name <= said.words
    if said.differs_from(own, "colour") and not is_named_in_full:
        return frozenset()
    return (said.words & name) | own.families.intersection(said.terms)
