"""The numbers of a set of results. Every form of the report reads them from here."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import mean, median, quantiles

from pydantic import BaseModel

from doris_agent.text import contains, sentences
from doris_sandbox.chat import Exchange
from doris_sandbox.evals.judge import RUBRICS
from doris_sandbox.evals.trials import Result, case_ids
from doris_sandbox.shop import Shop

_OPENING = re.compile(r"\s*([^\W\d]+ [^\W\d]+)")  # A sentence's first two words.
_OPENINGS_KEPT = 5
_A_HABIT = 3  # In how many answers an opening must be, to be worth listing.


class Figures(BaseModel):
    """The field names are keys of `eval --json`."""

    cases: int
    cases_passed: int  # A case passes only if every one of its runs does.
    cases_passed_judge_aside: int
    rubrics: dict[str, float]  # The share of the judged runs that met each.
    turns: int
    turns_in_basic_mode: int
    turns_sent_back: int
    sent_back: dict[str, int]  # By reason.
    turns_with_the_name: int
    repeated_openings: dict[str, int]  # In how many answers a sentence starts so.
    median_seconds_to_first_word: float
    median_seconds: float
    p95_seconds: float
    proxy_calls_a_turn: float
    model_calls_a_turn: float
    dollars: float


def figures_of(results: Sequence[Result], shop: Shop) -> Figures:
    turns = [turn for result in results for turn in result.played]
    cases = case_ids(results)
    failed = case_ids(result for result in results if not result.has_passed)
    failed_judge_aside = case_ids(result for result in results if not result.met_expectations)
    send_backs = [turn.usage["sent_back"] for turn in turns if turn.usage.get("sent_back")]
    by_reason = Counter(reason for reasons in send_backs for reason in reasons)
    first_words = [turn.first_word for turn in turns if turn.text] or [0]
    seconds = [turn.events[-1]["at"] for turn in turns if turn.events] or [0]
    return Figures(
        cases=len(cases),
        cases_passed=len(cases - failed),
        cases_passed_judge_aside=len(cases - failed_judge_aside),
        rubrics=_rubrics(results),
        turns=len(turns),
        turns_in_basic_mode=sum(turn.is_basic_mode for turn in turns),
        turns_sent_back=len(send_backs),
        sent_back=dict(by_reason.most_common()),
        turns_with_the_name=sum(_turns_with_the_name(result, shop) for result in results),
        repeated_openings=_repeated_openings(turns),
        median_seconds_to_first_word=median(first_words),
        median_seconds=median(seconds),
        p95_seconds=_p95(seconds),
        proxy_calls_a_turn=mean([len(turn.calls) for turn in turns] or [0]),
        model_calls_a_turn=mean([turn.usage.get("model_calls", 0) for turn in turns] or [0]),
        dollars=sum(turn.usage.get("cost", 0) for turn in turns),
    )


def _rubrics(results: Sequence[Result]) -> dict[str, float]:
    judged = [result.verdicts for result in results if result.verdicts]
    if not judged:
        return {}
    shares = {}
    for rubric in RUBRICS:
        shares[rubric] = mean(verdicts[rubric] for verdicts in judged)
    return shares


def _turns_with_the_name(result: Result, shop: Shop) -> int:
    full_name = shop.person(result.trial.scenario.user).name
    first_name = full_name.partition(" ")[0]
    return sum(contains(turn.text, first_name) for turn in result.played)


def _repeated_openings(turns: Sequence[Exchange]) -> dict[str, int]:
    """Finds the formulas that make answers sound like a template, such as "quer provar"."""
    answers: Counter[str] = Counter()
    for turn in turns:
        matches = map(_OPENING.match, sentences(turn.text))
        answers.update(sorted({match[1].lower() for match in matches if match}))
    commonest = answers.most_common(_OPENINGS_KEPT)
    return {opening: count for opening, count in commonest if count >= _A_HABIT}


def _p95(values: Sequence[float]) -> float:
    if len(values) == 1:
        return values[0]
    return quantiles(values, n=20, method="inclusive")[-1]
