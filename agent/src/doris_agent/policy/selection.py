"""Which of a reply's ids may be shown and tried on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from doris_agent.catalog.item import Item, total_price
from doris_agent.catalog.limits import Refusal
from doris_agent.catalog.money import brl
from doris_agent.catalog.sizes import product_key
from doris_agent.memory.plan import MOST_OF_ONE_PIECE, MOST_ON_A_LIST, MOST_PLANS, Plan
from doris_agent.policy.decision import Decision
from doris_agent.policy.rack import Rack
from doris_agent.policy.reply import ListChange, Reply
from doris_agent.policy.shopping_list import Wanted, with_the_wanted
from doris_agent.policy.situation import Situation

MOST_CARDS = 12
PAST_A_LISTS_LIMIT = "past a list's limit"
NOT_FOR_THE_LIST = "not for the list"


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
    for_the_list: tuple[Wanted, ...] = ()
    faults: tuple[Fault, ...] = ()

    def with_fault(self, reason: str, advice: str) -> "Selection":
        return replace(self, faults=(*self.faults, Fault(reason, advice)))


def select(reply: Reply, decision: Decision, rack: Rack) -> Selection:
    if decision.brief.needs_care:
        return Selection()
    selection = _held_to_the_limits(reply, decision, rack)
    selection = _held_to_the_total(selection, rack)
    selection = _held_to_the_try_ons(selection, decision, rack)
    return _with_the_list_changes(selection, reply, rack)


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
    return _why_out_of_reach(item_id, rack)


def _why_out_of_reach(item_id: str, rack: Rack) -> Fault:
    if item_id in rack.found.checked:
        return Fault("left the shop", f"{item_id} is no longer found in the shop; say so")
    if item_id in rack.from_other_days:
        return Fault("not checked", f"{item_id} could not be looked up today, so it gets no card")
    return Fault("unknown id", f"no lookup returned {item_id[:40]!r}")


def _refusal_to_show(item: Item, decision: Decision, rack: Rack) -> Refusal | None:
    """A gift may be shown again, but not as the answer to "e pra mim?" if they dislike it."""
    refusal = rack.refusal(item)
    has_a_new_wearer = decision.after.plan.wearer != decision.before.plan.wearer
    if refusal and refusal.reason == "avoided" and has_a_new_wearer:
        return refusal
    return rack.refusal_to_show_again(item)


def _held_to_the_total(selection: Selection, rack: Rack) -> Selection:
    """A total binds the cards together with the rest of the outfit: the reply's, or the plan's.

    Past it, the pieces kept from earlier stay, and the cards go in for as long as they fit.
    """
    budget = rack.situation.limits.budget
    if not (budget.is_total and budget.ceiling):
        return selection

    if selection.outfit:
        kept = [item for item in selection.outfit if item not in selection.cards]
    else:
        kept = [rack.known[item.id] for item in rack.situation.plan.outfit]
    together = {*kept, *selection.cards}
    if rack.fit_the_total(together):
        return replace(selection, outfit=selection.outfit or _outfit_of(kept, selection.cards))

    cards: list[Item] = []
    for item in selection.cards:
        if not item.price or rack.fit_the_total({*kept, *cards, item}):
            cards.append(item)
    try_on = tuple(item for item in selection.try_on if item in cards)
    held = replace(selection, cards=tuple(cards), try_on=try_on, outfit=_outfit_of(kept, cards))
    if held.cards == selection.cards:
        return held
    cost = brl(total_price(together))
    advice = f"the cards and the outfit cost {cost}, and the budget is {budget}"
    if kept and not selection.outfit:
        ids = ", ".join(item.id for item in kept)
        advice += f"; the outfit still has {ids}, so give `outfit` if any of those is replaced"
    return held.with_fault("over the total", advice)


def _outfit_of(kept: Sequence[Item], cards: Sequence[Item]) -> tuple[Item, ...]:
    """What the next answer must fit beside. With no product, the plan's outfit stays as it is."""
    products = [item for item in cards if item.price]
    return tuple(dict.fromkeys([*kept, *products])) if products else ()


def _held_to_the_try_ons(selection: Selection, decision: Decision, rack: Rack) -> Selection:
    """A piece past the ceiling gets its card alone. Showing a try-on again does not count."""
    allowed = decision.try_ons_allowed
    new = [item for item in selection.try_on if item.id not in rack.situation.try_ons]
    too_many = new[allowed:] if decision.brief.try_ons else selection.try_on
    try_on = tuple(item for item in selection.try_on if item not in too_many)
    held = replace(selection, try_on=try_on)
    if too_many and not allowed:  # The text may promise what they asked her not to do.
        return held.with_fault("unwanted try-on", "they want no try-on: use `show`")
    return held


def _with_the_list_changes(selection: Selection, reply: Reply, rack: Rack) -> Selection:
    """Any product that a tool returned can go on a list, which may pass the budget."""
    changes = [change for change in reply.list_changes if change.id]
    quantities = {
        (_plan_meant(change, rack.situation).id, rack.id_meant(change.id)): change.quantity
        for change in changes
    }
    removals_first = sorted(quantities, key=lambda entry: quantities[entry] > 0)
    for plan_id, item_id in removals_first[: 2 * MOST_ON_A_LIST + 1]:
        plan = with_the_wanted(rack.situation.plan_with_id(plan_id), selection.for_the_list)
        wanted = _wanted(item_id, quantities[plan_id, item_id], plan, rack)
        if isinstance(wanted, Fault):
            selection = replace(selection, faults=(*selection.faults, wanted))
        else:
            selection = replace(selection, for_the_list=(*selection.for_the_list, wanted))
    return selection


def _plan_meant(change: ListChange, situation: Situation) -> Plan:
    """The reader's, unless the stylist gives the number of one with a name or a list."""
    numbered = situation.plan_numbered(change.plan)
    return numbered if numbered and numbered.is_lasting else situation.plan


def _wanted(item_id: str, quantity: int, plan: Plan, rack: Rack) -> Wanted | Fault:
    if not 0 <= quantity <= MOST_OF_ONE_PIECE:
        return Fault(
            PAST_A_LISTS_LIMIT, f"a list takes 0 to {MOST_OF_ONE_PIECE} of a piece; say so"
        )
    if entry := plan.on_the_list(item_id):
        return Wanted(plan.id, entry.item, quantity)
    if quantity == 0:
        ids = ", ".join(entry.item.id for entry in plan.listed) or "nothing"
        absent = f"{item_id[:40]!r} is not on that list, which has {ids}"
        return Fault(NOT_FOR_THE_LIST, f"{absent}; give its `plan`, or ask which they mean")
    if len(plan.listed) >= MOST_ON_A_LIST:
        return Fault(PAST_A_LISTS_LIMIT, f"a list takes {MOST_ON_A_LIST} pieces at most; say so")
    if not plan.is_lasting and rack.situation.lasting_plans >= MOST_PLANS:
        return Fault(PAST_A_LISTS_LIMIT, f"they have {MOST_PLANS} plans, the most; say so")
    if product := rack.on_sale(item_id):
        return Wanted(plan.id, product, quantity)
    if item_id in rack.showable:
        return Fault(NOT_FOR_THE_LIST, f"{item_id} is theirs: only a product can go on a list")
    return Fault(NOT_FOR_THE_LIST, _why_out_of_reach(item_id, rack).advice)
