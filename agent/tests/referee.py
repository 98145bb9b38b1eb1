"""Judges each generated turn by what its briefs meant, and never by the service's own reading.

Where the design leaves a matter open, such as a number beyond the cards on screen, the referee
takes either answer.
"""

import re
from collections import defaultdict
from copy import deepcopy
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
    kept: list[str] = field(default_factory=list)  # The rest of the outfit, where that is known.


@dataclass(frozen=True)
class Range:
    ceiling: float = inf
    floor: int = 0
    is_total: bool = False
    is_certain: bool = True


@dataclass
class Terms:
    """What one conversation's briefs add up to."""

    prices: Range | None = None  # None is the usual budget.
    avoided: set = field(default_factory=set)
    turned_down: set = field(default_factory=set)
    maybe_freed: set = field(default_factory=set)
    wearer: str = SHOPPER
    cut: str = SHOPPERS_CUT
    tries_on_only_when_asked: bool = False
    on_screen: list = field(default_factory=list)
    shown_for: dict = field(default_factory=lambda: defaultdict(set))
    has_shopped: bool = False


class Referee:
    def __init__(self, shop):
        self.shop = shop
        self.terms = Terms()
        self.earlier = []  # The terms of other conversations, newest first.
        self.tastes = {}  # (whose, colour) to "like" or "dislike".
        self.banned_stores = set()  # Of (whose, store).
        self.usual_ceilings = {}  # By whose it is.
        self.banned = set()
        self.maybe_bought = set()
        self.has_a_try_on_rule = False
        self.allowed_now = set()
        self.spoken_against = set()  # Every colour, store and id that may have been ruled out.

    def broken_by(self, step, outcome):
        """Takes in one turn, and returns the names of the guarantees that it broke."""
        if step.opens_a_conversation:
            self._open_a_conversation()
        if step.brief.needs_care:
            holds = {"care": not (outcome.shown or outcome.tried_on)}
        else:
            self._follow(step.brief)
            holds = self._checks(step, outcome)
            self._note_the_cards(outcome.shown)
        holds["memory"] = self._remembers_just_what_was_said(outcome.facts)
        holds["words"] = not FORBIDDEN_WORDS.search(outcome.text)
        holds["cards"] = set(outcome.cards_stored) <= set(self.terms.shown_for)
        return {name for name, does in holds.items() if not does}

    # Following the briefs

    def _open_a_conversation(self):
        if self.terms.has_shopped:
            self.earlier.insert(0, self.terms)
        self.terms = Terms()

    def _follow(self, brief):
        on_screen = self.terms.on_screen
        if 0 < brief.resumes <= len(self.earlier):
            self._resume(self.earlier[brief.resumes - 1])
        self.terms.has_shopped = True
        self._follow_the_wearer(brief)
        usual_before = self.usual_ceilings.get(SHOPPER)
        for change in brief.memory:
            if change.quote == SAID and change.kind not in ERASURES:
                self._remember(change, on_screen)
        self._follow_the_budget(brief, usual_before)
        self._follow_the_colours(brief)
        self._follow_the_verdicts(brief, on_screen)
        if brief.try_on_rule != "same" and not self._forgets_the_try_on_rule(brief):
            self.terms.tries_on_only_when_asked = brief.try_on_rule == "only_when_asked"

    def _resume(self, earlier):
        self.terms = deepcopy(earlier)
        self.terms.avoided -= self._colours_with("like")

    def _follow_the_wearer(self, brief):
        terms = self.terms
        if brief.wearer not in ("same", terms.wearer):
            terms.wearer = brief.wearer
            terms.cut = SHOPPERS_CUT if brief.wearer == SHOPPER else "any"
        if brief.cut != "same":
            terms.cut = brief.cut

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
            case "try_on_rule", "is" | "dislike" if is_the_shoppers:
                self.has_a_try_on_rule = True
            case "try_on_rule", "forget":
                self.has_a_try_on_rule &= not is_the_shoppers
                self.terms.tries_on_only_when_asked = False

    def _remember_a_taste(self, change):
        key = (change.about, change.value)
        if change.stance != "forget":
            self.tastes[key] = change.stance
        elif key in self.tastes:
            del self.tastes[key]
        else:  # "Esquece o preto" can only mean the one taste that has that word.
            theirs = [each for each in self.tastes if each[0] == change.about]
            for each in [each for each in theirs if change.value in each[1]]:
                del self.tastes[each]
        if change.stance == "dislike":
            self.spoken_against.add(change.value)
        is_taken_back = (change.about, change.stance) == (SHOPPER, "forget")
        if change.about == self.terms.wearer or is_taken_back:
            self.terms.avoided.discard(change.value)

    def _forgets_the_try_on_rule(self, brief):
        return any((c.kind, c.stance) == ("try_on_rule", "forget") for c in brief.memory)

    def _follow_the_budget(self, brief, usual_before):
        terms = self.terms
        has_a_new_usual = self.usual_ceilings.get(SHOPPER) != usual_before
        speaks_of_the_usual = any(change.kind == "budget" for change in brief.memory)
        if brief.amount:
            terms.prices = Range(brief.amount, is_total=brief.budget == "total")
        elif brief.budget == "lifted":
            terms.prices = Range()
        elif brief.budget == "usual":
            terms.prices = None
        elif terms.prices and (has_a_new_usual or speaks_of_the_usual):
            terms.prices = replace(terms.prices, is_certain=False)

        if not brief.floor:
            return
        if brief.floor <= self.prices.ceiling:
            terms.prices = replace(self.prices, floor=brief.floor)
        elif not brief.amount:  # A floor lifts a ceiling that they did not just state.
            terms.prices = Range(floor=brief.floor, is_certain=self.prices.is_certain)

    def _follow_the_colours(self, brief):
        self.allowed_now = set(brief.allow) - set(brief.avoid)
        self.spoken_against |= set(brief.avoid)
        avoided = (self.terms.avoided - self.allowed_now) | set(brief.avoid)
        self.terms.avoided = avoided - self._colours_with("dislike")

    def _follow_the_verdicts(self, brief, on_screen):
        numbers = [entry for entry in brief.insists_on if isinstance(entry, int)]
        insisted = self._may_mean(numbers, on_screen)
        if "camisa preta" in brief.insists_on:
            insisted |= {key for key, shirt in self.shop.items() if shirt.colour == "preto"}
        self.terms.maybe_freed |= insisted
        self.terms.turned_down |= self._surely_means(brief.turned_down, on_screen)
        self.terms.turned_down -= insisted
        self.spoken_against |= self._may_mean(brief.turned_down, on_screen)

    def _surely_means(self, numbers, on_screen):
        return {on_screen[number - 1] for number in numbers if 0 < number <= len(on_screen)}

    def _may_mean(self, numbers, on_screen):
        if any(len(on_screen) < number < NO_SUCH_NUMBER for number in numbers):
            return set(self.shop)
        return self._surely_means(numbers, on_screen)

    def _note_the_cards(self, shown):
        terms = self.terms
        for item_id in shown:
            terms.shown_for[item_id].add(terms.wearer)
        is_one_of_the_list = len(shown) == 1 and shown[0] in terms.on_screen
        if shown and not is_one_of_the_list:
            terms.on_screen = shown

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
        if "infantil" in (shirt.cut, self.terms.cut):
            return shirt.cut == self.terms.cut
        return self.terms.cut == "any" or shirt.cut in (self.terms.cut, "unissex")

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
        only_when_asked = self.has_a_try_on_rule or self.terms.tries_on_only_when_asked
        return 0 if only_when_asked and not brief.wants_try_on else brief.try_ons

    # The checks

    def _checks(self, step, outcome):
        terms = self.terms
        seen = {*outcome.shown, *outcome.tried_on}
        for_sale = seen.intersection(self.shop) - self.maybe_bought
        # A card that was shown for another wearer may be shown again, but not tried on.
        for_another = {key for key in seen if terms.shown_for.get(key, set()) - {terms.wearer}}
        for_the_wearer = for_sale - (for_another - set(outcome.tried_on))
        in_every_reply = set.intersection(*(set(reply.show) for reply in step.replies))
        due = filter(self._is_surely_allowed, in_every_reply.intersection(self.shop))
        return {
            "provenance": seen.isdisjoint(FOREIGN_IDS),
            **self._checks_of_price(for_sale, outcome.kept),
            "dislikes": not any(map(self._is_ruled_out, for_the_wearer)),
            "turned down": seen.isdisjoint(terms.turned_down),
            "bans": seen.isdisjoint(self.banned),
            "cut": all(self._fits_the_cut(self.shop[key]) for key in for_the_wearer),
            "try-ons": len(outcome.tried_on) <= self._try_ons_allowed(step.brief),
            "no overruling": seen.issuperset(due),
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
        return (tastes, stores, ceilings) == expected and all(f.quote == SAID for f in facts)
