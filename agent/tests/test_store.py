"""Storage on SQLite and on PostgreSQL, and turns when it fails."""

import asyncio
import os
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, event, make_url
from sqlmodel import SQLModel
from world import (
    SHIRT,
    YELLOW_SHIRT,
    brief,
    dislike,
    export_of,
    receipts,
    reply,
    required,
    store_turn,
    until,
)

from doris_agent.catalog.item import Card, Item
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.plan import Plan
from doris_agent.message import Message, now
from doris_agent.store import database as database_module
from doris_agent.store.database import Database, StoreUnavailable
from doris_agent.store.erasure import Eraser, expire
from doris_agent.store.history import History
from doris_agent.store.leases import Lease, LeaseLost, Leases, NotYourConversation
from doris_agent.store.memory import MemoryRepository
from doris_agent.store.plans import PlanRepository
from doris_agent.store.rows import CARDS
from doris_agent.turn import phrases
from doris_sandbox.servers import free_port

MESSAGE = Message("ana", "c1", "tem saia? 👗")
SKIRT = Item(id="p1", kind="product", name="Saia", price="99.90")
SAVED = Fact(
    kind="note",
    value="festa",
    stance="is",
    quote="guarda",
    about="mãe",
    items=(SKIRT,),
)


def taste(value):
    return Fact(kind="taste", value=value, stance="dislike", quote=f"odeio {value}")


async def fill(database, message=MESSAGE):
    cards = CARDS.dump_json([Card(item=SKIRT)]).decode()
    state = Conversation().after_showing([SKIRT])
    memory = await store_turn(database, message, state, answer="Tenho.", cards=cards)
    await memory.save([SAVED])
    return memory


async def store_plan(database, conversation_id, plan, user_id="ana"):
    """Adds it in a turn of that conversation."""
    lease = Lease(Message(user_id, conversation_id, "tem saia?"))
    leases = Leases(database)
    await leases.take(lease)
    await PlanRepository(database, user_id).add(plan, lease)
    await leases.release(lease)
    await store_turn(database, lease.message, plan_id=plan.id)


async def test_all_comes_back_as_it_was_saved(database):
    memory = await fill(database)

    stored = await History(database).so_far(Message("ana", "c1", "e agora?"))
    (turn,) = stored.past
    (fact,) = await memory.facts()

    assert (turn.at, turn.message, turn.answer) == (MESSAGE.at, MESSAGE.text, "Tenho.")
    assert turn.cards == (Card(item=SKIRT),)
    assert fact.model_copy(update={"updated_at": None}) == SAVED
    assert stored.state.numbered == [SKIRT]


async def test_an_embedding_is_kept_for_its_own_model(database):
    memory = await fill(database)
    (turn,) = (await memory.searchable("", None, None, "model")).turns

    await memory.keep_embeddings("model", {turn: [0.5, 0.25]})

    own = await memory.searchable("", MESSAGE.day, MESSAGE.day, "model")
    assert list(own.vectors[turn.id]) == [0.5, 0.25]
    assert (await memory.searchable("", None, None, "another model")).vectors == {}


async def test_an_old_turn_is_found_by_its_words_whatever_their_accents(database, monkeypatch):
    monkeypatch.setattr("doris_agent.store.memory._LATEST_TURNS", 1)
    for text in ("minha CÁPSULA de verão", "um tênis", "oi"):
        memory = await store_turn(database, Message("ana", "c1", text))

    found = await memory.searchable("capsula 100% (.*)", None, None, "")

    assert [turn.message for turn in found.turns] == ["oi", "minha CÁPSULA de verão"]


async def test_the_named_plans_are_listed_with_the_last_three_others(database):
    await store_plan(database, "first", Plan("wedding", name="casamento"))
    for key in "abcd":
        await store_plan(database, key, Plan(key, avoid=("rosa",)))
    await store_plan(database, "hers", Plan("hers", name="viagem"), "bia")

    listing = await PlanRepository(database, "ana").listing(Message("ana", "this", "oi"), [])

    assert [recap.plan.id for recap in listing.plans] == ["d", "c", "b", "wedding"]


