"""One turn, top to bottom.

        ┌─▶ read: Agent run ─▶ Brief ─▶ save memory ────────────┐
load ───┤                                                       ├─▶ check ─▶ text, cards, try-on ─▶ save
        └─▶ guess: route, search ─▶ style: Agent run ─▶ Reply ──┘
                      └─▶ one garment, early
"""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

import logfire

from doris_agent import telemetry
from doris_agent.agent import agent
from doris_agent.agent.brief import Brief
from doris_agent.agent.deps import Deps, TurnState
from doris_agent.agent.pictures import picture
from doris_agent.agent.reply import Reply
from doris_agent.agent.review import Selection
from doris_agent.events import Done, Event
from doris_agent.memory.changes import erasure_asked, revise
from doris_agent.memory.conversation import Erasure
from doris_agent.message import Message
from doris_agent.models.chain import Chain, NoModelAnswered
from doris_agent.proxy.client import Proxy
from doris_agent.rules import stylist as basic_stylist
from doris_agent.rules.brief import brief_by_rules
from doris_agent.rules.guess import guess_for
from doris_agent.rules.reading import Reading, read
from doris_agent.rules.router import Route
from doris_agent.settings import Clock
from doris_agent.turn import aftermath, phrases, receipts
from doris_agent.turn.draft import Draft
from doris_agent.turn.early_reads import prepare_a_garment, read_early
from doris_agent.turn.presenter import Presenter
from doris_agent.turn.services import Services
from doris_agent.turn.storage import ConversationBusy, TurnStorage
from doris_agent.turn.try_on import FittingRoom


