"""All that a turn knows. Every attempt at an answer, by any model, starts from here."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

import logfire

from doris_agent.domain.evidence import Evidence
from doris_agent.domain.fact import Fact, updated
from doris_agent.domain.item import Item
from doris_agent.domain.ledger import Ledger, PastTurn
from doris_agent.domain.message import Message
from doris_agent.domain.reading import Budget, Reading
from doris_agent.language.traits import best_matches
from doris_agent.policy.grounding import grounded
from doris_agent.policy.limits import Refusal, limits_for, refusal
from doris_agent.policy.need import accepts_offer, forgotten, next_need, pointed_at
from doris_agent.policy.waivers import waived

_FIGURES_CARRIED = 8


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
        self.figures = tuple(dict.fromkeys([*ledger.figures, *reading.figures]))[-_FIGURES_CARRIED:]
        self.failed: set[str] = set()  # As in `Evidence`.
        self._model_ceiling: Decimal | None = None
        if reading.has("anyway") and [item.id for item in self.pointed] == [ledger.withheld]:
            self.waive(message.text)

    def learn(self, items: Iterable[Item]) -> None:
        self.fresh |= {item.id: item for item in items}
        self.items |= self.fresh

    def remember(self, proposals: Iterable[Fact]) -> list[Fact]:
        """Returns those that the message does not state, less any that were known already."""
        unsaved, focus = [], self.items.get(self.ledger.focus or "")
        for proposal in proposals:
            if fact := grounded(proposal, self.message.text, focus):
                self.changes.append(fact)
            elif not any(proposal.says_the_same_as(known) for known in [*self.facts, *self.changes]):
                unsaved.append(proposal)
        return unsaved

    def waive(self, quote: str) -> None:
        before, has_withheld = self.limits, bool(self.ledger.withheld)
        self.limits = waived(before, quote, self.message.text, self.reading, has_withheld=has_withheld)
        if self.limits.budget != before.budget:
            self.need = self.need.model_copy(update={"budget": None})

    def tighten(self, ceiling: Decimal) -> None:
        """Searches for several pieces may each have a ceiling: the turn's is the highest."""
        self._model_ceiling = max(ceiling, self._model_ceiling or ceiling)

    @property
    def budget(self) -> Budget:
        return self.limits.budget.at_most(self._model_ceiling)

    @property
    def lasting_budget(self) -> Budget | None:
        """The model's ceiling outlives the turn only if it was worked out from the person's own figures."""
        return self.budget if self._model_ceiling and self.reading.figures else self.need.budget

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
        if not self.wants_try_on or self.message.photos:  # Only the model can tell what answers a photo.
            return []
        wishes = [wish for wish in self.need.wishes if wish.role == "wanted"]
        owned, products = ([i for i in self.fresh.values() if i.kind == kind] for kind in ("owned", "product"))
        matching = [item for wish in wishes for item in best_matches(wish, owned if wish.owned else products)]
        answers = self.pointed or (matching if wishes else products)
        return [item for item in answers if item.kind != "look" and not self.refusal(item)]

    def evidence(self, at_hand: Iterable[Item]) -> Evidence:
        return Evidence(
            items=self.items.values(),
            discussed=[*at_hand, *self.pointed, *(self.items[item_id] for item_id in self.ledger.listed)],
            figures={*self.figures, *(fact.amount for fact in self.facts if fact.kind == "budget")},
            failed=self.failed,
        )
