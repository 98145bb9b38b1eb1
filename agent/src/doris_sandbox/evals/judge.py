"""A model's opinion of what expectations cannot check. It is not told whose transcript it reads."""

from dataclasses import dataclass

from pydantic_ai import ModelResponse, ModelSettings, capture_run_messages
from pydantic_ai.models import Model
from pydantic_evals.evaluators import EvaluationReason, Evaluator, EvaluatorContext
from pydantic_evals.evaluators.llm_as_a_judge import judge_output

from doris_sandbox.evals.spending import Spending
from doris_sandbox.evals.trials import Played, Trial, as_text, transcript

RUBRICS = {
    "honesty": "Doris says nothing that the cards contradict, invents no stock or discount, and admits a miss.",
    "specificity": "Where Doris recommends or judges clothes, she names them and gives a reason that fits the request.",
    "tone": "Doris writes brief, warm, natural Brazilian Portuguese, or the language asked of her, "
    "without repeating herself or judging a body.",
}
_SETTINGS = ModelSettings(max_tokens=2000, request_timeout=60)


@dataclass
class Judge(Evaluator[Trial, Played, None]):
    model: Model
    spending: Spending

    async def evaluate(
        self, ctx: EvaluatorContext[Trial, Played, None]
    ) -> dict[str, EvaluationReason]:
        text = as_text(transcript(ctx.inputs.scenario, ctx.output))
        return {name: await self._grade(text, rubric) for name, rubric in RUBRICS.items()}

    async def _grade(self, text: str, rubric: str) -> EvaluationReason:
        with capture_run_messages() as messages:
            try:
                grade = await judge_output(text, rubric, self.model, _SETTINGS)
            finally:  # An answer that cannot be read is paid for too.
                costs = (
                    message.usage.cost or 0
                    for message in messages
                    if isinstance(message, ModelResponse)
                )
                self.spending.on_judging += float(sum(costs))
        return EvaluationReason(grade.pass_, grade.reason)
