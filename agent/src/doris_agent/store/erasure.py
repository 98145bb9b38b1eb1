"""Removing what is stored: all of a person, one conversation, one subject, or what has expired."""

import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import col, delete, exists, select
from sqlmodel.ext.asyncio.session import AsyncSession

from doris_agent.store import scrub, tombstones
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
        async def remove(session: AsyncSession) -> None:
            digest = tombstones.of_a_conversation(self.user_id, conversation_id)
            await tombstones.lay(session, [digest], time.time(), by="")
            theirs = delete(ConversationRow).where(col(ConversationRow.user_id) == self.user_id)
            await session.exec(theirs.where(col(ConversationRow.id) == conversation_id))
            turns = delete(TurnRow).where(col(TurnRow.user_id) == self.user_id)
            await session.exec(turns.where(col(TurnRow.conversation_id) == conversation_id))

        return await self._erase(remove)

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
    """Deletes the conversations that are left with no turn."""
    has_a_turn = exists().where(col(TurnRow.conversation_id) == ConversationRow.id)
    theirs = delete(ConversationRow).where(col(ConversationRow.user_id) == user_id)
    await session.exec(theirs.where(col(ConversationRow.id).in_(shortened), ~has_a_turn))
