"""The agents that a run plays against: one of its own for each contender, or a running one."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from tempfile import TemporaryDirectory

import httpx

from doris_sandbox.evals.contenders import Contender
from doris_sandbox.evals.pace import MOST_ATTEMPTS
from doris_sandbox.evals.trials import Trial
from doris_sandbox.seeding import seed
from doris_sandbox.servers import agent_process


@asynccontextmanager
async def own_agent(
    contender: Contender, trials: Sequence[Trial], proxy_url: str
) -> AsyncIterator[httpx.AsyncClient]:
    """Starts an agent on a throwaway database that holds the facts which its people start from."""
    facts_by_person = {}
    for trial in trials:
        if trial.contender == contender and trial.scenario.facts:
            for attempt in range(MOST_ATTEMPTS):
                facts_by_person[trial.user_id(attempt)] = trial.scenario.facts

    with TemporaryDirectory() as folder:
        database_url = f"sqlite:///{folder}/doris.db"
        await seed(database_url, facts_by_person)
        settings = contender.environment | {"PROXY_URL": proxy_url, "DATABASE_URL": database_url}
        async with agent_process(settings) as agent:
            yield agent.http


async def has_model(agent: httpx.AsyncClient) -> bool:
    """Asks the agent itself, since a running one has settings of its own."""
    try:
        response = await agent.get("/health", timeout=10)
        health = response.raise_for_status().json()
    except (httpx.HTTPError, ValueError) as error:
        cause = type(error).__name__
        raise ConnectionError(f"no healthy agent at {agent.base_url} ({cause})") from None
    return bool(health.get("mode") != "basic")
