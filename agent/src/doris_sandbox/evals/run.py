"""One run of `doris-sandbox eval`, top to bottom."""

import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from doris_agent.models.hosts import Hosts
from doris_agent.settings import Settings, load_settings
from doris_sandbox.chat import Chat
from doris_sandbox.evals.agents import has_model, own_agent
from doris_sandbox.evals.contenders import Contender, line_up, short_name
from doris_sandbox.evals.judge import Judge
from doris_sandbox.evals.options import Options, cases_asked_for, cases_for_basic_mode
from doris_sandbox.evals.pace import PAUSE_SECONDS, Pace
from doris_sandbox.evals.page import write_page
from doris_sandbox.evals.play import Player
from doris_sandbox.evals.report import Report, Setup
from doris_sandbox.evals.spending import Spending
from doris_sandbox.evals.terminal import print_json, print_report
from doris_sandbox.evals.trials import Trial, schedule
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import agent_client, serving


async def run_eval(proxy: StandInProxy, options: Options, pace: Pace | None = None) -> bool:
    """Returns whether every case was played, and passed every time."""
    report = await _play(proxy, options, pace or Pace())
    if options.as_json:
        print_json(report)
    else:
        print_report(report, verbose=options.verbose)
    if options.page:
        write_page(report, options.page)
        _tell(options, f"The transcripts are in {options.page}.")
    return report.has_passed


async def _play(proxy: StandInProxy, options: Options, pace: Pace) -> Report:
    settings = load_settings()
    contenders = line_up(options.models, options.prompts, has_key=bool(settings.openrouter_api_key))
    asked_for = cases_asked_for(options, proxy.shop)
    trials = schedule(asked_for, contenders, options.repeat)
    spending = Spending(options.max_cost)
    pace.on_pause = partial(_tell_of_the_pause, options, pace)

    async with Hosts.open(settings) as hosts, _chats(proxy, options, trials) as chats:
        is_hosted = await has_model(chats[contenders[0]].agent)
        cases = asked_for if is_hosted else cases_for_basic_mode(asked_for, options)
        trials = [trial for trial in trials if trial.scenario in cases]

        # One judge serves all, whichever models are compared.
        smart = hosts.tiers["smart"]
        judge = Judge(smart[0].model, spending, pace) if smart and options.judge else None
        setup = Setup(
            shop=proxy.shop,
            scenarios=cases,
            contenders=contenders,
            repeat=options.repeat,
            models=_models_in_use(hosts, options) if is_hosted else "",
            judge=judge.model.model_name if judge else "",
            caveats=list(_caveats(proxy, settings, left_out=len(asked_for) - len(cases))),
        )
        _tell_of_the_start(options, setup)

        player = Player(chats, judge, spending, pace)
        progress = sys.stdout.isatty() and not options.as_json
        outcome = await player.play(trials, options.concurrency, progress=progress)
    return Report(setup, outcome, spending)


@asynccontextmanager
async def _chats(
    proxy: StandInProxy, options: Options, trials: Sequence[Trial]
) -> AsyncIterator[dict[Contender, Chat]]:
    """Serves the stand-in proxy, and connects it to an agent for each contender."""
    async with serving(proxy.app, port=options.port) as proxy_url, AsyncExitStack() as agents:
        chats = {}
        for contender in dict.fromkeys(trial.contender for trial in trials):
            if options.agent:
                agent = await agents.enter_async_context(agent_client(options.agent))
            else:
                agent = await agents.enter_async_context(own_agent(contender, trials, proxy_url))
            chats[contender] = Chat(proxy, agent)
        yield chats


def _models_in_use(hosts: Hosts, options: Options) -> str:
    """Names each tier's first choice, and then the models that may have stood in for it."""
    if options.agent:
        return f"the agent at {options.agent}, whose model is not known"
    chains = [chain for chain in hosts.tiers.values() if chain]
    first_choices = dict.fromkeys(short_name(chain[0].name) for chain in chains)
    every_model = dict.fromkeys(short_name(host.name) for host in hosts.all)
    fallbacks = [name for name in every_model if name not in first_choices]
    names = " and ".join(first_choices)
    return f"{names} (or, where it failed, {' or '.join(fallbacks)})" if fallbacks else names


def _caveats(proxy: StandInProxy, settings: Settings, left_out: int) -> Iterator[str]:
    if left_out:
        yield f"Only the plain cases were played: the {left_out} subtle ones need a model."
    if proxy.faults:
        faults = ", ".join(f"{fault.tool}:{fault.mode}" for fault in proxy.faults)
        yield f"The proxy was given these faults: {faults}."
    if proxy.latency != 1:
        yield f"With --latency {proxy.latency:g}, the seconds are not what a shopper would wait."
    host = settings.openrouter_base_url.host
    if settings.openrouter_api_key and host != "openrouter.ai":
        yield f"OPENROUTER_BASE_URL names {host}, so that host answered in OpenRouter's place."


def _tell_of_the_start(options: Options, setup: Setup) -> None:
    if not setup.models:
        _tell(options, "No model is configured, so basic mode answers.")
    judge = setup.judge or "none"
    limit = f"US$ {options.max_cost:g}"
    _tell(options, f"Cases: {len(setup.scenarios)}. Judge: {judge}. Limit: {limit}.")


def _tell_of_the_pause(options: Options, pace: Pace) -> None:
    _tell(
        options,
        f"Rate limited. Waiting {PAUSE_SECONDS} s, then playing again what was refused, "
        f"at {pace.calls_a_minute:.0f} model calls a minute.",
    )


def _tell(options: Options, news: str) -> None:
    """Prints how the run is going, where it does not spoil the JSON."""
    print(news, file=sys.stderr if options.as_json else sys.stdout, flush=True)
