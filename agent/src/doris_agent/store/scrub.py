"""Takes erased text out of SQLite's files.

A deletion overwrites its rows, but their old pages stay until the write-ahead log is emptied, and
stray copies until the file is rewritten. A reader or a full disk can prevent either, and a large
file waits for a quiet moment. So each erasure commits a mark that a scrub is owed, and whichever
process finishes the scrub removes it.
SQLModel has no words for pragmas or VACUUM, so those are raw SQL.
"""

import asyncio
import os
import shutil
import time
from datetime import timedelta
from uuid import uuid4

from sqlalchemy.exc import SQLAlchemyError
from sqlmodel import Integer, col, column, delete, exists, select, text
from sqlmodel.ext.asyncio.session import AsyncSession

from doris_agent.message import now
from doris_agent.store import tombstones
from doris_agent.store.database import Database, StoreUnavailable, cause_of
from doris_agent.store.tables import TombstoneRow, TurnRow

HELD_OPEN = "another connection is using the database"
NO_ROOM = "the disk has too little room"
NOT_QUIET = "the file is large, and its rewrite waits until nobody is talking to Doris"

_SMALL_FILE = 32_000_000  # Bytes. Rewriting a larger one holds up the writers noticeably.
_QUIET = timedelta(minutes=2)  # Since the last message.
_PATIENCE_SECONDS = 1  # Enough for the reads of other turns to end.
_PAUSE_SECONDS = 0.05
_IS_THE_MARK = col(TombstoneRow.digest) == tombstones.UNSCRUBBED


class _Obstacle(Exception):
    """The scrub cannot be finished now."""


async def owe(database: Database, session: AsyncSession) -> None:
    """Call it in the transaction that deletes, so that no kill can come between the two."""
    if database.is_sqlite:
        await tombstones.lay(session, [tombstones.UNSCRUBBED], time.time(), by=uuid4().hex)


async def finish(database: Database, *, at_once: bool = False) -> str:
    """Does the scrub that is owed, if any. Returns why it could not, or else an empty string.

    `at_once` rewrites a large file even while people are talking.
    """
    if not database.is_sqlite:
        return ""
    asked_at = time.monotonic()
    try:
        async with database.scrubbing:  # Erasures that come together share one scrub.
            owed = await database.read(select(TombstoneRow.removed_by).where(_IS_THE_MARK))
            if mark := owed.first():
                await _scrub(database, asked_at, at_once)
                # An erasure that came meanwhile has replaced the mark, and that one stays.
                is_ours = col(TombstoneRow.removed_by) == mark
                await database.write(delete(TombstoneRow).where(_IS_THE_MARK, is_ours))
    except (_Obstacle, StoreUnavailable, SQLAlchemyError, OSError) as error:
        return cause_of(error)
    return ""


async def _scrub(database: Database, asked_at: float, at_once: bool) -> None:
    size = await _size(database)
    file = await asyncio.to_thread(os.stat, database.place)
    _require_room(database, size - file.st_size)  # What the file gains from the log.
    # The log goes first: behind a reader, each rewrite would add a copy of the file to it.
    await _empty_the_log(database, asked_at)
    is_small = size <= _SMALL_FILE
    if not (is_small or at_once or await _is_quiet(database)):
        raise _Obstacle(NOT_QUIET)
    _require_room(database, size)
    try:
        await _rewrite(database, in_memory=is_small)
    finally:
        await _empty_the_log(database, time.monotonic())  # A failed rewrite gives its room back.


async def _size(database: Database) -> int:
    """In bytes, with the pages that are still only in the log."""
    pages = select(column("page_count", Integer)).select_from(text("pragma_page_count"))
    page_size = select(column("page_size", Integer)).select_from(text("pragma_page_size"))
    size = select(pages.scalar_subquery() * page_size.scalar_subquery())
    return int((await database.read(size)).one())


async def _is_quiet(database: Database) -> bool:
    someone_is_talking = exists().where(col(TurnRow.created_at) > now() - _QUIET)
    return not (await database.read(select(someone_is_talking))).one()


def _require_room(database: Database, size: int) -> None:
    """Raises unless the disk can take that many bytes, and has as many to spare."""
    if shutil.disk_usage(database.place).free < 2 * size:
        raise _Obstacle(NO_ROOM)


async def _empty_the_log(database: Database, since: float) -> None:
    while not await _try_to_empty_the_log(database):
        if time.monotonic() - since > _PATIENCE_SECONDS:
            raise _Obstacle(HELD_OPEN)
        await asyncio.sleep(_PAUSE_SECONDS)


async def _try_to_empty_the_log(database: Database) -> bool:
    async with database.spare_connection() as connection:
        # This copies the log into the file, and finds a long reader, without stopping any writer.
        copy = (await connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")).one()
        if copy.busy or copy.checkpointed < copy.log:
            return False
        await connection.exec_driver_sql("PRAGMA busy_timeout=100")  # Writers wait that long too.
        async with database.writers_paused():
            emptying = await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return not emptying.one().busy


async def _rewrite(database: Database, *, in_memory: bool) -> None:
    """SQLite works on a copy, which is otherwise a temporary file."""
    async with database.spare_connection() as connection:
        if in_memory:
            await connection.exec_driver_sql("PRAGMA temp_store=MEMORY")
        async with database.writers_paused():
            await connection.exec_driver_sql("VACUUM")
