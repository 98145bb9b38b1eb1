"""`doris-agent serve`: uvicorn, with one worker or several."""

import asyncio
import gc
import signal

import logfire
import uvicorn
from fastapi import FastAPI

from doris_agent import telemetry
from doris_agent.api.app import create_app
from doris_agent.settings import Settings, load_settings
from doris_agent.turn.doris import Doris


def serve(host: str, port: int, workers: int) -> None:
    settings = load_settings()
    telemetry.configure(include_content=settings.doris_trace_content)
    asyncio.run(_rehearse(settings))
    logfire.info("the agent's API is starting on {host}:{port}", host=host, port=port)
    # uvicorn raises the signal again once it has drained, which would skip the last traces.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    uvicorn.run(
        f"{__name__}:worker",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        log_level="warning",
        timeout_worker_healthcheck=60,  # A busy worker is not a dead one.
    )


def worker() -> FastAPI:
    settings = load_settings()
    telemetry.configure(include_content=settings.doris_trace_content)
    gc.freeze()  # Otherwise each full collection walks every imported object, and pauses all turns.
    gc.set_threshold(20_000)
    return create_app(settings)


async def _rehearse(settings: Settings) -> None:
    """Migrates once, and stops at a bad setting before any worker starts."""
    async with Doris.open(settings, with_upkeep=False) as doris:
        if not doris.services.hosts.all:
            logfire.warn(
                "BASIC MODE: OPENROUTER_API_KEY is not set, so the built-in stylist answers"
            )
