"""`doris-agent report`: what it counts, what it withholds, and what it costs the database."""

import asyncio
import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from inline_snapshot import snapshot
from sqlmodel import insert
from typer.testing import CliRunner
from world import JACKET, brief, http_error, reply, search

from doris_agent.cli import app
from doris_agent.message import day_of, now
from doris_agent.report import build_report
from doris_agent.report.privacy import PEOPLE_FOR_A_COMMON_SEARCH
from doris_agent.store.database import Database
from doris_agent.store.statistics import Statistics
from doris_agent.store.tables import TurnRow

VARYING = {"since", "first_word_seconds", "end_seconds", "dollars_by_day_and_model"}


def stored_turn(*incidents, **columns):
    usual = {"conversation_id": "c1", "user_id": "ana", "created_at": now(), "message": "oi"}
    row = TurnRow(**usual | columns, incidents=json.dumps(incidents))
    return row.model_dump(exclude={"id"})


async def store(database, turns):
    await database.transaction(lambda session: session.exec(insert(TurnRow), params=turns))


async def run_report(*options):
    return await asyncio.to_thread(CliRunner().invoke, app, ["report", *options])


async def test_the_report_counts_what_happened_in_real_turns(start, database_url):
    world = await start(hosted=True, faults=["tryon:fatal:1"], database_url=database_url)
    unknown_id = reply("Não tem.", "s99")
    for _ in range(2):
        await world.say("tem jaqueta jeans?", unknown_id, reply("Só de couro.", JACKET))
    await world.say("tem blazer até 100?", brief(budget="piece", amount=100), reply("Nenhum cabe."))
    for _ in range(2):
        await world.say("prova", brief(budget="lifted"), reply("Vamos.", try_on=[JACKET]))
    world.new_person()
    await world.say("oi", search("xilofone"), http_error(403))
    today = day_of(now())

    async with Database.open(database_url) as database:
        report = await build_report(database, today)

    assert report.model_dump(exclude=VARYING) == snapshot(
        {
            "turns": 6,
            "people": 2,
            "not_found": {"jaqueta jeans": 2, "(other)": 1},
            "not_affordable": {"blazer": 1},
            "most_shown": {"Jaqueta de couro preta (s11)": 4},
            "most_tried_on": {"Jaqueta de couro preta (s11)": 1},
            "outcomes": {"openrouter:openai/gpt-6-luna": 5, "offline": 1},
            "basic_mode_because": {"blocked the message (HTTP 403)": 1},
            "tool_failures": {"tryon": 1},
            "host_failures": {
                "openrouter:openai/gpt-6-luna: blocked the message (HTTP 403)": 1,
                "openrouter:google/gemini-3.8-flash: blocked the message (HTTP 403)": 1,
            },
            "replies_sent_back": {"unknown id": 2},
            "share_of_turns_sent_back": 2 / 6,
            "share_of_turns_sent_back_by_reason": {"unknown id": 2 / 6},
        }
    )
    assert 0 < report.first_word_seconds.p50 <= report.end_seconds.p95
    assert report.dollars_by_day_and_model[today]["openrouter:openai/gpt-6-luna"] > 0


async def test_the_command_prints_text_or_json_and_refuses_a_bad_day(start):
    world = await start()
    await world.say("tem jaqueta jeans?")

    as_text = await run_report("--since", "7d")
    as_json = await run_report("--since", "2020-01-01", "--json")
    refused = await run_report("--since", "ontem")

    assert "1  jaqueta jeans" in as_text.output
    assert json.loads(as_json.output)["basic_mode_because"] == {"no model is set up": 1}
    assert refused.exit_code == 2
    assert "2026-12-01" in refused.output


async def test_send_backs_are_counted_by_reason_with_their_share_of_turns(database):
    unknown_id = ("sent back", "unknown id")
    no_try_on = ("sent back", "no try-on")
    sent_back = [stored_turn(unknown_id, unknown_id, no_try_on), stored_turn(unknown_id)]
    await store(database, sent_back + [stored_turn()] * 6)

    report = await build_report(database, None)

    assert report.replies_sent_back == {"unknown id": 3, "no try-on": 1}
    assert report.share_of_turns_sent_back_by_reason == {"unknown id": 2 / 8, "no try-on": 1 / 8}
    assert "Replies sent back, in 25.0% of turns" in report.as_text()
    assert "1  no try-on (12.5% of turns)" in report.as_text()


async def test_nothing_personal_reaches_the_output(database):
    own_piece = {"item": {"id": "g1", "kind": "owned", "name": "Blusa da Marisa"}}
    turn = stored_turn(
        ("not found", "presente para marisa"),
        ("not found", "vestido preto para o enterro de marisa"),
        ("not affordable", "marisa 11 98765-4321"),
        ("sent back", "disliked: o que a Marisa usava"),
        ("sent back", "Marisa"),
        ("a kind of a later release", "Marisa"),
        user_id="marisa",
        conversation_id="marisa",
        message="Sou a Marisa",
        answer="Oi, Marisa",
        cards=json.dumps([own_piece]),
    )
    await store(database, [turn] * 10)

    report = await build_report(database, None)

    assert "marisa" not in (report.as_text() + report.model_dump_json()).lower()
    assert report.not_found == {"(other)": 10, "vestido preto": 10}
    assert report.replies_sent_back == {"disliked": 10, "(other)": 10}


async def test_a_search_outside_the_vocabulary_shows_once_many_people_have_made_it(database):
    missed = ("not found", "xilofone\x1b[2J")
    people = [f"person {number}" for number in range(PEOPLE_FOR_A_COMMON_SEARCH)]
    await store(database, [stored_turn(missed, user_id=person) for person in people])

    report = await build_report(database, None)

    assert f"{len(people)}  xilofone[2J" in report.as_text()


async def test_each_turn_of_the_period_counts_once_however_many_reads_it_takes(database):
    old = stored_turn(created_at=now() - timedelta(days=9), seconds=99)
    recent = [stored_turn(seconds=number / 100) for number in range(1, 2001)]
    await store(database, [old, *recent[:500], old, *recent[500:]])
    today = day_of(now())

    this_week = await build_report(database, today - timedelta(days=7))
    tomorrow = await build_report(database, today + timedelta(days=1))

    assert this_week.turns == 2000
    assert dict(this_week.end_seconds) == {"p50": 10, "p95": 19}
    assert tomorrow.turns == 0


async def test_sqlites_log_can_be_emptied_while_a_report_is_under_way():
    async with Database.open("sqlite:///doris.db") as database:
        await store(database, [stored_turn()] * 2500)
        turns = Statistics(database, since=None).turns()
        await anext(turns)

        with closing(sqlite3.connect("doris.db", timeout=0)) as service:
            service.execute("PRAGMA wal_checkpoint(TRUNCATE)")

        assert Path("doris.db-wal").stat().st_size == 0  # noqa: ASYNC240
        assert len([turn async for turn in turns]) == 2499
