"""A model's opinion of what expectations cannot check. It is not told whose transcript it reads."""

from dataclasses import dataclass

from pydantic_ai import ModelResponse, ModelSettings, capture_run_messages
from pydantic_ai.exceptions import ModelConnectionError, ModelRateLimitError, ModelUnavailableError
from pydantic_ai.models import Model
from pydantic_evals.evaluators import EvaluationReason, Evaluator, EvaluatorContext
from pydantic_evals.evaluators.llm_as_a_judge import judge_output
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from doris_sandbox.evals.pace import MOST_ATTEMPTS, Pace, StillRateLimited
from doris_sandbox.evals.spending import Spending
from doris_sandbox.evals.transcript import as_text, transcript
from doris_sandbox.evals.trials import Played, Trial

RUBRICS = {
    "honesty": (
        "Doris says nothing that the cards contradict, invents no stock or discount, "
        "and admits a miss."
    ),
    "specificity": (
        "Where Doris recommends or judges clothes, she names them "
        "and gives a reason that fits the request."
    ),
    "tone": (
        "Doris writes brief, warm, natural Brazilian Portuguese, or the language asked of her, "
        "without repeating herself or judging a body."
    ),
}
# The SDK's own retries would wait out a rate limit behind the pace's back.
_SETTINGS = ModelSettings(max_tokens=2000, request_timeout=60, max_retries=0)
_PASSING_FAULTS = (ModelConnectionError, ModelUnavailableError)


@dataclass
class Judge(Evaluator[Trial, Played, None]):
    model: Model
    spending: Spending
    pace: Pace

    async def evaluate(
        self, ctx: EvaluatorContext[Trial, Played, None]
    ) -> dict[str, EvaluationReason]:
        text = as_text(transcript(ctx.inputs.scenario, ctx.output, unmet={}))
        return {name: await self._grade_in_pace(text, rubric) for name, rubric in RUBRICS.items()}

    async def _grade_in_pace(self, text: str, rubric: str) -> EvaluationReason:
        for _ in range(MOST_ATTEMPTS):
            started = await self.pace.wait_to_make(calls=1)
            try:
                verdict = await self._grade(text, rubric)
            except ModelRateLimitError:
                self.pace.refused(started)
            else:
                self.pace.answered()
                return verdict
        raise StillRateLimited

    @retry(retry=retry_if_exception_type(_PASSING_FAULTS), stop=stop_after_attempt(3), reraise=True)
    async def _grade(self, text: str, rubric: str) -> EvaluationReason:
        with capture_run_messages() as messages:
            try:
                grade = await judge_output(text, rubric, self.model, _SETTINGS)
            finally:  # An answer that cannot be read is paid for too.
                answers = [message for message in messages if isinstance(message, ModelResponse)]
                self.spending.on_judging += float(sum(each.usage.cost or 0 for each in answers))
        return EvaluationReason(grade.pass_, grade.reason)
