"""Carries out what a turn does to the plans and their lists, each change with a receipt."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from doris_agent.agent.lookups import LookupFailed, Lookups
from doris_agent.memory.plan_edit import PlanEdit
from doris_agent.policy.aftermath import price_changes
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
        """Limits hold for this turn even if they cannot be stored, so they get their receipts."""
        cancelled = decision.withdrawals.plans
        edits = decision.plan_edits
        were_saved = not cancelled or await self.storage.remove_plans(cancelled)
        if were_saved:
            self.presenter.give_receipts(receipts.for_cancelled(cancelled))
        self.presenter.give_receipts(receipts.for_the_plan(decision))

        for edit in edits:
            stored = await self.storage.save_plan(edit)
            were_saved = were_saved and stored is not None
            if stored and edit.after.listed != edit.before.listed:
                self.presenter.give_receipts(receipts.for_the_list(edit, stored))
        await self.storage.point_at(decision.after.plan)
        must_outlast_the_chat = cancelled or any(edit.after.is_lasting for edit in edits)
        if must_outlast_the_chat and not were_saved:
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

    async def change_the_list(self, selection: Selection, decision: Decision) -> bool:
        """Returns False if a change could not be stored."""
        if not selection.for_the_list:
            return True
        before = at_todays_prices(decision.after.plan, self.lookups.found.products)
        edit = PlanEdit(before, with_the_wanted(before, selection.for_the_list))
        if edit.after == before:
            return True
        stored = await self.storage.save_plan(PlanEdit(decision.after.plan, edit.after))
        if stored is None:
            return False
        self._put_on_the_list += selection.for_the_list
        self.presenter.give_receipts(receipts.for_the_list(edit, stored))
        return True

    def tell_of_new_prices(self, selection: Selection, decision: Decision) -> None:
        rack = Rack(self.as_it_stands(decision), self.lookups.found)
        if changes := price_changes(rack, selection.cards):
            self.presenter.say_apart(" ".join(map(phrases.price_change, changes)))

    def as_it_stands(self, decision: Decision) -> Situation:
        """The decision's situation, with the changes to the list that were stored since."""
        after = decision.after
        return after.with_plan(with_the_wanted(after.plan, self._put_on_the_list))
