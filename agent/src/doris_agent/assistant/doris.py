"""The assistant as its callers see it: a message in, events out."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Self

import logfire
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from pydantic_ai import UsageLimits

from doris_agent.assistant import phrases
from doris_agent.assistant.chain import Chain
from doris_agent.assistant.hosts import load_hosts, openrouter
from doris_agent.assistant.prompt import load_instructions
from doris_agent.assistant.recall import Recall
from doris_agent.assistant.turn import Services, Turn
from doris_agent.domain.events import Done, Event, Text
from doris_agent.domain.message import Message
from doris_agent.proxy.client import http_client
from doris_agent.routing.router import Route, Router
from doris_agent.settings import Settings
from doris_agent.store.database import Database
from doris_agent.store.history import History
from doris_agent.store.memory import Memory

MOST_CHARACTERS = 8000


class Doris:
    def __init__(self, settings: Settings, services: Services) -> None:
        self.settings, self.services = settings, services
        self._pace = MovingWindowRateLimiter(MemoryStorage())
        self._running: set[asyncio.Task[Done]] = set()

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator[Self]:
        """Raises `SettingsError` for anything that an operator must mend. Closing lets running turns finish."""
        provider = openrouter(settings)
        limits = UsageLimits(request_limit=settings.doris_turn_model_calls, cost_limit=settings.doris_turn_cost)
        chain = Chain(load_hosts(settings, provider), load_instructions(settings.doris_prompts_dir), limits)
        router = Router.load(settings.doris_routing_file)
        async with AsyncExitStack() as stack:
            database = await stack.enter_async_context(Database.open(settings.database_url))
            http = await stack.enter_async_context(http_client(str(settings.proxy_url)))
            embedder = None
            if provider:
                stack.push_async_callback(provider.client.close)
                embedder = provider.client.with_options(max_retries=0, timeout=settings.timeouts.read)
            history = History(database)
            recall = Recall(history, embedder, settings.doris_embedding_model)
            doris = cls(settings, Services(http, history, Memory(database), recall, router, chain, settings.timeouts))
            yield doris
            await asyncio.gather(*doris._running, return_exceptions=True)

    async def answer(self, message: Message) -> AsyncGenerator[Event]:
        """The turn runs as a task of its own, so it can save after its reader has gone."""
        if refusal := self._refusal(message):
            logfire.warn("turn refused: {refusal}", refusal=refusal, conversation_id=message.conversation_id)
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
        """Where the message would go. Runs no tool and stores nothing."""
        await self.services.history.check_owner(message)
        turn = Turn(self.services, message, lambda _: None)
        return await turn.route(await turn.load())

    def _refusal(self, message: Message) -> str | None:
        if len(message.text) > MOST_CHARACTERS:
            return phrases.TOO_LONG
        if not (message.text or message.photos):
            return phrases.EMPTY
        if len(self._running) >= self.settings.doris_concurrent_turns:
            return phrases.CROWDED
        if not self._pace.hit(RateLimitItemPerMinute(self.settings.doris_turns_per_minute), message.user_id):
            return phrases.TOO_FAST
        return None
