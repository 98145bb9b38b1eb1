"""One turn, from the message to the saved answer."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from functools import partial
from typing import Any

import anyio
import httpx
import logfire
from pydantic_ai import ModelMessagesTypeAdapter

from doris_agent import telemetry
from doris_agent.assistant import phrases
from doris_agent.assistant.carry_over import next_ledger
from doris_agent.assistant.chain import Chain
from doris_agent.assistant.deps import Deps
from doris_agent.assistant.errands import Errands
from doris_agent.assistant.fitting import RUNNING, Fitting
from doris_agent.assistant.look_ahead import look_ahead
from doris_agent.assistant.lookups import Lookups
from doris_agent.assistant.notebook import Notebook
from doris_agent.assistant.pictures import picture
from doris_agent.assistant.presenter import Presenter
from doris_agent.assistant.recall import Recall
from doris_agent.assistant.records import ConversationBusy, Records
from doris_agent.domain.events import Done, Event
from doris_agent.domain.message import Message
from doris_agent.language.reader import read
from doris_agent.proxy.client import Proxy
from doris_agent.routing.router import Route, Router
from doris_agent.settings import Timeouts
from doris_agent.store.history import History
from doris_agent.store.memory import Memory

_BRASILIA = timezone(timedelta(hours=-3))
_NOT_STORED: Any = {"__all__": {"instructions": True, "parts": {"__all__": {"content": {"__all__": {"data"}}}}}}


@dataclass(frozen=True)
class Services:
    """What all turns share."""

    http: httpx.AsyncClient
    history: History
    memory: Memory
    recall: Recall
    router: Router
    chain: Chain
    timeouts: Timeouts


class Turn:
    def __init__(self, services: Services, message: Message, emit: Callable[[Event], None]) -> None:
        self._services, self._message, timeouts = services, message, services.timeouts
        self._proxy = Proxy(services.http, message.conversation_id, timeouts)
        self._presenter = Presenter(self._proxy, emit)
        self._records = Records(services.history, services.memory, message)
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + timeouts.turn - timeouts.closing)
        self._labels = {"intent": "none", "outcome": "error"}

    def abandon(self) -> None:
        """The person has left: stop working, but still save."""
        self._labels["outcome"] = "abandoned"
        self._scope.cancel()

    async def run(self) -> Done:
        with telemetry.turn(self._message.conversation_id, self._labels) as report:
            try:
                async with self._records.lease(patience=self._services.timeouts.read):
                    return report(await self._take_turn())
            except ConversationBusy:
                self._labels["outcome"] = "busy"
                self._presenter.say(phrases.STILL_ANSWERING)
                return Done()

    async def _take_turn(self) -> Done:
        self._presenter.start_reading()
        deps = await self.load()
        await self._save_message(deps)
        try:
            with self._scope:
                route = await self.route(deps)
                await look_ahead(deps, route.look_ahead)
                self._labels["outcome"] = await self._services.chain.answer(deps, route.tier)
        finally:
            await self._wind_down(deps)
            await self._save_answer(deps)
        usage = deps.usage
        return Done(usage.requests, usage.input_tokens, usage.output_tokens, usage.cost or Decimal(0))

    async def load(self) -> Deps:
        pictures = await asyncio.gather(*map(picture, self._message.photos))
        photos = [photo for photo in pictures if photo]
        if len(photos) < len(pictures):
            self._presenter.say(phrases.BROKEN_PICTURE)
        message = replace(self._message, photos=self._message.photos[: len(photos)])
        notebook = Notebook(message, read(message.text), *await self._records.load())
        proxy, presenter, errands = self._proxy, self._presenter, Errands()
        today = datetime.now(_BRASILIA).date()
        lookups = Lookups(proxy, self._services.recall, notebook, presenter, errands, today)
        fitting = Fitting(proxy, notebook, presenter, errands)
        return Deps(proxy, notebook, presenter, lookups, fitting, errands, today, self._scope.deadline, photos)

    async def route(self, deps: Deps) -> Route:
        notebook, ask_model = deps.notebook, partial(self._services.chain.classify, deps)
        route = await self._services.router.route(notebook.message, notebook.reading, notebook.ledger, ask_model)
        logfire.info(
            "route {intent} by {method}, {tier} tier", intent=route.intent, method=route.method, tier=route.tier
        )
        self._labels["intent"] = route.intent
        return route

    async def _save_message(self, deps: Deps) -> None:
        """Before any slow work, so that a kill loses nothing that the person said."""
        await self._records.remember(deps.notebook.changes)
        await self._records.begin(next_ledger(deps.notebook))
        if self._records.is_down:
            deps.notebook.failed.add("memory")
            self._presenter.notice("memory", "Memória indisponível", "error")

    async def _wind_down(self, deps: Deps) -> None:
        """After this, no proxy call is made and no feedback line is running."""
        await deps.errands.cancel()
        self._presenter.stop_reading()
        if self._scope.cancelled_caught and self._labels["outcome"] != "abandoned":
            self._labels["outcome"] = "deadline"
            is_fitting = RUNNING in deps.fitting.outcomes.values()
            self._presenter.say(phrases.TRY_ON_LATE if is_fitting else phrases.OUT_OF_TIME)

    async def _save_answer(self, deps: Deps) -> None:
        presenter = self._presenter
        if not await self._records.remember(deps.notebook.changes):
            presenter.say(phrases.NOT_SAVED)
        transcript = ModelMessagesTypeAdapter.dump_json(deps.transcript, exclude=_NOT_STORED, exclude_none=True)
        ledger = next_ledger(deps.notebook, presenter.cards, presenter.text)
        await self._records.finish(presenter.text, presenter.cards, ledger, transcript.decode())