class Turn:
    def __init__(self, services: Services, message: Message, emit: Callable[[Event], None]) -> None:
        self._services, self._clock = services, Clock(services.settings.doris_turn_seconds)
        proxy = Proxy(services.proxy_http, message.conversation_id, self._clock)
        self._presenter = Presenter(proxy, emit)
        self._storage = TurnStorage(services.history, services.caps, message)
        self._state = TurnState(message, self._presenter)
        self._deps = Deps(
            proxy,
            message.conversation_id,
            self._storage.memory,
            services.hosts.embedder,
            self._state,
        )
        self._chain = Chain(
            services.hosts, message, self._clock, services.stylist_limits, self._state.incidents
        )
        self._fitting_room = FittingRoom(self._deps, self._presenter)
        self._draft = Draft(self._state, self._presenter, self._fitting_room)
        self._selection = Selection()
        self._afterwords: list[str] = []  # What code has to tell, once the stylist has spoken.
        self._asked_to_erase: Erasure | None = None
        self._deadline: asyncio.Timeout | None = None
        self._intent, self._outcome, self._is_abandoned = "none", "error", False

    async def run(self) -> Done:
        with telemetry.turn(self._state.message.conversation_id):
            try:
                async with asyncio.timeout(
                    0 if self._is_abandoned else self._clock.left
                ) as self._deadline:
                    await self._answer()
            except ConversationBusy:
                self._outcome = "busy"
                self._presenter.say(phrases.STILL_ANSWERING)
            except TimeoutError:
                self._outcome = "abandoned" if self._is_abandoned else "deadline"
            finally:
                self._deadline = None
                await self._wind_down()
                await self._save()
                done = self._chain.totals()
                telemetry.record(self._intent, self._outcome, self._clock.elapsed, done)
        return done

    def abandon(self) -> None:
        """The person has left: stop working, but still save."""
        self._is_abandoned = True
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(0)

    async def route(self) -> Route:
        """Where the message would go. Runs no tool and stores nothing of the person."""
        await self._load()
        route = await self._route(read(self._state))
        await self._storage.save_spending(self._chain.cost_by_model)
        return route

    async def _answer(self) -> None:
        await self._storage.take_the_conversation(self._clock.patience)
        await self._load()
        self._presenter.start_reading()
        if not await self._storage.save_message():
            self._presenter.notice("memory", "Memória indisponível", "error")

        reading = read(self._state)
        styling = self._state.tasks.start(self._style(reading))
        brief = await self._read(reading)
        if erasure := erasure_asked(brief.memory, self._state.message):
            await self._state.tasks.cancel()
            await self._erase_or_ask(erasure, brief, reading)
            return
        await self._apply(brief)
        self._draft.catch_up()

        self._selection = self._draft.settle(await styling)
        await self._fitting_room.present(self._selection)

    async def _load(self) -> None:
        state = self._state
        if stored := await self._storage.load():
            state.start_from(*stored)
        self._chain.closed_because = await self._storage.cap_reached()
        state.photos = [photo for url in state.message.photos if (photo := await picture(url))]
        if len(state.photos) < len(state.message.photos):
            self._presenter.say(phrases.BROKEN_PICTURE)

    async def _read(self, reading: Reading) -> Brief:
        """Only when no model delivers a brief does the rules' reading count."""
        try:
            return await self._chain.read(
                partial(agent.read, self._deps, self._services.instructions.reader)
            )
        except NoModelAnswered as why:
            if self._services.hosts.all:
                logfire.warn("the rules read the message: {why}", why=str(why))
            return brief_by_rules(self._state, reading)

    async def _style(self, reading: Reading) -> Reply:
        route, guess = await self._route(reading), guess_for(self._state, reading)
        await read_early(self._deps, guess, route.look_ahead)
        if (
            self._chain.is_making_a_trial
        ):  # A host that has rested gets one request, and that is the reader's.
            await self._state.briefed.wait()
        if self._chain.may_answer:
            self._state.tasks.start(prepare_a_garment(self._deps, guess, self._fitting_room))
        try:
            run = partial(
                agent.style, self._deps, self._services.instructions.stylist, self._draft.follow
            )
            reply, self._outcome = await self._chain.style(route.tier, run)
            return reply
        except NoModelAnswered as why:
            await self._state.briefed.wait()
            self._outcome = "offline"
            self._state.incidents.note("basic mode", str(why))
            self._presenter.notice("mode", "Estou no modo básico")
            return await basic_stylist.answer(self._deps, reading)

    async def _route(self, reading: Reading) -> Route:
        route = await self._services.router.route(self._state, reading, self._chain.classify)
        logfire.info(
            "route {intent} by {by}, {tier} tier",
            intent=route.intent,
            by=route.method,
            tier=route.tier,
        )
        self._intent = route.intent
        return route

    async def _apply(self, brief: Brief) -> None:
        """Saves what is to be remembered, gives the receipts, and binds the turn to the new limits."""
        state, before = self._state, self._state.conversation
        revision = revise(state.facts, brief.memory, state.message, before)
        after = brief.applied_to(before, revision, state.message)
        lines = list(receipts.for_memory(revision))
        if (lines and not await self._storage.save_facts(revision)) or (
            brief.memory and not state.is_memory_readable
        ):
            lines, self._afterwords = [], [phrases.FACTS_NOT_SAVED]
        else:
            self._afterwords = [
                phrases.MEMORY_TROUBLES[trouble] for trouble in sorted(revision.troubles)
            ]
        state.bind(brief, list(revision.facts.values()), after)
        new_limits = list(receipts.for_limits(before, after, state.limits.budget))
        for number, line in enumerate([*lines, *new_limits], 1):
            self._presenter.notice(f"receipt-{number}", line)
        if new_limits:
            await self._storage.save_limits(after)

    async def _erase_or_ask(self, erasure: Erasure, brief: Brief, reading: Reading) -> None:
        """It cannot be undone, so it takes a yes, or an order that the rules and the reader both find plain."""
        is_firm = erasure == erasure_asked(brief.memory, self._state.message, firmly=True)
        if not (
            is_firm and erasure in (self._state.conversation.asked_to_erase, reading.orders_erasure)
        ):
            self._outcome = "asked to erase"
            await self._apply(brief)
            self._asked_to_erase = erasure
            self._presenter.say(phrases.ASK_TO_ERASE[erasure])
        elif await self._storage.erase(erasure):
            self._outcome = "erased"
            self._presenter.say(phrases.ERASED[erasure])
        else:
            self._presenter.say(phrases.FACTS_NOT_SAVED)

    async def _wind_down(self) -> None:
        """After this, no proxy call is made and no feedback line is running."""
        await self._state.tasks.cancel()
        self._presenter.end_feedback(has_failed=self._outcome in ("deadline", "error"))
        if self._outcome == "deadline":
            self._afterwords.insert(
                0, phrases.TRY_ON_LATE if self._fitting_room.unfinished else phrases.OUT_OF_TIME
            )
        for words in self._afterwords:
            self._presenter.say_apart(words)

    async def _save(self) -> None:
        state, presenter = self._state, self._presenter
        after = aftermath.next_conversation(state, self._fitting_room, self._selection.outfit)
        state.conversation = after.but(asked_to_erase=self._asked_to_erase)
        state.incidents += dict.fromkeys(aftermath.unmet_demand(state, presenter.items))
        state.incidents += [("tool failed", tool) for tool in self._deps.proxy.failed_tools]
        if embedder := self._deps.embedder:
            self._chain.cost_by_model[embedder.model] += state.found.embedding_cost
        is_saved = self._outcome in ("erased", "busy")
        with suppress(TimeoutError), closing(self._storage):
            async with asyncio.timeout(self._clock.left + self._clock.save):
                figures = {
                    "first_word_seconds": presenter.first_word_seconds,
                    "seconds": self._clock.elapsed,
                }
                is_saved = is_saved or await self._storage.save_answer(
                    state, presenter.cards, outcome=self._outcome, **figures
                )
                await self._storage.save_spending(self._chain.cost_by_model)
        if presenter.text and not is_saved and phrases.FACTS_NOT_SAVED not in presenter.text:
            presenter.say_apart(phrases.TURN_NOT_SAVED)
