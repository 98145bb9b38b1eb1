"""What earlier releases stored, and the files that operators wrote for them, keep working."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from dumps import RELEASED, restore
from sqlalchemy import MetaData, create_engine
from world import (
    BLACK_DRESS,
    DEAR_SHIRT,
    JACKET,
    SHIRT,
    WHITE_DRESS,
    brief,
    fence,
    receipts,
    reply,
    search,
)

import doris_agent.store
from doris_agent.report import build_report
from doris_agent.settings import Settings
from doris_agent.store.database import Database
from doris_sandbox.host import text_of

SCHEMA_REVISIONS = {"1.0.0": "0001", "1.1.0": "0002", "1.2.0": "0003"}
RELEASES = sorted(path.stem for path in RELEASED.glob("*.sql"))
SETTINGS_OF_1_0_0 = """
    proxy_url openrouter_api_key openrouter_base_url database_url doris_api_key
    doris_fast_models doris_smart_models
    doris_embedding_model doris_prompts_dir doris_routing_file
    doris_turn_seconds doris_turn_model_calls
    doris_turn_cost doris_turns_per_minute doris_concurrent_turns doris_trace_content
"""


def resume(world):
    world.conversation = world.chat.proxy.open("u_lia", "released")
    return world


@pytest.mark.parametrize("release", RELEASES)
async def test_a_released_database_opens_whole_with_its_offer(start, release):
    before = restore(release)
    for turn in before["turn"]:
        del turn["ledger"]  # It has become the conversation's state.

    world = resume(await start())

    with closing(sqlite3.connect("doris.db")) as connection:
        for name, rows in before.items():
            after = connection.execute(f"SELECT {', '.join(rows[0])} FROM {name}").fetchall()
            assert after == [tuple(row.values()) for row in rows]
    assert {"veste M", "evita amarelo"} <= set(await world.facts())
    assert (await world.say("sim")).tried_on == [JACKET]


async def test_an_old_conversations_cards_budget_and_try_on_hold_in_the_next_turn(start):
    restore("1.0.0", then="DELETE FROM turn WHERE id = 3;")
    world = resume(await start(reply("Olha.", SHIRT, DEAR_SHIRT)))
    turn = await world.say("tem outra camisa branca?")
    context = fence(world.stylings[0])

    assert turn.shown == [SHIRT]
    assert context["limits"]["budget"] == "até R$ 300,00"
    assert [(card["id"], card["note"]) for card in context["on_screen"]] == [(SHIRT, "tried on")]


async def test_a_1_2_0_conversation_keeps_what_it_resumed_and_a_plan_its_month(start):
    restore("1.2.0")
    dresses = search("vestido"), reply("Olha.", WHITE_DRESS, BLACK_DRESS)
    world = resume(await start(brief(resumes=1), *dresses))

    turn = await world.say("e vestido?")

    assert (turn.shown, receipts(turn)) == ([BLACK_DRESS], [])
    assert fence(world.stylings[0])["limits"]["avoid"] == ["vestido branco"]
    assert "viagem a Lisboa, em março de 2027" in await world.facts()


def restore_on_postgresql(release, url):
    """Builds that release's schema, and copies its rows into it."""
    migrations = Path(doris_agent.store.__file__).parent / "migrations"
    rows_by_table = restore(release)
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrations))
        command.upgrade(config, SCHEMA_REVISIONS[release])
        schema = MetaData()
        schema.reflect(connection)
        for name, rows in rows_by_table.items():
            connection.execute(schema.tables[name].insert(), rows)
        connection.exec_driver_sql("SELECT setval('turn_id_seq', max(id)) FROM turn")
    engine.dispose()
    return rows_by_table


@pytest.mark.parametrize("release", RELEASES)
async def test_a_released_database_on_postgresql_opens_whole(start, postgres_url, release):
    before = restore_on_postgresql(release, postgres_url)

    world = await start(database_url=postgres_url)

    export = await world.export()
    assert {name: len(export[f"{name}s"]) for name in before} == {
        name: len(rows) for name, rows in before.items()
    }
    assert {"veste M", "evita amarelo"} <= set(await world.facts())
    assert (await resume(world).say("sim")).tried_on == [JACKET]


@pytest.mark.parametrize("release", RELEASES)
async def test_on_postgresql_a_released_conversation_is_a_recent_one(start, postgres_url, release):
    restore_on_postgresql(release, postgres_url)
    world = await start(hosted=True, database_url=postgres_url)

    turn = await world.say("voltei", brief(resumes=1), reply("Oi.", JACKET))

    assert receipts(turn)[0].startswith("Retomando")
    assert turn.shown == [JACKET]


async def test_the_report_reads_a_1_0_0_database():
    restore("1.0.0")
    async with Database.open_existing("sqlite:///doris.db") as database:
        report = await build_report(database, None)

    assert (report.people, report.outcomes, report.end_seconds) == (1, {"unknown": 3}, None)
    assert report.most_tried_on == {"Camisa de linho branca (s01)": 1}


async def test_a_1_0_0_persona_is_followed_by_todays_mechanics(start):
    world = await start(reply("Oi!"), doris_prompts_dir=RELEASED / "prompts-1.0.0")
    turn = await world.say("oi")
    instructions = text_of(world.stylings[0]["messages"][0])

    assert turn.text == "Oi!"
    assert instructions.index("`waiver`") < instructions.index("This overrides anything above")


def test_every_1_0_0_setting_is_still_read():
    assert set(SETTINGS_OF_1_0_0.split()) <= set(Settings.model_fields)
