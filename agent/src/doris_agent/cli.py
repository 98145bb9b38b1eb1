"""The `doris-agent` command."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import Annotated, TypeVar

import typer

from doris_agent import telemetry
from doris_agent.api import server
from doris_agent.doctor import examine
from doris_agent.message import day_of, now
from doris_agent.report import build_report
from doris_agent.settings import SettingsError, load_settings
from doris_agent.store.database import Database, StoreUnavailable
from doris_agent.store.memory import MemoryRepository

Result = TypeVar("Result")
app = typer.Typer(
    help="The agent behind Doris.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
memory = typer.Typer(help="What is stored about a person.", no_args_is_help=True)
app.add_typer(memory, name="memory")


@app.command()
def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    workers: Annotated[
        int, typer.Option(min=1, help="Processes; one for each core is enough.")
    ] = 1,
) -> None:
    """Run the service. SIGTERM lets running turns finish."""
    with _errors_told():
        server.serve(host, port, workers)


@app.command()
def doctor() -> None:
    """Check the settings, database, proxy, key and each model. Spends under a cent."""
    telemetry.configure(include_content=False, console=False)
    with _errors_told():
        if not asyncio.run(examine(load_settings())):
            raise typer.Exit(1)


def _day(since: str) -> date:
    try:
        day = (
            day_of(now()) - timedelta(int(since[:-1]))
            if since.endswith("d")
            else date.fromisoformat(since)
        )
        return max(day, date(2000, 1, 1))
    except (ValueError, OverflowError):
        raise typer.BadParameter(
            "write a day, as 2026-12-01, or a number of days back, as 7d"
        ) from None


@app.command()
def report(
    since: Annotated[
        date | None, typer.Option(parser=_day, metavar="DAY", help="2026-12-01, or 7d.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    """What shoppers asked for, how turns went and what they cost. Shows no messages and changes nothing."""
    built = _on_the_database(lambda database: build_report(database, since), migrate=False)
    print(built.model_dump_json(indent=2) if as_json else "\n".join(built.lines()))


@memory.command()
def export(user: str) -> None:
    """Print all that is stored about USER as JSON."""
    stored = _on_the_database(lambda database: MemoryRepository(database, user).export())
    print(json.dumps(stored, ensure_ascii=False, indent=2))


@memory.command()
def erase(user: str) -> None:
    """Remove all that is stored about USER: facts, history and embeddings."""
    print(
        f"Erased {_on_the_database(lambda database: MemoryRepository(database, user).erase())} rows."
    )


def _on_the_database(
    action: Callable[[Database], Awaitable[Result]], *, migrate: bool = True
) -> Result:
    async def run() -> Result:
        async with Database.open_existing(
            load_settings().database_url, migrate=migrate
        ) as database:
            return await action(database)

    telemetry.configure(include_content=False, console=False)
    with _errors_told():
        return asyncio.run(run())


@contextmanager
def _errors_told() -> Iterator[None]:
    try:
        yield
    except (SettingsError, StoreUnavailable) as error:
        raise SystemExit(f"Error: {error}") from None
