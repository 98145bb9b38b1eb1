"""The start of a process that answers requests."""

import asyncio
import multiprocessing
import signal
import socket
import threading

import logfire
from fastapi import FastAPI

from doris_agent import telemetry
from doris_agent.api.app import create_app
from doris_agent.settings import Settings, load_settings
from doris_agent.turn.doris import Doris


def rehearse(settings: Settings, listener: socket.socket) -> None:
    """Opens Doris once before any worker starts, to migrate and to stop at a bad setting."""

    async def open_and_close() -> bool:
        async with Doris.open(settings, with_upkeep=False) as doris:
            return bool(doris.services.hosts.all)

    telemetry.configure(include_content=settings.doris_trace_content)
    has_a_model = asyncio.run(open_and_close())
    if not has_a_model:
        logfire.warn("BASIC MODE: OPENROUTER_API_KEY is not set, so the built-in stylist answers")
    host, port, *_ = listener.getsockname()
    logfire.info("the agent's API is starting on {host}:{port}", host=host, port=port)


def start() -> FastAPI:
    """Prepares this process and builds its app. uvicorn calls it once in each worker."""
    settings = load_settings()
    telemetry.configure(include_content=settings.doris_trace_content)
    _end_with_the_parent()
    return create_app(settings)


def _end_with_the_parent() -> None:
    """Makes the worker drain and end if its parent is killed, so that no orphan keeps the port."""
    parent = multiprocessing.parent_process()
    if parent is None:
        return

    def wait_and_stop() -> None:
        parent.join()
        signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=wait_and_stop, name="parent watch", daemon=True).start()
