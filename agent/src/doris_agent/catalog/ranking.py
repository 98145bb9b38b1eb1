"""Best first: what was asked, then what suits the occasion, then what the person likes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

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


def ranked(
    items: Iterable[Item], preference: Preference, likes: Collection[Traits], weather: str
) -> list[Item]:
    """Ties keep the order of the search."""
    wanted, occasions = preference.wanted, preference.occasions
    liked = {term for like in likes for term in like.terms}
    is_for_a_look = bool(occasions) and not any(wish.piece for wish in wanted)

    def merit(item: Item) -> tuple[int, ...]:
        found = traits(item)
        return (
            not preference.limits.refusal(item),
            any(wish.garment.describes(found) for wish in wanted),
            any(wish.piece in found.families for wish in wanted),
            suits(item, occasions),
            sum(
                len(wish.words & found.words) + len(found.families.intersection(wish.terms))
                for wish in wanted
            ),
            not occasions or suits(item, [weather]),
            _MAIN_SLOTS.get(found.slot, 0) if is_for_a_look else 0,
            len(liked & found.families) + flatters(item, occasions),
        )

    return sorted(items, key=merit, reverse=True)
