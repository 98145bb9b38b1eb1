"""The connection. Every write is one autocommitted statement, so no lock waits on the event loop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Self

import asyncpg
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, CursorResult, Executable, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine
from sqlmodel import SQLModel

from doris_agent.settings import SettingsError

_CONNECTIONS = 10
_QUEUE_SECONDS = 30
_STATEMENT_SECONDS = 10
_MIGRATION_SECONDS = 120
_MIGRATION_LOCK = 0xD0215


class StoreUnavailable(Exception):
    pass


class Database:
    def __init__(self, url: str) -> None:
        try:
            address = make_url(url)
        except (SQLAlchemyError, ValueError):
            raise SettingsError("DATABASE_URL: not a valid URL") from None
        self._is_sqlite = address.get_backend_name() == "sqlite"
        if self._is_sqlite:
            address = address.set(drivername="sqlite+aiosqlite")
        else:
            query = {"ssl" if name == "sslmode" else name: value for name, value in address.query.items()}
            address = address.set(drivername="postgresql+asyncpg", query=query)
        self._free_connections = asyncio.Semaphore(_CONNECTIONS)
        self._engine = create_async_engine(
            address,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            pool_size=_CONNECTIONS,
            pool_pre_ping=not self._is_sqlite,
        )

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str) -> AsyncIterator[Self]:
        database = cls(url)
        try:
            await database._migrate()
            yield database
        finally:
            await database._engine.dispose()

    async def run(self, statement: Executable) -> CursorResult[Any]:
        async with self._connection(_STATEMENT_SECONDS) as connection:
            return await connection.execute(statement)

    def upsert(self, table: type[SQLModel]) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self._is_sqlite else postgresql.insert(table)

    async def check(self) -> None:
        """Raises unless the database takes writes."""
        await self.run(text("UPDATE conversation SET busy_until = 0 WHERE 1 = 0"))

    async def _migrate(self) -> None:
        """In one locked transaction, so replicas may start together and a kill leaves no half schema."""
        postgres_lock = ("BEGIN", f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
        sqlite_lock = ("PRAGMA journal_mode=WAL", "BEGIN IMMEDIATE")
        try:
            async with self._connection(_MIGRATION_SECONDS) as connection:
                for statement in sqlite_lock if self._is_sqlite else postgres_lock:
                    await connection.exec_driver_sql(statement)
                await connection.run_sync(_upgrade)
                await connection.exec_driver_sql("COMMIT")
        except (StoreUnavailable, CommandError) as error:
            raise SettingsError(f"DATABASE_URL: cannot open the database ({error})") from None

    @asynccontextmanager
    async def _connection(self, seconds: float) -> AsyncIterator[AsyncConnection]:
        try:
            # Waiting in line is no sign of an outage, so it does not count against the statement.
            async with asyncio.timeout(_QUEUE_SECONDS) as timeout, self._free_connections:
                timeout.reschedule(asyncio.get_running_loop().time() + seconds)
                async with self._engine.connect() as connection:
                    yield connection
        except (SQLAlchemyError, asyncpg.PostgresError, OSError) as error:
            cause = getattr(error, "orig", None) or error
            raise StoreUnavailable(str(cause).partition("\n")[0] or type(cause).__name__) from None


def _upgrade(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
    command.upgrade(config, "head")
