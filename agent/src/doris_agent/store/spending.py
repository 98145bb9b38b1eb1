"""What the models have cost, by day."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from hashlib import sha256

from sqlmodel import col, delete, func, select

from doris_agent.store.database import Database
from doris_agent.store.tables import SpendingRow


@dataclass(frozen=True)
class SpendingRepository:
    database: Database

    async def add(self, day: date, user_id: str, by_model: Mapping[str, Decimal]) -> None:
        rows = [("", model, cost) for model, cost in sorted(by_model.items())]
        rows.append((_payer(day, user_id), "", sum(by_model.values(), Decimal(0))))
        new = self.database.upsert(SpendingRow).values(
            [
                {"day": day, "payer": payer, "model": model, "dollars": float(cost)}
                for payer, model, cost in rows
            ]
        )
        more = {"dollars": col(SpendingRow.dollars) + new.excluded.dollars}
        await self.database.write(
            new.on_conflict_do_update(index_elements=["day", "payer", "model"], set_=more)
        )

    async def spent(self, day: date, user_id: str | None = None) -> float:
        """By one person, or by everyone."""
        payer = "" if user_id is None else _payer(day, user_id)
        query = select(func.sum(SpendingRow.dollars)).where(
            SpendingRow.day == day, SpendingRow.payer == payer
        )
        return (await self.database.read(query)).scalar() or 0

    async def forget_payers(self, before: date) -> None:
        await self.database.write(
            delete(SpendingRow).where(col(SpendingRow.day) < before, col(SpendingRow.payer) != "")
        )


def _payer(day: date, user_id: str) -> str:
    return sha256(f"{day} {user_id}".encode()).hexdigest()[:32]
