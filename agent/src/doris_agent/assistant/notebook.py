"""All that a turn knows. Every attempt at an answer, by any model, starts from here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

import logfire

from doris_agent.domain.fact import Fact, updated
from doris_agent.domain.item import Card, Item
from doris_agent.domain.ledger import Ledger, Need, PastTurn
from doris_agent.domain.message import Message
from doris_agent.domain.reading import Budget, Reading
from doris_agent.language.money import brl
from doris_agent.language.tokens import has, scan
from doris_agent.language.traits import best_matches
from doris_agent.policy.limits import Refusal, limits_for, refusal
from doris_agent.policy.need import accepts_offer, forgotten, next_need, pointed_at
from doris_agent.policy.quotes import waived
from doris_agent.policy.words import Evidence

_ITEMS_CARRIED, _TRY_ONS_CARRIED, _FIGURES_CARRIED = 40, 200, 8


class Notebook:
    def __init__(
        self, message: Message, reading: Reading, past: list[PastTurn], ledger: Ledger, facts: list[Fact]
    ) -> None:
        self.changes = [*reading.facts, *forgotten(reading, ledger)]
        if any(change.kind == "everything" for change in self.changes):
            past, ledger = [], Ledger()
        self.message, self.reading, self.past, self.ledger = message, reading, past, ledger
        self.facts = updated(facts, self.changes)
        self.need = next_need(reading, ledger)
        self.pointed = pointed_at(reading, ledger, message.text)
        self.limits = limits_for(reading, self.need, self.facts, message.profile.cut)
        self.items = {card.item.id: card.item for turn in past for card in turn.cards} | ledger.items
        self.fresh: dict[str, Item] = {}  # What this turn's lookups returned.
        self.tryons = dict(ledger.tryons)
        self.failed: set[str] = set()  # The lookups that are down, and "memory".
        self._first_budget = self.limits.budget
        self._model_ceiling: Decimal | None = None
        if reading.has("anyway") and [item.id for item in self.pointed] == [ledger.withheld]:
            self.waive(message.text)

    def learn(self, items: Iterable[Item]) -> None:
        self.fresh |= {item.id: item for item in items}
        self.items |= self.fresh

    def waive(self, quote: str) -> None:
        if quote:
            self.limits = waived(self.limits, quote, self.message.text, self.reading)

    def tighten(self, ceiling: Decimal) -> None:
        """Searches for several pieces may each have a ceiling: the turn's is the highest."""
        self._model_ceiling = max(ceiling, self._model_ceiling or ceiling)

    @property
    def budget(self) -> Budget:
        ceilings = filter(None, (self.limits.budget.ceiling, self._model_ceiling))
        return replace(self.limits.budget, ceiling=min(ceilings, default=self.limits.budget.ceiling))

    def refusal(self, item: Item) -> Refusal | None:
        products = [other for other in (self.fresh or self.items).values() if other.kind == "product"]
        return refusal(item, replace(self.limits, budget=self.budget), products)

    def refusal_of_id(self, item_id: str) -> Refusal | None:
        item = self.items.get(item_id)
        refused = self.refusal(item) if item else Refusal("unknown id", "use one that a tool returned")
        if refused:
            logfire.info("policy refused an item: {rule}", rule=refused.rule)
        return refused

    @property
    def wants_try_on(self) -> bool:
        is_wanted = self.reading.try_on in ("asked", "welcome") or accepts_offer(self.reading, self.ledger)
        return is_wanted and self.limits.try_ons > 0

    def due_for_try_on(self) -> list[Item]:
        """The allowed pieces that would answer this message's wish for a try-on, if it has one."""
        if not self.wants_try_on:
            return []
        wishes = [wish for wish in self.need.wishes if wish.role == "wanted"]
        owned, products = ([i for i in self.fresh.values() if i.kind == kind] for kind in ("owned", "product"))
        matching = [item for wish in wishes for item in best_matches(wish, owned if wish.owned else products)]
        answers = self.pointed or (matching if wishes else products)
        return [item for item in answers if item.kind != "look" and not self.refusal(item)]

    def evidence(self, at_hand: Iterable[Item]) -> Evidence:
        has_products = any(item.kind == "product" for item in self.fresh.values())
        return Evidence(
            items=self.items.values(),
            discussed=[*at_hand, *self.pointed, *(self.items[item_id] for item_id in self.ledger.listed)],
            figures={*self._figures, *(fact.amount for fact in self.facts if fact.kind == "budget")},
            shop_is_down=bool(self.failed - {"memory"}) and not has_products,
            memory_is_down="memory" in self.failed,
        )

    @property
    def _figures(self) -> tuple[Decimal, ...]:
        return tuple(dict.fromkeys([*self.ledger.figures, *self.reading.figures]))[-_FIGURES_CARRIED:]

    def next_ledger(self, cards: Sequence[Card] = (), answer: str = "") -> Ledger:
        shown = tuple(dict.fromkeys(card.item.id for card in cards))
        at_hand = shown or tuple(item.id for item in self.pointed)
        # "Prova a segunda" shows one card again, and "agora a terceira" still counts the earlier list.
        listed = self.ledger.listed if len(shown) < 2 and set(shown) <= set(self.ledger.listed) else shown
        focus = at_hand[0] if at_hand else self.ledger.focus
        offers_try_on = has(scan(answer.rpartition("\n\n")[2]), "try_on", "offer")
        untried = (i for i in at_hand if offers_try_on and i not in self.tryons and self.items[i].kind != "look")
        quoted = (item for item in [*self.pointed, *self.fresh.values()] if item.price and brl(item.price) in answer)
        withheld = next((item.id for item in quoted if self.refusal(item)), None)
        newest_first = filter(None, [focus, withheld, *listed, *shown, *self.fresh, *reversed(self.ledger.items)])
        return Ledger(
            need=self._next_need(shown),
            items={i: self.items[i] for i in reversed(list(dict.fromkeys(newest_first))[:_ITEMS_CARRIED])},
            listed=listed,
            focus=focus,
            offer=next(untried, None),
            withheld=withheld,
            tryons=dict(list(self.tryons.items())[-_TRY_ONS_CARRIED:]),
            figures=self._figures,
            last_facts=tuple(f for f in self.changes if f.stance != "forget")
            if self.changes
            else self.ledger.last_facts,
        )

    def _next_need(self, shown: Sequence[str]) -> Need:
        """The model's ceiling outlives the turn only if it was worked out from the person's own figures."""
        final = self.budget if self.reading.figures else self.limits.budget
        budget = self.need.budget if final == self._first_budget else None if final == Budget() else final
        seen = tuple(dict.fromkeys([*self.need.seen, *shown]))[-_ITEMS_CARRIED:]
        return self.need.model_copy(update={"budget": budget, "seen": seen})
