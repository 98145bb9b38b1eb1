"""Traces and metrics. They go to the console, and to a collector only if `OTEL_*` names one."""

import os

import logfire
import pydantic_ai
from pydantic_ai import RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import ModelRequestContext

from doris_agent.events import Done

# The banner also asks the network for a newer version, and we may call nothing but the model host.
pydantic_ai.BANNER_ENABLED = False

_COLLECTOR_SETTINGS = (
    "OTEL_EXPORTER_OTLP_ENDPOINT",
    "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
    "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT",
    "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT",
)
_TURNS = logfire.metric_counter("doris.turns", description="Turns, by intent and outcome")
_SECONDS = logfire.metric_histogram("doris.turn.duration", unit="s")
_COST = logfire.metric_histogram("doris.turn.cost", unit="USD")


def configure(*, include_content: bool, console: bool = True) -> None:
    """Sets up the console, and what only a collector would read if there is one.

    The console prints a span's title alone. Metrics, PydanticAI's spans and the scrubbing of their
    attributes would cost a seventh of a turn's CPU for nothing.
    """
    has_a_collector = any(os.environ.get(name) for name in _COLLECTOR_SETTINGS)
    logfire.configure(
        service_name="doris-agent",
        send_to_logfire=False,
        inspect_arguments=False,
        add_baggage_to_attributes=False,
        console=logfire.ConsoleOptions(show_project_link=False) if console else False,
        metrics=logfire.MetricsOptions() if has_a_collector else False,
        scrubbing=logfire.ScrubbingOptions() if has_a_collector else False,
    )
    if has_a_collector:
        logfire.instrument_pydantic_ai(
            include_content=include_content,
            include_binary_content=include_content,
            include_model_request_parameters=False,
            include_message_history=include_content,
        )


def flush() -> None:
    """Sends what is still queued for the collector. A worker ends by a signal, which would not."""
    logfire.force_flush()


def turn(conversation_id: str) -> logfire.LogfireSpan:
    """Returns the span that holds a turn's whole trace."""
    return logfire.span("turn in {conversation_id}", conversation_id=conversation_id)


class LogModelCalls(AbstractCapability[object]):
    """Gives each model call of an Agent's run a line in the trace, with or without a collector."""

    async def before_model_request(
        self, ctx: RunContext[object], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        logfire.info("calling {model}", model=request_context.model.model_name)
        return request_context


def record(intent: str, outcome: str, seconds: float, done: Done) -> None:
    """Logs how a turn ended, and adds it to the metrics."""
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
