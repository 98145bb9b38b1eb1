"""Traces and metrics. They go to the console, and to a collector only if `OTEL_*` names one."""

import logfire
import pydantic_ai

from doris_agent.events import Done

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


def turn(conversation_id: str) -> logfire.LogfireSpan:
    """One trace."""
    return logfire.span("turn in {conversation_id}", conversation_id=conversation_id)


def record(intent: str, outcome: str, seconds: float, done: Done) -> None:
    logfire.info(
        "{outcome}: {calls} model calls, {tokens_in} + {tokens_out} tokens, US$ {cost:.5f}",
        outcome=outcome,
        calls=done.model_calls,
        tokens_in=done.prompt_tokens,
        tokens_out=done.completion_tokens,
        cost=float(done.cost),
    )
    labels = {"intent": intent, "outcome": outcome}
    _TURNS.add(1, labels)
    _SECONDS.record(seconds, labels)
    _COST.record(float(done.cost), labels)
