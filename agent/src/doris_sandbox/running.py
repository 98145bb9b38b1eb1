"""Runs a command to its end, and turns how it ended into the exit status."""

import asyncio
import signal
from collections.abc import Coroutine
from typing import Any

import typer

from doris_agent import telemetry
from doris_agent.settings import SettingsError
from doris_agent.store.database import StoreUnavailable
from doris_sandbox.shop import ShopFileError

Command = Coroutine[Any, Any, bool]  # Returns whether it succeeded.

_INTERRUPTED = 130
_FOR_THE_USER_TO_MEND = (SettingsError, ShopFileError, StoreUnavailable, OSError, ValueError)


def run_command(command: Command) -> None:
    telemetry.configure(include_content=False, console=False)
    try:
        has_succeeded = asyncio.run(_until_signalled(command))
    except asyncio.CancelledError:
        raise typer.Exit(_INTERRUPTED) from None
    except _FOR_THE_USER_TO_MEND as error:
        raise SystemExit(f"Error: {error}") from None
    raise typer.Exit(0 if has_succeeded else 1)


async def _until_signalled(command: Command) -> bool:
    task = asyncio.create_task(command)
    loop = asyncio.get_running_loop()

    def cancel_once() -> None:
        # A second cancellation would cut short the stopping of the servers and of the agent.
        if not task.cancelling():
            task.cancel()

    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: loop.call_soon_threadsafe(cancel_once))
    return await task
