"""dress_codes.yaml: what suits an occasion, and the weather."""

from collections.abc import Collection, Iterable
from datetime import date

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.vocabulary import load
from doris_agent.text import fold

DRESS_CODES = load("dress_codes.yaml")
_WARM_CITIES = {fold(city) for city in DRESS_CODES["warm_cities"]}


def suits(item: Item, occasions: Iterable[str]) -> bool:
    return not _listed(item, occasions, "unsuitable")


def flatters(item: Item, occasions: Iterable[str]) -> int:
    """How many of the occasions' usual choices it is."""
    return _listed(item, occasions, "favoured")


def _listed(item: Item, occasions: Iterable[str], key: str) -> int:
    listed = (
        text
        for occasion in occasions
        for text in DRESS_CODES["occasions"].get(occasion, {}).get(key, ())
    )
    return sum(named_by(text).describes(traits(item)) for text in listed)


def season(today: date) -> str:
    """In the southern hemisphere, turning on the 21st."""
    month = today.month - (today.day < 21)
    return ("verão", "outono", "inverno", "primavera")[month % 12 // 3]


def weather(today: date, city: str, occasions: Collection[str]) -> str:
    """The person's own word for it comes first: they may be travelling."""
    if "inverno" in occasions:
        return "inverno"
    return (
        "verão"
        if {"verão", "praia"} & set(occasions) or fold(city) in _WARM_CITIES
        else season(today)
    )
