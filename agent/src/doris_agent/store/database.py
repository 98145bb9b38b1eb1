"""The connection to the database.

Most writes are one autocommitted statement, so no lock is held while the event loop is busy.
The only raw SQL is what SQLModel has no words for: SQLite's pragmas, and the BEGIN and COMMIT of
a connection that otherwise commits by itself.
"""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, TypeVarTuple, overload

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Executable, ScalarResult, bindparam, inspect
from sqlalchemy import Result as Rows
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlmodel import SQLModel, func, select
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select, SelectOfScalar

from doris_agent.settings import SettingsError
from doris_agent.store.engine import address_of, engine_for, try_sqlite_file
from doris_agent.store.tables import TurnRow

Result = TypeVar("Result")
Columns = TypeVarTuple("Columns")
Work = Callable[[AsyncSession], Awaitable[Result]]
# The parameters of a statement that every turn uses. To build it costs more than to run it, so it
# is built once. An UPDATE sets the columns that these name.
Values = Mapping[str, object]

_CONNECTIONS = 5  # For reads, and as many for writes.
_LOCK_SECONDS = 3
_STATEMENT_SECONDS = 5
_MIGRATION_SECONDS = 4 * 60 * 60  # Moving the data of millions of turns takes its time.
_TICK_SECONDS = 0.1
_MIGRATION_LOCK = 0xD0215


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
        self.scrubbing = asyncio.Lock()
        self._engine = engine_for(self.address, 2 * _CONNECTIONS, _LOCK_SECONDS)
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
            await database._engine.dispose()

    @classmethod
    @asynccontextmanager
    async def open_existing(cls, url: str) -> AsyncIterator[Self]:
        """Opens without creating, so a command on the wrong database cannot seem to succeed."""
        async with cls.open(url, migrate=False) as database:
            if not await database._is_ours():
                raise SettingsError(
                    f"there is no Doris database at {database.place}; set DATABASE_URL"
                )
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

    async def _is_ours(self) -> bool:
        def has_turns(connection: Connection) -> bool:
            return inspect(connection).has_table(str(TurnRow.__tablename__))

        if self._is_a_missing_file:
            return False  # Connecting would create it.
        try:
            return await self._do(self._readers, lambda connection: connection.run_sync(has_turns))
        except StoreUnavailable as error:
            raise self._cannot_open(error) from None

    @overload
    async def read(
        self, query: SelectOfScalar[Result], seconds: float = ..., values: Values | None = ...
    ) -> ScalarResult[Result]: ...

    @overload
    async def read(
        self, query: Select[*Columns], seconds: float = ..., values: Values | None = ...
    ) -> Rows[*Columns]: ...

    async def read(
        self, query: Any, seconds: float = _STATEMENT_SECONDS, values: Values | None = None
    ) -> Any:
        async def fetch(connection: AsyncConnection) -> Any:
            async with AsyncSession(connection) as session:
                return await session.exec(query, params=values)

        return await self._do(self._readers, fetch, seconds)

    async def write(self, statement: Executable, values: Values | None = None) -> int:
        """Returns the number of rows changed."""
        return await self._do(self._writers, partial(_count, statement, values))

    async def write_for(self, user_id: str, statement: Executable, values: Values) -> int:
        """Like `write`, but wholly before or wholly after any `transaction_for` that person."""

        async def write(session: AsyncSession) -> int:
            return await _count(statement, values, await session.connection())

        if self.is_sqlite:
            return await self.write(statement, values)
        return await self.transaction_for(user_id, write)

    async def transaction(self, work: Work[Result], seconds: float = _STATEMENT_SECONDS) -> Result:
        """Rows that the work adds to its session, or changes there, are written with the rest."""

        async def all_or_nothing(connection: AsyncConnection) -> Result:
            await connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            async with AsyncSession(connection) as session:
                result = await work(session)
                await session.flush()
                await connection.exec_driver_sql("COMMIT")
            return result

        # SQLite's lock is held between the statements, so our other writers wait in the queue,
        # where they cannot time out.
        return await self._do(self._writers, all_or_nothing, seconds, alone=self.is_sqlite)

    async def transaction_for(
        self, user_id: str, work: Work[Result], seconds: float = _STATEMENT_SECONDS
    ) -> Result:
        """One person's transactions take turns. SQLite has only one writer anyway."""

        async def under_their_lock(session: AsyncSession) -> Result:
            if not self.is_sqlite:
                await session.exec(select(func.pg_advisory_xact_lock(func.hashtext(user_id))))
            return await work(session)

        return await self.transaction(under_their_lock, seconds)

    def upsert(self, table: type[SQLModel]) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    @asynccontextmanager
    async def spare_connection(self) -> AsyncIterator[AsyncConnection]:
        """A connection outside the queues. Its settings end with it, and its errors fail nobody."""
        async with self._engine.connect() as connection:
            try:
                yield connection
            finally:
                await connection.invalidate()

    def writers_paused(self) -> AbstractAsyncContextManager[None]:
        """Keeps this process's writes in their queue, where they cannot time out."""
        return self._writers.place(alone=True)

    async def migrate(self) -> None:
        """Brings the schema up to date.

        It is one locked transaction, so replicas may start together, and a kill leaves no half.
        """

        async def upgrade(connection: AsyncConnection) -> None:
            if self.is_sqlite:
                await connection.exec_driver_sql("PRAGMA busy_timeout=60000")
                await connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                await connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                await connection.exec_driver_sql("BEGIN")
                await connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            await connection.run_sync(_upgrade)
            await connection.exec_driver_sql("COMMIT")
            if self.is_sqlite:
                await connection.exec_driver_sql(f"PRAGMA busy_timeout={_LOCK_SECONDS * 1000}")

        try:
            if self.is_sqlite:
                try_sqlite_file(self._engine)
            await self._do(self._writers, upgrade, _MIGRATION_SECONDS)
        except (StoreUnavailable, CommandError, sqlite3.Error) as error:
            raise self._cannot_open(error) from None

    def _cannot_open(self, error: Exception) -> SettingsError:
        cause = cause_of(error)
        return SettingsError(f"DATABASE_URL: cannot open the database at {self.place} ({cause})")

    async def _do(
        self,
        queue: _Queue,
        work: Callable[[AsyncConnection], Awaitable[Result]],
        seconds: float = _STATEMENT_SECONDS,
        *,
        alone: bool = False,
    ) -> Result:
        """Runs the work as its own task, so a caller who gives up never waits for the driver."""
        async with queue.place(alone=alone):
            task = asyncio.create_task(self._connected(work))
            self._running.add(task)
            task.add_done_callback(self._forget)
            try:
                return await _patiently(task, seconds)
            except (SQLAlchemyError, OSError) as error:
                cause = cause_of(error)
                if isinstance(error, OperationalError | OSError):
                    queue.fail_those_waiting(cause)
                raise StoreUnavailable(cause) from None

    async def _connected(self, work: Callable[[AsyncConnection], Awaitable[Result]]) -> Result:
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


def row_of(table: type[SQLModel], *columns: str) -> Select[*tuple[Any, ...]]:
    """One row of parameters, named as those columns, for an INSERT that has a condition."""
    types = inspect(table, raiseerr=True).columns
    return Select(*(bindparam(name, type_=types[name].type).label(name) for name in columns))


async def _count(statement: Executable, values: Values | None, connection: AsyncConnection) -> int:
    """Runs the statement. Without this option, an INSERT may report no count of its rows."""
    options = {"preserve_rowcount": True}
    result = await connection.execute(statement, values, execution_options=options)
    return result.rowcount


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


def cause_of(error: Exception) -> str:
    """Returns the first line of the driver's own message, which holds no statement or value."""
    message = str(getattr(error, "orig", None) or error)
    first_line, _, _ = message.partition("\n")
    return first_line or "it does not answer"


def _upgrade(connection: Connection) -> None:
    migrations = str(Path(__file__).parent / "migrations")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", migrations.replace("%", "%%"))
    command.upgrade(config, "head")
