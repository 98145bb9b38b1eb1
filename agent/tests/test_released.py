"""What earlier releases stored, and the files that operators wrote for them, keep working."""

import json
from datetime import datetime

import pytest
from dumps import RELEASED, restore, restore_at
from world import (
    BLACK_DRESS,
    BLACK_SKIRT,
    DEAR_SHIRT,
    JACKET,
    MENS_POLO,
    SHIRT,
    WHITE_DRESS,
    brief,
    fence,
    receipts,
    reply,
    search,
)

from doris_agent.report import build_report
from doris_agent.settings import Settings
from doris_agent.store.database import Database
from doris_sandbox.host import text_of

JSON_COLUMNS = {"cards", "transcript", "brief", "displaced_facts", "incidents", "items"}
REWRITTEN = {"ledger", "state"}  # Migrations turn these into something else.
NOT_EXPORTED = {"user_id", "is_lasting", "started_in", "was_used_elsewhere", "version", "claims"}
OF_A_DATED_NOTE = {"day", "month"}  # Such a note is now a plan.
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


def day_of(fact):
    return fact.get("day") or fact.get("month")


def as_exported(row):
    """The row's columns that hold the same as ever."""
    same = {key: value for key, value in row.items() if key not in REWRITTEN | NOT_EXPORTED}
    for key in same.keys() & JSON_COLUMNS:
        same[key] = same[key] and json.loads(same[key])
    for key in same.keys() & {"created_at", "updated_at"}:
        same[key] = datetime.fromisoformat(f"{same[key]}+00:00").isoformat()
    return same


@pytest.mark.parametrize("release", RELEASES)
async def test_a_released_database_opens_whole_with_its_offer(start, database_url, release):
    before = restore_at(database_url, release)
    dated = [(note["value"], day_of(note)) for note in before["fact"]]
    undated = [fact for fact in before["fact"] if not day_of(fact)]
    before["fact"] = [{key: row[key] for key in row.keys() - OF_A_DATED_NOTE} for row in undated]

    world = resume(await start(database_url=database_url))

    export = await world.export()
    for table, rows in before.items():
        exported = export[f"{table}s"]
        assert len(exported) == len(rows)
        for row in map(as_exported, rows):
            assert any(row.items() <= each.items() for each in exported), row
    plans = {(plan["name"], plan["day"]) for plan in export["plans"]}
    assert plans >= {(name, day) for name, day in dated if day}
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
    assert "viagem a Lisboa; 2027-03" in world.last_said_to_reader()


@pytest.mark.parametrize("release", RELEASES)
async def test_a_released_conversation_can_be_resumed(start, database_url, release):
    restore_at(database_url, release)
    world = await start(hosted=True, database_url=database_url)

    turn = await world.say("voltei", brief(resumes=1), reply("Oi.", JACKET))

    assert receipts(turn)[0].startswith("Retomando")
    assert turn.shown == [JACKET]


async def test_a_1_3_0_list_keeps_its_marks_and_a_gift_its_wearer(start, database_url):
    restore_at(database_url, "1.3.0")
    world = await start(hosted=True, database_url=database_url)
    without_the_skirt = reply("Tirei.", list_changes=[{"id": BLACK_SKIRT, "quantity": 0}])

    await world.say("tira a saia da viagem", brief(new_plan="viagem a Lisboa"), without_the_skirt)
    world.new_conversation()
    shirts = search("polo"), reply("Olha.", MENS_POLO, SHIRT)
    for_her_father = await world.say("e o presente?", brief(new_plan="presente do pai"), *shirts)

    plans = {plan["name"]: plan for plan in (await world.export())["plans"]}
    (entry,) = plans["viagem a Lisboa"]["list"]
    assert (entry["id"], entry["quantity"], entry["bought"]) == (SHIRT, 2, 2)
    assert plans["viagem a Lisboa"]["list_total"] == "500.00"
    assert (plans["presente do pai"]["wearer"], for_her_father.shown) == ("pai", [MENS_POLO])
    assert set(await world.facts()) >= {
        "comprou 2× camisa de linho branca, por R$ 500,00",
        "tem bota marrom",
        "usa corte feminino",
    }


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
