"""The assistant as its callers see it: a message in, events out."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import Self

import logfire

from doris_agent.agent.instructions import Instructions
from doris_agent.events import Done, Event, Text
from doris_agent.message import Message, day_of, now
from doris_agent.models.caps import SpendingCaps
from doris_agent.models.hosts import Hosts
from doris_agent.proxy.client import http_client
from doris_agent.rules.router import Route, Router
from doris_agent.settings import Settings
from doris_agent.store.database import Database
from doris_agent.store.history import History
from doris_agent.store.leases import Leases
from doris_agent.store.spending import SpendingRepository
from doris_agent.turn import phrases
from doris_agent.turn.pace import Pace
from doris_agent.turn.services import Services
from doris_agent.turn.turn import Turn
from doris_agent.turn.upkeep import keep_up

MOST_CHARACTERS = 8000


class Doris:
    def __init__(self, services: Services) -> None:
        self.services = services
        self._pace = Pace(services.settings.doris_turns_per_minute)
        self._running: set[asyncio.Task[Done]] = set()

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings, *, with_upkeep: bool = True) -> AsyncIterator[Self]:
        """Raises `SettingsError` for what an operator must mend. Closing lets turns finish."""
        instructions = Instructions.load(settings.doris_prompts_dir)
        router = Router.load(settings.doris_routing_file)
        async with (
            Hosts.open(settings) as hosts,
            Database.open(settings.database_url) as database,
            http_client(str(settings.proxy_url)) as proxy_http,
        ):
            services = Services(
                settings=settings,
                instructions=instructions,
                router=router,
                hosts=hosts,
                proxy_http=proxy_http,
                history=History(database),
                leases=Leases(database),
                caps=SpendingCaps(settings, SpendingRepository(database)),
            )
            doris = cls(services)
            upkeep = [asyncio.create_task(keep_up(services))] if with_upkeep else []
            try:
                yield doris
                await asyncio.gather(*doris._running, return_exceptions=True)
                await services.caps.save()
            finally:
                for task in upkeep:
                    task.cancel()
                await asyncio.gather(*upkeep, return_exceptions=True)

    async def answer(self, message: Message) -> AsyncGenerator[Event]:
        """The turn runs as a task of its own, so it can save after the person has gone."""
        if refusal := self._refusal(message):
            logfire.warn(
                "turn refused: {refusal}", refusal=refusal, conversation_id=message.conversation_id
            )
            yield Text(refusal)
            yield Done()
            return
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        turn = Turn(self.services, message, events.put_nowait)
        task = asyncio.create_task(turn.run())
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        task.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                yield event
            yield task.result()
        finally:
            turn.abandon()

    async def route(self, message: Message) -> Route:
        return await Turn(self.services, message, lambda _: None).route()

    async def why_basic_mode(self) -> str:
        """Says why no hosted model answers. It raises unless the database takes writes."""
        await self.services.history.check()
        if why := self.services.hosts.why_none_answers:
            return why
        return await self.services.caps.reached(day_of(now()))

    def _refusal(self, message: Message) -> str | None:
        if len(message.text) > MOST_CHARACTERS:
            return phrases.TOO_LONG
        if not (message.text or message.photos):
            return phrases.EMPTY
        if len(self._running) >= self.services.settings.doris_concurrent_turns:
            return phrases.CROWDED
        if not self._pace.admit(message.user_id):
            return phrases.TOO_FAST
        return None
