"""One person's plans.

A plan is written by one statement that holds only if nobody has written since it was read. So no
lock is kept while the event loop is busy, and two conversations lose none of each other's changes.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cache
from hashlib import sha256
from typing import Any

from sqlalchemy import and_, bindparam, union, union_all
from sqlmodel import col, delete, exists, insert, literal, select, update
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select

from doris_agent.memory.past import PastTurn, Recap
from doris_agent.memory.plan import Plan
from doris_agent.memory.plan_edit import PlanEdit
from doris_agent.memory.relevance import PlanTitle, plans_to_list
from doris_agent.message import Message
from doris_agent.store import rows
from doris_agent.store.database import Database, StoreUnavailable, Values, row_of
from doris_agent.store.leases import IS_HELD, Lease, LeaseLost
from doris_agent.store.tables import FactRow, PlanRow, TurnRow

_PASSING_PLANS_LISTED = 3
_LAST_TURNS = 4
_TRIES = 20
_CLAIMS_LAST = timedelta(minutes=10)  # Longer than any turn.

_IS_THE_PLAN = and_(
    col(PlanRow.id) == bindparam("plan"), col(PlanRow.user_id) == bindparam("person")
)
_READ = select(PlanRow, exists().where(IS_HELD)).where(_IS_THE_PLAN)
_UPDATE_IF_UNCHANGED = update(PlanRow).where(
    _IS_THE_PLAN, col(PlanRow.version) == bindparam("version_read"), exists().where(IS_HELD)
)
_COLUMNS = tuple(PlanRow.model_fields)
_ADD = insert(PlanRow).from_select(
    _COLUMNS, row_of(PlanRow, *_COLUMNS).where(IS_HELD).with_for_update()
)


@dataclass(frozen=True)
class Listing:
    """The plans that a turn is told of."""

    plans: tuple[Recap, ...] = ()  # Newest first.
    not_listed: int = 0  # Of those with a name or a list.


@dataclass(frozen=True)
class PlanRepository:
    database: Database
    user_id: str
    # The rows as this turn last wrote them. Its next write to one most likely needs no read.
    _written: dict[str, PlanRow] = field(default_factory=dict)

    async def listing(self, message: Message, past: Sequence[PastTurn]) -> Listing:
        """Reads only the titles of all, so that many plans cost little more than a few."""
        titles = (await self.database.read(_titles_query(), values={"person": self.user_id})).all()
        titles = sorted(titles, key=lambda row: row.updated_at, reverse=True)
        lasting = [
            PlanTitle(row.id, row.name, row.wearer, row.day) for row in titles if row.is_lasting
        ]
        of_this_chat = {turn.plan_id for turn in past if turn.plan_id}
        passing = [row.id for row in titles if not row.is_lasting and row.id not in of_this_chat]
        ids = {
            *plans_to_list(lasting, message.text, message.day),
            *passing[:_PASSING_PLANS_LISTED],
            *of_this_chat,
        }
        plans = await self.recaps(ids, message.conversation_id)
        return Listing(tuple(plans), sum(title.id not in ids for title in lasting))

    async def lasting(self) -> list[Plan]:
        """All that have a name or a list, newest first."""
        theirs = select(PlanRow).where(PlanRow.user_id == self.user_id, col(PlanRow.is_lasting))
        stored = await self.database.read(theirs.order_by(col(PlanRow.updated_at).desc()))
        return [rows.plan(row) for row in stored]

    async def recaps(self, ids: Collection[str], conversation_id: str = "") -> list[Recap]:
        """Those plans with their last turns, newest first, as that conversation may read them."""
        if not ids:
            return []
        theirs = select(PlanRow).where(PlanRow.user_id == self.user_id, col(PlanRow.id).in_(ids))
        stored = (await self.database.read(theirs.order_by(col(PlanRow.updated_at).desc()))).all()
        if not stored:
            return []
        values = {f"plan{place}": row.id for place, row in enumerate(stored)}
        query = _last_turns_query(len(stored))
        turns = defaultdict(list)
        for row in await self.database.read(query, values=values | {"this": conversation_id}):
            turns[row.plan_id].append(rows.past_turn(row))
        return [Recap(rows.plan(row), tuple(turns[row.id])) for row in stored]

    async def add(self, plan: Plan, lease: Lease) -> None:
        row = PlanRow(
            id=plan.id,
            user_id=self.user_id,
            started_in=lease.message.conversation_id,
            updated_at=lease.message.at,
            **rows.plan_columns(plan),
        )
        if not await self.database.write(_ADD, row.model_dump() | lease.values):
            raise LeaseLost
        self._written[plan.id] = row

    async def edit(self, edit: PlanEdit, lease: Lease) -> Plan | None:
        """Returns the plan as it is then stored, or None if it has been deleted."""
        said_at = lease.message.at
        which = lease.values | {"plan": edit.after.id, "person": self.user_id}
        for _ in range(_TRIES):
            row = self._written.pop(edit.after.id, None) or await self._row_to_edit(which)
            if row is None:
                return None
            claims = _Claims(json.loads(row.claims), said_at.timestamp())
            plan = edit.applied_to(rows.plan(row), claims.take)
            columns = {
                "version": row.version + 1,
                "claims": claims.as_json(),
                "updated_at": max(said_at, rows.in_utc(row.updated_at)),
                **rows.plan_columns(plan),
            }
            values = which | columns | {"version_read": row.version}
            if await self.database.write(_UPDATE_IF_UNCHANGED, values):
                self._written[plan.id] = row.sqlmodel_update(columns)
                return plan
        raise StoreUnavailable("other turns kept writing to the plan")

    async def _row_to_edit(self, which: Values) -> PlanRow | None:
        found = (await self.database.read(_READ, values=which)).first()
        if found is None:
            return None
        row, may_write = found
        if not may_write:
            raise LeaseLost
        return row

    async def remove(self, ids: Collection[str], lease: Lease) -> None:
        """The talk stays, as it does when a fact is forgotten, and so do the purchases."""

        async def remove(session: AsyncSession) -> None:
            await lease.confirm(session)
            theirs = delete(PlanRow).where(col(PlanRow.user_id) == self.user_id)
            await session.exec(theirs.where(col(PlanRow.id).in_(ids)))
            for table in (TurnRow, FactRow):
                on_them = col(table.plan_id).in_(ids) & (col(table.user_id) == self.user_id)
                await session.exec(update(table).where(on_them).values(plan_id=None))

        await self.database.transaction_for(self.user_id, remove)


@dataclass
class _Claims:
    """When each part of a plan was last changed, by a hash of the part."""

    times: dict[str, float]
    said_at: float

    def take(self, part: str) -> bool:
        key = sha256(part.encode()).hexdigest()[:8]
        if self.times.get(key, 0) > self.said_at:
            return False
        self.times[key] = self.said_at
        return True

    def as_json(self) -> str:
        since = self.said_at - _CLAIMS_LAST.total_seconds()
        return json.dumps({key: at for key, at in self.times.items() if at > since})


@cache
def _titles_query() -> Select[*tuple[Any, ...]]:
    """All of a person's lasting plans, and the newest of the others."""
    names = ("id", "name", "wearer", "day", "is_lasting", "updated_at")
    titles: Select[*tuple[Any, ...]] = Select(*(getattr(PlanRow, name) for name in names))
    theirs = titles.where(col(PlanRow.user_id) == bindparam("person"))
    lasting = theirs.where(col(PlanRow.is_lasting) == literal(True))
    passing = theirs.where(col(PlanRow.is_lasting) == literal(False))
    # Some may be this chat's own, which are listed besides.
    newest = passing.order_by(col(PlanRow.updated_at).desc()).limit(3 * _PASSING_PLANS_LISTED)
    return Select(*union_all(lasting, newest.subquery().select()).subquery().columns)


@cache
def _last_turns_query(plans: int) -> Select[*tuple[Any, ...]]:
    """Each plan's last turns, and its last with cards."""
    turn_id = col(TurnRow.id)
    may_be_read = ~col(TurnRow.is_kept_apart) | (col(TurnRow.conversation_id) == bindparam("this"))
    ends = []
    for place in range(plans):
        its_turns = select(turn_id).where(col(TurnRow.plan_id) == bindparam(f"plan{place}"))
        has_ended = its_turns.where(may_be_read, col(TurnRow.answer) != "")
        newest_first = has_ended.order_by(turn_id.desc())
        with_cards = newest_first.where(col(TurnRow.cards) != "[]")
        ends += [newest_first.limit(_LAST_TURNS), with_cards.limit(1)]
    query: Select[*tuple[Any, ...]] = Select(*rows.PAST_TURN_COLUMNS)
    ids = union(*(end.subquery().select() for end in ends))
    return query.where(turn_id.in_(ids)).order_by(turn_id)
