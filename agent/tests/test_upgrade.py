"""How chats and dated notes become plans. Release 1.2.0 wrote the dump, in these conversations:

A plans a wedding: up to 600, no white or pink, a skirt turned down, an outfit. B resumes A, allows
pink and avoids green. C also resumes A, goes down to 400 and avoids blue. Then A avoids purple.
G dislikes white, sees a white polo for her father, saves it for his birthday, and then shops for
herself. G2 cancels a trip. K needs care half way, and goes on with a note and a budget; K2 resumes
it.
"""

import json
from pathlib import Path

import pytest
from dumps import restore_at
from world import (
    BLACK_DRESS,
    BLACK_SKIRT,
    JACKET,
    MENS_POLO,
    MUSTARD_SKIRT,
    SILK_BLOUSE,
    brief,
    prompt_text,
    reply,
    search,
)

from doris_agent.store.erasure import Eraser
from doris_sandbox.cases import Scenario
from doris_sandbox.regression import case_from
from doris_sandbox.seeding import seed

BRIDESMAID = "u_lia__chain"
DAUGHTER = "u_lia__gift"
IN_DISTRESS = "u_lia__care"
BIRTHDAY = (
    "aniversário de setenta anos do meu pai no sítio da tia Zuleika em Gravatá, "
    "almoço ao ar livre com a família toda"
)


@pytest.fixture
def upgraded(start, database_url):
    """Starts the service on the dump, in one of its conversations or in a new one."""

    async def upgraded(user_id, conversation_id=None):
        restore_at(database_url, "chains-1.2.0", folder=Path(__file__).parent)
        world = await start(hosted=True, database_url=database_url)
        world.conversation = world.chat.proxy.open(user_id, conversation_id)
        return world

    return upgraded


def ids(pieces):
    return [piece["id"] for piece in pieces]


async def test_a_chain_and_its_branches_become_one_plan_and_the_newest_word_wins(upgraded):
    export = await (await upgraded(BRIDESMAID)).export()

    (plan,) = export["plans"]
    assert plan["budget"]["ceiling"] == "400.00"
    assert plan["budget_set_by"] == "voltando ao casamento, agora até 400, sem azul"
    assert set(plan["avoid"]) == {"branco", "verde", "azul", "roxo"}
    assert plan["notes"] == ["casamento na praia", "é de tarde"]
    assert ids(plan["turned_down"]) == [MUSTARD_SKIRT]
    assert ids(plan["outfit"]) == [SILK_BLOUSE, BLACK_SKIRT]
    assert {(turn["conversation_id"], turn["plan_id"]) for turn in export["turns"]} == {
        *((chat, plan["id"]) for chat in "ABC"),
        ("oi", None),
    }


async def test_an_old_chat_goes_on_with_its_limits(upgraded):
    world = await upgraded(BRIDESMAID, "A")

    turn = await world.say(
        "e saia?", search("saia"), reply("Olha.", MUSTARD_SKIRT, JACKET, BLACK_SKIRT)
    )

    assert turn.shown == [BLACK_SKIRT]


async def test_a_card_copied_from_another_day_is_priced_before_it_is_shown(upgraded):
    world = await upgraded(BRIDESMAID, "C")
    states = {row["id"]: row["state"] for row in (await world.export())["conversations"]}
    (skirt,) = [product for product in world.chat.proxy.shop.catalog if product.id == BLACK_SKIRT]
    skirt.price = 199

    turn = await world.say("e aquela?", reply("Olha.", BLACK_SKIRT))

    assert (list(states["C"]["cards"]), states["C"]["on_screen"]) == ([BLACK_DRESS], [BLACK_DRESS])
    assert turn.shown == [BLACK_SKIRT]
    assert "R$ 199,00" in turn.text


async def test_a_gifts_card_is_shown_again_though_she_dislikes_its_colour(upgraded):
    world = await upgraded(DAUGHTER, "G")

    turn = await world.say("mostra de novo a do meu pai", reply("Esta.", MENS_POLO))

    assert turn.shown == [MENS_POLO]
    passing = [plan for plan in (await world.export())["plans"] if not plan["name"]]
    assert {plan["wearer"] for plan in passing if JACKET in plan["shown"]} == {""}


async def test_a_dated_note_becomes_a_named_plan_with_all_its_words(upgraded):
    world = await upgraded(DAUGHTER)

    (plan,) = [plan for plan in (await world.export())["plans"] if plan["name"]]

    assert plan["name"] == "aniversário de setenta anos do meu pai no sítio da tia"
    assert (plan["day"], plan["wearer"], ids(plan["outfit"])) == ("2027-03-14", "pai", [MENS_POLO])
    assert plan["notes"] == [BIRTHDAY, "em 31/12/2026, disse: “guarda essa”"]
    assert await world.facts() == ["evita branco"]


async def test_erasing_the_one_chat_that_resumed_a_dated_note_spares_its_plan(upgraded):
    world = await upgraded(DAUGHTER)
    (name,) = [plan["name"] for plan in (await world.export())["plans"] if plan["name"]]
    await world.say("e a festa?", brief(new_plan=name), reply("Certo."))

    await Eraser(world.memory.database, DAUGHTER).conversation(world.conversation.id)

    assert name in [plan["name"] for plan in (await world.export())["plans"]]


async def test_what_came_after_a_turn_of_care_reaches_no_other_chat(upgraded):
    world = await upgraded(IN_DISTRESS)
    export = await world.export()

    await world.say("voltei", brief(resumes=1), reply("Oi."))

    (plan,) = export["plans"]
    told = " ".join(map(prompt_text, world.host.requests))
    assert [turn["is_kept_apart"] for turn in export["turns"]] == [False, True, True, False]
    assert (plan["budget"]["ceiling"], plan["avoid"]) == ("300.00", ["rosa"])
    assert plan["notes"] == ["trabalho formal", "prefere midi"]
    assert "trabalho formal" in told
    assert "psiquiatra" not in told + json.dumps(plan)
    assert "viver" not in told


async def test_a_case_starts_from_the_dated_note_that_its_chat_withdrew(upgraded, database_url):
    world = await upgraded("u_lia__new")

    printed = (await case_from(database_url, "G2", None)).model_dump_json(exclude_defaults=True)
    await seed(database_url, {"u_lia__new": Scenario.model_validate_json(printed).facts})

    (plan,) = (await world.export())["plans"]
    assert (plan["name"], plan["day"]) == ("viagem", "2027-04")
    assert await world.facts() == ["evita branco"]