async def test_one_turn_holds_a_conversation_and_a_late_one_cannot_free_or_change_it(
    database, monkeypatch
):
    leases = Leases(database)
    late = Lease(MESSAGE)
    with monkeypatch.context() as lapsed:
        lapsed.setattr("doris_agent.store.leases.LEASE_SECONDS", -1)
        await leases.take(late)

    taken = await asyncio.gather(*(leases.take(Lease(MESSAGE)) for _ in range(10)))

    assert sum(taken) == 1
    for write in (
        History(database).keep(late, Conversation()),
        History(database).begin(late),
        MemoryRepository(database, "ana").save([SAVED], lease=late),
        leases.release(late),
    ):
        with pytest.raises(LeaseLost):
            await write
    await leases.renew()
    assert not await leases.take(Lease(MESSAGE))
    with pytest.raises(NotYourConversation):
        await leases.stand_in_line(Lease(Message("bia", "c1", "oi")))


async def test_two_hundred_writers_at_once_lose_nothing(database):
    memory = MemoryRepository(database, "ana")
    await asyncio.gather(*(memory.save([taste(f"cor {n}")]) for n in range(200)))

    assert len(await memory.facts()) == 200


async def test_a_starved_event_loop_is_no_outage(database):
    reading = asyncio.create_task(
        database.read(SQLModel.metadata.tables["fact"].select(), seconds=1)
    )
    await asyncio.sleep(0)
    time.sleep(1.1)  # noqa: ASYNC251

    assert (await reading).all() == []


async def test_export_and_erase_cover_one_person_and_every_table_with_their_words(database):
    memory = await fill(database)
    await store_plan(database, "wedding", Plan("p1", name="casamento"))
    other = await fill(database, Message("bia", "c2", "oi"))
    tables_with_words = set(SQLModel.metadata.tables) - {"spending", "waiting", "tombstone"}

    export = await export_of(memory)
    erased = await Eraser(database, "ana").everything()

    (fact,) = export["facts"]
    assert set(export) == {"user", *(f"{table}s" for table in tables_with_words)}
    assert (fact["items"][0]["name"], fact["about"]) == ("Saia", "mãe")
    assert erased.rows == 6
    assert await export_of(memory) == {"user": "ana"} | {f"{t}s": [] for t in tables_with_words}
    assert len(await other.facts()) == 1


async def test_an_erasure_that_fails_half_way_removes_nothing(database):
    memory = await fill(database)
    before = await export_of(memory)

    @event.listens_for(database._engine.sync_engine, "before_cursor_execute", retval=True)
    def break_the_last_statement(connection, cursor, statement, parameters, *_):
        return statement.replace("DELETE FROM fact", "DELETE FROM nothing_here"), parameters

    with pytest.raises(StoreUnavailable):
        await Eraser(database, "ana").everything()
    assert await export_of(memory) == before


async def test_retention_removes_old_turns_and_their_conversations_but_no_fact(database):
    memory = await fill(database, Message("ana", "old", "antiga", at=now() - timedelta(31)))
    await fill(database)

    assert await expire(database, now() - timedelta(30)) == 1
    export = await export_of(memory)
    assert len(export["facts"]) == 1
    assert [conversation["id"] for conversation in export["conversations"]] == ["c1"]


async def test_the_migrations_build_the_tables_that_the_code_declares():
    async with Database.open("sqlite:///doris.db"):
        with (engine := create_engine("sqlite:///doris.db")).connect() as connection:
            assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []
        engine.dispose()


async def test_a_hosted_services_connection_string(postgres_url):
    options = "sslmode=prefer&channel_binding=prefer&connect_timeout=5&application_name=doris"
    url = f"{postgres_url.replace('postgresql:', 'postgres:')}?{options}"

    async with Database.open(url) as database:
        memory = await fill(database)

        assert len(await memory.facts()) == 1


