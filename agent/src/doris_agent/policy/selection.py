"""Which of a reply's ids may be shown and tried on."""

from dataclasses import dataclass, replace

from doris_agent.catalog.item import Item, total_price
from doris_agent.catalog.limits import Refusal
from doris_agent.catalog.money import brl
from doris_agent.catalog.sizes import product_key
from doris_agent.policy.decision import Decision
from doris_agent.policy.rack import Rack
from doris_agent.policy.reply import Reply

MOST_CARDS = 12


@dataclass(frozen=True)
class Fault:
    """Something wrong with a reply."""

    reason: str  # As the report counts it, so it holds none of the person's words.
    advice: str  # What the stylist is told.


@dataclass(frozen=True)
class Selection:
    """The allowed part of a reply's ids, and what is wrong with the rest."""

    cards: tuple[Item, ...] = ()  # Those to be tried on come first.
    try_on: tuple[Item, ...] = ()
    outfit: tuple[Item, ...] = ()
    faults: tuple[Fault, ...] = ()

    def with_fault(self, reason: str, advice: str) -> "Selection":
        return replace(self, faults=(*self.faults, Fault(reason, advice)))


def select(reply: Reply, decision: Decision, rack: Rack) -> Selection:
    if decision.brief.needs_care:
        return Selection()
    selection = _held_to_the_limits(reply, decision, rack)
    selection = _held_to_the_total(selection, rack)
    return _held_to_the_try_ons(selection, decision, rack)


def _held_to_the_limits(reply: Reply, decision: Decision, rack: Rack) -> Selection:
    """Keeps the ids that a tool returned, and whose pieces the limits allow one by one."""
    to_try = [rack.id_meant(written) for written in reply.try_on[:MOST_CARDS]]
    to_show = [rack.id_meant(written) for written in reply.show[:MOST_CARDS]]
    in_outfit = dict.fromkeys(rack.id_meant(written) for written in reply.outfit[:MOST_CARDS])
    cards: list[Item] = []
    faults: list[Fault] = []
    for item_id in list(dict.fromkeys([*to_try, *to_show]))[:MOST_CARDS]:
        if fault := _fault_of(item_id, decision, rack, is_to_try=item_id in to_try):
            faults.append(fault)
        elif product_key(rack.showable[item_id]) not in map(product_key, cards):
            cards.append(rack.showable[item_id])
    return Selection(
        cards=tuple(cards),
        try_on=tuple(item for item in cards if item.id in to_try and item.kind != "look"),
        outfit=tuple(rack.known[item_id] for item_id in in_outfit if item_id in rack.known),
        faults=tuple(faults),
    )


def _fault_of(item_id: str, decision: Decision, rack: Rack, *, is_to_try: bool) -> Fault | None:
    if item := rack.showable.get(item_id):
        refusal = rack.refusal(item) if is_to_try else _refusal_to_show(item, decision, rack)
        if refusal:
            return Fault(refusal.reason, f"{item_id} may not be shown ({refusal})")
        return None
    if item_id in rack.found.checked:
        return Fault("left the shop", f"{item_id} is no longer found in the shop; say so")
    if item_id in rack.from_other_days:
        return Fault("not checked", f"{item_id} could not be looked up today, so it gets no card")
    return Fault("unknown id", f"no lookup returned {item_id[:40]!r}")


def _refusal_to_show(item: Item, decision: Decision, rack: Rack) -> Refusal | None:
    """A gift may be shown again, but not as the answer to "e pra mim?" if they dislike it."""
    refusal = rack.refusal(item)
    has_a_new_wearer = decision.after.conversation.wearer != decision.before.conversation.wearer
    if refusal and refusal.reason == "avoided" and has_a_new_wearer:
        return refusal
    return rack.refusal_to_show_again(item)


def _held_to_the_total(selection: Selection, rack: Rack) -> Selection:
    """A total binds the cards together with the rest of the outfit.

    Past it, the pieces kept from earlier stay, and the cards go in for as long as they fit.
    """
    budget = rack.situation.limits.budget
    if not (budget.is_total and budget.ceiling):
        return selection

    kept = [item for item in selection.outfit if item not in selection.cards]
    together = [*kept, *selection.cards]
    if rack.fit_the_total(together):
        return replace(selection, outfit=selection.outfit or selection.cards)

    cards: list[Item] = []
    for item in selection.cards:
        if not item.price or rack.fit_the_total([*kept, *cards, item]):
            cards.append(item)
    try_on = tuple(item for item in selection.try_on if item in cards)
    held = replace(selection, cards=tuple(cards), try_on=try_on, outfit=())
    if held.cards == selection.cards:
        return held
    cost = brl(total_price(together))
    return held.with_fault(
        "over the total", f"the cards and the outfit cost {cost}, and the budget is {budget}"
    )


def _held_to_the_try_ons(selection: Selection, decision: Decision, rack: Rack) -> Selection:
    """A piece past the ceiling gets its card alone. Showing a try-on again does not count."""
    allowed = decision.try_ons_allowed
    new = [item for item in selection.try_on if item.id not in rack.situation.conversation.try_ons]
    too_many = new[allowed:] if decision.brief.try_ons else selection.try_on
    try_on = tuple(item for item in selection.try_on if item not in too_many)
    held = replace(selection, try_on=try_on)
    if too_many and not allowed:  # The text may promise what they asked her not to do.
        return held.with_fault("unwanted try-on", "they want no try-on: use `show`")
    return held
