"""The spending caps, retention, and a conversation made into a case."""

import asyncio
import json
from datetime import timedelta

import pytest
from inline_snapshot import snapshot
from world import SHIRT, brief, change, dislike, reply, store_turn

from doris_agent.message import Message, now
from doris_agent.report import build_report
from doris_agent.store.database import Database
from doris_agent.store.erasure import Eraser
from doris_sandbox.cases import Scenario
from doris_sandbox.regression import case_from

BASIC = "Estou no modo básico"
CAP_REACHED = "the day's spending reached DORIS_DAILY_COST"


async def test_the_daily_cap_holds_across_replicas_and_an_erasure(start, database_url, capfire):
    capped = {"hosted": True, "doris_daily_cost": "0.0001", "database_url": database_url}
    one = await start(**capped)
    other = await start(**capped)

    first = await one.say("oi")
    await Eraser(one.memory.database, one.memory.user_id).everything()
    other.new_person()
    second = await other.say("oi")

    health = await other.chat.agent.get("/health")
    async with Database.open(database_url) as database:
        report = await build_report(database, None)
    spans = capfire.exporter.exported_spans_as_dict()
    assert BASIC not in first.feedback
    assert BASIC in second.feedback
    assert other.host.requests == []
    assert health.json() == {"status": "ok", "mode": "basic", "reason": CAP_REACHED}
    assert report.basic_mode_because == {CAP_REACHED: 1}
    assert f"BASIC MODE: {CAP_REACHED}" in [span["attributes"]["logfire.msg"] for span in spans]


async def test_one_persons_cap_is_theirs_alone(start):
    world = await start(hosted=True, doris_daily_cost_per_person="0.0001")

    under_the_cap = await world.say("oi")
    over_the_cap = await world.say("oi")
    world.new_person()
    someone_elses = await world.say("oi")

    assert BASIC not in under_the_cap.feedback
    assert BASIC in over_the_cap.feedback
    assert BASIC not in someone_elses.feedback


async def test_old_turns_are_removed_at_start(start):
    async with Database.open("sqlite:///doris.db") as database:
        for days in (8, 6):
            message = Message("u_lia", f"c{days}", "oi", at=now() - timedelta(days))
            await store_turn(database, message)

    world = await start(doris_retention_days=7)

    async def conversations_left():
        stored = await world.export()
        return [turn["conversation_id"] for turn in stored["turns"]]

    async with asyncio.timeout(60):
        while "c8" in await conversations_left():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    assert await conversations_left() == ["c6"]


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

    case = await case_from("sqlite:///doris.db", world.conversation.id, None)

    line = case.model_dump_json(exclude_defaults=True)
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
