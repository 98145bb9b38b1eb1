"""What erasing a conversation, and retention, do to the plans; and how the export gives them."""

import json
from datetime import timedelta

import pytest
from sqlmodel import col, update
from world import BLACK_SKIRT, MUSTARD_SKIRT, SHIRT, brief, change, reply, search

from doris_agent.message import now
from doris_agent.store.erasure import Eraser, expire
from doris_agent.store.tables import TurnRow
from doris_agent.turn import phrases

SECRET = "Zuleika"
TERMS = {"budget": "piece", "amount": 600, "avoid": ["rosa"], "notes": [f"vai com a {SECRET}"]}


@pytest.fixture
async def world(start, database_url):
    return await start(hosted=True, database_url=database_url)


async def tell_the_secret(world, **fields):
    """Returns the conversation's id."""
    await world.say(
        f"vou com a {SECRET}, até 600, sem rosa. tem saia?",
        brief(**TERMS, **fields),
        search("saia"),
        reply("Olha.", MUSTARD_SKIRT),
    )
    return world.conversation.id


async def come_back(world):
    world.new_conversation()
    await world.say(
        "voltei, é traje fino",
        brief(resumes=1, notes=["traje fino"]),
        search("saia"),
        reply("Olha.", BLACK_SKIRT),
    )


async def erase(world, conversation_id):
    await Eraser(world.memory.database, world.memory.user_id).conversation(conversation_id)


async def expire_the_secret(world):
    database = world.memory.database
    its_turn = update(TurnRow).where(col(TurnRow.message).contains(SECRET))
    await database.write(its_turn.values(created_at=now() - timedelta(days=31)))
    assert await expire(database, before=now() - timedelta(days=30)) == 1


async def plans_without_the_secret(world):
    export = await world.export()
    assert SECRET not in json.dumps(export)
    return export["plans"]


async def test_a_plan_that_only_an_erased_conversation_used_goes_and_she_is_told(world):
    await world.say("tenho uma viagem", brief(new_plan="viagem"))
    world.new_conversation()
    await tell_the_secret(world, new_plan="casamento")

    question, receipt = [
        await world.say(text, brief(change("conversation", "", text, "forget")))
        for text in ("apaga esta conversa", "sim")
    ]

    assert "planos e as listas que só apareceram nela" in question.text
    assert receipt.text == phrases.ERASED["conversation"]
    assert [plan["name"] for plan in await plans_without_the_secret(world)] == ["viagem"]


async def test_plans_that_no_turn_was_on_go_with_the_conversation_that_started_them(world):
    others = [{"name": f"festa da {SECRET}"}, {"name": "viagem", "notes": [f"com a {SECRET}"]}]
    await world.say("tenho dois planos", brief(other_plans=others))
    first = world.conversation.id
    world.new_conversation()
    await world.say("e a viagem?", brief(new_plan="viagem"))

    await erase(world, first)

    assert [plan["name"] for plan in await plans_without_the_secret(world)] == ["viagem"]


async def test_a_shared_plan_loses_an_erased_conversations_words_and_goes_with_the_last(world):
    first = await tell_the_secret(world, new_plan="casamento")
    await come_back(world)

    await erase(world, first)
    (plan,) = await plans_without_the_secret(world)
    await erase(world, world.conversation.id)

    assert (plan["name"], plan["budget"]["ceiling"]) == ("casamento", "600.00")
    assert (plan["avoid"], plan["notes"], plan["shown"]) == (
        ["rosa"],
        ["traje fino"],
        [BLACK_SKIRT],
    )
    assert (await world.export())["plans"] == []


async def test_the_words_behind_a_budget_also_leave_a_plan_that_took_it_over(world):
    first = await tell_the_secret(world, new_plan="casamento")
    await come_back(world)
    await world.say("agora pra viagem", brief(new_plan="viagem"))

    await erase(world, first)

    plans = await plans_without_the_secret(world)
    assert [plan["budget"]["ceiling"] for plan in plans] == ["600.00"] * 2


async def test_a_note_goes_with_its_conversation_even_after_the_briefs_were_cleared(world):
    first = await tell_the_secret(world, new_plan="casamento")
    await come_back(world)
    await world.memory.database.write(update(TurnRow).values(brief=None))

    await erase(world, first)

    assert [plan["notes"] for plan in await plans_without_the_secret(world)] == [["traje fino"]]


async def test_retention_takes_a_plan_with_no_name_or_list_along_with_its_last_turn(world):
    await tell_the_secret(world)

    await expire_the_secret(world)

    assert await plans_without_the_secret(world) == []


async def test_retention_takes_an_expired_turns_words_and_cards_out_of_what_stays(world):
    await tell_the_secret(world)
    await world.say("outra", brief(notes=["traje fino"]), search("saia"), reply("É.", BLACK_SKIRT))

    await expire_the_secret(world)

    (plan,) = await plans_without_the_secret(world)
    assert (plan["notes"], plan["avoid"]) == (["traje fino"], [])
    (conversation,) = (await world.export())["conversations"]
    assert plan["shown"] == list(conversation["state"]["cards"]) == [BLACK_SKIRT]


async def test_a_named_plan_outlasts_retention_and_the_erasure_of_a_later_chat(world):
    await tell_the_secret(world, new_plan="casamento")
    await expire_the_secret(world)
    await come_back(world)

    await erase(world, world.conversation.id)

    (plan,) = await plans_without_the_secret(world)
    assert (plan["name"], plan["avoid"], plan["notes"]) == ("casamento", ["rosa"], [])
    assert plan["budget"]["ceiling"] == "600.00"


async def test_the_export_gives_a_list_with_its_quantities_marks_and_sums(world):
    await world.say(
        "põe duas camisas na lista da viagem",
        brief(new_plan="viagem", plan_day="2027-03"),
        search("camisa de linho"),
        reply("Pus.", SHIRT, list_changes=[{"id": SHIRT, "quantity": 2}]),
    )
    bought = change("bought", "camisa", "comprei uma", cards=[1], quantity=1, paid=250)
    await world.say("comprei uma, por 250", brief(bought))

    export = await world.export()

    (plan,) = export["plans"]
    (entry,) = plan["list"]
    assert (plan["name"], plan["day"]) == ("viagem", "2027-03")
    assert (entry["id"], entry["quantity"], entry["bought"]) == (SHIRT, 2, 1)
    assert (entry["paid"], plan["still_to_pay"], plan["list_total"]) == (
        "250.00",
        "269.00",
        "519.00",
    )
    assert [row["plan_id"] for row in export["conversations"]] == [plan["id"]]
