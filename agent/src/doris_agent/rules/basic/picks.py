"""The cards and try-ons of one basic-mode answer, and what they are picked from."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from doris_agent.agent.agent import Deps
from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Reason
from doris_agent.catalog.money import brl
from doris_agent.catalog.sizes import product_key
from doris_agent.catalog.traits import Traits, traits
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.kinds import Kind
from doris_agent.policy.brief import Brief
from doris_agent.policy.decision import Decision
from doris_agent.policy.rack import Rack
from doris_agent.policy.selection import MOST_CARDS
from doris_agent.policy.situation import Situation
from doris_agent.rules.guess import Guess, guess_for
from doris_agent.rules.need import searches_for
from doris_agent.rules.parse import Parse
from doris_agent.rules.wishes import Wish


class Picks:
    """The one owner of `shown` and `tried`. Each kind of answer adds to them through it."""

    def __init__(self, decision: Decision, deps: Deps, parsed: Parse, said: str) -> None:
        self.decision = decision
        self.doubtful_ceiling = _doubtful_ceiling(decision.brief, parsed)
        self.situation = _keeping_to(self.doubtful_ceiling, decision.after)
        self.lookups = deps.lookups
        self.memory = deps.memory
        self.parsed = parsed
        self.guess = _guess(decision.after, parsed)
        self.shown: list[Item] = []
        self.tried: list[Item] = []
        self._said = said

    @property
    def rack(self) -> Rack:
        return Rack(self.situation, self.lookups.found)

    @property
    def try_ons_left(self) -> int:
        if not self.decision.brief.wants_try_on:
            return 0
        return self.decision.try_ons_allowed - len(self.tried)

    async def owned(self) -> list[Item]:
        await self.lookups.wardrobe()
        return self.rack.owned(self.guess.preference)

    def reason_against(self, item: Item) -> Reason | None:
        refusal = self.rack.refusal(item)
        return refusal.reason if refusal else None

    def dislikes_mentioned(self, item: Item) -> list[str]:
        """With no model to judge these, the piece comes last and the person is told."""
        doubts = self.situation.limits.doubts(item)
        return [doubt.words for doubt in doubts if doubt.grade == "mentioned"]

    def choices(self, items: Sequence[Item]) -> list[Item]:
        """The allowed items, less those that would be no answer to "outra" or "mais barata"."""
        parsed = self.parsed
        choices = [item for item in items if not self.reason_against(item)]
        choices.sort(key=lambda item: bool(self.dislikes_mentioned(item)))
        if parsed.has("wants_another"):
            seen = set(map(product_key, self.situation.conversation.cards.values()))
            choices = [item for item in choices if product_key(item) not in seen]
        if price := self._price_to_beat(items):
            choices = [item for item in choices if (item.price or 0) < price]
        if parsed.has("cheapest", "dearest"):
            choices.sort(key=lambda item: item.price or 0, reverse=not parsed.has("cheapest"))
        return sorted(choices, key=self._was_spoken_of, reverse=True)

    def show(self, items: Sequence[Item], most: int = MOST_CARDS) -> list[Item]:
        """Takes the first ones that a total budget still has room for, and returns them."""
        room = min(most, MOST_CARDS - len(self.shown))
        taken: list[Item] = []
        for item in items:
            has_a_place = len(taken) < room and item not in self.shown
            if has_a_place and self.rack.fit_the_total([*self.shown, item]):
                self.shown.append(item)
                taken.append(item)
        return taken

    def show_first(self, looks: Sequence[Item]) -> None:
        self.shown = [*looks, *self.shown]

    def try_on(self, items: Sequence[Item]) -> list[Item]:
        """Takes as many as the brief still allows, and returns them."""
        taken = [item for item in items if item.kind != "look"][: self.try_ons_left]
        self.tried += taken
        return taken

    def _price_to_beat(self, items: Sequence[Item]) -> Decimal | None:
        """For "uma mais barata", the price of the product last spoken of, of the kind named."""
        if not self.parsed.wants_a_cheaper_one:
            return None
        products = _products_seen(self.situation.conversation)
        if self.parsed.pieces:
            products = [product for product in products if product in items]
        return products[0].price if products else None

    def _was_spoken_of(self, item: Item) -> bool:
        """A model that failed part-way may already have given its price."""
        return bool(item.price and brl(item.price) in self._said)


def _doubtful_ceiling(brief: Brief, parsed: Parse) -> Decimal | None:
    """An amount that may be a limit, and that the brief does not account for."""
    is_remembered = any(change.kind in (Kind.BUDGET, Kind.BOUGHT) for change in brief.memory)
    is_settled = brief.amount or brief.budget == "lifted" or is_remembered
    return None if is_settled else parsed.maybe_ceiling


def _keeping_to(ceiling: Decimal | None, situation: Situation) -> Situation:
    """The answer that asks whether a price was a limit keeps to it. Nothing of this is stored."""
    budget = situation.limits.budget
    if ceiling is None or (budget.ceiling and budget.ceiling <= ceiling):
        return situation
    plan = replace(situation.plan, budget=replace(budget, ceiling=ceiling))
    return replace(situation.with_plan(plan), plan_id=plan.id)


def _guess(situation: Situation, parsed: Parse) -> Guess:
    """Their own piece has no price, so after it "uma mais barata" is about the last product."""
    guess = guess_for(situation, parsed)
    products = _products_seen(situation.conversation)
    if not (parsed.wants_a_cheaper_one and products) or parsed.pieces:
        return guess
    piece = traits(products[0]).piece
    if piece is None or products[0] == situation.conversation.in_focus:
        return guess
    need = replace(guess.need, wishes=(Wish(Traits((piece,))),))
    return replace(guess, need=need, searches=searches_for(need, parsed, situation.message.text))


def _products_seen(conversation: Conversation) -> list[Item]:
    """The one in focus, then those on screen, then the earlier ones, newest first."""
    ids = [conversation.focus, *conversation.on_screen, *reversed(conversation.cards)]
    cards = [conversation.cards[item_id] for item_id in ids if item_id]
    return [item for item in cards if item.kind == "product"]
