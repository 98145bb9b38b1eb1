"""From `DATABASE_URL` to an engine: what the URL may be, and how each database is set up."""

import re
import sqlite3
from typing import Any

from sqlalchemy import URL, event, make_url
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from doris_agent.settings import SettingsError

# The rest of such a password would be read as the host, and printed in the error.
_PASSWORD_WITH_AN_AT = re.compile(r"://[^:/]*:[^@]*@([^?]*|[^=]*)@")
_SQLITE_PRAGMAS = (
    "secure_delete=ON",  # Deleted text is overwritten.
    "synchronous=NORMAL",  # A commit survives a crash of the process, and waits for no disk.
    "journal_size_limit=16000000",  # A log that grew behind a long reader shrinks again.
)


def address_of(url: str) -> URL:
    """Reads the URL and names our driver in it. No error repeats it, as it may hold a password."""
    if _PASSWORD_WITH_AN_AT.search(url):
        raise SettingsError("DATABASE_URL: write each @ of the password as %40")
    try:
        address = make_url(url)
    except (SQLAlchemyError, ValueError):
        raise SettingsError("DATABASE_URL: not a valid URL") from None
    if address.get_backend_name() == "sqlite":
        return _sqlite_address(address)
    return _postgres_address(address)


def _sqlite_address(address: URL) -> URL:
    names_a_server = address.host or address.port or address.username or address.password
    is_in_memory = ":memory:" in (address.database or "") or address.query.get("mode") == "memory"
    if names_a_server or is_in_memory or not address.database:
        raise SettingsError(
            "DATABASE_URL: SQLite needs a file, as in sqlite:///doris.db or sqlite:////data/doris.db"
        )
    return address.set(drivername="sqlite+aiosqlite")


def _postgres_address(address: URL) -> URL:
    options = {"connect_timeout": "10", **address.query}
    if "ssl" in options:  # asyncpg's name for it, which some hosted services hand out.
        options["sslmode"] = options.pop("ssl")
    return address.set(drivername="postgresql+psycopg", query=options)


def engine_for(address: URL, connections: int, lock_seconds: float) -> AsyncEngine:
    is_sqlite = address.get_backend_name() == "sqlite"
    # PostgreSQL's prepared statements do not survive PgBouncer's transaction mode.
    driver_options = {"timeout": lock_seconds} if is_sqlite else {"prepare_threshold": None}
    try:
        engine = create_async_engine(
            address,
            pool_size=connections,
            pool_pre_ping=not is_sqlite,
            connect_args=driver_options,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
            hide_parameters=True,  # They hold people's words, and would show in errors.
        )
    except (SQLAlchemyError, TypeError, ValueError):
        raise SettingsError("DATABASE_URL: an option after the ? is not valid") from None
    if is_sqlite:
        event.listen(engine.sync_engine, "connect", _tune_sqlite)
    return engine


def try_sqlite_file(engine: AsyncEngine) -> None:
    """Raises if it cannot be opened. aiosqlite would too, but its thread prints a traceback."""
    (file,), options = engine.dialect.create_connect_args(engine.url)
    sqlite3.connect(file, **options).close()


def _tune_sqlite(connection: Any, _: object) -> None:
    for pragma in _SQLITE_PRAGMAS:
        connection.cursor().execute(f"PRAGMA {pragma}")
