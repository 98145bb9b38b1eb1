"""The same storage tests on SQLite and on PostgreSQL."""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing
from decimal import Decimal
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine
from sqlmodel import SQLModel
from world import JACKET

from doris_agent.domain.fact import Fact
from doris_agent.domain.item import Card, Item
from doris_agent.domain.ledger import Ledger
from doris_agent.domain.message import Message
from doris_agent.store.database import Database
from doris_agent.store.history import History, NotYourConversation
from doris_agent.store.memory import Memory

MESSAGE = Message("ana", "c1", "tem saia? 👗")
SKIRT = Item(id="p1", kind="product", name="Saia", price=Decimal("99.90"))
RELEASES = sorted((Path(__file__).parent / "released").glob("*.sql"))


def dislike(value):
    return Fact(kind="taste", value=value, stance="dislike", quote=f"odeio {value}")


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return "sqlite:///doris.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
async def database(url):
    async with Database.open(url) as database:
        yield database


async def fill(database):
    history = History(database)
    await history.lease(MESSAGE, 5)
    turn_id = await history.begin(MESSAGE, Ledger())
    await history.finish(turn_id, "Tenho.", [Card(item=SKIRT)], Ledger(items={"p1": SKIRT}, listed=("p1",)), "[]")
    await history.keep_embedding(turn_id, "model", [0.5, 0.25])
    await Memory(database).apply("ana", dislike("rosa"))


async def test_a_turn_comes_back_as_it_was_saved(database):
    await fill(database)
    (turn,), ledger = await History(database).latest("c1", 6)

    assert (turn.message, turn.answer, turn.cards) == (MESSAGE.text, "Tenho.", (Card(item=SKIRT),))
    assert ledger.items == {"p1": SKIRT}
    assert [list(vector) for _, vector in await History(database).of_person("ana", 9, "model")] == [[0.5, 0.25]]
    assert [vector for _, vector in await History(database).of_person("ana", 9, "another model")] == [None]


async def test_one_turn_holds_a_conversation_until_its_lease_lapses(database):
    history = History(database)

    assert sum(await asyncio.gather(*(history.lease(MESSAGE, 60) for _ in range(10)))) == 1
    await history.set_lease("c1", 0)
    with pytest.raises(NotYourConversation):
        await history.lease(Message("bia", "c1", "oi"), 60)
    assert await history.lease(MESSAGE, 60)


async def test_two_hundred_writers_at_once_lose_nothing(database):
    await asyncio.gather(*(Memory(database).apply("ana", dislike(f"cor {n}")) for n in range(200)))

    assert len(await Memory(database).facts("ana")) == 200


async def test_waiting_for_a_connection_is_not_an_outage(database, monkeypatch):
    monkeypatch.setattr("doris_agent.store.database._STATEMENT_SECONDS", 1)
    async with AsyncExitStack() as busy:
        for _ in range(10):
            await busy.enter_async_context(database._connection(60))
        waiting = asyncio.create_task(Memory(database).facts("ana"))
        await asyncio.sleep(1.2)

    assert await waiting == []


async def test_export_and_erase_cover_every_table_and_one_person(database):
    memory = Memory(database)
    await fill(database)
    await memory.apply("bia", dislike("azul"))
    export = await memory.export("ana")

    assert {name.removesuffix("s") for name in export if name != "user"} == set(SQLModel.metadata.tables)
    assert (export["turns"][0]["embedding"], export["facts"][0]["quote"]) == ([0.5, 0.25], "odeio rosa")
    assert await memory.erase("ana") == 3
    assert await memory.export("ana") == {"user": "ana", "facts": [], "turns": [], "conversations": []}
    assert await memory.facts("bia") == [dislike("azul")]


async def test_the_migrations_build_the_tables_that_the_code_declares():
    async with Database.open("sqlite:///doris.db"):
        with (engine := create_engine("sqlite:///doris.db")).connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []
        engine.dispose()


@pytest.mark.parametrize("dump", RELEASES, ids=lambda path: path.stem)
async def test_a_released_database_opens_whole(start, proxy, dump):
    with closing(sqlite3.connect("doris.db")) as connection:
        connection.executescript(dump.read_text("utf-8"))
    world = await start()
    proxy.conversations["released"], world.conversation.id = world.conversation, "released"
    export = await world.doris.services.memory.export("u_lia")

    assert await world.facts() == ["size is M", "taste dislike amarelo"]
    assert [len(turn["cards"]) for turn in export["turns"]] == [0, 2, 1]
    assert (await world.say("sim")).tried_on == [JACKET]
