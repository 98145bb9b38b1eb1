"""What the stylist reads of each source, in a prompt or from a tool. Empty fields are left out."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Self, TypeVar

from pydantic import BaseModel, Field

from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Doubt
from doris_agent.catalog.listing import summary
from doris_agent.catalog.money import brl
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.searching import Search
from doris_agent.catalog.sizes import size_of
from doris_agent.catalog.traits import twin
from doris_agent.policy.rack import Rack

Value = TypeVar("Value")
IfAny = Annotated[Value, Field(exclude_if=lambda value: not value)]
_CANDIDATES = 10
_LEFT_OUT_IN_FULL = 2
_WARDROBE_PIECES = 25
_DESCRIPTION_CHARACTERS = 160
_SEARCH_BEFORE_A_MISS = "If none of these is what they want, search yourself before you say so."


class Entry(BaseModel):
    """One item."""

    id: str
    name: str
    price: IfAny[str] = ""
    cut: IfAny[str] = ""
    store: IfAny[str] = ""
    url: IfAny[str] = ""
    description: IfAny[str] = ""
    note: IfAny[str] = ""
    doubt: IfAny[str] = ""
    other_sizes: IfAny[dict[str, str]] = {}  # The id of each size's own listing.

    @classmethod
    def short(cls, item: Item, note: object = None) -> Self:
        entry = cls(id=item.id, name=item.name, price=brl(item.price) if item.price else "")
        if item.kind == "product":
            entry.cut = item.cut
        if note:
            entry.note = str(note)
        elif item.kind == "bought":
            entry.note = "they bought it"
        return entry

    @classmethod
    def full(cls, item: Item, note: object = None, *, with_link: bool = False) -> Self:
        entry = cls.short(item, note)
        entry.store = item.store
        if item.kind != "owned":
            entry.description = summary(item, _DESCRIPTION_CHARACTERS)
        if with_link:
            entry.url = item.url
        return entry


class Catalog(BaseModel):
    searched: IfAny[list[str]]
    only_guessed: IfAny[list[str]]
    seen: IfAny[int] = 0  # How many products, when the shop may have more.
    may_be_more: IfAny[bool] = False
    advice: IfAny[str] = ""
    candidates: list[Entry]
    left_out: IfAny[list[Entry]]
    # The candidates that only a picture can clear of a dislike.
    to_look_at: list[Item] = Field(default=[], exclude=True)


class Wardrobe(BaseModel):
    pieces: list[Entry]
    left_out: IfAny[list[Entry]]
    not_listed: IfAny[int]


class Looks(BaseModel):
    newest_first: list[Entry]
    not_listed: IfAny[int]


def catalog(rack: Rack, searches: Sequence[Search], preference: Preference) -> Catalog:
    found = rack.candidates(searches, preference)
    in_full = found.left_out[:_LEFT_OUT_IN_FULL]
    in_short = found.left_out[_LEFT_OUT_IN_FULL:]
    own = rack.found.own_searches
    view = Catalog(
        searched=[search.query for search in searches if search in own],
        only_guessed=[search.query for search in searches if search not in own],
        candidates=[],
        left_out=[
            *(Entry.full(item, _why_not(item, rack)) for item in in_full),
            *(Entry.short(item, _why_not(item, rack)) for item in in_short),
        ],
    )
    for item in found.offered[:_CANDIDATES]:
        doubts = dict.fromkeys(rack.situation.limits.doubts(item) + preference.limits.doubts(item))
        entry = Entry.full(item, _likeness(item, rack))
        entry.doubt = "; ".join(map(_in_words, doubts))
        entry.other_sizes = {size_of(other): other.id for other in rack.in_other_sizes(item)}
        view.candidates.append(entry)
        if any(doubt.grade == "unsaid" for doubt in doubts):
            view.to_look_at.append(item)

    results = [rack.found.searches[search] for search in searches if search in rack.found.searches]
    if any(each.may_be_more for each in results) or len(found.offered) > _CANDIDATES:
        view.may_be_more = True
        view.seen = len({product.id for each in results for product in each.products})
        if not view.searched:
            view.advice = _SEARCH_BEFORE_A_MISS
    return view


def wardrobe(rack: Rack, preference: Preference, about: str = "") -> Wardrobe:
    shortlist = rack.owned(preference, about)
    refusals = {item: rack.refusal(item) for item in shortlist}
    given_away = [item for item, why in refusals.items() if why and why.reason == "given away"]
    listed = [item for item in shortlist if item not in given_away][:_WARDROBE_PIECES]
    owned = len(rack.found.wardrobe or ()) + len(rack.situation.bought) - len(given_away)
    return Wardrobe(
        pieces=[Entry.short(item) for item in listed if not refusals[item]],
        left_out=[Entry.short(item, refusals[item]) for item in listed if refusals[item]],
        not_listed=owned - len(listed),
    )


def looks(rack: Rack, listed: Sequence[Item]) -> Looks:
    return Looks(
        newest_first=[Entry.full(look) for look in listed],
        not_listed=len(rack.found.looks or ()) - len(listed),
    )


def as_of_today(rack: Rack, ids: Sequence[str]) -> list[Entry]:
    """Products from another day, once they have been sought in today's shop."""
    entries = []
    for item_id in ids:
        if today := rack.showable.get(item_id):
            entries.append(Entry.full(today, _why_not(today, rack)))
        elif item_id in rack.from_other_days:
            name = rack.from_other_days[item_id].name
            entries.append(Entry(id=item_id, name=name, note="no longer found in the shop"))
    return entries


def _why_not(item: Item, rack: Rack) -> object:
    """A purchase that this message tells of is not in the prompt yet, so its cost is given here."""
    if item.kind != "bought":
        return rack.refusal(item)
    purchases = [fact for fact in rack.situation.purchases if item.id in fact.item_ids]
    quantity = sum(purchase.quantity for purchase in purchases)
    spent = sum((purchase.spent for purchase in purchases), Decimal(0))
    return rack.refusal(item) or f"they bought {quantity}, for {brl(spent)}"


def _likeness(product: Item, rack: Rack) -> str | None:
    if rack.situation.plan.wearer:
        return None
    alike = twin(product, rack.found.wardrobe or ())
    return f"much like their {alike.id}" if alike and not rack.refusal(alike) else None


def _in_words(doubt: Doubt) -> str:
    if doubt.grade == "mentioned":
        return f"they avoid {doubt.words}, and it says: {doubt.sentence}"
    return f"they avoid {doubt.words}, and it states no colour"
