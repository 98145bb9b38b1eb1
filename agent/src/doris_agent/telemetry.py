"""Traces and metrics. They go to the console, and to a collector only if `OTEL_*` names one."""

import logfire
import pydantic_ai

# The banner also asks the network for a newer version, and we may call nothing but the model host.
pydantic_ai.BANNER_ENABLED = False

TURNS = logfire.metric_counter("doris.turns", description="Turns, by intent and outcome")
TURN_SECONDS = logfire.metric_histogram("doris.turn.duration", unit="s")
TURN_COST = logfire.metric_histogram("doris.turn.cost", unit="USD")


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
