"""Best first: what was asked, then what suits the occasion, then what the person likes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from doris_agent.catalog.dress_codes import flatters, suits
from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Limits
from doris_agent.catalog.traits import Traits, traits

# With no piece named, a look is built around the first of these.
_MAIN_SLOTS = {"peça única": 3, "parte de cima": 2, "sobreposição": 2, "parte de baixo": 1}


@dataclass(frozen=True)
class Preference:
    """What seems to be wanted. It orders items and hides none."""

    wanted: tuple[Traits, ...] = ()
    occasions: tuple[str, ...] = ()
    limits: Limits = Limits()


class _Merit(NamedTuple):
    """Each field counts only where all those above it tie."""

    seems_allowed: bool
    is_as_asked: bool
    is_the_piece_asked: bool
    suits_the_occasion: bool
    in_common: int
    fits_their_size: int
    suits_the_weather: bool
    leads_a_look: int
    appeal: int


def ranked(
    items: Iterable[Item], preference: Preference, likes: Collection[Traits], weather: str
) -> list[Item]:
    """Sorts the items, best first. Ties keep the order of the search."""
    wanted = preference.wanted
    occasions = preference.occasions
    liked = {term for like in likes for term in like.terms}
    is_for_a_look = bool(occasions) and not any(wish.piece for wish in wanted)

    def merit(item: Item) -> _Merit:
        found = traits(item)
        return _Merit(
            seems_allowed=not preference.limits.refusal(item),
            is_as_asked=any(wish.garment.describes(found) for wish in wanted),
            is_the_piece_asked=any(wish.piece in found.families for wish in wanted),
            suits_the_occasion=suits(item, occasions),
            in_common=sum(_in_common(wish, found) for wish in wanted),
            fits_their_size=preference.limits.sizes.fit(item),
            suits_the_weather=not occasions or suits(item, [weather]),
            leads_a_look=_MAIN_SLOTS.get(found.slot, 0) if is_for_a_look else 0,
            appeal=len(liked & found.families) + flatters(item, occasions),
        )

    return sorted(items, key=merit, reverse=True)


def _in_common(wish: Traits, found: Traits) -> int:
    return len(wish.words & found.words) + len(found.families.intersection(wish.terms))
