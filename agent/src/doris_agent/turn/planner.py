"""Carries out what a turn does to the plans and their lists, each change with a receipt."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from doris_agent.agent.lookups import LookupFailed, Lookups
from doris_agent.memory.plan import Plan
from doris_agent.memory.plan_edit import PlanEdit, Restated
from doris_agent.policy.aftermath import Seen, next_plan, price_changes
from doris_agent.policy.decision import Decision
from doris_agent.policy.rack import Rack
from doris_agent.policy.selection import Selection
from doris_agent.policy.shopping_list import Wanted, at_todays_prices, with_the_wanted
from doris_agent.policy.situation import Situation
from doris_agent.turn import phrases, receipts
from doris_agent.turn.presenter import Presenter
from doris_agent.turn.storage import TurnStorage


@dataclass
class Planner:
    storage: TurnStorage
    lookups: Lookups
    presenter: Presenter
    _put_on_the_list: list[Wanted] = field(default_factory=list)

    async def save_the_terms(self, decision: Decision) -> None:
        """Each receipt follows its write, so that none tells of what was not stored."""
        await self._cancel(decision.withdrawals.plans)
        plan = decision.after.plan
        edits = _edits_of(decision)
        stored = {edit.after.id: await self.storage.save_plan(edit) for edit in edits}
        if not self.storage.has_vanished(plan):
            self.presenter.give_receipts(receipts.for_the_plan(decision, stored.get(plan.id, plan)))
        for edit in edits:
            saved = stored[edit.after.id]
            if saved and saved.id != plan.id:
                self.presenter.give_receipts(receipts.for_another_plan(edit, saved))
            self._tell_of(edit, saved, decision)
        await self.storage.point_at(plan)

    async def _cancel(self, plans: Sequence[Plan]) -> None:
        if not plans:
            return
        if await self.storage.remove_plans(plans):
            self.presenter.give_receipts(receipts.for_cancelled(plans))
        else:
            self.presenter.say_at_the_end(phrases.PLAN_NOT_SAVED)

    def _tell_of(self, edit: PlanEdit, stored: Plan | None, decision: Decision) -> None:
        if stored:
            self.presenter.give_receipts(receipts.for_withdrawn_notes(edit, stored))
            if changes := receipts.for_the_list(edit, stored):
                self.presenter.give_receipts(changes)
                total = receipts.for_the_total(stored, decision.after.facts)
                self.presenter.give_total(stored.id, total)
        elif self.storage.has_vanished(edit.after):
            self.presenter.say_at_the_end(phrases.PLAN_GONE)
        elif edit.after != edit.before and (edit.after.is_lasting or self.storage.may_write):
            # Otherwise nothing of this turn is stored, and its last sentence says so.
            self.presenter.say_at_the_end(phrases.PLAN_NOT_SAVED)

    async def check_the_prices(self, decision: Decision, patience: float) -> None:
        """When a list is picked up, and before the stylist may speak of it."""
        if not (decision.has_resumed or decision.brief.resumes):
            return
        after = decision.after
        priced = {item.id for item in after.conversation.priced}
        to_buy = [entry.item for entry in after.plan.listed if entry.to_pay]
        with suppress(LookupFailed, TimeoutError):
            async with asyncio.timeout(patience):
                await self.lookups.check([item for item in to_buy if item.id not in priced])

    async def change_the_lists(self, selection: Selection, decision: Decision) -> bool:
        """Returns False, and says why, if a change could not be stored."""
        for plan_id in dict.fromkeys(each.plan_id for each in selection.for_the_list):
            wanted = [each for each in selection.for_the_list if each.plan_id == plan_id]
            was_stored = await self._change_the_list(plan_id, wanted, decision)
            if not was_stored:
                return False
        return True

    async def _change_the_list(
        self, plan_id: str, wanted: Sequence[Wanted], decision: Decision
    ) -> bool:
        plan = decision.after.plan_with_id(plan_id)
        repriced = at_todays_prices(plan, self.lookups.found.products)
        after = with_the_wanted(repriced, wanted)
        asked = Restated(quantities=frozenset(each.item.id for each in wanted))
        stored = await self.storage.save_plan(PlanEdit(plan, after, asked))
        if stored is None:
            is_gone = self.storage.has_vanished(plan)
            self.presenter.say(phrases.PLAN_GONE if is_gone else phrases.LIST_NOT_SAVED)
            return False
        self._put_on_the_list += wanted
        # A new price is no change of theirs: it is told in the text.
        self._tell_of(PlanEdit(repriced, after, asked), stored, decision)
        return True

    def tell_of_new_prices(self, selection: Selection, decision: Decision) -> None:
        rack = Rack(self.as_it_stands(decision), self.lookups.found)
        if changes := price_changes(rack, selection.cards):
            self.presenter.say_apart(" ".join(map(phrases.price_change, changes)))

    def as_it_stands(self, decision: Decision) -> Situation:
        """The decision's situation, with the changes to the list that were stored since."""
        after = decision.after
        return after.with_plan(with_the_wanted(after.plan, self._put_on_the_list))


def closing_edit(rack: Rack, seen: Seen, *, by_a_model: bool) -> PlanEdit:
    """What the answer does to its plan. Basic mode's cards never replace a lasting one's outfit."""
    plan = rack.situation.plan
    if plan.is_lasting and not by_a_model:
        seen = replace(seen, outfit=())
    return PlanEdit(plan, next_plan(rack, seen))


def _edits_of(decision: Decision) -> list[PlanEdit]:
    """The decision's edits. A limit that the message only repeats is written too, as the latest."""
    brief = decision.brief
    plan = decision.after.plan
    restated = Restated(
        budget=brief.budget in ("piece", "total", "lifted") and not brief.lacks_its_amount,
        avoid=frozenset([*brief.avoid, *brief.allow]),
    )
    edits = {edit.after.id: edit for edit in decision.plan_edits}
    if restated != Restated() and not plan.is_blank:
        edits[plan.id] = PlanEdit(decision.before.plan_with_id(plan.id), plan, restated)
    return list(edits.values())
