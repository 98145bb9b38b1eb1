"""Traces and metrics. They go to the console, and to a collector only if `OTEL_*` names one."""

import logging
import os
import traceback

import logfire
import pydantic_ai
from logfire.types import ExceptionCallbackHelper
from opentelemetry.trace import StatusCode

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
    """Sets up the traces. They hold people's words and photos only with `include_content`."""
    has_a_collector = any(os.environ.get(name) for name in _COLLECTOR_SETTINGS)
    on_the_console = logfire.ConsoleOptions(
        show_project_link=False, include_attributes=include_content
    )
    logfire.configure(
        service_name="doris-agent",
        send_to_logfire=False,
        inspect_arguments=False,
        add_baggage_to_attributes=False,
        console=on_the_console if console else False,
        metrics=logfire.MetricsOptions() if has_a_collector else False,
        scrubbing=logfire.ScrubbingOptions() if has_a_collector or include_content else False,
        advanced=logfire.AdvancedOptions(
            exception_callback=None if include_content else _record_without_its_text
        ),
    )
    logging.getLogger("uvicorn").handlers = [logfire.LogfireLoggingHandler()]
    logfire.instrument_pydantic_ai(
        include_content=include_content,
        include_binary_content=include_content,
        include_model_request_parameters=False,
        include_message_history=include_content,
    )


def _record_without_its_text(raised: ExceptionCallbackHelper) -> None:
    """Keeps an exception's type and where it was raised. Its text may quote the person."""
    raised.no_record_exception()
    kind = type(raised.exception).__name__
    frames = "".join(traceback.format_tb(raised.exception.__traceback__))
    raised.span.set_status(StatusCode.ERROR, kind)
    raised.span.add_event(
        "exception",
        {
            "exception.type": kind,
            "exception.message": "(its text needs DORIS_TRACE_CONTENT)",
            "exception.stacktrace": frames + kind,
        },
    )


def flush() -> None:
    """Sends what is still queued for the collector. A worker ends by a signal, which would not."""
    logfire.force_flush()


def turn(conversation_id: str) -> logfire.LogfireSpan:
    """Returns the span that holds a turn's whole trace."""
    return logfire.span("turn in {conversation_id}", conversation_id=conversation_id)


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
