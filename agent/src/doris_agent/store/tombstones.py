"""Short-lived marks of what was removed. They keep an older, slower message from restoring it."""

from collections.abc import Collection
from hashlib import sha256

from sqlmodel import col, delete, select
from sqlmodel.ext.asyncio.session import AsyncSession

from doris_agent.store.database import Database
from doris_agent.store.tables import TombstoneRow

UNSCRUBBED = "unscrubbed"  # The one that does not expire: scrub.py lays it and removes it.


def of_a_person(user_id: str) -> str:
    return _digest("person", user_id)


def of_a_conversation(user_id: str, conversation_id: str) -> str:
    return _digest("conversation", user_id, conversation_id)


def of_a_fact(user_id: str, key: str) -> str:
    return _digest("fact", user_id, key)


async def lay(session: AsyncSession, digests: Collection[str], at: float, by: str) -> None:
    """Call it in the person's transaction, since it is not one statement."""
    if digests:
        await session.exec(delete(TombstoneRow).where(col(TombstoneRow.digest).in_(digests)))
        session.add_all(TombstoneRow(digest=each, removed_at=at, removed_by=by) for each in digests)


async def laid_after(session: AsyncSession, digests: Collection[str], at: float) -> set[str]:
    query = select(TombstoneRow.digest).where(
        col(TombstoneRow.digest).in_(digests), col(TombstoneRow.removed_at) > at
    )
    return set(await session.exec(query))


async def clear(database: Database, before: float) -> None:
    old = delete(TombstoneRow).where(col(TombstoneRow.removed_at) < before)
    await database.write(old.where(col(TombstoneRow.digest) != UNSCRUBBED))


def _digest(*parts: str) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:32]
