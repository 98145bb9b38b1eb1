"""Amounts of money, as people write them and as Doris does."""

import re
from dataclasses import dataclass
from decimal import Decimal

from price_parser import Price
from text_to_num import alpha2digit

NUMBER = r"\d{1,9}(?:[.,]\d{1,3}){0,3}"
_HUNDREDS = r"(?:cento|(?:duz|trez|quatroc|quinh|seisc|setec|oitoc|novec)ent[oa]s)"
_HUNDREDS_WITHOUT_E = re.compile(rf"(?i)\b(mil)(?:, ?| )(?={_HUNDREDS}\b)")
_WORDS_AFTER_THOUSAND = re.compile(r"(?i)(?<=\d mil e )[^\W\d]+(?: e [^\W\d]+){0,2}")
_THOUSANDS = re.compile(
    r"(?i)\b(?P<thousands>\d{1,3}(?:[.,]\d)?) ?(?:mil|k)\b(?: e (?P<rest>\d{1,3})\b)?"
)
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])(\d) (\d{3})(?!\d)")
# Smaller numbers stay words when they stand alone: "uma camisa", "the second one".
_SMALLEST_IN_PORTUGUESE = 4
_SMALLEST_IN_ENGLISH = 20


@dataclass(frozen=True)
class Budget:
    """An inclusive range. The ceiling binds each piece, and also their sum if it `is_total`."""

    ceiling: Decimal | None = None
    floor: Decimal | None = None
    is_total: bool = False

    def __str__(self) -> str:
        parts = []
        if self.floor:
            parts.append(f"a partir de {brl(self.floor)}")
        if self.ceiling:
            parts.append(f"até {brl(self.ceiling)}")
        if self.is_total:
            parts.append("no total")
        return " ".join(parts) or "sem limite de preço"


def brl(amount: Decimal) -> str:
    return f"R$ {amount:,.2f}".translate(str.maketrans(",.", ".,"))


def with_digits(text: str) -> str:
    """Writes numbers in digits: "mil e duzentos", "1,2k" and "1 200" all become 1200."""
    text = _HUNDREDS_WITHOUT_E.sub(r"\1 e ", text)
    text = _WORDS_AFTER_THOUSAND.sub(_in_digits, text)
    text = _THOUSANDS.sub(_multiplied, text)
    text = _SPACED_THOUSANDS.sub(r"\1\2", text)
    text = alpha2digit(text, "pt", _SMALLEST_IN_PORTUGUESE)
    return str(alpha2digit(text, "en", _SMALLEST_IN_ENGLISH))


def _in_digits(match: re.Match[str]) -> str:
    return str(alpha2digit(match[0], "pt", _SMALLEST_IN_PORTUGUESE))


def _multiplied(match: re.Match[str]) -> str:
    thousands = Decimal(match["thousands"].replace(",", "."))
    rest = match["rest"] or "0"
    return str(int(thousands * 1000) + int(rest))


def amount_of(number: str) -> Decimal:
    return Price.fromstring(number).amount or Decimal(0)


def numbers_in(text: str) -> list[Decimal]:
    return [amount_of(number) for number in re.findall(NUMBER, with_digits(text))[:50]]
