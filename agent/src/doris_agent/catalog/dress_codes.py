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
    """How many entries under that key of the occasions' dress codes describe the item."""
    entries: list[str] = []
    for occasion in occasions:
        entries += DRESS_CODES["occasions"].get(occasion, {}).get(key, ())
    return sum(named_by(entry).describes(traits(item)) for entry in entries)


def season(today: date) -> str:
    """The season in the southern hemisphere, where each begins on the 21st."""
    month = today.month if today.day >= 21 else today.month - 1
    return ("verão", "outono", "inverno", "primavera")[month % 12 // 3]


def weather(today: date, city: str, occasions: Collection[str]) -> str:
    """The season to dress for. The person's own word comes first, since they may be travelling."""
    if "inverno" in occasions:
        return "inverno"
    if "verão" in occasions or "praia" in occasions or fold(city) in _WARM_CITIES:
        return "verão"
    return season(today)
