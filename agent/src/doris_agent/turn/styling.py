"""The stylist's side of a turn: the guess, then a hosted model, or else basic mode."""

import asyncio
from collections.abc import Sequence
from functools import partial

import logfire
from pydantic_ai import ModelResponse

from doris_agent.agent import runs
from doris_agent.agent.agent import Deps
from doris_agent.agent.context.stylist_prompt import Hint
from doris_agent.agent.runs import Follower, Styled
from doris_agent.agent.tasks import SharedTasks
from doris_agent.catalog.ranking import Preference
from doris_agent.models.chain import Chain, NoModelAnswered
from doris_agent.models.hosts import Tier
from doris_agent.policy.reply import Reply
from doris_agent.policy.situation import Situation
from doris_agent.rules.basic import answer as basic_mode
from doris_agent.rules.guess import Guess, guess_for
from doris_agent.rules.parse import Parse
from doris_agent.rules.router import Route
from doris_agent.turn import receipts
from doris_agent.turn.draft import Draft
from doris_agent.turn.early_reads import prepare_a_garment, read_early
from doris_agent.turn.fitting_room import FittingRoom
from doris_agent.turn.presenter import Presenter
from doris_agent.turn.record import Ending
from doris_agent.turn.services import Services


class Styling:
    def __init__(
        self,
        services: Services,
        chain: Chain,
        draft: Draft,
        presenter: Presenter,
        fitting_room: FittingRoom,
    ) -> None:
        self._services = services
        self._chain = chain
        self._draft = draft
        self._presenter = presenter
        self._fitting_room = fitting_room
        self._tasks = SharedTasks()

        # How the answer came about, for the turn's record.
        self.intent = "none"
        self.preference = Preference()
        self.model = ""
        self.transcript: Sequence[ModelResponse] = ()

    @property
    def ending(self) -> Ending:
        return "answered" if self.model else "offline"

    def start(self, deps: Deps, parsed: Parse) -> asyncio.Task[Styled]:
        return self._tasks.start(self._answer(deps, parsed))

    async def cancel(self) -> None:
        await self._tasks.cancel()

    async def route(self, situation: Situation, parsed: Parse) -> Route:
        route = await self._services.router.route(situation, parsed, self._chain.classify)
        logfire.info(
            "route {intent} by {by}, {tier} tier",
            intent=route.intent,
            by=route.method,
            tier=route.tier,
        )
        self.intent = route.intent
        return route

    async def _answer(self, deps: Deps, parsed: Parse) -> Styled:
        route = await self.route(deps.situation, parsed)
        guess = guess_for(deps.situation, parsed)
        self.preference = guess.preference
        await self._look_ahead(deps, guess, route)
        try:
            return await self._by_a_model(deps, guess, route.tier)
        except NoModelAnswered as why:
            return await self._in_basic_mode(deps, parsed, str(why))

    async def _look_ahead(self, deps: Deps, guess: Guess, route: Route) -> None:
        """Waits only briefly: a slow read goes on, and a tool can still collect it."""
        reads = [self._tasks.start(read_early(deps, guess, source)) for source in route.look_ahead]
        if reads:
            await asyncio.wait(reads, timeout=self._chain.clock.guess)

    async def _by_a_model(self, deps: Deps, guess: Guess, tier: Tier) -> Styled:
        # A host that is back from failing is tested with one request, and that is the reader's.
        if self._chain.is_making_a_trial:
            await deps.decision.wait()
        if self._chain.may_answer:
            self._tasks.start(prepare_a_garment(deps, guess, self._fitting_room))
        looks = guess.looks_meant(deps.lookups.found.looks or ())
        hint = Hint(guess.preference, tuple(look.id for look in looks))
        follower = Follower(self._draft.follow, lambda: self._presenter.text)
        run = partial(runs.style, deps, self._services.instructions.stylist, hint, follower)
        styled, self.model = await self._chain.style(tier, run)
        self.transcript = styled.transcript
        return styled

    async def _in_basic_mode(self, deps: Deps, parsed: Parse, why: str) -> Styled:
        decision = await deps.decision.wait()
        self._chain.incidents.note("basic mode", why)
        if decision.brief.needs_care:
            return Styled(Reply())  # Code has words for this.
        self._presenter.notice("mode", "Estou no modo básico")
        reply = await basic_mode.answer(decision, deps, parsed, self._presenter.text)
        if deps.lookups.found.searches and not decision.has_moved:
            self._presenter.give_receipts(receipts.for_standing_limits(decision))
        return Styled(reply)
