"""Removing what is stored: all of a person, one conversation, one subject, or what has expired."""

import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlmodel import col, delete, func, select, update
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select

from doris_agent.memory.archive import Forgetting
from doris_agent.memory.past import TracedTurn, only_from
from doris_agent.store import rows, scrub, tombstones
from doris_agent.store.database import Database, Work
from doris_agent.store.leases import Lease
from doris_agent.store.tables import ConversationRow, FactRow, TurnRow

_SECONDS = 30
_BATCH = 500
_NO_RECORDS = {"transcript": "[]", "displaced_facts": None, "incidents": None}
_TRACED_TURNS: Select[*tuple[Any, ...]] = Select(*rows.TRACED_TURN_COLUMNS).order_by(
    col(TurnRow.id)
)

# Changes whenever a fact is saved, or a turn begins or ends.
Version = tuple[object, ...]


class ChangedMeanwhile(Exception):
    """Another turn has written since the person's history was read."""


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

    async def everything(self) -> Erased:
        async def remove(session: AsyncSession) -> int:
            await tombstones.lay(
                session, [tombstones.of_a_person(self.user_id)], time.time(), by=""
            )
            removed = 0
            # Conversations go first: with them go the leases, which every running turn needs.
            for table in (ConversationRow, TurnRow, FactRow):
                theirs = delete(table).where(col(table.user_id) == self.user_id)
                removed += (await session.exec(theirs)).rowcount
            return removed

        return await self._erase(remove)

    async def conversation(self, conversation_id: str) -> Erased:
        async def remove(session: AsyncSession) -> None:
            digest = tombstones.of_a_conversation(self.user_id, conversation_id)
            await tombstones.lay(session, [digest], time.time(), by="")
            theirs = delete(ConversationRow).where(col(ConversationRow.user_id) == self.user_id)
            await session.exec(theirs.where(col(ConversationRow.id) == conversation_id))
            turns = delete(TurnRow).where(col(TurnRow.user_id) == self.user_id)
            await session.exec(turns.where(col(TurnRow.conversation_id) == conversation_id))
            await _strip_states(session, self.user_id, {conversation_id})

        return await self._erase(remove)

    async def version(self) -> Version:
        return tuple((await self.database.read(self._version_query())).one())

    async def traced_turns(self) -> list[TracedTurn]:
        """All of their turns, oldest first."""
        theirs = _TRACED_TURNS.where(col(TurnRow.user_id) == self.user_id)
        return [rows.traced_turn(row) for row in await self.database.read(theirs, _SECONDS)]

    async def subject(
        self, forgetting: Forgetting, read_at: Version, lease: Lease, instead: str
    ) -> Erased:
        """Removes a subject, and puts `instead` in place of the message that asked for it."""
        message = lease.message

        async def remove(session: AsyncSession) -> None:
            await lease.shut_out_the_others(session)
            version = (await session.exec(self._version_query())).one()
            if tuple(version) != read_at:
                raise ChangedMeanwhile
            await self._forget(session, forgetting)
            asking = update(TurnRow).where(
                col(TurnRow.conversation_id) == message.conversation_id,
                col(TurnRow.created_at) == message.at,
            )
            await session.exec(asking.values(message=instead))
            await _strip_states(session, self.user_id, forgetting.conversation_ids)

        return await self._erase(remove)

    async def _forget(self, session: AsyncSession, forgetting: Forgetting) -> None:
        is_their_fact = col(FactRow.user_id) == self.user_id
        key = col(FactRow.key)
        turn_id = col(TurnRow.id)
        statements = (
            delete(FactRow).where(is_their_fact, key.in_(forgetting.fact_keys)),
            update(FactRow)
            .where(is_their_fact, key.in_(forgetting.unquoted_keys))
            .values(quote=""),
            delete(TurnRow).where(turn_id.in_(forgetting.turn_ids)),
            update(TurnRow).where(turn_id.in_(forgetting.unrecorded_ids)).values(_NO_RECORDS),
        )
        for statement in statements:
            await session.exec(statement)

    def _version_query(self) -> Select[int, int, datetime]:
        last_fact = select(func.max(FactRow.updated_at)).where(FactRow.user_id == self.user_id)
        figures = select(
            func.count(), func.count(col(TurnRow.outcome)), last_fact.scalar_subquery()
        )
        return figures.where(TurnRow.user_id == self.user_id)

    async def _erase(self, remove: Work[int | None]) -> Erased:
        async def remove_and_mark(session: AsyncSession) -> int:
            removed = await remove(session)
            await scrub.owe(self.database, session)
            return removed or 0

        removed = await self.database.transaction_for(self.user_id, remove_and_mark, _SECONDS)
        return Erased(removed, lingers_because=await scrub.finish(self.database))


async def expire(database: Database, before: datetime) -> int:
    """Removes older turns and all that came from them, a few at a time so that nobody waits."""
    turn_ids = select(TurnRow.id, TurnRow.user_id, TurnRow.conversation_id)
    old = turn_ids.where(TurnRow.created_at < before).limit(_BATCH)
    removed = 0
    while turns := (await database.read(old)).all():
        by_person = defaultdict(list)
        for turn in turns:
            by_person[turn.user_id].append(turn)
        for user_id, theirs in by_person.items():
            conversation_ids = {turn.conversation_id for turn in theirs}
            await _remove_turns(database, user_id, [turn.id for turn in theirs], conversation_ids)
        removed += len(turns)
    return removed


async def _remove_turns(
    database: Database, user_id: str, turn_ids: list[int], conversation_ids: set[str]
) -> None:
    async def remove(session: AsyncSession) -> None:
        await session.exec(delete(TurnRow).where(col(TurnRow.id).in_(turn_ids)))
        await _strip_states(session, user_id, conversation_ids)
        await scrub.owe(database, session)

    await database.transaction_for(user_id, remove, _SECONDS)


async def _strip_states(session: AsyncSession, user_id: str, shortened: Collection[str]) -> None:
    """Takes what removed turns gave out of their conversations, and of any that resumed those."""
    is_shortened = col(ConversationRow.id).in_(shortened)
    has_resumed_any = col(ConversationRow.state).contains('"resumed":')
    theirs = select(ConversationRow).where(ConversationRow.user_id == user_id)
    for row in (await session.exec(theirs.where(is_shortened | has_resumed_any))).all():
        state = rows.conversation_state(row.state)
        sources = {row.id, *state.resumed}
        if sources.isdisjoint(shortened):
            continue
        in_sources = _TRACED_TURNS.where(col(TurnRow.conversation_id).in_(sources))
        remaining = [*map(rows.traced_turn, await session.exec(in_sources))]
        is_this = col(ConversationRow.id) == row.id
        if any(traced.turn.conversation_id == row.id for traced in remaining):
            stripped = rows.stored_state(only_from(state, remaining))
            await session.exec(update(ConversationRow).where(is_this).values(state=stripped))
        else:
            await session.exec(delete(ConversationRow).where(is_this))
