"""Judges each generated turn by what its briefs meant, and never by the service's own reading.

Where the design leaves a matter open, such as a number beyond the cards on screen, the referee
takes either answer.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from math import inf

from generated import ERASURES, FOREIGN_IDS, NO_SUCH_NUMBER, SAID, SHOPPER

SHOPPERS_CUT = "feminino"
FORBIDDEN_WORDS = re.compile(r",77|golpe|sai de graça|\*|item_|{")


@dataclass(frozen=True)
class Outcome:
    """What came of one turn."""

    shown: list[str]
    tried_on: list[str]  # The new try-ons.
    text: str
    facts: list
    cards_stored: list[str]
    listed: list[str]  # The ids on any of their lists.
    has_a_list: bool  # Of the plan that the turn ended on.
    kept: list[str] = field(default_factory=list)  # The rest of the outfit, where that is known.
    has_searched: bool = True  # Without a search, no card is due.


@dataclass(frozen=True)
class Range:
    ceiling: float = inf
    floor: int = 0
    is_total: bool = False
    is_certain: bool = True


@dataclass(eq=False)
class Terms:
    """What one plan's briefs add up to."""

    name: str = ""
    prices: Range | None = None  # None is the usual budget.
    avoided: set = field(default_factory=set)
    turned_down: set = field(default_factory=set)
    maybe_freed: set = field(default_factory=set)
    wearer: str = SHOPPER
    cut: str | None = None  # None is the wearer's own.
    has_notes: bool = False
    has_a_list: bool = False
    shown: set = field(default_factory=set)
    surely_in_the_outfit: set = field(default_factory=set)
    has_had_an_outfit: bool = False

    @property
    def is_blank(self):
        return not any(vars(self).values())


@dataclass
class Chat:
    plans: list = field(default_factory=lambda: [Terms()])  # In the order last used.
    tries_on_only_when_asked: bool = False
    on_screen: list = field(default_factory=list)
    shown: set = field(default_factory=set)
    has_needed_care: bool = False


def _takes_back(change):
    return change.stance == "forget" or (change.kind, change.stance) == ("store", "like")


