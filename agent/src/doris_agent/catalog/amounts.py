"""What a sentence says of money: its amounts, its quantities, and the pieces that it names."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal

from text_to_num import alpha2digit

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import NUMBER, amount_of, numbers_in, with_digits
from doris_agent.catalog.traits import Traits, traits
from doris_agent.catalog.vocabulary import scan, terms_in
from doris_agent.text import fold, stems

_AMOUNT = re.compile(
    r"(?P<hedge>\b(?:uns|quase|cerca de|volta de|torno de|menos de|mais de|about|around|under) )?"
    r"(?P<costs>\b(?:custam?|(?:sai|saem) (?:por|a)) (?:(?:so|apenas) )?)?"
    r"(?P<sign>(?:r?\$|\bbrl) ?)?"
    rf"(?P<number>{NUMBER})"
    r"(?P<unit> ?(?:reais|real|brl|contos?)\b)?"
    r"(?P<no_money> ?(?:%|x\b|vezes))?"
)
_COMPARISON = re.compile(r" ?(?:a )?(?:mais|menos|acima|abaixo|alem|de diferenca)\b")
_COUNT = re.compile(r"(?<![\d.,$/])(?<!\$ )\b(\d\d?)(?![\d/%]|[.,]\d)(?=([^,.;:?!\d]{0,40}))")
_END_OF_A_PIECE = re.compile(r" (?:e|mais|com|ou) ")
_PAIR = re.compile(r"\b(?:1 |o )?par\b|\bdobro\b")
_ROUNDING = Decimal("0.05")


@dataclass(frozen=True)
class Amount:
    value: Decimal
    leeway: Decimal  # How far off it may be: "uns R$ 250".
    is_what_it_costs: bool  # "Sai por R$ 159" is no difference, and no change from a budget.

    def is_among(self, others: Iterable[Decimal]) -> bool:
        return any(abs(self.value - other) <= self.leeway for other in others)


def amounts_in(text: str) -> list[Amount]:
    found = []
    folded = fold(with_digits(text))
    for match in _AMOUNT.finditer(folded):
        if _is_money(match):
            value = amount_of(match["number"])
            leeway = value * _ROUNDING if match["hedge"] else Decimal(0)
            is_a_price = bool(match["costs"]) and not _COMPARISON.match(folded, match.end())
            found.append(Amount(value, leeway, is_a_price))
    return found


def _is_money(match: re.Match[str]) -> bool:
    if match["no_money"]:
        return False
    has_cents = re.search(r"\d\d[.,]\d\d$", match["number"])  # 1,60 is a height.
    return bool(match["costs"] or match["sign"] or match["unit"] or has_cents)


def figures_in(texts: Iterable[str]) -> set[Decimal]:
    """The numbers that are large enough to be money."""
    return {number for text in texts for number in numbers_in(text[:1000]) if number >= 10}


def counts_in(text: str) -> list[tuple[int, str]]:
    """Each number that may be a quantity, with the words after it: (5, "camisetas")."""
    in_digits = _PAIR.sub("2", fold(alpha2digit(text, "pt", 0)))
    counts = [(int(match[1]), match[2]) for match in _COUNT.finditer(in_digits)]
    return [(count, _END_OF_A_PIECE.split(words)[0]) for count, words in counts if count > 1]


def hinted_at(text: str, items: Collection[Item]) -> list[Item]:
    """The products that the text may speak of, by their kind or a word of their name."""
    return list(_clues_in(text, items))


def named_in(text: str, items: Collection[Item], at_hand: Collection[str] = ()) -> list[Item]:
    """Those that it fits best, the likeliest first. Of two alike, it means the one `at_hand`."""
    clues = _clues_in(text, items)

    def outdoes(one: Item, other: Item) -> bool:
        # "A camisa de linho branca" does not name every shirt.
        is_nearer = one.id in at_hand and other.id not in at_hand
        return clues[one] >= clues[other] if is_nearer else clues[one] > clues[other]

    named = [item for item in clues if not any(outdoes(other, item) for other in clues)]
    return sorted(named, key=lambda item: -len(clues[item]))


def _clues_in(text: str, items: Collection[Item]) -> dict[Item, frozenset[object]]:
    said = Traits(terms_in(scan(text)), stems(text))
    clues = {item: _clues_to(item, said) for item in items}
    return {item: found for item, found in clues.items() if found}


def _clues_to(item: Item, said: Traits) -> frozenset[object]:
    """The words and terms that point to the item. None do if it is said to be another colour."""
    own = traits(item)
    name = stems(item.name)
    is_named_in_full = name <= said.words
    if said.differs_from(own, "colour") and not is_named_in_full:
        return frozenset()
    return (said.words & name) | own.families.intersection(said.terms)
