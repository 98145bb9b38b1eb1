"""Work that belongs to the turn and not to one model's run, so that a fallback never repeats it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")
Work = Callable[..., Coroutine[Any, Any, Result]]


class Errands:
    def __init__(self) -> None:
        self._tasks: dict[object, asyncio.Task[Any]] = {}

    def start(self, work: Work[Result], *arguments: object) -> asyncio.Task[Result]:
        """Once for the same work and arguments, however many ask."""
        if (work, arguments) not in self._tasks:
            self._tasks[work, arguments] = asyncio.create_task(work(*arguments))
        return self._tasks[work, arguments]

    async def result(self, work: Work[Result], *arguments: object) -> Result:
        return await asyncio.shield(self.start(work, *arguments))

    async def cancel(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
