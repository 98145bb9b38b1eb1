"""The report, the spending caps, retention, and a conversation made into a case."""

import asyncio
import json
from datetime import timedelta

import pytest
from inline_snapshot import snapshot
from typer.testing import CliRunner
from world import JACKET, SHIRT, brief, change, dislike, http_error, reply, search

from doris_agent.cli import app
from doris_agent.message import Message, day_of, now
from doris_agent.report import build_report
from doris_agent.store.database import Database
from doris_agent.store.history import History, Lease
from doris_sandbox.cases import Scenario
from doris_sandbox.regression import case_from

BASIC = "Estou no modo básico"


async def test_the_report(start, database_url):
    world = await start(hosted=True, faults=["tryon:fatal:1"], database_url=database_url)
    for _ in range(2):
        await world.say(
            "segredo: tem jaqueta jeans?", reply("Não tem.", "s99"), reply("Só de couro.", JACKET)
        )
    await world.say("tem blazer até 100?", brief(budget="piece", amount=100), reply("Nenhum cabe."))
    for _ in range(2):
        await world.say("prova", brief(budget="lifted"), reply("Vamos.", try_on=[JACKET]))
    world.new_person()
    await world.say("oi", search("'; DROP TABLE turn; --\x1b[2J"), http_error(403))
    database, today = world.doris.services.history.database, day_of(now())
    report = await build_report(database, today)

    assert report.model_dump(
        exclude={"since", "first_word_seconds", "end_seconds", "dollars_by_day_and_model"}
    ) == snapshot(
        {
            "turns": 6,
            "people": 2,
            "not_found": {"jaqueta jeans": 2, "'; drop table turn; --[2j": 1},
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
        }
    )
    assert 0 < report.first_word_seconds.p50 <= report.end_seconds.p95
    assert report.dollars_by_day_and_model[today]["openrouter:openai/gpt-6-luna"] > 0
    assert "segredo" not in report.model_dump_json()
    assert (await build_report(database, today + timedelta(1))).turns == 0


async def test_the_report_command(start):
    await (await start()).say("tem jaqueta jeans?")
    plain, as_json, bad = [
        await asyncio.to_thread(CliRunner().invoke, app, ["report", "--since", *options])
        for options in (["7d"], ["2020-01-01", "--json"], ["ontem"])
    ]

    assert "1  jaqueta jeans" in plain.output
    assert json.loads(as_json.output)["basic_mode_because"] == {"no model is set up": 1}
    assert (bad.exit_code, "2026-12-01" in bad.output) == (2, True)


async def test_the_daily_cap_holds_across_replicas_and_an_erasure(start, database_url, capfire):
    one, other = [
        await start(hosted=True, doris_daily_cost="0.0001", database_url=database_url)
        for _ in range(2)
    ]
    first = await one.say("oi")
    await one.memory.erase()
    other.new_person()
    second = await other.say("oi")
    health = (await other.chat.agent.get("/health")).json()
    report = await build_report(other.doris.services.history.database, None)

    assert (BASIC in first.feedback, BASIC in second.feedback, other.host.requests) == (
        False,
        True,
        [],
    )
    assert health == {
        "status": "ok",
        "mode": "basic",
        "reason": "the day's spending reached DORIS_DAILY_COST",
    }
    assert report.basic_mode_because == {health["reason"]: 1}
    assert f"BASIC MODE: {health['reason']}" in [
        s["attributes"]["logfire.msg"] for s in capfire.exporter.exported_spans_as_dict()
    ]


async def test_one_persons_cap_is_theirs_alone(start):
    world = await start(hosted=True, doris_daily_cost_per_person="0.0001")
    turns = [await world.say("oi"), await world.say("oi")]
    world.new_person()

    assert [BASIC in turn.feedback for turn in (*turns, await world.say("oi"))] == [
        False,
        True,
        False,
    ]


async def test_old_turns_are_removed_at_start(start):
    async with Database.open("sqlite:///doris.db") as database:
        for days in (8, 6):
            await History(database).take(
                lease := Lease(Message("u_lia", f"c{days}", "oi", at=now() - timedelta(days)))
            )
            await History(database).begin(lease)
    world = await start(doris_retention_days=7)
    async with asyncio.timeout(60):
        while len(turns := (await world.memory.export())["turns"]) > 1:  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    assert [turn["conversation_id"] for turn in turns] == ["c6"]


async def test_a_conversation_becomes_a_case_with_the_facts_that_it_started_from(start):
    world = await start(hosted=True)
    await world.say("odeio amarelo e rosa", brief(dislike("amarelo"), dislike("rosa")))
    await world.say("rosa pode", brief(change("taste", "rosa", "rosa", "forget")))
    world.new_conversation()
    await world.say(
        "me acha uma camisa até 300",
        brief(budget="piece", amount=300),
        reply("Esta.", try_on=[SHIRT]),
    )
    await world.say(
        "visto M e amo amarelo",
        brief(change("size", "M", "M"), change("taste", "amarelo", "amo", "like")),
    )
    line = (await case_from("sqlite:///doris.db", world.conversation.id, None)).model_dump_json(
        exclude_defaults=True
    )

    assert Scenario.model_validate_json(line).id == world.conversation.id
    assert json.loads(line) | {"id": ""} == snapshot(
        {
            "id": "",
            "kind": "regression",
            "level": "subtle",
            "user": "u_lia",
            "facts": [
                {"kind": "taste", "value": "amarelo", "stance": "dislike", "quote": "amarelo"}
            ],
            "turns": [
                {
                    "say": "me acha uma camisa até 300",
                    "expect": {"tryon_one_of": ["s01"], "max_price": 300.0},
                },
                {"say": "visto M e amo amarelo", "expect": {"no_tryon": True, "no_cards": True}},
            ],
        }
    )
    with pytest.raises(ValueError, match=r"doris\.db has no conversation nope"):
        await case_from("sqlite:///doris.db", "nope", None)
