"""When the models go away in the middle of a plan, basic mode keeps to it and harms nothing."""

from dataclasses import replace

import pytest
from world import (
    BLACK_TROUSERS,
    SHIRT,
    STRIPED_SHIRT,
    T_SHIRT,
    YELLOW_DRESS,
    brief,
    listing,
    receipts,
    search,
)

from doris_agent.rules.basic.lines import LINES


@pytest.fixture
async def basic(start):
    """A keyless service, in a chat where a model made a plan with a total, an outfit and a list."""
    hosted = await start(hosted=True)
    await hosted.say(
        "pra viagem, 700 no total, sem amarelo",
        brief(new_plan="viagem", budget="total", amount=700, avoid=["amarelo"]),
        search("camisa branca listrada camiseta"),
        listing("Estas.", {T_SHIRT: 2}, SHIRT, STRIPED_SHIRT, outfit=[SHIRT, STRIPED_SHIRT]),
    )
    return replace(await start(), conversation=hosted.conversation)


async def test_it_keeps_to_the_plans_limits(basic):
    dress = await basic.say("quais vestidos tem?")
    jacket = await basic.say("tem jaqueta de couro?")

    assert dress.shown
    assert YELLOW_DRESS not in dress.shown
    assert jacket.shown == []
    assert receipts(jacket) == ["Ainda valendo: até R$ 700,00 no total; sem amarelo"]


@pytest.mark.parametrize(
    "message",
    [
        "tem calça?",
        "tem camiseta até 80?",
        "sem limite",
        "tem vestido a partir de 300?",
        "não odeio mais amarelo",
        "tem camisa masculina?",
        "resolvido",
        "uma camisa pro meu pai",
        "cancelaram a viagem",
        "tira a camiseta da lista",
    ],
)
async def test_no_message_takes_anything_from_a_stored_plan(basic, message):
    (before,) = await basic.plans()

    await basic.say(message)

    (after,) = [plan for plan in await basic.plans() if plan.id == before.id]
    assert replace(after, shown=before.shown) == before


async def test_a_new_limit_holds_for_the_rest_of_the_chat_with_the_plans_others(basic):
    first = await basic.say("tem calça até 260?")
    second = await basic.say("tem calça preta?")

    assert receipts(first) == ["Até R$ 260,00", "Ainda valendo: sem amarelo"]
    assert BLACK_TROUSERS not in second.shown


@pytest.mark.parametrize(
    "message",
    [
        "o que tem na minha lista?",
        "põe a camisa de linho na lista",
        "tira a polo da lista",
        "põe no carrinho",
        "quais planos eu tenho?",
        "quanto eu gastei?",
        "quanto tá dando?",
        "o que falta comprar?",
        "me avisa se baixar",
    ],
)
async def test_asked_about_a_list_or_a_plan_it_says_that_it_cannot(basic, message):
    turn = await basic.say(message)

    assert (turn.text, turn.shown) == (LINES["no_plans"], [])


async def test_a_place_in_the_list_is_still_a_card(basic):
    turn = await basic.say("mostra a segunda da lista")

    assert turn.shown == [STRIPED_SHIRT]


async def test_asked_what_it_knows_it_does_not_leave_the_plans_out(basic):
    basic.new_conversation()

    turn = await basic.say("o que você sabe sobre mim?")

    assert turn.text.endswith(LINES["has_plans"])
