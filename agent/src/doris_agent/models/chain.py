"""One turn's use of the hosted models: each in order until one answers, and what that cost."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import Generic

import logfire
from pydantic_ai import ModelRequest, RunUsage, UsageLimits
from pydantic_ai.direct import model_request

from doris_agent.clock import Clock
from doris_agent.events import Done
from doris_agent.incidents import Incidents
from doris_agent.message import Message
from doris_agent.models.attempt import Attempt, Result, Run
from doris_agent.models.embeddings import Embeddings
from doris_agent.models.failures import OF_THE_HOST, OF_THE_KEY, Failure, Trouble
from doris_agent.models.hosts import Host, Hosts, Tier
from doris_agent.models.prices import list_price
from doris_agent.models.race import first_result
from doris_agent.models.sight import Sight

_HEAD_START = 5 / 12  # The share of the reader's time that one model has to itself.


class NoModelAnswered(Exception):
    """Its text says what went wrong with each host."""


@dataclass
class _Job(Generic[Result]):
    """A run that is to be made on one host after another."""

    run: Run[Result]
    tier: Tier
    seconds_for_a_call: Callable[[], float]
    head_start: float | None = None
    limits: UsageLimits = field(default_factory=UsageLimits)
    shared_usage: RunUsage | None = None  # Lets the limits bind all of the hosts together.
    troubles: list[Trouble] = field(default_factory=list)
    cut_off: list[Host] = field(default_factory=list)
    sight_after_a_stall: Sight | None = None  # Set once a request with links has timed out.

    @property
    def is_out_of_allowance(self) -> bool:
        return any(trouble.failure == Failure.ALLOWANCE_SPENT for trouble in self.troubles)


@dataclass(frozen=True)
class _Answer(Generic[Result]):
    result: Result
    host: Host


@dataclass(eq=False)
class Chain:
    hosts: Hosts
    message: Message
    clock: Clock
    stylist_limits: UsageLimits
    incidents: Incidents
    closed_because: str = ""  # Names the spending cap that has been reached, if one has.
    cost_by_model: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    _stylist_usage: RunUsage = field(default_factory=RunUsage)
    _other_usages: list[RunUsage] = field(default_factory=list)
    _last_answer_usage: RunUsage = field(default_factory=RunUsage)
    _failures: set[Failure] = field(default_factory=set)

    @property
    def may_answer(self) -> bool:
        if self.closed_because or not self.hosts.all:
            return False
        return not self.hosts.why_none_answers

    @property
    def is_making_a_trial(self) -> bool:
        """Whether this turn has the one request that a host gets after a rest."""
        return any(host.health.on_trial_for is self for host in self.hosts.all)

    @property
    def embeddings(self) -> Embeddings | None:
        """They cost money too, so a spending cap stops them."""
        return None if self.closed_because else self.hosts.embeddings

    def close(self, because: str) -> None:
        """After this, no model is asked in this turn."""
        self.closed_because = because

    async def read(self, run: Run[Result]) -> Result:
        """Makes the reader's run. If a model is slow, the next starts beside it."""
        ends = self.clock.elapsed + self.clock.reader
        head_start = self.clock.reader * _HEAD_START
        job = _Job(run, "smart", lambda: ends - self.clock.elapsed, head_start)
        answer = await self._first_answer(job)
        return answer.result

    async def style(self, tier: Tier, run: Run[Result]) -> tuple[Result, str]:
        """Makes the stylist's run, and also gives the name of the model that answered."""
        job = _Job(
            run,
            tier,
            lambda: self.clock.stylist_call,
            limits=self.stylist_limits,
            shared_usage=self._stylist_usage,
        )
        answer = await self._first_answer(job)
        return answer.result, answer.host.name

    async def forget(self, run: Run[Result]) -> Result:
        """Makes a run that picks the entries to forget. Several may run at once."""
        answer = await self._first_answer(_Job(run, "smart", lambda: self.clock.stylist_call))
        return answer.result

    async def classify(self, instructions: str, text: str) -> str:
        """Makes one short call for the router, which has a fallback and so needs no retry."""
        healthy = [host for host in self.hosts.tiers["fast"] if not host.health.trouble]
        if self.closed_because or not healthy:
            return ""
        host = healthy[0]
        request = ModelRequest.user_text_prompt(text, instructions=instructions)
        settings = host.settings(self.message.conversation_id, self.clock.guess)
        try:
            response = await model_request(host.model, [request], model_settings=settings)
        except Exception as error:  # noqa: BLE001 - A malformed answer can raise anything.
            self._report(host, Trouble.of(error))
            return ""
        self._stylist_usage.incr(response.usage)
        self._stylist_usage.requests += 1
        self.charge(host.name, response.usage.cost or Decimal(0))
        return response.text or ""

    def charge(self, model: str, cost: Decimal) -> None:
        self.cost_by_model[model] += cost

    def totals(self) -> Done:
        usage = sum(self._other_usages, self._stylist_usage)
        return Done(
            model_calls=usage.requests,
            prompt_tokens=usage.input_tokens,
            completion_tokens=usage.output_tokens,
            cost=sum(self.cost_by_model.values(), Decimal(0)),
            sent_back=self.incidents.names_of("sent back"),
            rate_limited=Failure.RATE_LIMITED in self._failures,
        )

    async def _first_answer(self, job: _Job[Result]) -> _Answer[Result]:
        if self.closed_because:
            raise NoModelAnswered(self.closed_because)
        answer = await first_result(self._start_each_host(job), job.head_start)
        if answer is None:
            reasons = dict.fromkeys(map(str, job.troubles))
            raise NoModelAnswered("; ".join(reasons) or "no model is set up")
        self._fail_overtaken_trials(job)
        return answer

    def _start_each_host(self, job: _Job[Result]) -> Iterator[asyncio.Task[_Answer[Result] | None]]:
        """Starts the job on one more host each time that it is asked, passing those that rest."""
        for host in self._hosts_for(job):
            if job.is_out_of_allowance:
                return
            if host.health.is_resting and (trouble := host.health.trouble):
                job.troubles.append(trouble)
                self._failures.add(trouble.failure)
                continue
            host.health.admit(self)
            task = asyncio.create_task(self._ask(host, job))
            task.add_done_callback(partial(self._end_trial, host))
            yield task

    def _hosts_for(self, job: _Job[Result]) -> Iterator[Host]:
        hosts = self.hosts.tiers[job.tier]
        yield from hosts
        if job.sight_after_a_stall:
            yield hosts[0]  # It may have been waiting for a link, and not at fault.

    async def _ask(self, host: Host, job: _Job[Result]) -> _Answer[Result] | None:
        """Runs the job on one host, and charges for it however it ends."""
        attempt = self._attempt(host, job)
        spent_before = _cost(attempt.usage)
        cuts_before = job.cut_off.count(host)
        try:
            result = await attempt.make(job.run)
        except asyncio.CancelledError:
            job.cut_off.append(host)
            raise
        except Exception as error:  # noqa: BLE001 - A malformed answer can raise anything.
            self._blame(attempt, job, error)
            return None
        else:
            self._credit(attempt)
            return _Answer(result, host)
        finally:
            was_cut_off = job.cut_off.count(host) > cuts_before
            self._pay(host, _cost(attempt.usage) - spent_before, was_cut_off=was_cut_off)
            self.hosts.on_attempt(attempt)

    def _attempt(self, host: Host, job: _Job[Result]) -> Attempt:
        usage = job.shared_usage
        if usage is None:
            usage = RunUsage()
            self._other_usages.append(usage)
        conversation_id = self.message.conversation_id
        sight = (job.sight_after_a_stall or Sight()).fresh()
        return Attempt(host, conversation_id, job.seconds_for_a_call, usage, job.limits, sight)

    def _credit(self, attempt: Attempt) -> None:
        self._last_answer_usage = attempt.usage
        attempt.host.health.answered(attempt.extras)
        if attempt.suspect:
            attempt.host.health.suspect(attempt.suspect, self.message.user_id)

    def _blame(self, attempt: Attempt, job: _Job[Result], error: Exception) -> None:
        host = attempt.host
        trouble = Trouble.of(error)
        job.troubles.append(trouble)
        if trouble.failure == Failure.ALLOWANCE_SPENT:
            return
        if trouble.failure == Failure.TIMED_OUT:
            job.cut_off.append(host)
            if attempt.sight.has_sent_links:
                job.sight_after_a_stall = attempt.sight.without_links()
        if trouble.failure == Failure.UNEXPECTED:
            logfire.exception("{model} raised {kind}", model=host.name, kind=type(error).__name__)
        self._report(host, trouble)
        self._rest_if_due(host, trouble)

    def _report(self, host: Host, trouble: Trouble) -> None:
        self._failures.add(trouble.failure)
        self.incidents.note("host failed", f"{host.name}: {trouble}")

    def _rest_if_due(self, host: Host, trouble: Trouble) -> None:
        if trouble.failure in OF_THE_KEY:
            for other in self.hosts.on_the_same_key(host):
                other.health.rest(trouble)
        elif trouble.failure in OF_THE_HOST:
            host.health.failed(self.message.user_id, trouble)

    def _pay(self, host: Host, reported: Decimal, *, was_cut_off: bool) -> None:
        """Charges what the host reported. A call that is cut off reports nothing, yet is billed."""
        if reported:
            host.health.last_cost = reported
            self.charge(host.name, reported)
        if was_cut_off:
            self.charge(host.name, host.health.last_cost or self._price_of_last_answer(host))

    def _price_of_last_answer(self, host: Host) -> Decimal:
        usage = self._last_answer_usage
        return list_price(host.model.model_name, usage.input_tokens, usage.output_tokens)

    def _end_trial(self, host: Host, _task: object) -> None:
        host.health.end_trial(self)

    def _fail_overtaken_trials(self, job: _Job[Result]) -> None:
        """Sends a host back to rest if another answered while its trial was still running."""
        for host in job.cut_off:
            if host.health.trouble:
                host.health.failed(self.message.user_id, Trouble(Failure.TIMED_OUT))


def _cost(usage: RunUsage) -> Decimal:
    return usage.cost or Decimal(0)
