"""Plays trials against the running agents, on pydantic-evals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pydantic_evals import Case, Dataset
from pydantic_evals.reporting import ReportCase

from doris_sandbox.cases import Failure, failures
from doris_sandbox.chat import Chat, Exchange
from doris_sandbox.evals.contenders import Contender
from doris_sandbox.evals.judge import Judge
from doris_sandbox.evals.pace import MOST_ATTEMPTS, Pace, StillRateLimited
from doris_sandbox.evals.spending import Spending
from doris_sandbox.evals.trials import Played, Result, Trial
from doris_sandbox.proxy import Conversation

_CALLS_A_TURN = 2  # The reader's and the stylist's.


class _OutOfMoney(Exception):
    """The run has reached its spending limit."""


class _TurnRateLimited(Exception):
    """The answer is not the model's own: a fallback gave it, in whole or in part."""


# pydantic-evals reports an exception as text that starts with its name.
_CUT_SHORT_BY = {_OutOfMoney.__name__: "--max-cost", StillRateLimited.__name__: "A rate limit"}


@dataclass
class Outcome:
    """A case that was cut short for anyone has no results, so that all are scored on the same."""

    results: list[Result] = field(default_factory=list)
    cut_short: dict[str, str] = field(default_factory=dict)  # The cause, by case id.
    replays: int = 0  # How many times a trial began again after a rate limit.


@dataclass
class Player:
    chats: Mapping[Contender, Chat]
    judge: Judge | None
    spending: Spending
    pace: Pace
    _replays: int = field(default=0, init=False)

    async def play(self, trials: Sequence[Trial], concurrency: int, *, progress: bool) -> Outcome:
        cases = [Case[Trial, Played, None](name=trial.serial, inputs=trial) for trial in trials]
        dataset = Dataset(name="doris", cases=cases, evaluators=[self.judge] if self.judge else [])
        report = await dataset.evaluate(
            self._play_until_not_limited, max_concurrency=concurrency, progress=progress
        )

        results = [self._result(case) for case in report.cases]
        errors = [(failure.inputs, failure.error_message) for failure in report.failures]
        results += [Result(trial, [], crash=error) for trial, error in errors]
        for case in report.cases:
            errors += [(case.inputs, failure.error_message) for failure in case.evaluator_failures]

        cut_short = {
            trial.scenario.id: _CUT_SHORT_BY[_type_of(error)]
            for trial, error in errors
            if _type_of(error) in _CUT_SHORT_BY
        }
        whole = [result for result in results if result.trial.scenario.id not in cut_short]
        return Outcome(whole, cut_short, self._replays)

    async def _play_until_not_limited(self, trial: Trial) -> Played:
        """Starts a case over, since a fallback's answer would colour the turns after it too."""
        for attempt in range(MOST_ATTEMPTS):
            if attempt:
                self._replays += 1
            try:
                return await self._converse(trial, trial.user_id(attempt))
            except _TurnRateLimited:
                continue
        raise StillRateLimited

    async def _converse(self, trial: Trial, user_id: str) -> Played:
        chat = self.chats[trial.contender]
        conversation = chat.proxy.open(user_id)
        played = []
        for step in trial.scenario.turns:
            if step.new_conversation:
                conversation = chat.proxy.open(user_id)
            played.append(await self._say(chat, conversation, step.say))
        return played

    async def _say(self, chat: Chat, conversation: Conversation, text: str) -> Exchange:
        self._check_spending()
        started = await self.pace.wait_to_make(_CALLS_A_TURN)
        self._check_spending()  # Others have spent while this turn waited.
        exchange = await chat.say(conversation, text)
        self.spending.on_turns += exchange.usage.get("cost", 0)
        if exchange.usage.get("rate_limited"):
            self.pace.refused(started)
            raise _TurnRateLimited
        self.pace.answered(exchange.usage.get("model_calls", 0) - _CALLS_A_TURN)
        return exchange

    def _check_spending(self) -> None:
        if self.spending.is_at_limit:
            raise _OutOfMoney

    def _result(self, case: ReportCase[Trial, Played, None]) -> Result:
        verdicts = {rubric: verdict.value for rubric, verdict in case.assertions.items()}
        objections = [
            f"{rubric}: {verdict.reason}"
            for rubric, verdict in case.assertions.items()
            if not verdict.value
        ]
        for failure in case.evaluator_failures:
            # Only the error's type is kept, since a host's message may quote the key.
            objections.append(f"the judge could not run ({_type_of(failure.error_message)})")
        unmet = self._unmet(case.inputs, case.output)
        return Result(case.inputs, case.output, unmet, verdicts=verdicts, objections=objections)

    def _unmet(self, trial: Trial, played: Played) -> dict[int, list[Failure]]:
        shop = self.chats[trial.contender].proxy.shop
        unmet = {}
        for index, step in enumerate(trial.scenario.turns):
            failed = failures(played[index], step.expect, shop, earlier=played[:index])
            if failed:
                unmet[index + 1] = failed
        return unmet


def _type_of(error_message: str) -> str:
    return error_message.partition(":")[0]
