"""Basic mode's outfit: a main piece, completed from the wardrobe where it can be."""

from collections.abc import Sequence

from doris_agent.catalog.dress_codes import DRESS_CODES, suits, weather
from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import traits
from doris_agent.catalog.wording import priced
from doris_agent.rules.basic.lines import LINES
from doris_agent.rules.basic.picks import Picks

_COMPLETED_BY: dict[str, list[str]] = DRESS_CODES["completed_by"]  # From a slot to the others.


def outfit(picks: Picks, products: Sequence[Item], owned: Sequence[Item]) -> str:
    occasions = picks.guess.need.occasions
    message = picks.situation.message
    climate = [weather(message.day, message.profile.city, occasions)]
    wearable = [item for item in picks.choices([*products, *owned]) if suits(item, occasions)]
    anchor = _their_own_piece(picks, owned)

    mains = _main_pieces(picks, wearable, anchor)
    mains.sort(key=lambda item: (item.kind == "product", suits(item, climate)), reverse=True)
    mains.sort(key=lambda item: bool(picks.dislikes_mentioned(item)))
    main = picks.show(mains, 1)
    if not main:
        return LINES["no_outfit"]
    picks.try_on(main)

    in_season = [item for item in wearable if suits(item, climate)]
    rest = picks.show([anchor]) if anchor else _complete(picks, main[0], in_season)
    text = f"Minha escolha é {priced(main)}."
    return f"{text} Vai bem com {priced(rest)}." if rest else text


def _their_own_piece(picks: Picks, owned: Sequence[Item]) -> Item | None:
    """The piece that the outfit is to go with, if they name one."""
    for wish in picks.guess.need.wishes:
        if wish.traits.piece and (fitting := wish.among(picks.choices(owned))):
            return fitting[0]
    return None


def _main_pieces(picks: Picks, wearable: Sequence[Item], anchor: Item | None) -> list[Item]:
    slots = list(_COMPLETED_BY)
    if anchor:
        slots = _COMPLETED_BY.get(traits(anchor).slot, slots)
    mains = [item for item in wearable if traits(item).slot in slots]
    for wish in picks.guess.need.wishes:
        if not wish.traits.piece:  # A colour or a fabric alone.
            mains = wish.among(mains)
    return mains


def _complete(picks: Picks, main: Item, wearable: Sequence[Item]) -> list[Item]:
    their_own_first = sorted(wearable, key=lambda item: item.kind == "product")
    rest = []
    for slot in _COMPLETED_BY.get(traits(main).slot, []):
        rest += picks.show([item for item in their_own_first if traits(item).slot == slot], 1)
    return rest
