"""dress_codes.yaml: what to search for an occasion, and what to keep away from it."""

from collections.abc import Iterable
from datetime import date

from doris_agent.domain.item import Item
from doris_agent.domain.reading import Term, Wish
from doris_agent.domain.text import fold
from doris_agent.language.tokens import scan, terms_in
from doris_agent.language.traits import matches
from doris_agent.language.vocabulary import load

_DATA = load("dress_codes.yaml")
BASICS: str = _DATA["basics"]
COMPLETED_BY: dict[str, list[str]] = _DATA["completed_by"]
_WARM_CITIES = {fold(city) for city in _DATA["warm_cities"]}
_UNSUITABLE = {
    occasion: [Wish(terms_in(scan(text))) for text in code["unsuitable"]]
    for occasion, code in _DATA["occasions"].items()
}


def search_words(occasion: str) -> list[str]:
    return str(_DATA["occasions"][occasion]["search"]).split()


def styling_tips(look: Item) -> str:
    return str(next(tip for text, tip in _DATA["tips"].items() if matches(Wish(terms_in(scan(text))), look)))


def suits(item: Item, occasions: Iterable[str]) -> bool:
    return not any(matches(wish, item) for occasion in occasions for wish in _UNSUITABLE.get(occasion, ()))


def season(today: date) -> str:
    """In the southern hemisphere, turning on the 21st."""
    month = today.month - (today.day < 21)
    return ("verão", "outono", "inverno", "primavera")[month % 12 // 3]


def weather(today: date, city: str, occasions: Iterable[Term]) -> str:
    """The person's own word for it comes first: they may be travelling."""
    at_home = "verão" if fold(city) in _WARM_CITIES else season(today)
    return next((term.name for term in occasions if term.name in ("inverno", "verão")), at_home)
