"""The `doris-sandbox` command."""

from pathlib import Path
from typing import Annotated

import typer

from doris_agent.settings import load_settings
from doris_sandbox.bench.run import Part, run_bench
from doris_sandbox.big_shop import write_big_shop
from doris_sandbox.demo import run_demo
from doris_sandbox.evals.options import MAX_COST, Options
from doris_sandbox.evals.run import run_eval
from doris_sandbox.faults import MODES, Fault
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.regression import case_from
from doris_sandbox.running import run_command
from doris_sandbox.shop import DATA, Shop

app = typer.Typer(
    help="Doris with a stand-in proxy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

TIMELINE = Path("timeline.svg")

ShopFolder = Annotated[
    Path,
    typer.Option(
        exists=True, file_okay=False, show_default=False, help="A folder with another shop's files."
    ),
]
Latency = Annotated[float, typer.Option(min=0, help="Scales the real proxy's latencies.")]
Faults = Annotated[
    list[str] | None, typer.Option(help=f"TOOL:MODE[:TIMES]. Modes: {', '.join(MODES)}.")
]
Port = Annotated[
    int, typer.Option(min=0, max=65535, help="The stand-in proxy's port; 0 takes a free one.")
]


@app.command()
def demo(
    shop: ShopFolder = DATA,
    host: str = "127.0.0.1",
    port: Port = 3000,
    latency: Latency = 0.3,
    fault: Faults = None,
) -> None:
    """Start the agent, a stand-in proxy and a chat page."""

    async def run() -> bool:
        return await run_demo(_proxy(shop, latency, fault), host, port)

    run_command(run())


@app.command("eval")
def evaluate_files(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Conversation files; by default the shipped suite.")
    ] = None,
    shop: ShopFolder = DATA,
    latency: Latency = 0,
    fault: Faults = None,
    repeat: Annotated[
        int, typer.Option(min=1, help="A case passes only if every repeat does.")
    ] = 1,
    level: Annotated[
        str | None, typer.Option(help="Only cases of this level: plain or subtle.")
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(help="Play on this model alone, as openai/gpt-6-luna@low. Repeat to compare."),
    ] = None,
    prompts: Annotated[
        list[Path] | None,
        typer.Option(exists=True, file_okay=False, help="A prompts folder. Repeat to compare."),
    ] = None,
    max_cost: Annotated[
        float, typer.Option(help="Stop after this many US$, the judge's included.")
    ] = MAX_COST,
    judge: Annotated[
        bool, typer.Option(help="Have the first smart model judge honesty, specificity and tone.")
    ] = True,
    concurrency: Annotated[int, typer.Option(min=1, help="Conversations played at once.")] = 4,
    agent: Annotated[
        str | None, typer.Option(help="URL of a running agent whose PROXY_URL names --port.")
    ] = None,
    port: Port = 0,
    verbose: Annotated[bool, typer.Option(help="Print every transcript.")] = False,
    page: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the transcripts to this HTML file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Play conversation files, and compare models or prompts.

    Exits non-zero if a case fails or is left unplayed.
    """

    async def run() -> bool:
        options = Options(
            files=files or [],
            level=level,
            repeat=repeat,
            models=model or [],
            prompts=prompts or [],
            max_cost=max_cost,
            judge=judge,
            concurrency=concurrency,
            agent=agent,
            port=port,
            verbose=verbose,
            page=page,
            as_json=as_json,
        )
        return await run_eval(_proxy(shop, latency, fault), options)

    run_command(run())


@app.command()
def case(
    conversation_id: str,
    user: Annotated[
        str | None, typer.Option(help="The shop's person to play it as; by default its own.")
    ] = None,
) -> None:
    """Print a conversation stored in DATABASE_URL as a line of a conversation file."""

    async def run() -> bool:
        scenario = await case_from(load_settings().database_url, conversation_id, user)
        print(scenario.model_dump_json(exclude_defaults=True))
        return True

    run_command(run())


@app.command()
def bench(
    shop: ShopFolder = DATA,
    only: Annotated[Part | None, typer.Option(help="Run one part.")] = None,
    model_seconds: Annotated[
        float, typer.Option(min=0, help="How long the scripted model takes a call.")
    ] = 2,
    latency: Annotated[
        float, typer.Option(min=0.001, help="Scales the real proxy's latencies.")
    ] = 1,
    workers: Annotated[int, typer.Option(min=1, help="The agent's processes.")] = 2,
    timeline: Annotated[Path, typer.Option(help="Where to draw the two agents' turns.")] = TIMELINE,
    against: Annotated[
        Path | None,
        typer.Option(exists=True, help="The Python of another release, to compare CPU with."),
    ] = None,
) -> None:
    """Time Doris beside a plain tool loop, in a crowd and in long use, with a scripted model."""

    async def run() -> bool:
        proxy = StandInProxy(Shop.load(shop), latency, steady=True)
        await run_bench(proxy, only, model_seconds, workers, timeline, against)
        return True

    run_command(run())


@app.command()
def make_shop(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="A new or empty folder.")],
    size: Annotated[int, typer.Option(min=1, help="How many products.")] = 4000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same shop.")] = 1,
) -> None:
    """Write a large shop with messy listings, for --shop."""

    async def run() -> bool:
        if _holds_anything(folder):
            raise FileExistsError(f"{folder} is not empty; name a new or empty folder")
        write_big_shop(folder, seed=seed, size=size)
        print(f"Wrote {size} products. Try them with: doris-sandbox demo --shop {folder}")
        return True

    run_command(run())


def _holds_anything(folder: Path) -> bool:
    return folder.exists() and any(folder.iterdir())


def _proxy(shop: Path, latency: float, rules: list[str] | None) -> StandInProxy:
    faults = [Fault.parse(rule) for rule in rules or []]
    return StandInProxy(Shop.load(shop), latency, faults)
