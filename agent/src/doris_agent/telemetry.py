"""Traces and metrics. They go to the console, and to a collector only if `OTEL_*` names one."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import logfire
import pydantic_ai

from doris_agent.domain.events import Done

# The banner also asks the network for a newer version, and we may call nothing but the model host.
pydantic_ai.BANNER_ENABLED = False

_TURNS = logfire.metric_counter("doris.turns", description="Turns, by intent and outcome")
_SECONDS = logfire.metric_histogram("doris.turn.duration", unit="s")
_COST = logfire.metric_histogram("doris.turn.cost", unit="USD")


def configure(*, include_content: bool, console: bool = True) -> None:
    logfire.configure(
        service_name="doris-agent",
        send_to_logfire=False,
        inspect_arguments=False,
        console=logfire.ConsoleOptions(show_project_link=False) if console else False,
    )
    logfire.instrument_pydantic_ai(
        include_content=include_content,
        include_binary_content=include_content,
        include_model_request_parameters=False,
        include_message_history=include_content,
    )


@contextmanager
def turn(conversation_id: str, labels: dict[str, str]) -> Iterator[Callable[[Done], Done]]:
    """One trace. `labels` are read at the end, and the callable it gives records what the turn spent."""

    def report(done: Done) -> Done:
        logfire.info(
            "{outcome}: {calls} model calls, {tokens_in} + {tokens_out} tokens, US$ {cost:.5f}",
            outcome=labels["outcome"],
            calls=done.model_calls,
            tokens_in=done.prompt_tokens,
            tokens_out=done.completion_tokens,
            cost=float(done.cost),
        )
        _COST.record(float(done.cost), labels)
        return done

    started = time.monotonic()
    with logfire.span("turn in {conversation_id}", conversation_id=conversation_id):
        try:
            yield report
        finally:
            _TURNS.add(1, labels)
            _SECONDS.record(time.monotonic() - started, labels)
