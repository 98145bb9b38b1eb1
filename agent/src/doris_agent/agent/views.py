"""What the stylist reads of each source, in a prompt or from a tool: few fields, and none that is empty."""

from collections.abc import Sequence
from typing import Annotated, Self, TypeVar

from pydantic import BaseModel, Field

from doris_agent.agent.deps import TurnState
from doris_agent.agent.pictures import Picture, picture
from doris_agent.agent.reads import in_order, products
from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.traits import twin
from doris_agent.memory.conversation import PastTurn
from doris_agent.message import day_of
from doris_agent.text import excerpt

Value = TypeVar("Value")
IfAny = Annotated[Value, Field(exclude_if=lambda value: not value)]
_CANDIDATES, _LEFT_OUT, _WARDROBE_PIECES, _LOOKS = 10, 5, 25, 8


class Entry(BaseModel):
    id: str
    name: str
    price: IfAny[str] = ""
    store: IfAny[str] = ""
    url: IfAny[str] = ""
    description: IfAny[str] = ""
    note: IfAny[str] = ""

    @classmethod
    def short(cls, item: Item, note: object = "") -> Self:
        note = note or ("they bought it" if item.kind == "bought" else "")
        return cls(
            id=item.id, name=item.name, price=brl(item.price) if item.price else "", note=str(note)
        )

    @classmethod
    def full(cls, item: Item, note: object = "", *, with_link: bool = False) -> Self:
        description = "" if item.kind == "owned" else excerpt(item.description, 160)
        details = {"store": item.store, "url": item.url * with_link, "description": description}
        return cls.short(item, note).model_copy(update=details)


class Catalog(BaseModel):
    searched: list[str]
    candidates: list[Entry]
    left_out: IfAny[list[Entry]]


class Wardrobe(BaseModel):
    pieces: list[Entry]
    left_out: IfAny[list[Entry]]
    not_listed: IfAny[int]


class Looks(BaseModel):
    newest_first: list[Entry]
    pictures_attached_of: IfAny[list[str]]


class Recalled(BaseModel):
    day: str
    person_said: str
    doris_said: str
    cards: IfAny[list[Entry]]


def candidates(
    turn: TurnState, queries: Sequence[str], preference: Preference
) -> tuple[list[Item], list[Item]]:
    """The products that may be offered, and those left out; each best first."""
    found = products(turn, queries, preference)
    offered = [item for item in found if item.kind == "product" and not turn.refusal(item)]
    cheapest_first = sorted(
        (item for item in found if item not in offered), key=lambda item: item.price or 0
    )
    return offered, in_order(
        turn, cheapest_first, Preference(preference.wanted, preference.occasions)
    )[:_LEFT_OUT]


def catalog(turn: TurnState, queries: Sequence[str], preference: Preference) -> Catalog:
    offered, left_out = candidates(turn, queries, preference)
    owned = (
        []
        if turn.conversation.wearer
        else [item for item in turn.found.wardrobe or () if not turn.refusal(item)]
    )
    twins = {item: twin(item, owned) for item in offered[:_CANDIDATES]}
    return Catalog(
        searched=list(queries),
        candidates=[
            Entry.full(item, alike and f"much like their {alike.id}")
            for item, alike in twins.items()
        ],
        left_out=[
            (Entry.short if n > 1 else Entry.full)(item, turn.refusal(item))
            for n, item in enumerate(left_out)
        ],
    )


def wardrobe(turn: TurnState) -> Wardrobe:
    owned = in_order(turn, [*turn.bought.values(), *(turn.found.wardrobe or ())], turn.guess)
    refusals = {item: turn.refusal(item) for item in owned}
    still_theirs = [
        item for item, why in refusals.items() if not (why and why.reason == "given away")
    ]
    listed = still_theirs[:_WARDROBE_PIECES]
    return Wardrobe(
        pieces=[Entry.short(item) for item in listed if not refusals[item]],
        left_out=[Entry.short(item, refusals[item]) for item in listed if refusals[item]],
        not_listed=len(still_theirs) - len(listed),
    )


async def looks(turn: TurnState) -> tuple[Looks, list[Picture]]:
    pictures = {
        look.id: content
        for look in turn.found.pictured
        for content in await visible(turn, look.picture)
    }
    listed = dict.fromkeys([*(turn.found.looks or ())][:_LOOKS] + turn.found.pictured)
    return Looks(newest_first=[*map(Entry.full, listed)], pictures_attached_of=[*pictures]), [
        *pictures.values()
    ]


async def visible(turn: TurnState, url: str) -> list[Picture]:
    """The picture, if it is one and the model at work can see it."""
    content = await picture(url) if turn.sight.is_on else None
    turn.sight.was_used |= content is not None
    return [content] if content else []


def recalled(turns: Sequence[PastTurn], query: str) -> list[Recalled]:
    """Old prices are left out: `check_saved` gives today's."""
    return [
        Recalled(
            day=day_of(past.at).isoformat(),
            person_said=excerpt(past.message, 450, query),
            doris_said=excerpt(past.answer, 300, query),
            cards=[
                Entry(id=c.item.id, name=c.item.name, note="tried on" * bool(c.tryon_id))
                for c in past.pieces[:4]
            ],
        )
        for past in turns
    ]


def checked(turn: TurnState) -> list[Entry]:
    saved = turn.saved
    return [
        Entry.full(today, turn.refusal(today))
        if today
        else Entry(id=i, name=saved[i].name, note="has left the shop")
        for i, today in turn.found.checked.items()
        if i in saved
    ]