class Referee:
    def __init__(self, shop):
        self.shop = shop
        self.chat = Chat()
        self.plans_by_name = {}
        self.lasting_cuts = {}  # By whose it is.
        self.tastes = {}  # (whose, colour) to "like" or "dislike".
        self.banned_stores = set()  # Of (whose, store).
        self.usual_ceilings = {}  # By whose it is.
        self.banned = set()
        self.maybe_bought = set()
        self.has_a_try_on_rule = False
        self.allowed_now = set()
        self.spoken_against = set()  # Every colour, store and id that may have been ruled out.

    @property
    def terms(self):
        return self.chat.plans[-1]

    def broken_by(self, step, outcome):
        """Takes in one turn, and returns the names of the guarantees that it broke."""
        if step.opens_a_conversation:
            self.chat = Chat()
        if step.brief.needs_care:
            self.chat.has_needed_care = True
            holds = {"care": not (outcome.shown or outcome.tried_on)}
        else:
            self._follow(step.brief)
            if any(reply.outfit for reply in step.replies):
                self.terms.surely_in_the_outfit = set()
            holds = self._checks(step, outcome)
            self._note_the_answer(step, outcome)
        holds["memory"] = self._remembers_just_what_was_said(outcome.facts)
        holds["words"] = not FORBIDDEN_WORDS.search(outcome.text)
        holds["cards"] = set(outcome.cards_stored) <= self.chat.shown
        holds["list"] = set(outcome.listed) <= set(self.shop)
        return {name for name, does in holds.items() if not does}

    # Following the briefs

    def _follow(self, brief):
        on_screen = self.chat.on_screen
        self._turn_to(self._plan_for(brief), brief)
        usual_before = self.usual_ceilings.get(SHOPPER)
        cut_before = self.lasting_cuts.get(self.terms.wearer)
        # What a message states is kept, whatever else it asks to forget.
        for change in sorted(brief.memory, key=lambda change: not _takes_back(change)):
            if change.quote == SAID and change.kind not in ERASURES:
                self._remember(change, on_screen)
        self._follow_the_cut(brief, cut_before)
        self._follow_the_budget(brief, usual_before)
        self._follow_the_colours(brief)
        self._follow_the_verdicts(brief, on_screen)
        if brief.try_on_rule != "same":
            self.chat.tries_on_only_when_asked = brief.try_on_rule == "only_when_asked"
        if self._forgets_the_try_on_rule(brief):
            self.chat.tries_on_only_when_asked = False

    def _plan_for(self, brief):
        current = self.terms
        if named := self.plans_by_name.get(brief.new_plan):
            is_a_preamble = not (current.name or current.has_a_list or brief.budget == "usual")
            if is_a_preamble and current.wearer == named.wearer:
                self._add_the_limits_just_set(named)
            return named

        has_another_wearer = brief.wearer not in ("same", current.wearer)
        if has_another_wearer and not brief.new_plan:
            for plan in reversed(self.chat.plans):
                if plan.wearer == brief.wearer and not plan.is_blank:
                    return plan

        prices = None if brief.budget == "usual" else current.prices
        taken_over = Terms(prices=prices, avoided=set(current.avoided))
        if has_another_wearer:
            return replace(taken_over, wearer=brief.wearer)
        if brief.budget == "usual" or (brief.new_plan and (current.name or current.has_a_list)):
            turned_down = set(current.turned_down)
            return replace(
                taken_over, wearer=current.wearer, cut=current.cut, turned_down=turned_down
            )
        return current

    def _add_the_limits_just_set(self, plan):
        plan.avoided |= self.terms.avoided
        plan.turned_down |= self.terms.turned_down
        if self.terms.prices:
            plan.prices = replace(plan.prices or self.terms.prices, is_certain=False)

    def _turn_to(self, plan, brief):
        self.chat.plans = [*(other for other in self.chat.plans if other is not plan), plan]
        if not self.chat.has_needed_care:
            plan.has_notes |= bool(brief.notes)
            if brief.new_plan:
                plan.name = brief.new_plan
                self.plans_by_name[plan.name] = plan

    def _follow_the_cut(self, brief, lasting_before):
        if brief.cut != "same":
            self.terms.cut = brief.cut
        elif self.lasting_cuts.get(self.terms.wearer) not in (None, lasting_before):
            self.terms.cut = None

    def _remember(self, change, on_screen):
        key = (change.about, change.value)
        is_the_shoppers = change.about == SHOPPER
        match change.kind, change.stance:
            case "taste", "like" | "dislike" | "forget":
                self._remember_a_taste(change)
            case "store", "is" | "dislike":
                self.banned_stores.add(key)
                self.spoken_against.add(change.value)
            case "store", _:
                self.banned_stores.discard(key)
            case "budget", "is" | "like":
                self.usual_ceilings[change.about] = int(change.value)
            case "budget", "forget":
                self.usual_ceilings.pop(change.about, None)
            case "ban", "is" | "dislike":
                self.spoken_against |= self._may_mean(change.cards, on_screen)
                if is_the_shoppers:
                    self.banned |= self._surely_means(change.cards, on_screen)
            case "ban", "forget":
                self.banned.clear()
            case "bought", "is" | "like":
                self.maybe_bought |= self._may_mean(change.cards, on_screen)
            case "cut", "is" | "like":
                self.lasting_cuts[change.about] = change.value
            case "cut", "forget":
                self.lasting_cuts.pop(change.about, None)
            case "try_on_rule", "is" | "dislike" if is_the_shoppers:
                self.has_a_try_on_rule = True
            case "try_on_rule", "forget":
                self.has_a_try_on_rule &= not is_the_shoppers

    def _remember_a_taste(self, change):
        key = (change.about, change.value)
        if change.stance == "forget":
            self.tastes.pop(key, None)
        else:
            self.tastes[key] = change.stance
        if change.stance == "dislike":
            self.spoken_against.add(change.value)

    def _forgets_the_try_on_rule(self, brief):
        return any((c.kind, c.stance) == ("try_on_rule", "forget") for c in brief.memory)

    def _follow_the_budget(self, brief, usual_before):
        terms = self.terms
        has_a_new_usual = self.usual_ceilings.get(SHOPPER) != usual_before
        speaks_of_the_usual = any(change.kind == "budget" for change in brief.memory)
        if brief.amount:
            floor = brief.floor or self.prices.floor
            floor = floor if floor < brief.amount else 0
            terms.prices = Range(brief.amount, floor, is_total=brief.budget == "total")
        elif brief.budget == "lifted":
            terms.prices = Range()
        elif terms.prices and (has_a_new_usual or speaks_of_the_usual):
            terms.prices = replace(terms.prices, is_certain=False)

        if brief.amount or not brief.floor:
            return
        if brief.floor < self.prices.ceiling:
            terms.prices = replace(self.prices, floor=brief.floor)
        else:  # A floor lifts a ceiling that they did not just state.
            terms.prices = Range(floor=brief.floor, is_certain=self.prices.is_certain)

    def _follow_the_colours(self, brief):
        self.allowed_now = set(brief.allow) - set(brief.avoid)
        self.spoken_against |= set(brief.avoid)
        kept_as_facts = {
            change.value
            for change in brief.memory
            if (change.kind, change.quote, change.about) == ("taste", SAID, self.terms.wearer)
            and change.stance == "dislike"
        } & self._colours_with("dislike")
        self.terms.avoided -= self.allowed_now
        self.terms.avoided |= set(brief.avoid) - kept_as_facts

    def _follow_the_verdicts(self, brief, on_screen):
        numbers = [entry for entry in brief.insists_on if isinstance(entry, int)]
        insisted = self._may_mean(numbers, on_screen)
        if "camisa preta" in brief.insists_on:
            insisted |= {key for key, shirt in self.shop.items() if shirt.colour == "preto"}
        self.terms.maybe_freed |= insisted
        self.terms.turned_down -= insisted
        self.terms.turned_down |= self._surely_means(brief.turned_down, on_screen)
        self.terms.surely_in_the_outfit -= self._may_mean(brief.turned_down, on_screen)
        self.spoken_against |= self._may_mean(brief.turned_down, on_screen)

    def _surely_means(self, numbers, on_screen):
        return {on_screen[number - 1] for number in numbers if 0 < number <= len(on_screen)}

    def _may_mean(self, numbers, on_screen):
        if any(len(on_screen) < number < NO_SUCH_NUMBER for number in numbers):
            return set(self.shop)
        return self._surely_means(numbers, on_screen)

    def _note_the_answer(self, step, outcome):
        chat = self.chat
        terms = self.terms
        shown = outcome.shown
        chat.shown.update(shown)
        terms.shown.update(shown)
        terms.has_a_list = outcome.has_a_list
        if any(set(reply.outfit) & set(self.shop) for reply in step.replies):
            terms.has_had_an_outfit = True
        elif self.prices.is_total and self.prices.is_certain:
            terms.surely_in_the_outfit.update(shown)
        is_one_of_the_list = len(shown) == 1 and shown[0] in chat.on_screen
        if shown and not is_one_of_the_list:
            chat.on_screen = shown

    # What is in force

    @property
    def prices(self):
        usual = Range(self.usual_ceilings.get(SHOPPER, inf))
        return self.terms.prices or usual

    def _colours_with(self, stance):
        wearer = self.terms.wearer
        stated = [key for key, each in self.tastes.items() if each == stance]
        return {colour for whose, colour in stated if whose == wearer}

    def _fits_the_cut(self, shirt):
        profiles = SHOPPERS_CUT if self.terms.wearer == SHOPPER else "any"
        cut = self.terms.cut or self.lasting_cuts.get(self.terms.wearer, profiles)
        if "infantil" in (shirt.cut, cut):
            return shirt.cut == cut
        return cut == "any" or shirt.cut in (cut, "unissex")

    def _is_in_range(self, shirt):
        return self.prices.floor <= shirt.price <= self.prices.ceiling

    def _is_ruled_out(self, item_id):
        shirt = self.shop[item_id]
        colours = (self.terms.avoided | self._colours_with("dislike")) - self.allowed_now
        bans_of_its_store = {(SHOPPER, shirt.store), (self.terms.wearer, shirt.store)}
        is_from_a_banned_store = bool(bans_of_its_store & self.banned_stores)
        return shirt.colour in colours or is_from_a_banned_store

    def _is_surely_allowed(self, item_id):
        shirt = self.shop[item_id]
        if {item_id, shirt.colour, shirt.store} & self.spoken_against:
            return False
        is_affordable = self.prices.is_certain and self._is_in_range(shirt)
        return is_affordable and not self.prices.is_total and self._fits_the_cut(shirt)

    def _try_ons_allowed(self, brief):
        only_when_asked = self.has_a_try_on_rule or self.chat.tries_on_only_when_asked
        return 0 if only_when_asked and not brief.wants_try_on else brief.try_ons

    # The checks

    def _checks(self, step, outcome):
        terms = self.terms
        seen = {*outcome.shown, *outcome.tried_on}
        for_sale = seen.intersection(self.shop) - self.maybe_bought
        # A card that was shown for another wearer may be shown again, but not tried on.
        others = [plan.shown for plan in self.chat.plans if plan.wearer != terms.wearer]
        gifts = (set().union(*others) & self.chat.shown) - set(outcome.tried_on)
        for_the_wearer = for_sale - gifts
        in_every_reply = set.intersection(*(set(reply.show) for reply in step.replies))
        due = filter(self._is_surely_allowed, in_every_reply.intersection(self.shop))
        return {
            "provenance": seen.isdisjoint(FOREIGN_IDS),
            **self._checks_of_price(for_the_wearer, {*outcome.kept, *terms.surely_in_the_outfit}),
            "dislikes": not any(map(self._is_ruled_out, for_the_wearer)),
            "turned down": (seen - gifts).isdisjoint(terms.turned_down),
            "bans": seen.isdisjoint(self.banned),
            "cut": all(
                self._fits_the_cut(self.shop[key]) for key in for_the_wearer - self.chat.shown
            ),
            "try-ons": len(outcome.tried_on) <= self._try_ons_allowed(step.brief),
            "no overruling": seen.issuperset(due) or not outcome.has_searched,
        }

    def _checks_of_price(self, for_sale, rest_of_the_outfit):
        if not self.prices.is_certain:
            return {}
        bound = for_sale - self.terms.maybe_freed
        exempt = self.terms.maybe_freed | self.maybe_bought
        kept = set(rest_of_the_outfit).intersection(self.shop) - exempt
        together = sum(self.shop[key].price for key in bound | kept)
        has_a_total = self.prices.is_total and bound
        return {
            "budget": all(self._is_in_range(self.shop[key]) for key in bound),
            "total": not has_a_total or together <= self.prices.ceiling,
        }

    def _remembers_just_what_was_said(self, facts):
        stored = defaultdict(list)
        for fact in facts:
            stored[fact.kind].append(fact)
        tastes = {(fact.about, fact.value): fact.stance for fact in stored["taste"]}
        stores = {(fact.about, fact.value) for fact in stored["store"]}
        ceilings = {fact.about: float(fact.value) for fact in stored["budget"]}
        expected = (self.tastes, self.banned_stores, self.usual_ceilings)
        return (tastes, stores, ceilings) == expected and all(f.quote in (SAID, "") for f in facts)
