"""The `doris-agent` command."""

import asyncio
import gc
import json
import signal
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import logfire
import typer
import uvicorn

from doris_agent import telemetry
from doris_agent.api.app import create_app
from doris_agent.assistant.doris import Doris
from doris_agent.doctor import examine
from doris_agent.settings import Settings, SettingsError, load_settings
from doris_agent.store.database import Database, StoreUnavailable
from doris_agent.store.memory import Memory

Result = TypeVar("Result")
app = typer.Typer(
    help="The agent behind Doris.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
memory = typer.Typer(help="What is stored about a person.", no_args_is_help=True)
app.add_typer(memory, name="memory")


@app.command()
def serve(host: str = "127.0.0.1", port: int = typer.Option(8000, min=0, max=65535)) -> None:
    """Run the service. SIGTERM lets running turns finish."""

    async def run(settings: Settings) -> None:
        telemetry.configure(include_content=settings.doris_trace_content)
        async with Doris.open(settings) as doris:
            if not doris.services.chain.has_a_host:
                logfire.warn("BASIC MODE: OPENROUTER_API_KEY is not set, so the offline stylist answers")
            server = uvicorn.Server(uvicorn.Config(create_app(doris), host, port, log_level="warning"))
            # uvicorn raises the signal again once it has drained, which would skip closing and the last traces.
            for stop in (signal.SIGINT, signal.SIGTERM):
                signal.signal(stop, server.handle_exit)
            logfire.info("the agent's API is starting on {host}:{port}", host=host, port=port)
            gc.freeze()  # Otherwise each full collection walks every imported object, and pauses all turns.
            await server.serve()

    _run(run)


@app.command()
def doctor() -> None:
    """Check the settings, database, proxy, key and each model. Spends under a cent."""
    telemetry.configure(include_content=False, console=False)
    if not _run(examine):
        raise typer.Exit(1)


@memory.command()
def export(user: str) -> None:
    """Print all that is stored about USER as JSON."""
    print(json.dumps(_with_memory(lambda memory: memory.export(user)), ensure_ascii=False, indent=2))


@memory.command()
def erase(user: str) -> None:
    """Remove all that is stored about USER: facts, history and embeddings."""
    print(f"Erased {_with_memory(lambda memory: memory.erase(user))} rows.")


def _with_memory(action: Callable[[Memory], Coroutine[Any, Any, Result]]) -> Result:
    async def run(settings: Settings) -> Result:
        async with Database.open(settings.database_url) as database:
            return await action(Memory(database))

    return _run(run)


def _run(command: Callable[[Settings], Coroutine[Any, Any, Result]]) -> Result:
    try:
        return asyncio.run(command(load_settings()))
    except (SettingsError, StoreUnavailable) as error:
        raise SystemExit(f"Error: {error}") from None
