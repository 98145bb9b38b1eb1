"""A turn that runs on with nobody listening, so that a reloaded page or another tab can join it."""

import asyncio
from collections.abc import AsyncIterator

from doris_sandbox.tools import Json


class Recording:
    def __init__(self, turn_id: str, events: AsyncIterator[Json]) -> None:
        self.turn_id = turn_id
        self._events: list[Json] = []
        self._has_news = asyncio.Event()
        self._task = asyncio.create_task(self._record(events))
        self._task.add_done_callback(lambda _: self._has_news.set())

    @property
    def is_running(self) -> bool:
        return not self._task.done()

    async def follow(self, seen: int = 0) -> AsyncIterator[Json]:
        """Yields the events after the first `seen`, until the turn ends."""
        while self.is_running or seen < len(self._events):
            if seen < len(self._events):
                yield self._events[seen]
                seen += 1
            else:
                self._has_news.clear()
                await self._has_news.wait()

    async def stop(self) -> None:
        """Hangs up on the agent, and returns once the conversation is free."""
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _record(self, events: AsyncIterator[Json]) -> None:
        async for event in events:
            self._events.append(event)
            self._has_news.set()
