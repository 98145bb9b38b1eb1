"""What a turn leaves behind: the conversation's next state, and what the shop could not give."""

from collections.abc import Iterator, Sequence

from doris_agent.agent import views
from doris_agent.agent.deps import TurnState
from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.wording import describe
from doris_agent.incidents import IncidentKind
from doris_agent.memory.conversation import Conversation, both_ends
from doris_agent.turn.try_on import FittingRoom


def next_conversation(
    turn: TurnState, fitting_room: FittingRoom, outfit: Sequence[Item]
) -> Conversation:
    shown, unfinished, after = (
        fitting_room.presenter.items,
        fitting_room.unfinished,
        turn.conversation,
    )
    after = after.but(try_ons=after.try_ons | fitting_room.made).after_showing(
        [*dict.fromkeys([*shown, *unfinished])]
    )
    if others := [item.id for item in shown if not turn.limits.fits_cut(item)]:
        after = after.but(in_another_cut=both_ends([*after.in_another_cut, *others], 30))
    if outfit:
        after = after.but(
            outfit=tuple(item.id for item in outfit), cards=after.cards | {i.id: i for i in outfit}
        )
    priced = [
        item
        for item in turn.found.items.values()
        if item.price and brl(item.price) in turn.screen.text
    ]
    if mentioned := [item for item in priced if item not in shown][:3]:
        after = after.but(mentioned=tuple(mentioned))
    if unfinished:
        after = after.but(focus=unfinished[0].id)
    if turn.found.searches:
        _, left_out = views.candidates(turn, list(turn.found.searches), turn.guess)
        # First the one whose price the person has just read, which is what "mesmo assim" will mean.
        priced_first = sorted(left_out, key=lambda item: item not in priced)
        after = after.but(left_out=tuple(item for item in priced_first if item.kind == "product"))
    return after.but(try_on_failed=bool(unfinished) or (after.try_on_failed and not shown))


def unmet_demand(turn: TurnState, shown: Sequence[Item]) -> Iterator[tuple[IncidentKind, str]]:
    """By the vocabulary's name for the garment, so that like requests add up; else by a query that found nothing."""
    found = [item for results in turn.found.searches.values() for item in results]
    for query, results in turn.found.searches.items():
        sought = named_by(query).garment
        matching = [item for item in found if sought.describes(traits(item))]
        refusals = [why.reason if (why := turn.refusal(item)) else "" for item in matching]
        if sought.piece and not matching:
            yield "not found", describe(sought)
        elif "over budget" in refusals and all(refusals):
            yield "not affordable", describe(sought)
        elif not (results or shown):
            yield "not found", query.lower()
