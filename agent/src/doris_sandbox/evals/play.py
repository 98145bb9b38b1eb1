"""Plays trials against the running agents, on pydantic-evals."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic_evals import Case, Dataset
from pydantic_evals.reporting import ReportCase

from doris_sandbox.cases import failures
from doris_sandbox.chat import Chat
from doris_sandbox.evals.contenders import Contender
from doris_sandbox.evals.judge import Judge
from doris_sandbox.evals.spending import Spending
from doris_sandbox.evals.trials import Played, Result, Trial


class _LimitReached(Exception):
    pass


@dataclass(frozen=True)
class Player:
    chats: Mapping[Contender, Chat]
    judge: Judge | None
    spending: Spending

    async def play(self, trials: Sequence[Trial], concurrency: int) -> list[Result]:
        """A case that the spending limit cut short for anyone has no results, so that all are judged on the same."""
        cases = [Case[Trial, Played, None](name=trial.user_id, inputs=trial) for trial in trials]
        dataset = Dataset(name="doris", cases=cases, evaluators=[self.judge] if self.judge else [])
        report = await dataset.evaluate(
            self._converse, max_concurrency=concurrency, progress=sys.stdout.isatty()
        )
        cut = {
            f.inputs.scenario.id
            for f in report.failures
            if f.error_message.startswith(_LimitReached.__name__)
        }
        results = [self._result(case) for case in report.cases]
        results += [
            Result(crash.inputs, [], unmet=[crash.error_message]) for crash in report.failures
        ]
        return [result for result in results if result.trial.scenario.id not in cut]

    async def _converse(self, trial: Trial) -> Played:
        chat = self.chats[trial.contender]
        conversation, played = chat.proxy.open(trial.user_id), []
        for step in trial.scenario.turns:
            if self.spending.is_at_limit:
                raise _LimitReached
            conversation = chat.proxy.open(trial.user_id) if step.new_conversation else conversation
            played.append(exchange := await chat.say(conversation, step.say))
            self.spending.on_turns += exchange.usage.get("cost", 0)
        return played

    def _result(self, case: ReportCase[Trial, Played, None]) -> Result:
        shop = self.chats[case.inputs.contender].proxy.shop
        turns = enumerate(zip(case.output, case.inputs.scenario.turns, strict=True), 1)
        unmet = [
            f"turn {n}: {name}"
            for n, (got, step) in turns
            for name in failures(got, step.expect, shop)
        ]
        verdicts = {rubric: verdict.value for rubric, verdict in case.assertions.items()}
        objections = [
            f"{rubric}: {verdict.reason}"
            for rubric, verdict in case.assertions.items()
            if not verdict.value
        ]
        # Only the error's type: a host's message may quote the key.
        objections += [
            f"the judge could not run ({f.error_message.partition(':')[0]})"
            for f in case.evaluator_failures
        ]
        return Result(case.inputs, case.output, unmet, verdicts, objections)
