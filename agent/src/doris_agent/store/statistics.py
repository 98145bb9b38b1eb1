"""What the operator's report reads. It reads no message."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from pydantic import BaseModel, Json
from sqlalchemy import ColumnElement
from sqlmodel import col, func, select, true

from doris_agent.store.database import Database
from doris_agent.store.rows import start_of
from doris_agent.store.tables import SpendingRow, TurnRow

# SQLite cannot empty its write-ahead log while a read is open, so each read is kept this short.
_TURNS_PER_READ = 1000
_SECONDS_PER_READ = 60


class StoredIncident(NamedTuple):
    kind: str  # Any text, since another release may have written it.
    name: str


class StoredItem(BaseModel):
    id: str
    kind: str
    name: str


class StoredCard(BaseModel):
    item: StoredItem
    tryon_id: str | None = None


class TurnSummary(BaseModel):
    """The columns of a turn that the report counts."""

    user_id: str
    cards: Json[list[StoredCard]]
    incidents: Json[list[StoredIncident]] | None
    outcome: str | None
    first_word_seconds: float | None
    seconds: float | None


@dataclass(frozen=True)
class Statistics:
    database: Database
    since: date | None

    async def turns(self) -> AsyncIterator[TurnSummary]:
        """Yields the turns that the period has when it is called."""
        columns = [getattr(TurnRow, name) for name in TurnSummary.model_fields]
        in_the_period = select(*columns).where(self._is_in_the_period)
        for first_id in await self._first_ids():
            is_in_this_read = col(TurnRow.id).between(first_id, first_id + _TURNS_PER_READ - 1)
            rows = await self.database.read(in_the_period.where(is_in_this_read), _SECONDS_PER_READ)
            for row in rows:
                yield TurnSummary.model_validate(row, from_attributes=True)

    async def spending_by_model(self) -> list[SpendingRow]:
        """Returns one row for each day and model, in order. The rows of people are left out."""
        query = (
            select(SpendingRow)
            .where(col(SpendingRow.payer) == "", col(SpendingRow.day) >= (self.since or date.min))
            .order_by(col(SpendingRow.day), col(SpendingRow.model))
        )
        return list(await self.database.read(query, _SECONDS_PER_READ))

    async def _first_ids(self) -> range:
        """Returns the id at which each read starts."""
        query = select(func.min(TurnRow.id), func.max(TurnRow.id))
        found = await self.database.read(query.where(self._is_in_the_period), _SECONDS_PER_READ)
        oldest, newest = found.one()
        if oldest is None or newest is None:
            return range(0)
        return range(oldest, newest + 1, _TURNS_PER_READ)

    @property
    def _is_in_the_period(self) -> ColumnElement[bool]:
        if self.since is None:
            return true()
        return col(TurnRow.created_at) >= start_of(self.since)
