"""What a turn's parts use to work side by side."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class SharedTasks:
    """Work that belongs to the turn and not to one model's run, so a fallback never repeats it."""

    def __init__(self) -> None:
        self._tasks: dict[object, asyncio.Task[Any]] = {}

    def start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self._tasks[work] = task
        return task

    def once(
        self, work: Callable[..., Coroutine[Any, Any, Result]], *arguments: object
    ) -> asyncio.Future[Result]:
        """Starts the work unless it has been started. Whoever stops waiting leaves it running."""
        if (work, arguments) not in self._tasks:
            self._tasks[work, arguments] = asyncio.create_task(work(*arguments))
        waiter = asyncio.shield(self._tasks[work, arguments])
        waiter.add_done_callback(_take_note_of_its_end)
        return waiter

    def drop_failures(self) -> None:
        """Lets the work that has failed so far be started again."""
        for key, task in list(self._tasks.items()):
            if task.done() and not task.cancelled() and task.exception():
                del self._tasks[key]

    async def cancel(self) -> None:
        while tasks := list(self._tasks.values()):
            self._tasks.clear()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


class Awaited(Generic[Result]):
    """A value that is given once. Unlike a bare future, it outlives a waiter that is cancelled."""

    def __init__(self) -> None:
        self._future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()

    def give(self, value: Result) -> None:
        self._future.set_result(value)

    async def wait(self) -> Result:
        return await asyncio.shield(self._future)

    @property
    def so_far(self) -> Result | None:
        return self._future.result() if self._future.done() else None


def _take_note_of_its_end(waiter: asyncio.Future[Any]) -> None:
    """Not every waiter is awaited, and asyncio would log its failure as overlooked."""
    if not waiter.cancelled():
        waiter.exception()
