"""One run of `doris-sandbox eval`, top to bottom."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from doris_agent.models.hosts import Hosts
from doris_agent.settings import load_settings
from doris_sandbox.cases import Scenario, load_scenarios
from doris_sandbox.chat import Chat
from doris_sandbox.evals.contenders import Contender, line_up
from doris_sandbox.evals.judge import Judge
from doris_sandbox.evals.page import write_page
from doris_sandbox.evals.play import Player
from doris_sandbox.evals.report import Report
from doris_sandbox.evals.spending import Spending
from doris_sandbox.evals.terminal import print_report
from doris_sandbox.evals.trials import Trial, schedule
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.seeding import seed
from doris_sandbox.servers import agent_client, agent_process, serving
from doris_sandbox.shop import DATA, Shop

MAX_COST = 2.0


@dataclass(frozen=True, kw_only=True)
class Options:
    """The command's `--help` describes them."""

    files: Sequence[Path] = ()
    level: str | None = None
    repeat: int = 1
    models: Sequence[str] = ()
    prompts: Sequence[Path] = ()
    max_cost: float = MAX_COST
    judge: bool = True
    concurrency: int = 4
    agent: str | None = None
    port: int = 0
    verbose: bool = False
    page: Path | None = None

    def __post_init__(self) -> None:
        if self.agent and (self.models or self.prompts):
            raise ValueError(
                "--model and --prompts start agents of their own, so they cannot go with --agent"
            )
        if not self.max_cost > 0:
            raise ValueError("--max-cost must be above 0")
        if self.page and not self.page.parent.is_dir():
            raise ValueError(f"--page: there is no folder {self.page.parent}")


async def run_eval(proxy: StandInProxy, options: Options) -> bool:
    """Returns whether every case was played, and passed every time."""
    settings, spending = load_settings(), Spending(options.max_cost)
    contenders = line_up(options.models, options.prompts, has_key=bool(settings.openrouter_api_key))
    scenarios = _load(options, proxy.shop)
    trials = schedule(scenarios, contenders, options.repeat)

    async with AsyncExitStack() as stack:
        smart = (await stack.enter_async_context(Hosts.open(settings))).tiers["smart"]
        model = (
            smart[0].model if smart and options.judge else None
        )  # Whichever models are compared.
        proxy_url, chats = (
            await stack.enter_async_context(serving(proxy.app, port=options.port)),
            {},
        )
        for contender in contenders:
            agent = (
                agent_client(options.agent)
                if options.agent
                else _own_agent(contender, trials, proxy_url)
            )
            chats[contender] = Chat(proxy, await stack.enter_async_context(agent))
        if not await _has_model(chats[contenders[0]].agent):
            scenarios = _for_basic_mode(scenarios, options)
            trials = [trial for trial in trials if trial.scenario in scenarios]
        print(
            f"Cases: {len(scenarios)}. Judge: {model.model_name if model else 'none'}. Limit: US$ {spending.limit:g}."
        )
        player = Player(chats, Judge(model, spending) if model else None, spending)
        results = await player.play(trials, options.concurrency)

    report = Report(scenarios, contenders, options.repeat, results, spending)
    print_report(report, verbose=options.verbose)
    if options.page:
        write_page(report, options.page)
        print(f"The transcripts are in {options.page}.")
    return report.has_passed


def _load(options: Options, shop: Shop) -> list[Scenario]:
    paths = options.files or [DATA / "conversations.jsonl"]
    scenarios = [
        case
        for path in paths
        for case in load_scenarios(path, shop)
        if options.level in (None, case.level)
    ]
    if not scenarios:
        raise ValueError("there is no case to play")
    if repeated := [
        name for name, count in Counter(case.id for case in scenarios).items() if count > 1
    ]:
        raise ValueError(f"more than one case has the id {', '.join(repeated)}")
    if options.agent and (seeded := [case.id for case in scenarios if case.facts]):
        raise ValueError(
            f"{', '.join(seeded)}: facts cannot be stored in a running agent's database; drop --agent"
        )
    return scenarios


@asynccontextmanager
async def _own_agent(
    contender: Contender, trials: Sequence[Trial], proxy_url: str
) -> AsyncIterator[httpx.AsyncClient]:
    """On a throwaway database that holds the facts which its people start from."""
    with TemporaryDirectory() as folder:
        database_url = f"sqlite:///{folder}/doris.db"
        await seed(
            database_url, {t.user_id: t.scenario.facts for t in trials if t.contender == contender}
        )
        async with agent_process(
            contender.environment | {"PROXY_URL": proxy_url, "DATABASE_URL": database_url}
        ) as it:
            yield it.http


async def _has_model(agent: httpx.AsyncClient) -> bool:
    """The agent is asked, since a running one has settings of its own."""
    try:
        return bool(
            (await agent.get("/health", timeout=10)).raise_for_status().json().get("mode")
            != "basic"
        )
    except (httpx.HTTPError, ValueError) as error:
        raise ConnectionError(
            f"no healthy agent at {agent.base_url} ({type(error).__name__})"
        ) from None


def _for_basic_mode(scenarios: list[Scenario], options: Options) -> list[Scenario]:
    """Cases that were asked for, by file or by level, are played all the same."""
    if options.prompts:
        raise ValueError(
            "--prompts needs a model, since basic mode reads no prompt; set OPENROUTER_API_KEY"
        )
    print("No model is configured, so basic mode answers.")
    if options.files or options.level:
        return scenarios
    plain = [case for case in scenarios if case.level == "plain"]
    print(
        f"Playing only the plain cases: the {len(scenarios) - len(plain)} subtle ones need a model."
    )
    return plain
