"""The connection. Most writes are one autocommitted statement, so no lock waits on the event loop."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, CursorResult, Executable, event, inspect, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine
from sqlmodel import SQLModel

from doris_agent.settings import SettingsError

Result = TypeVar("Result")
Work = Callable[[AsyncConnection], Awaitable[Result]]

_CONNECTIONS = 5  # For reads, and as many for writes.
_LOCK_SECONDS, _STATEMENT_SECONDS, _UPKEEP_SECONDS = 3, 5, 600
_TICK = 0.1
_MIGRATION_LOCK = 0xD0215
_LARGEST_REWRITTEN = 32_000_000  # Bytes. Rewriting a larger file would hold up every writer.


class StoreUnavailable(Exception):
    pass


@dataclass
class _Queue:
    """When the database fails, all who were waiting fail with it, and not each after a wait of their own."""

    failed_at: float = 0
    cause: str = ""
    _door: asyncio.Lock = field(default_factory=asyncio.Lock)
    _places: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_CONNECTIONS))

    @asynccontextmanager
    async def place(self, *, alone: bool) -> AsyncIterator[None]:
        asked_at = time.monotonic()
        async with AsyncExitStack() as taken:
            async with self._door:
                for _ in range(_CONNECTIONS if alone else 1):
                    await taken.enter_async_context(self._places)
            if self.failed_at > asked_at:
                raise StoreUnavailable(self.cause)
            yield


class Database:
    def __init__(self, url: str) -> None:
        self.address = _address(url)
        self.is_sqlite = self.address.get_backend_name() == "sqlite"
        self._engine = _engine(self.address)
        self._readers, self._writers = _Queue(), _Queue()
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
    async def open_existing(cls, url: str, *, migrate: bool = True) -> AsyncIterator[Self]:
        """Creates nothing, so a command run against the wrong database cannot seem to succeed."""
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
        """Without the password."""
        address = self.address
        if self.is_sqlite:
            return str(Path(address.database or "").absolute())
        return str(
            URL.create(
                "postgresql", address.username, None, address.host, address.port, address.database
            )
        )

    async def columns(self, table: str) -> set[str]:
        """Empty if there is no such table."""

        def names(connection: Connection) -> set[str]:
            schema = inspect(connection)
            return (
                {column["name"] for column in schema.get_columns(table)}
                if schema.has_table(table)
                else set()
            )

        if self.is_sqlite and not Path(self.place).is_file():  # noqa: ASYNC240 - Connecting would create it.
            return set()
        try:
            return await self._do(self._readers, lambda connection: connection.run_sync(names))
        except StoreUnavailable as error:
            raise SettingsError(f"cannot open the database at {self.place} ({error})") from None

    async def read(
        self, query: Executable, seconds: float = _STATEMENT_SECONDS
    ) -> CursorResult[Any]:
        return await self._do(self._readers, lambda connection: connection.execute(query), seconds)

    async def write(self, statement: Executable) -> int:
        """Returns the number of rows changed."""
        statement = statement.execution_options(preserve_rowcount=True)
        return (
            await self._do(self._writers, lambda connection: connection.execute(statement))
        ).rowcount

    async def transaction(self, work: Work[Result], seconds: float = _STATEMENT_SECONDS) -> Result:
        async def all_or_nothing(connection: AsyncConnection) -> Result:
            await connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            result = await work(connection)
            await connection.exec_driver_sql("COMMIT")
            return result

        # SQLite's lock is held between the statements, so our other writers wait here, where they cannot time out.
        return await self._do(self._writers, all_or_nothing, seconds, alone=self.is_sqlite)

    def upsert(self, table: type[SQLModel]) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    async def scrub(self) -> bool:
        """Takes deleted text out of SQLite's files. False if a long reader keeps its log from being emptied."""

        async def rewrite(connection: AsyncConnection) -> bool:
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if (await connection.exec_driver_sql(size)).scalar_one() <= _LARGEST_REWRITTEN:
                await connection.exec_driver_sql("VACUUM")
            is_blocked, *_ = (
                await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            ).one()
            return not is_blocked

        with suppress(StoreUnavailable):
            return not self.is_sqlite or await self._do(
                self._writers, rewrite, _UPKEEP_SECONDS, alone=True
            )
        return False

    async def migrate(self) -> None:
        """In one locked transaction, so replicas may start together and a kill leaves no half schema."""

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
            await self._do(self._writers, upgrade, _UPKEEP_SECONDS)
        except (StoreUnavailable, CommandError) as error:
            raise SettingsError(f"DATABASE_URL: cannot open the database ({error})") from None

    async def _do(
        self,
        queue: _Queue,
        work: Work[Result],
        seconds: float = _STATEMENT_SECONDS,
        *,
        alone: bool = False,
    ) -> Result:
        """The work is a task of its own, so a caller who gives up never waits for the driver to."""
        async with queue.place(alone=alone):
            task = asyncio.create_task(self._connected(work))
            self._running.add(task)
            task.add_done_callback(self._forget)
            try:
                return await _patiently(task, seconds)
            except (SQLAlchemyError, OSError) as error:
                cause = (
                    str(getattr(error, "orig", None) or error).partition("\n")[0]
                    or "it does not answer"
                )
                if isinstance(error, OperationalError | OSError):
                    queue.failed_at, queue.cause = time.monotonic(), cause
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


async def _patiently(task: asyncio.Task[Result], seconds: float) -> Result:
    """Counts ticks and not the clock: on a starved CPU they stretch, so our own slowness is no outage."""
    for _ in range(round(seconds / _TICK)):
        await asyncio.wait([task], timeout=_TICK)
        if task.done():
            return task.result()
    task.cancel()
    raise TimeoutError


def _address(url: str) -> URL:
    try:
        address = make_url(url)
    except (SQLAlchemyError, ValueError):
        raise SettingsError("DATABASE_URL: not a valid URL") from None
    if address.get_backend_name() == "sqlite":
        return address.set(drivername="sqlite+aiosqlite")
    query = {"sslmode" if name == "ssl" else name: value for name, value in address.query.items()}
    return address.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **query})


def _engine(address: URL) -> AsyncEngine:
    is_sqlite = address.get_backend_name() == "sqlite"
    engine = create_async_engine(
        address,
        isolation_level="AUTOCOMMIT",
        skip_autocommit_rollback=True,
        hide_parameters=True,
        pool_size=2 * _CONNECTIONS,
        pool_pre_ping=not is_sqlite,
        # Prepared statements do not survive PgBouncer's transaction mode.
        connect_args={"timeout": _LOCK_SECONDS} if is_sqlite else {"prepare_threshold": None},
    )
    if is_sqlite:
        event.listen(engine.sync_engine, "connect", _tune_sqlite)
    return engine


def _tune_sqlite(connection: Any, _: object) -> None:
    """Deleted text is overwritten. A commit survives a crash of the process, and does not wait for the disk."""
    for pragma in ("secure_delete=ON", "synchronous=NORMAL"):
        connection.cursor().execute(f"PRAGMA {pragma}")


def _upgrade(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option(
        "script_location", str(Path(__file__).parent / "migrations").replace("%", "%%")
    )
    command.upgrade(config, "head")
