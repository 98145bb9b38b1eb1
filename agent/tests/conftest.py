import os
import ssl
from contextlib import AsyncExitStack
from functools import cache
from uuid import uuid4

import hypothesis
import psycopg
import pytest
from world import World, in_order, required

from doris_agent import telemetry
from doris_agent.api.app import create_app
from doris_agent.settings import Settings, load_settings
from doris_agent.store.database import Database
from doris_sandbox.chat import Chat
from doris_sandbox.faults import Fault
from doris_sandbox.host import LocalHost
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import agent_client, agent_process, serving
from doris_sandbox.shop import Shop

for profile, examples in {"thorough": 1000, "quick": 30}.items():
    hypothesis.settings.register_profile(
        profile,
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
hypothesis.settings.load_profile("quick")
# Loading certificates is a third of a short test.
ssl.create_default_context = cache(ssl.create_default_context)
telemetry.configure(include_content=False, console=False)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch, tmp_path):
    """No test can reach a real key, `.env` or database."""
    monkeypatch.chdir(tmp_path)
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
async def proxy(stack):
    proxy = StandInProxy(Shop.load())
    proxy.url = await stack.enter_async_context(serving(proxy.app))
    return proxy


@pytest.fixture
def start(stack, proxy):
    """Starts the service in this process. With no answers, script or `hosted`, it has no key."""

    async def start(*answers, script=None, hosted=False, faults=(), **overrides):
        proxy.faults = [Fault.parse(rule) for rule in faults]
        host = LocalHost(script or in_order(*answers))
        if answers or script or hosted:
            host_url = await stack.enter_async_context(serving(host.app))
            overrides = {
                "openrouter_api_key": "sk-or-secret",
                "openrouter_base_url": host_url,
                **overrides,
            }
        app = create_app(load_settings(**{"proxy_url": proxy.url, **overrides}))
        await stack.enter_async_context(app.router.lifespan_context(app))
        url = await stack.enter_async_context(serving(app))
        chat = Chat(proxy, await stack.enter_async_context(agent_client(url)))
        return World(app.state.doris, chat, host, proxy.open("u_lia"))

    return start


@pytest.fixture(params=["guess", "no guess"])
async def world(start, request, tmp_path):
    """A hosted service. Without the guess nothing is read early, and a turn must still be right."""
    if request.param == "guess":
        return await start(hosted=True)
    routing = tmp_path / "no-guess.yaml"
    routing.write_text("{intents: {open: {tier: smart}}, fallback: open}")
    return await start(hosted=True, doris_routing_file=routing)


@pytest.fixture
def spawn(stack, proxy, tmp_path):
    """Starts `doris-agent serve` as a process of its own."""

    async def spawn(workers=1, **settings):
        defaults = {"PROXY_URL": proxy.url, "DATABASE_URL": f"sqlite:///{tmp_path}/doris.db"}
        agent = await stack.enter_async_context(agent_process(defaults | settings, workers=workers))
        return agent.process, Chat(proxy, agent.http)

    return spawn


@pytest.fixture
def postgres_url():
    """A new, empty database."""
    server = required(os.environ.get("TEST_POSTGRES_URL"), "TEST_POSTGRES_URL")
    name = f"doris_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        yield f"{server.rpartition('/')[0]}/{name}"
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    if request.param == "sqlite":
        return "sqlite:///doris.db"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
async def database(database_url):
    async with Database.open(database_url) as database:
        yield database
