"""The connection to the database.

Most writes are one autocommitted statement, so no lock is held while the event loop is busy.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Executable, inspect
from sqlalchemy import Result as Rows
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlmodel import SQLModel

from doris_agent.settings import SettingsError
from doris_agent.store.engine import COUNTED, Values, address_of, blocking_sqlite_engine, engine_for
from doris_agent.store.sqlite_threads import SqliteThreads

Result = TypeVar("Result")
Work = Callable[[AsyncConnection], Awaitable[Result]]

_CONNECTIONS = 5  # For reads, and as many for writes.
_LOCK_SECONDS = 3
_STATEMENT_SECONDS = 5
_UPKEEP_SECONDS = 600
_TICK_SECONDS = 0.1
_MIGRATION_LOCK = 0xD0215
_LARGEST_REWRITTEN = 32_000_000  # Bytes. Rewriting a larger file would hold up every writer.


class StoreUnavailable(Exception):
    """The database failed, or did not answer in time."""


@dataclass
class _Queue:
    """The line for a connection.

    When the database fails, all who are waiting fail with it, and not each after its own wait.
    """

    failed_at: float = 0
    cause: str = ""
    _door: asyncio.Lock = field(default_factory=asyncio.Lock)
    _places: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_CONNECTIONS))

    @asynccontextmanager
    async def place(self, *, alone: bool) -> AsyncIterator[None]:
        """Holds one place, or all of them for work that must run alone."""
        asked_at = time.monotonic()
        async with AsyncExitStack() as taken:
            async with self._door:
                for _ in range(_CONNECTIONS if alone else 1):
                    await taken.enter_async_context(self._places)
            if self.failed_at > asked_at:
                raise StoreUnavailable(self.cause)
            yield

    def fail_those_waiting(self, cause: str) -> None:
        self.failed_at = time.monotonic()
        self.cause = cause


class Database:
    def __init__(self, url: str) -> None:
        self.address = address_of(url)
        self.is_sqlite = self.address.get_backend_name() == "sqlite"
        self._engine = engine_for(self.address, 2 * _CONNECTIONS, _LOCK_SECONDS)
        self._sqlite = _sqlite_threads(self.address) if self.is_sqlite else None
        self._readers = _Queue()
        self._writers = _Queue()
        self._running: set[asyncio.Task[Any]] = set()

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str, *, migrate: bool = True) -> AsyncIterator[Self]:
        database = cls(url)
        try:
            if migrate:
                await database.migrate()
            yield database
        finally:
            if database._running:
                await asyncio.wait(database._running, timeout=_STATEMENT_SECONDS)
            if database._sqlite:
                database._sqlite.close()
            await database._engine.dispose()

    @classmethod
    @asynccontextmanager
    async def open_existing(cls, url: str, *, migrate: bool = True) -> AsyncIterator[Self]:
        """Opens without creating, so a command on the wrong database cannot seem to succeed."""
        async with cls.open(url, migrate=False) as database:
            if not await database.columns("turn"):
                raise SettingsError(
                    f"there is no Doris database at {database.place}; set DATABASE_URL"
                )
            if migrate:
                await database.migrate()
            yield database

    @property
    def place(self) -> str:
        """Where the database is, for a message: a path, or a URL with no password or options."""
        address = self.address
        if self.is_sqlite:
            return str(Path(address.database or "").absolute())
        public = URL.create(
            "postgresql", address.username, None, address.host, address.port, address.database
        )
        return str(public)

    @property
    def _is_a_missing_file(self) -> bool:
        return self.is_sqlite and not Path(self.place).is_file()

    async def columns(self, table: str) -> set[str]:
        """Returns the names of the table's columns, or none if there is no such table."""

        def names(connection: Connection) -> set[str]:
            schema = inspect(connection)
            if not schema.has_table(table):
                return set()
            return {column["name"] for column in schema.get_columns(table)}

        if self._is_a_missing_file:
            return set()  # Connecting would create it.
        try:
            return await self._do(self._readers, lambda connection: connection.run_sync(names))
        except StoreUnavailable as error:
            raise self._cannot_open(error) from None

    async def read(
        self, query: Executable, seconds: float = _STATEMENT_SECONDS, values: Values | None = None
    ) -> Rows[Any]:
        """`values` are the parameters of a query that is built once and used by every turn."""
        if self._sqlite:
            in_a_thread = partial(self._sqlite.read, query, values)
            return await self._queued(self._readers, in_a_thread, seconds)
        return await self._do(self._readers, lambda db: db.execute(query, values), seconds)

    async def write(self, statement: Executable, values: Values | None = None) -> int:
        """Returns the number of rows changed."""
        if self._sqlite:
            return await self._queued(self._writers, partial(self._sqlite.write, statement, values))
        result = await self._do(
            self._writers, lambda db: db.execute(statement, values, execution_options=COUNTED)
        )
        return result.rowcount

    async def transaction(self, work: Work[Result], seconds: float = _STATEMENT_SECONDS) -> Result:
        async def all_or_nothing(connection: AsyncConnection) -> Result:
            await connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            result = await work(connection)
            await connection.exec_driver_sql("COMMIT")
            return result

        # SQLite's lock is held between the statements, so our other writers wait in the queue,
        # where they cannot time out.
        return await self._do(self._writers, all_or_nothing, seconds, alone=self.is_sqlite)

    def upsert(self, table: type[SQLModel]) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    async def scrub(self) -> bool:
        """Takes deleted text out of SQLite's files. Returns False if it could not finish."""
        if not self.is_sqlite:
            return True
        try:
            return await self._do(self._writers, _rewrite_sqlite, _UPKEEP_SECONDS, alone=True)
        except StoreUnavailable:
            return False

    async def migrate(self) -> None:
        """Brings the schema up to date.

        It is one locked transaction, so replicas may start together, and a kill leaves no half.
        """

        async def upgrade(connection: AsyncConnection) -> None:
            postgres_lock = ("BEGIN", f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            sqlite_lock = (
                "PRAGMA busy_timeout=60000",
                "PRAGMA journal_mode=WAL",
                "BEGIN IMMEDIATE",
            )
            for statement in sqlite_lock if self.is_sqlite else postgres_lock:
                await connection.exec_driver_sql(statement)
            await connection.run_sync(_upgrade)
            await connection.exec_driver_sql("COMMIT")
            if self.is_sqlite:
                await connection.exec_driver_sql(f"PRAGMA busy_timeout={_LOCK_SECONDS * 1000}")

        try:
            if self._sqlite:
                self._sqlite.try_the_file()
            await self._do(self._writers, upgrade, _UPKEEP_SECONDS)
        except (StoreUnavailable, CommandError, SQLAlchemyError) as error:
            raise self._cannot_open(error) from None

    def _cannot_open(self, error: Exception) -> SettingsError:
        cause = _cause(error)
        return SettingsError(f"DATABASE_URL: cannot open the database at {self.place} ({cause})")

    async def _do(
        self,
        queue: _Queue,
        work: Work[Result],
        seconds: float = _STATEMENT_SECONDS,
        *,
        alone: bool = False,
    ) -> Result:
        """Runs the work on a connection of the async engine."""
        return await self._queued(queue, partial(self._connected, work), seconds, alone=alone)

    async def _queued(
        self,
        queue: _Queue,
        job: Callable[[], Coroutine[Any, Any, Result]],
        seconds: float = _STATEMENT_SECONDS,
        *,
        alone: bool = False,
    ) -> Result:
        """Runs the job as its own task, so a caller who gives up never waits for the driver."""
        async with queue.place(alone=alone):
            task = asyncio.create_task(job())
            self._running.add(task)
            task.add_done_callback(self._forget)
            try:
                return await _patiently(task, seconds)
            except (SQLAlchemyError, OSError) as error:
                cause = _cause(error)
                if isinstance(error, OperationalError | OSError):
                    queue.fail_those_waiting(cause)
                raise StoreUnavailable(cause) from None

    async def _connected(self, work: Work[Result]) -> Result:
        async with self._engine.connect() as connection:
            try:
                return await work(connection)
            except BaseException:
                await connection.invalidate()  # Closing it undoes any transaction.
                raise

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled():
            task.exception()  # Its caller has either seen it or gone.


def _sqlite_threads(address: URL) -> SqliteThreads:
    # Twice the queues' places, since a statement whose caller gave up keeps its thread to its end.
    threads = 4 * _CONNECTIONS
    return SqliteThreads(blocking_sqlite_engine(address, threads, _LOCK_SECONDS), threads)


async def _patiently(task: asyncio.Task[Result], seconds: float) -> Result:
    """Waits for the task, and cancels it after that many seconds.

    It counts ticks, which stretch on a starved CPU, so our own slowness is not taken for an outage.
    """
    for _ in range(round(seconds / _TICK_SECONDS)):
        await asyncio.wait([task], timeout=_TICK_SECONDS)
        if task.done():
            return task.result()
    task.cancel()
    raise TimeoutError


def _cause(error: Exception) -> str:
    """Returns the first line of the driver's own message, which holds no statement or value."""
    message = str(getattr(error, "orig", None) or error)
    first_line, _, _ = message.partition("\n")
    return first_line or "it does not answer"


async def _rewrite_sqlite(connection: AsyncConnection) -> bool:
    """Rewrites the file and empties its log. Returns False if a long reader holds the log."""
    size = await connection.exec_driver_sql(
        "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    )
    if size.scalar_one() <= _LARGEST_REWRITTEN:
        await connection.exec_driver_sql("VACUUM")
    checkpoint = await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return not checkpoint.one().busy


def _upgrade(connection: Connection) -> None:
    migrations = str(Path(__file__).parent / "migrations")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", migrations.replace("%", "%%"))
    command.upgrade(config, "head")
