"""One turn, top to bottom.

        ┌─▶ read: Agent run ─▶ Brief ─▶ decide ─▶ save memory ─┐
load ───┤                                                      ├─▶ review ─▶ show ─▶ save
        └─▶ guess: route, search ─▶ style: Agent run ─▶ Reply ─┘
                      └─▶ one garment, early

Start at `_answer`. docs/architecture.md says who owns each piece of state.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import logfire

from doris_agent import telemetry
from doris_agent.agent import runs
from doris_agent.agent.agent import Deps
from doris_agent.agent.lookups import LookupFailed, Lookups
from doris_agent.agent.recall import Recall
from doris_agent.agent.runs import Styled
from doris_agent.agent.send_back import SendBack
from doris_agent.agent.tasks import Awaited
from doris_agent.clock import Clock
from doris_agent.events import Done, Event
from doris_agent.incidents import Incidents
from doris_agent.message import Message
from doris_agent.models.chain import Chain, NoModelAnswered
from doris_agent.policy.aftermath import next_conversation, unmet_demand
from doris_agent.policy.brief import Brief
from doris_agent.policy.decision import Decision, decide
from doris_agent.policy.rack import Rack
from doris_agent.policy.reply import Reply
from doris_agent.policy.situation import Situation
from doris_agent.proxy.client import Proxy
from doris_agent.rules.basic.briefing import brief_by_rules
from doris_agent.rules.parse import Parse, parse
from doris_agent.rules.router import Route
from doris_agent.store.leases import ErasedMeanwhile
from doris_agent.turn import phrases
from doris_agent.turn.deadline import Deadline
from doris_agent.turn.draft import Draft
from doris_agent.turn.fitting_room import FittingRoom
from doris_agent.turn.forgetter import Forgetter
from doris_agent.turn.planner import Planner, closing_edit
from doris_agent.turn.presenter import Presenter
from doris_agent.turn.record import Ending, TurnRecord
from doris_agent.turn.remembering import Remembering
from doris_agent.turn.services import Services
from doris_agent.turn.storage import ConversationBusy, TurnStorage
from doris_agent.turn.styling import Styling


class Turn:
    def __init__(self, services: Services, message: Message, emit: Callable[[Event], None]) -> None:
        self._services = services
        self._message = message
        self._clock = Clock(services.settings.doris_turn_seconds)
        self._deadline = Deadline(self._clock)
        self._incidents = Incidents()
        self._decision = Awaited[Decision]()
        self._is_kept_apart = False
        self._needs_care = False
        self._was_read_by_a_model = False

        self._proxy = Proxy(services.proxy_http, message.conversation_id, self._clock)
        self._chain = Chain(
            services.hosts, message, self._clock, services.stylist_limits, self._incidents
        )
        self._storage = TurnStorage(services, message)
        self._presenter = Presenter(self._proxy, emit)
        recall = Recall(self._chain)
        self._lookups = Lookups(self._proxy, recall, self._presenter)
        self._send_back = SendBack(self._presenter, self._incidents)
        self._fitting_room = FittingRoom(self._proxy, self._presenter)
        self._planner = Planner(self._storage, self._lookups, self._presenter)
        self._draft = Draft(
            self._decision,
            self._lookups,
            self._send_back,
            self._presenter,
            self._fitting_room,
            self._planner,
        )
        self._styling = Styling(
            services, self._chain, self._draft, self._presenter, self._fitting_room
        )
        self._remembering = Remembering(self._storage, self._presenter)
        self._forgetter = Forgetter(
            services.instructions.forgetter, self._chain, self._storage, self._presenter
        )

    async def run(self) -> Done:
        """Answers, then saves and releases the lease, however the answer ends."""
        with telemetry.turn(self._message.conversation_id):
            async with self._storage.lease_scope():
                ending: Ending = "error"
                try:
                    ending = await self._answer_in_time()
                finally:
                    await self._wind_down(ending)
                    record = self._record(ending)
                    await self._save(record)
                    done = self._chain.totals()
                    telemetry.record(self._styling.intent, record.outcome, record.seconds, done)
        return done

    def abandon(self) -> None:
        """The person has left: stop working, but still save."""
        self._deadline.bring_forward()

    async def route(self) -> Route:
        """Where the message would go. It runs no tool, and stores nothing of the person."""
        situation = await self._load()
        route = await self._styling.route(situation, parse(situation))
        await self._storage.save_spending(self._chain.cost_by_model)
        return route

    async def _answer_in_time(self) -> Ending:
        try:
            async with self._deadline.enforced():
                return await self._answer()
        except TimeoutError:
            return "abandoned" if self._deadline.was_brought_forward else "deadline"
        except ConversationBusy:
            self._presenter.say(phrases.STILL_ANSWERING)
            return "busy"
        except ErasedMeanwhile:
            self._presenter.say(phrases.SENT_BEFORE_AN_ERASURE)
            return "erased"

    async def _answer(self) -> Ending:
        await self._storage.take_the_conversation(self._clock.queue, self._presenter)
        situation = await self._load()
        await self._begin(situation)
        deps = self._deps(situation)
        parsed = parse(situation)
        self._guard_its_words_by_the_rules(parsed)

        # The stylist starts now, but nothing of its reply is shown before the decision is given.
        stylist_run = self._styling.start(deps, parsed)
        brief = await self._read(deps, parsed)
        await self._guard_its_words(brief)
        decision = await self._decide(situation, brief)

        if brief.names_a_subject:
            if brief.needs_care:
                return await self._give_care_then_forget(decision, deps)
            after_forgetting = await self._forgetter.forget(decision, deps)
            if after_forgetting is None:
                return "not forgotten"
            decision = after_forgetting

        if erasure := decision.erasure_asked():
            await self._styling.cancel()
            if self._remembering.is_sure_of(erasure, decision, parsed):
                return await self._remembering.erase(erasure)
            await self._remember(decision)
            self._decision.give(self._remembering.ask_before(erasure, decision))
            return "asked to erase"

        await self._remember(decision)
        self._deadline.stop_if_they_leave()
        await self._planner.check_the_prices(decision, self._clock.guess)
        self._decision.give(decision)
        if decision.brief.needs_care:
            return await self._answer_with_care(stylist_run, decision)

        self._draft.catch_up()
        selection = await self._draft.settle(await stylist_run, decision)
        if self._styling.model and not self._was_read_by_a_model:
            self._presenter.say_apart(phrases.NOT_FULLY_READ)  # She may have said "pode deixar".
        await self._fitting_room.present(selection, decision)
        return self._styling.ending

    async def _answer_with_care(
        self, stylist_run: asyncio.Task[Styled], decision: Decision
    ) -> Ending:
        """Someone in distress waits only briefly for the stylist, since code has words too."""
        await asyncio.wait([stylist_run], timeout=self._clock.guess)
        reply = stylist_run.result().reply if stylist_run.done() else Reply()
        self._draft.settle_with_care(reply, decision)
        return "care"

    async def _give_care_then_forget(self, decision: Decision, deps: Deps) -> Ending:
        await self._styling.cancel()
        self._draft.settle_with_care(Reply(), decision)
        await self._forgetter.forget(decision, deps)
        return "care"

    async def _load(self) -> Situation:
        situation = await self._storage.load()
        if cap := await self._storage.cap_reached():
            self._chain.close(because=cap)
        return situation

    async def _begin(self, situation: Situation) -> None:
        self._presenter.start_reading()
        self._is_kept_apart = situation.is_kept_apart
        if len(situation.photos) < len(self._message.photos):
            self._presenter.say(phrases.BROKEN_PICTURE)
        was_saved = await self._storage.save_message(situation)
        if not was_saved:
            self._presenter.notice("memory", "Memória indisponível", "error")

    def _deps(self, situation: Situation) -> Deps:
        return Deps(
            proxy=self._proxy,
            conversation_id=self._message.conversation_id,
            memory=self._storage.memory,
            situation=situation,
            decision=self._decision,
            lookups=self._lookups,
            send_back=self._send_back,
        )

    async def _read(self, deps: Deps, parsed: Parse) -> Brief:
        """Only when no model delivers a brief do the rules write it."""
        instructions = self._services.instructions.reader
        try:
            brief = await self._chain.read(partial(runs.read, deps, instructions))
        except NoModelAnswered as why:
            if self._services.hosts.all:
                logfire.warn("the rules read the message: {why}", why=str(why))
            return brief_by_rules(deps.situation, parsed)
        self._was_read_by_a_model = True
        return brief

    def _guard_its_words_by_the_rules(self, parsed: Parse) -> None:
        """Their reading counts only if the turn ends before a brief is in."""
        self._needs_care = parsed.has("care")
        self._forgetter.is_asked = bool(parsed.of_kind("forget_subject"))

    async def _guard_its_words(self, brief: Brief) -> None:
        """It comes before any slow work, so that it holds however the turn ends."""
        self._needs_care = brief.needs_care
        self._forgetter.is_asked = brief.names_a_subject
        if brief.names_a_subject:
            self._deadline.go_on_if_they_leave()
            await self._forgetter.blank_the_request()
        if brief.needs_care:
            await self._storage.keep_apart()

    async def _decide(self, situation: Situation, brief: Brief) -> Decision:
        """A piece that matches no card is sought: in the shop if bought, at home if gone."""
        decision = decide(situation, brief)
        sought = await self._lookups.named(decision.unmatched_purchases)
        if decision.may_mean_the_wardrobe:
            with suppress(LookupFailed):
                await self._lookups.wardrobe()
            sought += self._lookups.found.wardrobe or ()
        return decide(situation, brief, sought) if sought else decision

    async def _remember(self, decision: Decision) -> None:
        await self._remembering.save(decision)
        await self._planner.save_the_terms(decision)

    async def _wind_down(self, ending: Ending) -> None:
        """After this, no proxy call is made and no feedback line is running."""
        await self._styling.cancel()
        await self._lookups.cancel()
        await self._fitting_room.cancel()
        self._presenter.end_feedback(has_failed=ending in ("deadline", "error"))
        if ending == "deadline":
            is_a_try_on = bool(self._fitting_room.unfinished)
            self._presenter.say_apart(phrases.TRY_ON_LATE if is_a_try_on else phrases.OUT_OF_TIME)
        self._presenter.say_the_afterwords()

    def _record(self, ending: Ending) -> TurnRecord:
        """Gathers from each owner what is to be stored."""
        conversation = None
        plan_edit = None
        incidents = [*self._incidents, *(("tool failed", t) for t in self._proxy.failed_tools)]
        decision = self._decision.so_far
        if self._needs_care and ending != "erased":
            ending = "care"  # However it ended.
        if decision:
            rack = Rack(self._planner.as_it_stands(decision), self._lookups.found)
            seen = self._fitting_room.seen(self._draft.selection)
            conversation = next_conversation(rack, seen, self._styling.preference)
            plan_edit = closing_edit(rack, seen, by_a_model=bool(self._styling.model))
            incidents += unmet_demand(rack)
        record = TurnRecord(
            ending=ending,
            model=self._styling.model,
            answer=self._presenter.text,
            cards=tuple(self._presenter.cards),
            conversation=conversation,
            plan_edit=plan_edit,
            is_kept_apart=self._is_kept_apart or self._needs_care,
            brief=decision.brief if decision else None,
            displaced=self._remembering.displaced,
            transcript=self._styling.transcript,
            incidents=tuple(incidents),
            cost_by_model=self._chain.cost_by_model,
            first_word_seconds=self._presenter.first_word_seconds,
            seconds=self._clock.elapsed,
        )
        if self._forgetter.is_asked:
            return record.without_words(self._forgetter.receipt)
        return record

    async def _save(self, record: TurnRecord) -> None:
        is_unsaved = record.ending not in ("erased", "busy")  # Those have no row to complete.
        # Started first and apart, so that it is counted even if the other write hangs.
        spending = asyncio.create_task(self._storage.save_spending(record.cost_by_model))
        with suppress(TimeoutError):
            async with asyncio.timeout(self._clock.left + self._clock.save):
                await self._forgetter.finish()
                if is_unsaved:
                    is_unsaved = not await self._storage.save_answer(record)
                await spending
        has_told_of_the_outage = phrases.FACTS_NOT_SAVED in record.answer
        if is_unsaved and record.answer and not has_told_of_the_outage:
            self._presenter.say_apart(phrases.TURN_NOT_SAVED)
