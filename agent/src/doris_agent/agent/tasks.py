import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")


class SharedTasks:
    """Work that belongs to the turn and not to one model's run, so that a fallback never repeats it."""

    def __init__(self) -> None:
        self._tasks: dict[object, asyncio.Task[Any]] = {}

    def start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = self._tasks[work] = asyncio.create_task(work)
        return task

    def once(
        self, work: Callable[..., Coroutine[Any, Any, Result]], *arguments: object
    ) -> asyncio.Future[Result]:
        """Starts the work unless it has been started. Whoever gives up waiting leaves it running."""
        if (work, arguments) not in self._tasks:
            self._tasks[work, arguments] = asyncio.create_task(work(*arguments))
        waiter = asyncio.shield(self._tasks[work, arguments])
        waiter.add_done_callback(
            lambda done: done.cancelled() or done.exception()
        )  # Not all are awaited.
        return waiter

    async def cancel(self) -> None:
        while tasks := list(self._tasks.values()):
            self._tasks.clear()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
