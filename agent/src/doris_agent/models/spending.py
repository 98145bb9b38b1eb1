"""The daily caps. Spending is in the database, so they hold across restarts, workers and replicas."""

from dataclasses import dataclass
from datetime import date

from doris_agent.settings import Settings
from doris_agent.store.spending import SpendingRepository


@dataclass(frozen=True)
class SpendingCaps:
    settings: Settings
    spending: SpendingRepository

    async def reached(self, day: date, user_id: str | None = None) -> str:
        """Which cap is reached, in words; empty if none is."""
        everyone, each = self.settings.doris_daily_cost, self.settings.doris_daily_cost_per_person
        if everyone is not None and await self.spending.spent(day) >= everyone:
            return "the day's spending reached DORIS_DAILY_COST"
        if each is not None and user_id and await self.spending.spent(day, user_id) >= each:
            return "the person's spending reached DORIS_DAILY_COST_PER_PERSON"
        return ""
