"""Counts over all turns, made by the database. None reads a message, and each takes a 1.0.0 database as it is."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import Date, DateTime, bindparam, text

from doris_agent.store.database import Database
from doris_agent.store.memory import start_of

_SECONDS = 300
_EACH_CARD = {
    "sqlite": "json_each(cards) AS card",
    "postgresql": "json_array_elements(CAST(cards AS json)) AS card",
}
_CARD_FIELD = {
    "sqlite": "json_extract(card.value, '$.{}')",
    "postgresql": "card.value #>> '{{{}}}'",
}


@dataclass(frozen=True)
class Statistics:
    database: Database
    since: date | None
    columns: set[str]  # Those that the table of turns has.

    async def turns_and_people(self) -> tuple[int, int]:
        ((turns, people),) = await self._of_turns("count(*), count(DISTINCT user_id) FROM turn")
        return turns, people

    async def outcomes(self) -> list[tuple[str | None, str | None, int]]:
        """With their incidents, as JSON."""
        if "outcome" not in self.columns:
            return []
        return await self._of_turns("outcome, incidents, count(*) FROM turn", "outcome, incidents")

    async def hundredths(self, column: str) -> list[tuple[float | None, int]]:
        """How many turns took each time."""
        return (
            await self._of_turns(f"round({column} * 100), count(*) FROM turn", "1")
            if column in self.columns
            else []
        )

    async def products(self) -> list[tuple[str, str, int, int]]:
        """Each one's id, name, cards and try-ons."""
        dialect = self.database.address.get_backend_name()
        paths = ("item.id", "item.name", "item.kind", "tryon_id")
        key, name, kind, tried = (
            _CARD_FIELD[dialect].format(path if self.database.is_sqlite else path.replace(".", ","))
            for path in paths
        )
        counts = f"{key}, {name}, count(*) - count({tried}), count({tried}) FROM turn, {_EACH_CARD[dialect]}"
        return await self._of_turns(counts, "1, 2", where=f"{kind} = 'product'")

    async def costs(self) -> list[tuple[date, str, float]]:
        if "outcome" not in self.columns:
            return []
        query = text(
            "SELECT day, model, dollars FROM spending WHERE payer = '' AND day >= :since ORDER BY day, model"
        )
        since = bindparam("since", self.since or date.min, Date)
        return [
            tuple(row)
            for row in await self.database.read(query.bindparams(since).columns(day=Date), _SECONDS)
        ]

    async def _of_turns(self, what: str, by: str = "", where: str = "1 = 1") -> list[Any]:
        recent = " AND created_at >= :since" if self.since else ""
        query = text(f"SELECT {what} WHERE {where}{recent}{by and f' GROUP BY {by}'}")
        if self.since:
            query = query.bindparams(
                bindparam("since", start_of(self.since), DateTime(timezone=True))
            )
        return [tuple(row) for row in await self.database.read(query, _SECONDS)]
