"""The `doris-agent` command.

The service takes seconds to import, so each command imports what it needs when it runs. That way
`--help` answers at once, and `serve` opens its port first.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from doris_agent.api.port import exit_cleanly_on_signals, open_port
from doris_agent.message import day_of, now

if TYPE_CHECKING:
    from doris_agent.settings import Settings
    from doris_agent.store.database import Database

Result = TypeVar("Result")
_EARLIEST_DAY = date(2000, 1, 1)  # Near the year 1, a change of time zone overflows.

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
    exit_cleanly_on_signals()
    with open_port(host, port) as listener, _checked_settings() as settings:
        from doris_agent.api import server

        server.serve(settings, listener, workers)


@app.command()
def doctor() -> None:
    """Check the settings, database, proxy, key and each model. Spends a few cents."""
    from doris_agent.doctor import examine

    _keep_traces_off_the_console()
    with _checked_settings() as settings:
        is_well = asyncio.run(examine(settings))
    if not is_well:
        raise typer.Exit(1)


def _parse_day(text: str) -> date:
    try:
        if text.endswith("d"):
            day = day_of(now()) - timedelta(days=int(text.removesuffix("d")))
        else:
            day = date.fromisoformat(text)
    except (ValueError, OverflowError):
        advice = "write a day, as 2026-12-01, or a number of days back, as 7d"
        raise typer.BadParameter(advice) from None
    return max(day, _EARLIEST_DAY)


@app.command()
def report(
    since: Annotated[
        date | None, typer.Option(parser=_parse_day, metavar="DAY", help="2026-12-01, or 7d.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    """Print what shoppers wanted, how turns went and what they cost. Shows no message."""
    from doris_agent.report import build_report

    built = _on_the_database(lambda database: build_report(database, since))
    print(built.model_dump_json(indent=2) if as_json else built.as_text())


@memory.command()
def export(user: str) -> None:
    """Print all that is stored about USER as JSON."""
    from doris_agent.store.export import Export

    stored = _on_the_database(lambda database: Export.of(database, user))
    print(json.dumps(stored.as_json(), ensure_ascii=False, indent=2))


@memory.command()
def erase(user: str) -> None:
    """Remove all that is stored about USER: facts, plans, history and embeddings."""
    from doris_agent.store.erasure import Eraser

    erased = _on_the_database(lambda database: Eraser(database, user, at_once=True).everything())
    if erased.lingers_because:
        raise SystemExit(
            f"Error: {erased.rows} rows are deleted, but {_lingering(erased.lingers_because)}"
        )
    print(f"Erased {erased.rows} rows.")


@memory.command()
def scrub() -> None:
    """Finish taking erased text out of SQLite's files. Erases nothing more."""
    from doris_agent.store.scrub import finish

    obstacle = _on_the_database(lambda database: finish(database, at_once=True))
    if obstacle:
        raise SystemExit(f"Error: {_lingering(obstacle)}")
    print("No erasure is unfinished.")


def _lingering(obstacle: str) -> str:
    return (
        f"erased text is still in SQLite's files ({obstacle}). A running service finishes the job "
        "as soon as it can; `doris-agent memory scrub` tries now, and fails until it is done."
    )


def _on_the_database(action: Callable[["Database"], Awaitable[Result]]) -> Result:
    """Runs the action on the service's database, which must already exist."""
    from doris_agent.store.database import Database, StoreUnavailable

    async def run(url: str) -> Result:
        async with Database.open_existing(url) as database:
            return await action(database)

    _keep_traces_off_the_console()
    with _checked_settings() as settings:
        try:
            return asyncio.run(run(settings.database_url))
        except StoreUnavailable as error:
            raise SystemExit(f"Error: the database failed ({error})") from None


def _keep_traces_off_the_console() -> None:
    from doris_agent import telemetry

    telemetry.configure(include_content=False, console=False)


@contextmanager
def _checked_settings() -> Iterator["Settings"]:
    """Gives the settings. One that proves bad, now or in the block, ends the command in a line."""
    from doris_agent.settings import SettingsError, load_settings, misspelt_settings

    try:
        settings = load_settings()
        for warning in misspelt_settings():
            typer.echo(f"Warning: {warning}", err=True)
        yield settings
    except SettingsError as error:
        raise SystemExit(f"Error: {error}") from None
