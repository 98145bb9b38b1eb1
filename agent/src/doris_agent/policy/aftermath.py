"""What follows from a finished turn: the conversation's next state, and what the shop lacked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.wording import describe
from doris_agent.memory.conversation import MOST_CARDS_KEPT, Conversation, both_ends
from doris_agent.policy.rack import Rack

Unmet = tuple[Literal["not found", "not affordable"], str]
_MOST_MENTIONED = 6


@dataclass(frozen=True)
class Seen:
    """What the person got in this turn."""

    text: str = ""
    cards: Sequence[Item] = ()
    outfit: Sequence[Item] = ()
    try_ons: Mapping[str, str] = field(default_factory=dict)  # Item id to try-on id.
    unfinished: Sequence[Item] = ()  # Those whose try-on was due, and is not on screen.


def next_conversation(rack: Rack, seen: Seen, preference: Preference) -> Conversation:
    conversation = _with_todays_prices(rack)
    conversation = _with_the_outfit(conversation, seen)
    conversation = _with_the_cards(conversation, seen, rack)
    return _with_the_unshown(conversation, seen, rack, preference)


def unmet_demand(rack: Rack) -> list[Unmet]:
    """Names each garment by our vocabulary, so that like requests add up and none is personal."""
    searches = rack.found.searches
    products = [item for results in searches.values() for item in results.products]
    unmet: dict[Unmet, None] = {}
    for search, results in searches.items():
        sought = named_by(search.query).garment
        refusals = [rack.refusal(item) for item in products if sought.describes(traits(item))]
        is_too_dear = any(why and why.reason == "over budget" for why in refusals)
        if sought.piece and not refusals:
            unmet["not found", describe(sought)] = None
        elif sought.piece and all(refusals) and is_too_dear:
            unmet["not affordable", describe(sought)] = None
        elif not results.products:
            unmet["not found", "(other)"] = None
    return list(unmet)


def _with_todays_prices(rack: Rack) -> Conversation:
    before = rack.situation.conversation
    today = rack.found.products
    return before.but(
        cards={item_id: today.get(item_id, item) for item_id, item in before.cards.items()},
        priced_earlier=tuple(
            item_id
            for item_id in before.priced_earlier
            if item_id not in today or item_id not in before.cards
        ),
    )


def _with_the_outfit(before: Conversation, seen: Seen) -> Conversation:
    """A piece of the outfit that got no card is kept apart: cards are what the person saw."""
    if not seen.outfit:
        return before
    has_a_card = {*before.cards, *(item.id for item in seen.cards)}
    return before.but(
        outfit=tuple(item.id for item in seen.outfit),
        outfit_without_cards=tuple(item for item in seen.outfit if item.id not in has_a_card),
    )


def _with_the_cards(before: Conversation, seen: Seen, rack: Rack) -> Conversation:
    shown = {item.id for item in seen.cards}
    limits = rack.situation.limits
    let_through = [item for item in seen.cards if not rack.refusal(item)]
    in_another_cut = [item.id for item in let_through if not limits.fits_cut(item)]
    freed = [item.id for item in seen.cards if rack.is_freed(item)]
    after = before.but(
        try_ons={**before.try_ons, **seen.try_ons},
        try_on_failed=bool(seen.unfinished) or (before.try_on_failed and not shown),
        in_another_cut=both_ends([*before.in_another_cut, *in_another_cut], MOST_CARDS_KEPT),
        freed=both_ends([*before.freed, *freed], MOST_CARDS_KEPT),
        priced_earlier=tuple(key for key in before.priced_earlier if key not in shown),
    )
    # A piece whose try-on is owed counts as shown, so that "tenta de novo" finds it.
    after = after.after_showing(list(dict.fromkeys([*seen.cards, *seen.unfinished])))
    return after.but(focus=seen.unfinished[0].id) if seen.unfinished else after


def _with_the_unshown(
    before: Conversation, seen: Seen, rack: Rack, preference: Preference
) -> Conversation:
    """Keeps what "mesmo assim" may mean: pieces priced with no card, or held back by a limit."""
    products = rack.found.products.values()
    priced = [item for item in products if item.price and brl(item.price) in seen.text]
    after = before
    # In a big shop many products share a price, so one that a card explains is no mention.
    on_cards = {item.price for item in seen.cards}
    if mentioned := [item for item in priced if item.price not in on_cards]:
        after = after.but(mentioned=tuple(mentioned[:_MOST_MENTIONED]))
    if searches := list(rack.found.searches):
        left_out = rack.candidates(searches, preference).left_out
        priced_first = sorted(left_out, key=lambda item: item not in priced)
        after = after.but(left_out=tuple(item for item in priced_first if item.kind == "product"))
    return after
