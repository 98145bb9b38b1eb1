"""A reply held to the brief: what of it may be shown, and what is wrong with the rest."""

from dataclasses import dataclass, field
from itertools import pairwise

from doris_agent.agent.claims import Objection, objection_to
from doris_agent.agent.deps import TurnState
from doris_agent.agent.prose import sentences_of
from doris_agent.agent.reply import Reply
from doris_agent.catalog.item import Item, total_price
from doris_agent.catalog.money import brl

MOST_CARDS = 12


@dataclass
class Selection:
    """The allowed part of a reply's ids."""

    try_on: list[Item] = field(default_factory=list)
    cards: list[Item] = field(default_factory=list)  # The tried pieces' own come first.
    outfit: list[Item] = field(default_factory=list)
    refusals: list[Objection] = field(default_factory=list)


def select(reply: Reply, turn: TurnState) -> Selection:
    selection, items = Selection(), turn.items
    for item_id in list(dict.fromkeys([*reply.try_on, *reply.show]))[:MOST_CARDS]:
        if refusal := _refusal(item_id, items.get(item_id), turn):
            selection.refusals.append(refusal)
        else:
            selection.cards.append(items[item_id])
    selection.outfit = [
        items[item_id] for item_id in dict.fromkeys(reply.outfit) if item_id in items
    ][:MOST_CARDS]
    _hold_to_the_total(selection, turn)
    _hold_to_the_try_ons(selection, reply, turn)
    return selection


def _refusal(item_id: str, item: Item | None, turn: TurnState) -> Objection | None:
    if item is None and item_id in turn.found.checked:
        return "left the shop", f"{item_id} has left the shop; say so"
    if item is None:
        return "unknown id", f"no lookup returned {item_id[:40]!r}"
    refusal = turn.refusal(item)
    return (refusal.reason, f"{item_id} may not be shown ({refusal})") if refusal else None


def _hold_to_the_total(selection: Selection, turn: TurnState) -> None:
    """Past it, the pieces kept from earlier turns stay, and the new ones go in for as long as they fit."""
    budget = turn.limits.budget
    if not (budget.is_total and budget.ceiling):
        return
    look = selection.outfit = selection.outfit or list(selection.cards)
    if (total := total_price(look)) <= budget.ceiling:
        return
    selection.outfit = []
    if any(item.price and item in look for item in selection.cards):
        selection.refusals.append(
            ("over the total", f"the look costs {brl(total)}, and the budget is {budget}")
        )
        fitting = [item for item in look if item not in selection.cards]
        for item in selection.cards:
            fitting += (
                [item] if not item.price or total_price([*fitting, item]) <= budget.ceiling else []
            )
        selection.cards = [item for item in selection.cards if item in fitting]


def _hold_to_the_try_ons(selection: Selection, reply: Reply, turn: TurnState) -> None:
    """Showing one again makes nothing, so only a ban on try-ons holds it back."""
    asked = [item for item in selection.cards if item.id in reply.try_on and item.kind != "look"]
    new = [item for item in asked if item.id not in turn.conversation.try_ons]
    too_many = new[turn.try_ons_allowed :] if turn.brief.try_ons else asked
    selection.try_on = [item for item in asked if item not in too_many]
    if too_many:
        selection.refusals.append(
            ("too many try-ons", f"this message allows {turn.try_ons_allowed} try-ons")
        )


def omissions(selection: Selection, turn: TurnState) -> list[Objection]:
    """What the stylist may have missed by not seeing the brief. It may stand by its reply."""
    pieces = [item for item in turn.items.values() if item.kind != "look"]
    allowed = [item for item in pieces if not turn.refusal(item)] if not selection.try_on else []
    if allowed and turn.brief.wants_try_on and turn.try_ons_allowed:
        return [
            (
                "no try-on",
                "no try-on: right for a substitute or a miss, so then send the same; else add one",
            )
        ]
    freed = [item.id for item in allowed if item.price and turn.refusal(item, turn.first_limits)]
    if freed and not selection.cards:
        return [("no card", f"this message frees {', '.join(freed[:6])}; show any that they want")]
    return []


def checked_sentences(
    reply: Reply, selection: Selection, turn: TurnState
) -> list[tuple[str, Objection | None]]:
    sentences, shown = sentences_of(reply.text, turn.items), [*selection.cards, *selection.outfit]
    return [
        (now, objection_to(now, before, turn, shown))
        for before, now in pairwise(["", *sentences])
        if now.strip()
    ]


def objections(reply: Reply, turn: TurnState) -> list[Objection]:
    selection = select(reply, turn)
    sentences = checked_sentences(reply, selection, turn)
    return [
        *selection.refusals,
        *(
            (why[0], f"you may not say {sentence.strip()!r}: {why[1]}")
            for sentence, why in sentences
            if why
        ),
        *([] if sentences or turn.screen.text else [("no text", "the text is empty")]),
        *([] if selection.refusals else omissions(selection, turn)),
    ]
