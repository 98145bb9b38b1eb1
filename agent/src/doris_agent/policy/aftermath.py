"""What follows from a finished turn: its screen, its plan, and what the shop lacked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.wording import describe
from doris_agent.memory.conversation import MOST_CARDS_KEPT, Conversation, both_ends
from doris_agent.memory.plan import Plan
from doris_agent.policy.rack import Rack
from doris_agent.policy.shopping_list import at_todays_prices
from doris_agent.policy.terms import is_outside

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


@dataclass(frozen=True)
class PriceChange:
    before: Item
    today: Item | None  # None if the shop no longer has it.


def next_conversation(rack: Rack, seen: Seen, preference: Preference) -> Conversation:
    conversation = _with_todays_prices(rack, seen)
    conversation = _with_the_cards(conversation, seen)
    return _with_the_unshown(conversation, seen, rack, preference)


def next_plan(rack: Rack, seen: Seen) -> Plan:
    plan = at_todays_prices(rack.situation.plan, rack.found.products)
    pieces = [item for item in (*seen.cards, *seen.unfinished) if item.kind != "look"]
    budget = rack.situation.limits.budget
    freed = [item.id for item in pieces if rack.is_freed(item) and is_outside(budget, item)]
    return replace(
        plan,
        shown=both_ends([*plan.shown, *(item.id for item in pieces)], MOST_CARDS_KEPT),
        freed=both_ends([*plan.freed, *freed], MOST_CARDS_KEPT),
        outfit=tuple(item.to_keep() for item in seen.outfit) or plan.outfit,
    )


def price_changes(rack: Rack, cards: Sequence[Item]) -> list[PriceChange]:
    """What today's shop says anew of the pieces on the list, and of old cards shown again."""
    situation = rack.situation
    to_buy = [entry.item for entry in situation.plan.listed if entry.to_pay]
    is_new_here = [item.id for item in cards if item.id not in situation.conversation.items]
    shown_again = [rack.from_other_days[key] for key in is_new_here if key in rack.from_other_days]
    changes = {}
    for before in (*shown_again, *to_buy):
        today = rack.found.products.get(before.id)
        has_left_the_shop = today is None and before.id in rack.found.checked
        if has_left_the_shop or (today and before.price and today.price != before.price):
            changes[before.id] = PriceChange(before, today)
    return list(changes.values())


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


def _with_todays_prices(rack: Rack, seen: Seen) -> Conversation:
    """Keeps the plan's pieces that have been priced, so that this chat checks them once."""
    before = rack.situation.conversation
    today = rack.found.products
    priced = {item.id: item for item in before.priced} | dict(today)
    of_the_plan = [*rack.situation.plan.pieces, *seen.outfit]
    kept = {item.id: priced[item.id] for item in of_the_plan if item.id in priced}
    return replace(
        before,
        cards={item_id: today.get(item_id, item) for item_id, item in before.cards.items()},
        priced=tuple(kept.values()),
    )


def _with_the_cards(before: Conversation, seen: Seen) -> Conversation:
    after = replace(
        before,
        try_ons={**before.try_ons, **seen.try_ons},
        try_on_failed=bool(seen.unfinished) or (before.try_on_failed and not seen.cards),
    )
    # A piece whose try-on is owed counts as shown, so that "tenta de novo" finds it.
    after = after.after_showing(list(dict.fromkeys([*seen.cards, *seen.unfinished])))
    return replace(after, focus=seen.unfinished[0].id) if seen.unfinished else after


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
        after = replace(after, mentioned=tuple(mentioned[:_MOST_MENTIONED]))
    if searches := list(rack.found.searches):
        left_out = rack.candidates(searches, preference).left_out
        priced_first = sorted(left_out, key=lambda item: item not in priced)
        after = replace(
            after, left_out=tuple(item for item in priced_first if item.kind == "product")
        )
    return after
