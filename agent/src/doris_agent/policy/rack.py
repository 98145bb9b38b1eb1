"""The pieces within a turn's reach, and which of them its limits allow."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

from doris_agent.catalog.dress_codes import weather
from doris_agent.catalog.item import Item, total_price
from doris_agent.catalog.limits import Limits, Refusal
from doris_agent.catalog.ranking import Preference, ranked
from doris_agent.catalog.searching import Search, in_order
from doris_agent.catalog.sizes import product_key
from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.wardrobe import shortlist
from doris_agent.memory.in_force import tastes_of
from doris_agent.memory.kinds import Kind
from doris_agent.memory.plan import Plan
from doris_agent.policy.found import Found
from doris_agent.policy.situation import Situation
from doris_agent.policy.terms import is_one_of

_LEFT_OUT = 5
_WARDROBE_SHORTLIST = 40


@dataclass(frozen=True)
class Shortlist:
    """What some searches found, each list best first."""

    offered: list[Item]
    left_out: list[Item]  # The few that the person is likeliest to ask about.


@dataclass(frozen=True, eq=False)
class Rack:
    situation: Situation
    found: Found = Found()

    @cached_property
    def showable(self) -> dict[str, Item]:
        """All that may be shown if the limits allow: what tools have returned to this person."""
        has_no_price = [item for item in self.from_other_days.values() if item.kind != "product"]
        theirs = [*(self.found.wardrobe or ()), *(self.found.looks or ())]
        earlier = _by_id([*has_no_price, *self.situation.conversation.items.values(), *theirs])
        return {**earlier, **self.found.products, **self.situation.bought}

    @cached_property
    def from_other_days(self) -> dict[str, Item]:
        """The pieces of facts and plans. A product needs today's price to show."""
        situation = self.situation
        facts = [fact for fact in situation.facts if fact.kind in (Kind.NOTE, Kind.GONE)]
        saved = _by_id(situation.pieces_before)
        saved |= _by_id(item for fact in facts for item in fact.items)
        for recap in (*(self.found.recalled or ()), *reversed(situation.plans), situation.recap):
            saved |= recap.items
        return saved

    def on_sale(self, item_id: str) -> Item | None:
        """The product at today's price, even if they have bought one."""
        item = self.found.products.get(item_id) or self.situation.conversation.items.get(item_id)
        return item if item and item.price else None

    @cached_property
    def known(self) -> dict[str, Item]:
        """All that Doris may speak of: what is showable, and what is from other days."""
        return self.from_other_days | self.showable

    def id_meant(self, written: str) -> str:
        """Takes a small model's near miss, such as "<p07>" or "id: p07", for the id within it."""
        if written in self.known:
            return written
        words = {written.strip(" \t\n<>[](){}\"'`#,.").lower()}
        words.update(re.findall(r"[\w-]+", written.lower()))
        meant = [item_id for item_id in self.known if item_id.lower() in words]
        return meant[0] if len(meant) == 1 else written

    def to_check(self, ids: Iterable[str]) -> list[Item]:
        """The products among these that are known only by an old price."""
        meant = dict.fromkeys(map(self.id_meant, ids))
        return [
            self.from_other_days[key]
            for key in meant
            if key in self.from_other_days and key not in self.showable
        ]

    def refusal(self, item: Item) -> Refusal | None:
        """Why the item may not be offered to the present wearer."""
        return self._refusal(item, self.situation.limits)

    def refusal_to_show_again(self, item: Item) -> Refusal | None:
        """As `refusal`, but a card that was shown for another wearer is judged as theirs."""
        refusal = self.refusal(item)
        if refusal and (theirs := self.plan_of_another_wearer(item)):
            return self._refusal(item, self.situation.limits_in(replace(theirs, cut=item.cut)))
        return refusal

    def plan_of_another_wearer(self, item: Item) -> Plan | None:
        """The one for which this conversation showed the card."""
        situation = self.situation
        if item.id not in situation.conversation.cards:
            return None
        for plan in situation.plans_of_this_chat:
            if plan.wearer != situation.plan.wearer and item.id in plan.shown:
                return plan
        return None

    def _refusal(self, item: Item, limits: Limits) -> Refusal | None:
        in_any_cut = not limits.fits_cut(item) and self._comes_in_no_other_cut(item, limits)
        refusal = limits.refusal(item, in_any_cut=in_any_cut)
        if refusal and refusal.reason == "over budget" and self.is_freed(item):
            return None
        return refusal

    def is_freed(self, item: Item) -> bool:
        """Whether they insist on this piece, whatever it costs."""
        situation = self.situation
        return item.id in situation.plan.freed or is_one_of(item, situation.insisted_on)

    def fit_the_total(self, items: Iterable[Item]) -> bool:
        """Whether a total budget, if there is one, has room for these. A freed piece takes none."""
        budget = self.situation.limits.budget
        if not (budget.is_total and budget.ceiling):
            return True
        return total_price(item for item in items if not self.is_freed(item)) <= budget.ceiling

    def _comes_in_no_other_cut(self, item: Item, limits: Limits) -> bool:
        """A man who asks for a skirt gets skirts, and goes on seeing those that he was shown.

        Only the stylist's own search says that he asked. The guess may have misread him.
        """
        was_shown = item.id in self.situation.conversation.cards
        if was_shown and not self.plan_of_another_wearer(item):
            return True
        for search, results in self.found.searches.items():
            sought = named_by(search.query).garment
            if (
                search in self.found.own_searches
                and sought.piece
                and sought.describes(traits(item))
            ):
                in_their_cut = filter(limits.fits_cut, results.products)
                if not any(sought.describes(traits(other)) for other in in_their_cut):
                    return True
        return False

    def products(self, searches: Sequence[Search], preference: Preference) -> list[Item]:
        """What those searches found, allowed or not, best first."""
        made = [search for search in searches if search in self.found.searches]
        pages = [in_order(self.found.searches[search].products, search) for search in made]
        # They alternate, so that no search crowds out another.
        alternating = [item for row in zip_longest(*pages) for item in row if item]
        bought = self.situation.bought
        products = self._in_one_size([bought.get(item.id, item) for item in alternating])
        if any(search.order != "best" for search in made):
            return products
        return self.best_first(products, preference)

    def _in_one_size(self, items: Sequence[Item]) -> list[Item]:
        """Each product once: in a size that the limits allow, and in theirs if it is listed."""
        listings: dict[str, list[Item]] = defaultdict(list)
        for item in dict.fromkeys(items):
            listings[product_key(item)].append(item)

        def merit(item: Item) -> tuple[bool, int]:
            return not self.refusal(item), self.situation.limits.sizes.fit(item)

        return [max(sizes, key=merit) if sizes[1:] else sizes[0] for sizes in listings.values()]

    def in_other_sizes(self, product: Item) -> list[Item]:
        """The product's other listings, of those that were found and are allowed."""
        key = product_key(product)
        others = [item for item in self.found.products.values() if item.id != product.id]
        return [item for item in others if product_key(item) == key and not self.refusal(item)]

    def candidates(self, searches: Sequence[Search], preference: Preference) -> Shortlist:
        offered: list[Item] = []
        left_out: list[Item] = []
        for item in self.products(searches, preference):
            may_be_offered = item.kind == "product" and not self.refusal(item)
            (offered if may_be_offered else left_out).append(item)
        cheapest_first = sorted(left_out, key=lambda item: item.price or 0)
        nearest = self.best_first(
            cheapest_first, Preference(preference.wanted, preference.occasions)
        )
        return Shortlist(offered, nearest[:_LEFT_OUT])

    def owned(self, preference: Preference, about: str = "") -> list[Item]:
        """Their pieces that matter to the message, bought ones too, allowed or not, best first."""
        situation = self.situation
        topic = f"{about} {situation.topic}"
        wardrobe = shortlist(self.found.wardrobe or (), topic, _WARDROBE_SHORTLIST)
        return self.best_first([*situation.bought.values(), *wardrobe], preference)

    def best_first(self, items: Sequence[Item], preference: Preference) -> list[Item]:
        message = self.situation.message
        tastes = tastes_of(self.situation.facts, self.situation.plan.wearer)
        likes = [named_by(taste.value) for taste in tastes if taste.stance == "like"]
        climate = weather(message.day, message.profile.city, preference.occasions)
        # The hinted limits only put pieces last, and must not do that to a child's own cut.
        limits = self.situation.limits
        hinted = replace(preference.limits, cut=limits.cut, sizes=limits.sizes)
        return ranked(items, replace(preference, limits=hinted), likes, climate)


def _by_id(items: Iterable[Item]) -> dict[str, Item]:
    return {item.id: item for item in items}
