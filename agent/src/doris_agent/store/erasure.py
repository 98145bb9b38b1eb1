"""Removing what is stored: all of a person, one conversation, or what has expired."""

import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import col, delete, exists, select, update
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select

from doris_agent.memory.traces import Removal
from doris_agent.store import rows, scrub, tombstones
from doris_agent.store.database import Database, Work
from doris_agent.store.tables import ConversationRow, FactRow, PlanRow, TurnRow

_SECONDS = 30
_BATCH = 500


@dataclass(frozen=True)
class Erased:
    """What an erasure did. Doris can no longer read any of it."""

    rows: int  # Counted only when all of a person goes.
    lingers_because: str  # Why the text is still in SQLite's files. Empty if it is not.


@dataclass(frozen=True)
class Eraser:
    """Erases one person's data. Each erasure is one transaction."""

    database: Database
    user_id: str
    at_once: bool = False  # Whether its scrub may hold up the people who are talking.

    async def everything(self) -> Erased:
        async def remove(session: AsyncSession) -> int:
            await tombstones.lay(
                session, [tombstones.of_a_person(self.user_id)], time.time(), by=""
            )
            removed = 0
            # Conversations go first: with them go the leases, which every running turn needs.
            for table in (ConversationRow, TurnRow, PlanRow, FactRow):
                theirs = delete(table).where(col(table.user_id) == self.user_id)
                removed += (await session.exec(theirs)).rowcount
            return removed

        return await self._erase(remove)

    async def conversation(self, conversation_id: str) -> Erased:
        """With it go the plans that only it used, and its words in the others."""

        async def remove(session: AsyncSession) -> None:
            digest = tombstones.of_a_conversation(self.user_id, conversation_id)
            await tombstones.lay(session, [digest], time.time(), by="")
            theirs = delete(ConversationRow).where(col(ConversationRow.user_id) == self.user_id)
            await session.exec(theirs.where(col(ConversationRow.id) == conversation_id))
            its_turns = col(TurnRow.conversation_id) == conversation_id
            removal = await _remove_turns(session, self.user_id, its_turns)
            only_its = _was_used_by(removal) & ~col(PlanRow.was_used_elsewhere)
            await _delete_unused_plans(session, self.user_id, only_its)
            await _strip_plans(session, self.user_id, removal)

        return await self._erase(remove)

    async def _erase(self, remove: Work[int | None]) -> Erased:
        async def remove_and_mark(session: AsyncSession) -> int:
            removed = await remove(session)
            await scrub.owe(self.database, session)
            return removed or 0

        removed = await self.database.transaction_for(self.user_id, remove_and_mark, _SECONDS)
        obstacle = await scrub.finish(self.database, at_once=self.at_once)
        return Erased(removed, lingers_because=obstacle)


async def expire(database: Database, before: datetime) -> int:
    """Removes older turns and all that came from them, a few at a time so that nobody waits."""
    old = select(TurnRow.id, TurnRow.user_id).where(TurnRow.created_at < before).limit(_BATCH)
    removed = 0
    while turns := (await database.read(old)).all():
        by_person = defaultdict(list)
        for turn_id, user_id in turns:
            by_person[user_id].append(turn_id)
        for user_id, turn_ids in by_person.items():
            await _expire_turns(database, user_id, turn_ids)
        removed += len(turns)
    return removed


async def _expire_turns(database: Database, user_id: str, turn_ids: list[int | None]) -> None:
    async def remove(session: AsyncSession) -> None:
        removal = await _remove_turns(session, user_id, col(TurnRow.id).in_(turn_ids))
        await _strip_conversations(session, user_id, removal)
        await _mark_those_used_elsewhere(session, user_id, removal)
        passing = _was_used_by(removal) & ~col(PlanRow.is_lasting)
        await _delete_unused_plans(session, user_id, passing)
        await _strip_plans(session, user_id, removal)
        await scrub.owe(database, session)

    await database.transaction_for(user_id, remove, _SECONDS)


async def _remove_turns(session: AsyncSession, user_id: str, which: ColumnElement[bool]) -> Removal:
    is_theirs = col(TurnRow.user_id) == user_id
    traces: Select[*tuple[Any, ...]] = Select(*rows.TRACE_COLUMNS).where(is_theirs)
    removed = [rows.trace(row) for row in await session.exec(traces.where(which))]
    await session.exec(delete(TurnRow).where(is_theirs, which))
    return Removal(removed, remaining=[rows.trace(row) for row in await session.exec(traces)])


def _was_used_by(removal: Removal) -> ColumnElement[bool]:
    """True of the plans that the removed turns were on, or that an emptied conversation started."""
    was_on_it = col(PlanRow.id).in_({trace.plan_id for trace in removal.removed})
    return was_on_it | col(PlanRow.started_in).in_(removal.emptied_conversations)


async def _strip_conversations(session: AsyncSession, user_id: str, removal: Removal) -> None:
    """Those that are left with no turn are deleted."""
    shortened = {trace.conversation_id for trace in removal.removed}
    theirs = select(ConversationRow).where(ConversationRow.user_id == user_id)
    for row in (await session.exec(theirs.where(col(ConversationRow.id).in_(shortened)))).all():
        if row.id in removal.emptied_conversations:
            await session.delete(row)
        else:
            state = removal.from_conversation(row.id, rows.conversation_state(row.state))
            row.state = rows.stored_state(state)


async def _mark_those_used_elsewhere(session: AsyncSession, user_id: str, removal: Removal) -> None:
    """Notes the plans of which a whole conversation's turns are gone."""
    uses = {(trace.plan_id, trace.conversation_id) for trace in removal.removed}
    uses -= {(trace.plan_id, trace.conversation_id) for trace in removal.remaining}
    was_on_it = col(PlanRow.id).in_({plan_id for plan_id, _ in uses})
    was_started_there = col(PlanRow.started_in).in_(removal.emptied_conversations)
    plans = update(PlanRow).where(col(PlanRow.user_id) == user_id, was_on_it | was_started_there)
    await session.exec(plans.where(col(PlanRow.is_lasting)).values(was_used_elsewhere=True))


async def _delete_unused_plans(
    session: AsyncSession, user_id: str, which: ColumnElement[bool]
) -> None:
    has_a_turn = exists().where(col(TurnRow.plan_id) == PlanRow.id)
    await session.exec(delete(PlanRow).where(col(PlanRow.user_id) == user_id, which, ~has_a_turn))


async def _strip_plans(session: AsyncSession, user_id: str, removal: Removal) -> None:
    theirs = select(PlanRow).where(PlanRow.user_id == user_id).with_for_update()
    for row in (await session.exec(theirs)).all():
        plan = rows.plan(row)
        stripped = removal.from_plan(plan)
        if stripped != plan:
            row.sqlmodel_update(rows.plan_columns(stripped) | {"version": row.version + 1})
