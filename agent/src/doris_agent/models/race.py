"""Takes the first result of tasks that start one after another."""

import asyncio
from collections.abc import Iterator
from typing import TypeVar

Result = TypeVar("Result")


async def first_result(
    starts: Iterator[asyncio.Task[Result | None]], head_start: float | None
) -> Result | None:
    """Returns the first result that is not None, once the other tasks are cancelled and over.

    The next task starts when one ends with None, or when the last has run for `head_start`
    seconds. With no head start, only one runs at a time.
    """
    running: set[asyncio.Task[Result | None]] = set()
    try:
        while True:
            if started := next(starts, None):
                running.add(started)
            if not running:
                return None
            ended, running = await asyncio.wait(
                running, timeout=head_start, return_when=asyncio.FIRST_COMPLETED
            )
            for task in ended:
                if (result := task.result()) is not None:
                    return result
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
