"""Amounts of money, as people write them and as Doris does."""

import re
from dataclasses import dataclass
from decimal import Decimal

from price_parser import Price
from text_to_num import alpha2digit

NUMBER = r"\d{1,9}(?:[.,]\d{1,3}){0,3}"
_THOUSANDS = re.compile(r"(?i)\b(\d{1,3}(?:[.,]\d)?) ?(?:mil|k)\b(?: e (\d{1,3})\b)?")
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])(\d) (\d{3})(?!\d)")


@dataclass(frozen=True)
class Budget:
    """Both ends are inclusive. The ceiling binds each piece, and also their sum if it `is_total`."""

    ceiling: Decimal | None = None
    floor: Decimal | None = None
    is_total: bool = False

    def __str__(self) -> str:
        ends = [
            f"{word} {brl(end)}"
            for word, end in (("a partir de", self.floor), ("até", self.ceiling))
            if end
        ]
        return " ".join([*ends, "no total"] if self.is_total else ends) or "sem limite de preço"


def brl(amount: Decimal) -> str:
    return f"R$ {amount:,.2f}".translate(str.maketrans(",.", ".,"))


def with_digits(text: str) -> str:
    """ "Mil e duzentos", "1,2k" and "1 200" all become 1200."""
    text = _THOUSANDS.sub(
        lambda m: str(int(Decimal(m[1].replace(",", ".")) * 1000) + int(m[2] or 0)), text
    )
    return str(alpha2digit(alpha2digit(_SPACED_THOUSANDS.sub(r"\1\2", text), "pt", 4), "en", 20))


def amount_of(number: str) -> Decimal:
    return Price.fromstring(number).amount or Decimal(0)


def numbers_in(text: str) -> list[Decimal]:
    return [amount_of(number) for number in re.findall(NUMBER, with_digits(text))[:50]]