async def test_behind_pgbouncer_in_transaction_mode(postgres_url, tmp_path):
    program = required(shutil.which("pgbouncer"), "pgbouncer")
    server = make_url(postgres_url)
    port = free_port()
    (tmp_path / "pgbouncer.ini").write_text(
        f"[databases]\n* = host={server.host} port={server.port} user={server.username}\n"
        f"[pgbouncer]\nlisten_addr=127.0.0.1\nlisten_port={port}\nunix_socket_dir=\n"
        "auth_type=any\npool_mode=transaction\ndefault_pool_size=2\n"
    )
    as_nobody = ["-u", "nobody"] if os.geteuid() == 0 else []
    bouncer = await asyncio.create_subprocess_exec(
        program, *as_nobody, "pgbouncer.ini", stderr=asyncio.subprocess.PIPE
    )
    try:
        await bouncer.stderr.readuntil(b"process up")
        pooled_url = server.set(port=port).render_as_string(hide_password=False)
        async with Database.open(pooled_url) as database:
            people = await asyncio.gather(
                *(fill(database, Message(f"u{n}", f"c{n}", "oi")) for n in range(30))
            )
            assert [len(await memory.facts()) for memory in people] == [1] * 30
    finally:
        bouncer.kill()
        await bouncer.wait()


@pytest.fixture
async def remembering(start, monkeypatch):
    """A world whose person dislikes yellow, and whose SQLite waits only briefly for a lock."""
    monkeypatch.setattr(database_module, "_LOCK_SECONDS", 1)
    world = await start(hosted=True)
    await world.say("odeio amarelo", brief(dislike("amarelo")))
    return world


async def test_with_a_locked_file_everyone_is_answered_and_dislikes_still_hold(remembering):
    chat = remembering.chat
    with closing(sqlite3.connect("doris.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        turn = await remembering.say(
            "camisa de linho? odeio rosa",
            brief(dislike("rosa")),
            reply("Olha.", SHIRT, YELLOW_SHIRT),
        )
        crowd = await asyncio.gather(
            *(chat.say(chat.proxy.open(f"u_lia__{n}"), "oi") for n in range(20))
        )
        health = await chat.agent.get("/health")

    assert (turn.shown, receipts(turn)) == ([SHIRT], [])
    assert turn.feedback["Memória indisponível"] == "error"
    assert turn.text.endswith(phrases.FACTS_NOT_SAVED)
    assert all(each.ended_cleanly for each in crowd)
    assert health.status_code == 503


async def test_a_failed_last_save_is_told(remembering):
    async def script(request):
        if not other.in_transaction:
            other.execute("BEGIN IMMEDIATE")
        return await usual(request)

    usual = remembering.host.script
    remembering.host.script = script

    with closing(sqlite3.connect("doris.db")) as other:
        turn = await remembering.say("oi")

    assert turn.text == f"Certo.\n\n{phrases.TURN_NOT_SAVED}"


async def test_a_database_that_never_answers_is_inside_the_deadline(start, monkeypatch):
    world = await start(doris_turn_seconds=1)
    monkeypatch.setattr(database_module, "_patiently", lambda *_: until(lambda: is_over))
    is_over = False
    turn = await world.say("oi")
    is_over = True

    assert (turn.ended_cleanly, turn.text.startswith(phrases.OUT_OF_TIME)) == (True, True)


async def test_health_fails_on_a_full_disk(start):
    world = await start()
    engine = world.doris.services.history.database._engine
    event.listen(
        engine.sync_engine,
        "checkout",
        lambda held, *_: held.cursor().execute("PRAGMA max_page_count=1"),
    )

    assert (await world.chat.agent.get("/health")).status_code == 503


async def test_without_a_readable_database_doris_still_shops_and_claims_no_memory(remembering):
    with closing(sqlite3.connect("doris.db")) as other:
        other.execute("DROP TABLE fact")
    turn = await remembering.say(
        "tem camisa? odeio rosa", brief(dislike("rosa")), reply("Olha.", SHIRT)
    )

    assert (turn.shown, turn.text) == ([SHIRT], f"Olha.\n\n{phrases.FACTS_NOT_SAVED}")
