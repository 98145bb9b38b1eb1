"""Plays scenarios against the running service, on pydantic-evals."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import mean, median
from uuid import uuid4

from pydantic_ai.models import Model
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EvaluationReason, Evaluator, EvaluatorContext
from pydantic_evals.evaluators.llm_as_a_judge import judge_output
from pydantic_evals.reporting import ReportCase
from rich.console import Console
from rich.table import Table

from doris_sandbox.cases import Scenario, failures
from doris_sandbox.chat import Chat, Exchange
from doris_sandbox.shop import Shop

Played = list[Exchange]
Result = ReportCase[Scenario, Played, None]
_RUBRICS = {
    "honesty": "Doris says nothing that the cards contradict, invents no stock or discount, and admits a miss.",
    "specificity": "Where Doris recommends or judges clothes, she names them and gives a reason that fits the request.",
    "tone": "Doris writes brief, warm, natural Brazilian Portuguese, without repeating herself or judging a body.",
}


@dataclass
class Expectations(Evaluator[Scenario, Played, None]):
    shop: Shop

    def evaluate(self, ctx: EvaluatorContext[Scenario, Played, None]) -> EvaluationReason:
        turns = enumerate(zip(ctx.output, ctx.inputs.turns, strict=True), 1)
        failed = [f"turn {n}: {name}" for n, (got, step) in turns for name in failures(got, step.expect, self.shop)]
        return EvaluationReason(not failed, "; ".join(failed))


@dataclass
class Judge(Evaluator[Scenario, Played, None]):
    model: Model

    async def evaluate(self, ctx: EvaluatorContext[Scenario, Played, None]) -> dict[str, EvaluationReason]:
        verdicts = {}
        for name, rubric in _RUBRICS.items():
            grade = await judge_output(transcript(ctx.output), rubric, self.model, {"max_tokens": 2000})
            verdicts[name] = EvaluationReason(grade.pass_, grade.reason)
        return verdicts


def transcript(played: Played) -> str:
    lines = []
    for exchange in played:
        lines += [f"Person: {exchange.said}", f"Doris: {exchange.text}"]
        lines += [f"  [{c.type} {c.subject}] {c.title} {c.price or ''}".rstrip() for c in exchange.cards]
        lines += [f"  [error] {text}" for text, state in exchange.feedback.items() if state == "error"]
        lines += [f"  [error] {event['text']}" for event in exchange.of_type("error")]
    return "\n".join(lines)


async def evaluate(
    chat: Chat, scenarios: list[Scenario], judge: Model | None, *, repeat: int, concurrency: int, verbose: bool
) -> bool:
    """A scenario passes only if every repeat does (pass^k). Prints the report, and returns whether all passed."""

    async def play(scenario: Scenario) -> Played:
        conversation, played = chat.proxy.open(f"{scenario.user}__{uuid4().hex[:8]}"), []
        for step in scenario.turns:
            conversation = chat.proxy.open(conversation.user_id) if step.new_conversation else conversation
            played.append(await chat.say(conversation, step.say))
        return played

    evaluators = [Expectations(chat.proxy.shop), *([Judge(judge)] if judge else [])]
    cases = [Case[Scenario, Played, None](name=scenario.id, inputs=scenario) for scenario in scenarios]
    dataset = Dataset(name="doris", cases=cases, evaluators=evaluators)
    report = await dataset.evaluate(play, max_concurrency=concurrency, repeat=repeat)

    console, by_kind = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, width=100), defaultdict(list)
    for result in report.cases:
        by_kind[result.inputs.kind].append(result)
        if (faults := _faults(result)) or verbose:
            console.print(f"\n{'FAIL' if faults else 'PASS'} {result.name} {'; '.join(faults)}", style="bold")
            console.print(transcript(result.output))
    for crash in report.failures:
        console.print(f"\nFAIL {crash.name} {crash.error_message}", style="bold")
    table = Table("Kind", f"Pass^{repeat}", "Median s", "Proxy calls", "Model calls", "Basic mode", "US$")
    for kind, results in [*by_kind.items(), ("all", report.cases)]:
        table.add_row(kind, *_figures(results))
    console.print(table)
    return not (report.failures or any(map(_faults, report.cases)))


def _faults(result: Result) -> list[str]:
    failed = [f"{name}: {check.reason}" for name, check in result.assertions.items() if not check.value]
    return failed + [f"{failure.name} could not run" for failure in result.evaluator_failures]


def _figures(results: list[Result]) -> list[str]:
    """Seconds and calls are per turn."""
    ids, turns = {result.inputs.id for result in results}, [turn for result in results for turn in result.output]
    passed = ids - {result.inputs.id for result in results if _faults(result)}
    return [
        f"{len(passed)}/{len(ids)} ({len(passed) / len(ids):.0%})",
        f"{median(turn.events[-1]['at'] for turn in turns):.2f}",
        f"{mean(len(turn.calls) for turn in turns):.1f}",
        f"{mean(turn.usage.get('model_calls', 0) for turn in turns):.1f}",
        f"{mean(any(line['id'] == 'mode' for line in turn.of_type('feedback')) for turn in turns):.0%}",
        f"{sum(turn.usage.get('cost', 0) for turn in turns):.4f}",
    ]
