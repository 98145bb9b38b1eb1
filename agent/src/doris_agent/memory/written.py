"""Values as the reader writes them."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from doris_agent.catalog.money import numbers_in
from doris_agent.lenient import is_a_placeholder
from doris_agent.memory.spelling import as_taste, as_text, as_words

_MOST_WORDS = 20
_NOTE_CHARACTERS = 200
_MONTH = re.compile(r"\d{4}-(0[1-9]|1[0-2])")


def _as_number(amount: object) -> object:
    return next(iter(numbers_in(amount)), None) if isinstance(amount, str) else amount


def _to_the_cent(amount: Decimal | None) -> Decimal | None:
    return round(amount, 2) if amount else None


def _strings_in(written: object) -> list[str]:
    """Small models wrap a word in a list or an object. To drop it would let that thing through."""
    if isinstance(written, dict):
        written = list(written.values())
    if isinstance(written, list | tuple):
        return [words for entry in written for words in _strings_in(entry)]
    return [written] if isinstance(written, str) else []


def _numbers_in(written: object) -> list[str]:
    """Takes "1, 2" and [[1], 2] for [1, 2]. A -1 is a model's way to say none."""
    return re.findall(r"(?<![-\w.])\d{1,6}", str(written))


def _as_shop_words(entries: list[str]) -> list[str]:
    return [words for words in map(as_taste, entries[:_MOST_WORDS]) if words]


def _as_notes(entries: list[str]) -> list[str]:
    return [as_text(note, _NOTE_CHARACTERS) for note in entries if not is_a_placeholder(note)]


def _as_name(words: str) -> str:
    return "" if is_a_placeholder(words) else as_words(words)


def _as_day_or_month(written: str) -> str:
    if _MONTH.fullmatch(written):
        return written
    with suppress(ValueError):
        return date.fromisoformat(written[:10]).isoformat()
    return ""


# Gemini refuses a list of types in a schema, so the model writes 0 for no amount.
Reais = Annotated[
    Decimal | None,
    Field(ge=0, lt=10**9),
    BeforeValidator(_as_number),
    AfterValidator(_to_the_cent),
    WithJsonSchema({"type": "number"}),
]
ShopWords = Annotated[list[str], BeforeValidator(_strings_in), AfterValidator(_as_shop_words)]
Notes = Annotated[list[str], AfterValidator(_as_notes)]
Numbers = Annotated[list[int], BeforeValidator(_numbers_in)]
Name = Annotated[str, AfterValidator(_as_name)]
DayOrMonth = Annotated[str, AfterValidator(_as_day_or_month)]
