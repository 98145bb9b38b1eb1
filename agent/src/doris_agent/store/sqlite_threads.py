"""The quick way for SQLite's single statements, which are nearly all that a turn runs.

aiosqlite crosses to its thread and back four times for each statement. Crossing once halves a
statement's CPU. Transactions, which await between their statements, still go through aiosqlite.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sqlalchemy import Engine, Executable, Result

from doris_agent.store.engine import COUNTED, Values


class SqliteThreads:
    def __init__(self, engine: Engine, threads: int) -> None:
        self._engine = engine
        # Not the loop's own pool: a wait for a lock must not hold up a picture, nor the reverse.
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="sqlite")

    async def read(self, query: Executable, values: Values | None) -> Result[Any]:
        return await asyncio.wrap_future(self._threads.submit(self._read, query, values))

    async def write(self, statement: Executable, values: Values | None) -> int:
        """Returns the number of rows changed."""
        return await asyncio.wrap_future(self._threads.submit(self._write, statement, values))

    def try_the_file(self) -> None:
        """Opens the file, creating it if need be, and raises if that fails.

        aiosqlite would find the same fault, but its thread can then print a traceback as we exit.
        """
        self._engine.connect().close()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._engine.dispose()

    def _read(self, query: Executable, values: Values | None) -> Result[Any]:
        with self._engine.connect() as connection:
            all_rows = connection.execute(query, values).freeze()  # Fetches now, in this thread.
        return all_rows()

    def _write(self, statement: Executable, values: Values | None) -> int:
        with self._engine.connect() as connection:
            return connection.execute(statement, values, execution_options=COUNTED).rowcount
