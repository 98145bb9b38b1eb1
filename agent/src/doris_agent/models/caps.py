"""The daily spending caps.

Spending is stored, so the caps hold across restarts, workers and replicas. Each process also keeps
its own count, so they hold while the database cannot be written or read.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import logfire

from doris_agent.settings import Settings
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.spending import Expense, SpendingRepository

_EXPENSES_IN_A_WRITE = 200
_ACCOUNTS_KEPT = 20_000


class _Account(NamedTuple):
    day: date
    user_id: str | None  # None stands for everyone.

    def covers(self, expense: Expense) -> bool:
        return self.day == expense.day and self.user_id in (None, expense.user_id)


@dataclass
class SpendingCaps:
    """No method raises when the database fails."""

    settings: Settings
    spending: SpendingRepository
    _unsaved: list[Expense] = field(default_factory=list)
    # The least that each recently used account is known to have spent, the latest last.
    _known: OrderedDict[_Account, Decimal] = field(default_factory=OrderedDict)

    async def add(self, day: date, user_id: str, by_model: Mapping[str, Decimal]) -> None:
        """Counts a turn's cost at once, and stores it as soon as the database allows."""
        costs = {model: cost for model, cost in by_model.items() if cost}
        if not costs:
            return
        expense = Expense(day, user_id, costs)
        self._unsaved.append(expense)
        for account in (_Account(day, None), _Account(day, user_id)):
            self._remember(account, self._known.get(account, Decimal(0)) + expense.dollars)
        await self.save()

    async def reached(self, day: date, user_id: str | None = None) -> str:
        """Says which cap is reached. It is empty if none is."""
        if await self._is_past(self.settings.doris_daily_cost, _Account(day, None)):
            return "the day's spending reached DORIS_DAILY_COST"
        if user_id is None:
            return ""
        if await self._is_past(self.settings.doris_daily_cost_per_person, _Account(day, user_id)):
            return "the person's spending reached DORIS_DAILY_COST_PER_PERSON"
        return ""

    async def save(self) -> None:
        """Stores what is still unsaved. The write goes on even if the caller is cancelled."""
        await asyncio.shield(self._write_unsaved())

    async def _write_unsaved(self) -> None:
        while self._unsaved:
            batch = self._unsaved[:_EXPENSES_IN_A_WRITE]
            del self._unsaved[:_EXPENSES_IN_A_WRITE]
            try:
                await self.spending.add(batch)
            except StoreUnavailable as error:
                self._unsaved += batch
                logfire.error("spending is not stored yet: {cause}", cause=str(error))
                return

    async def _is_past(self, cap: Decimal | None, account: _Account) -> bool:
        if cap is None:
            return False
        stored = await self._stored(account)
        unsaved = sum(expense.dollars for expense in self._unsaved if account.covers(expense))
        spent = max(stored + unsaved, self._known.get(account, Decimal(0)))
        self._remember(account, spent)
        return spent >= cap

    async def _stored(self, account: _Account) -> Decimal:
        try:
            return Decimal(str(await self.spending.spent(account.day, account.user_id)))
        except StoreUnavailable as error:
            logfire.error("spending cannot be read: {cause}", cause=str(error))
            return Decimal(0)

    def _remember(self, account: _Account, spent: Decimal) -> None:
        self._known[account] = spent
        self._known.move_to_end(account)
        if len(self._known) > _ACCOUNTS_KEPT:
            self._known.popitem(last=False)
