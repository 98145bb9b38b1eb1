"""When a plan is, no more precisely than the person said."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from doris_agent.catalog.money import numbers_in
from doris_agent.text import contains

_MONTHS = (
    *("janeiro", "fevereiro", "março", "abril", "maio", "junho"),
    *("julho", "agosto", "setembro", "outubro", "novembro", "dezembro"),
)
_MONTH = re.compile(r"\d{4}-(0[1-9]|1[0-2])")


@dataclass(frozen=True)
class When:
    day: date | None = None
    month: str = ""


def when_meant(written: str, message: str) -> When:
    """Reads the reader's "2027-03-14" or "2027-03". It may have made up a day for "em março"."""
    if _MONTH.fullmatch(written):
        return When(month=written)
    with suppress(ValueError):
        day = date.fromisoformat(written[:10])
        if _gives_only_the_month(message, day):
            return When(month=f"{day:%Y-%m}")
        return When(day=day)
    return When()


def month_in_words(month: str) -> str:
    year, number = month.split("-")
    return f"{_MONTHS[int(number) - 1]} de {year}"


def _gives_only_the_month(message: str, day: date) -> bool:
    name = _MONTHS[day.month - 1]
    # "Sábado de março" or "3 de março" may fix a day, and "em março" alone does not.
    names_the_month = contains(message, name) and not contains(message, f"de {name}")
    return names_the_month and day.day not in numbers_in(message)
