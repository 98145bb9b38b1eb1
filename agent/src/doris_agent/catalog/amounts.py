"""The amounts of money in a sentence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from doris_agent.catalog.money import NUMBER, amount_of, numbers_in, with_digits
from doris_agent.text import fold

_AMOUNT = re.compile(
    r"(?P<hedge>\b(?:uns|quase|cerca de|volta de|torno de|menos de|mais de|about|around|under) )?"
    r"(?P<costs>\b(?:custam?|(?:sai|saem) (?:por|a)|ficam? por) (?:(?:so|apenas) )?)?"
    r"(?P<sign>(?:r?\$|\bbrl) ?)?"
    rf"(?P<number>{NUMBER})"
    r"(?P<unit> ?(?:reais|real|brl|contos?)\b)?"
    r"(?P<no_money> ?(?:%|x\b|vezes))?"
)
_COMPARISON = re.compile(r" ?(?:a )?(?:mais|menos|acima|abaixo|alem|de diferenca)\b")
_ROUNDING = Decimal("0.05")


@dataclass(frozen=True)
class Amount:
    value: Decimal
    leeway: Decimal  # How far off it may be: "uns R$ 250".
    is_what_it_costs: bool  # "Sai por R$ 159" is no difference, and no change from a budget.
    lead: str  # The words since the amount before it, folded.
    tail: str  # Those up to the next.

    def is_among(self, others: Iterable[Decimal]) -> bool:
        return any(abs(self.value - other) <= self.leeway for other in others)


@lru_cache(maxsize=512)  # A reply is read again for each sentence that streams in.
def amounts_in(text: str) -> tuple[Amount, ...]:
    folded = fold(with_digits(text))
    matches = list(filter(_is_money, _AMOUNT.finditer(folded)))
    starts = [0, *(match.end() for match in matches)]
    ends = [*(match.start("number") for match in matches), len(folded)]
    between = [folded[start:end] for start, end in zip(starts, ends, strict=True)]

    amounts = []
    for match, (lead, tail) in zip(matches, pairwise(between), strict=True):
        value = amount_of(match["number"])
        leeway = value * _ROUNDING if match["hedge"] else Decimal(0)
        is_a_price = bool(match["costs"]) and not _COMPARISON.match(tail)
        amounts.append(Amount(value, leeway, is_a_price, lead, tail))
    return tuple(amounts)


def _is_money(match: re.Match[str]) -> bool:
    if match["no_money"]:
        return False
    has_cents = re.search(r"\d\d[.,]\d\d$", match["number"])  # 1,60 is a height.
    return bool(match["costs"] or match["sign"] or match["unit"] or has_cents)


def figures_in(texts: Iterable[str]) -> set[Decimal]:
    """The numbers that are large enough to be money."""
    return {number for text in texts for number in _numbers_in(text[:1000]) if number >= 10}


_numbers_in = lru_cache(maxsize=512)(numbers_in)
