"""What the models have cost, by day: for each model, and for each person under a hash."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from hashlib import sha256

from sqlmodel import col, delete, func, select

from doris_agent.store.database import Database
from doris_agent.store.tables import SpendingRow

_EVERYONE = ""
_ALL_MODELS = ""


@dataclass(frozen=True)
class Expense:
    """What one turn cost."""

    day: date
    user_id: str
    by_model: Mapping[str, Decimal]

    @property
    def dollars(self) -> Decimal:
        return sum(self.by_model.values(), Decimal(0))


@dataclass(frozen=True)
class SpendingRepository:
    database: Database

    async def add(self, expenses: Iterable[Expense]) -> None:
        """Adds all of the expenses or none, in one statement."""
        totals: dict[tuple[date, str, str], Decimal] = defaultdict(Decimal)
        for expense in expenses:
            payer = _payer(expense.day, expense.user_id)
            totals[expense.day, payer, _ALL_MODELS] += expense.dollars
            for model, cost in expense.by_model.items():
                totals[expense.day, _EVERYONE, model] += cost
        # Sorted, so that two replicas lock the rows in the same order.
        rows = [
            {"day": day, "payer": payer, "model": model, "dollars": float(dollars)}
            for (day, payer, model), dollars in sorted(totals.items())
        ]
        insert = self.database.upsert(SpendingRow).values(rows)
        increase = {"dollars": col(SpendingRow.dollars) + insert.excluded.dollars}
        await self.database.write(
            insert.on_conflict_do_update(index_elements=["day", "payer", "model"], set_=increase)
        )

    async def spent(self, day: date, user_id: str | None = None) -> float:
        """Gives the day's dollars of one person, or of everyone."""
        payer = _EVERYONE if user_id is None else _payer(day, user_id)
        query = select(func.sum(SpendingRow.dollars)).where(
            SpendingRow.day == day, SpendingRow.payer == payer
        )
        result = await self.database.read(query)
        return result.one() or 0

    async def forget_payers(self, before: date) -> None:
        is_old = col(SpendingRow.day) < before
        is_personal = col(SpendingRow.payer) != _EVERYONE
        await self.database.write(delete(SpendingRow).where(is_old, is_personal))


def _payer(day: date, user_id: str) -> str:
    return sha256(f"{day} {user_id}".encode()).hexdigest()[:32]
