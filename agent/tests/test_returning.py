"""A shopper who comes back finds things as they left them."""

import re

import pytest
from world import (
    DEAR_SHIRT,
    JACKET,
    SHIRT,
    STRIPED_SHIRT,
    brief,
    change,
    dislike,
    fence,
    plans_in,
    receipts,
    reply,
    search,
)

from doris_agent.message import day_of, now
from doris_sandbox.host import calling


@pytest.fixture
async def hosted(start):
    return await start(hosted=True)


async def settle_on_the_striped_shirt(world):
    await world.say(
        "camisa pro casamento de sábado", brief(), search("camisa"), reply("Esta.", SHIRT)
    )
    await world.say(
        "a noiva vetou linho, outra",
        brief(avoid=["linho"], turned_down=[1], notes=["a noiva vetou linho"]),
        search("camisa"),
        reply("Então esta.", STRIPED_SHIRT),
    )


async def test_both_runs_see_how_the_last_conversation_ended(hosted):
    await settle_on_the_striped_shirt(hosted)
    hosted.new_conversation()

    await hosted.say("qual camisa ficou?", brief(), reply("A listrada."))

    (for_the_stylist,) = plans_in(hosted.stylings[-1])
    (for_the_reader,) = plans_in(hosted.readings[-1])
    assert f"outra” → [{STRIPED_SHIRT}] Camisa de tricoline listrada R$ 175,00" in for_the_stylist
    assert "avoid linho | notes: a noiva vetou linho" in for_the_stylist
    assert f"turned down: [{SHIRT}]" in for_the_stylist
    assert "camisa de tricoline listrada" in for_the_reader
    assert not re.search("Camisa de|Então esta|s04", for_the_reader)


async def test_resuming_restores_the_ban_with_a_receipt_and_the_piece_can_be_tried_on(hosted):
    await settle_on_the_striped_shirt(hosted)
    hosted.new_conversation()

    back = await hosted.say(
        "voltei, quero provar", brief(resumes=1), reply("Vamos.", try_on=[STRIPED_SHIRT])
    )
    more = await hosted.say("e outra?", brief(), search("camisa"), reply("Olha.", DEAR_SHIRT))

    assert back.tried_on == [STRIPED_SHIRT]
    assert back.usage["model_calls"] == 2
    assert receipts(back) == [
        f"Retomando a conversa de {day_of(now()):%d/%m}",
        "Ainda valendo: sem linho",
    ]
    assert more.shown == []


async def test_a_resumed_card_is_held_to_the_budget_at_todays_price(hosted):
    limit = brief(budget="piece", amount=300)
    await hosted.say("camisa até 300", limit, search("camisa"), reply("Esta.", SHIRT))
    shop = hosted.chat.proxy.shop
    shop.catalog = [each.model_copy(update={"price": 350}) for each in shop.catalog]
    hosted.new_conversation()

    turn = await hosted.say("mostra de novo", brief(resumes=1), reply("Esta.", SHIRT))

    assert turn.shown == []


async def test_recall_gives_an_older_conversation_with_its_ending_and_its_prices(hosted):
    await settle_on_the_striped_shirt(hosted)
    for _ in range(3):
        hosted.new_conversation()
        await hosted.say("nada de roxo", brief(avoid=["roxo"]), reply("Certo."))
    hosted.new_conversation()

    turn = await hosted.say(
        "quanto era?", brief(), calling("recall", query="casamento"), reply("Custava R$ 175,00.")
    )

    assert "casamento" not in " ".join(plans_in(hosted.stylings[-1]))
    assert "a noiva vetou linho" in hosted.last_said_to_stylist()
    assert (turn.text, turn.usage["sent_back"]) == ("Custava R$ 175,00.", [])


async def test_a_purchase_with_no_card_is_found_by_one_search_and_can_be_worn(hosted):
    bought = change("bought", "jaqueta de couro preta", "comprei")
    await hosted.say("comprei aquela, chegou", brief(bought), reply("Que bom."))
    hosted.new_conversation()

    turn = await hosted.say("prova o que comprei", brief(), reply("Vamos.", try_on=[JACKET]))

    assert turn.tried_on == [JACKET]


@pytest.mark.parametrize(
    ("said", "listed"),
    [
        ("sou vegana", "evita couro (“sou vegana”)"),
        ("tenho alergia a couro", "evita couro (“tenho alergia a couro”)"),
        ("odeio couro", "evita couro"),
        ("eu odeio couro e vermelho", "evita couro"),
    ],
)
async def test_the_stylist_sees_why_something_is_avoided(hosted, said, listed):
    await hosted.say(said, brief(dislike("couro", said)), reply("Certo."))

    await hosted.say("oi")

    assert fence(hosted.stylings[-1])["memory"] == [listed]


async def test_among_200_looks_the_stylist_gets_the_one_asked_about(hosted):
    shop = hosted.chat.proxy.shop
    hers = shop.looks["u_lia"][0]
    newer = [
        hers.model_copy(update={"look_id": f"look_{n}", "description": f"Dia {n} no escritório"})
        for n in range(200)
    ]
    oldest = {"look_id": "look_old", "description": "Formatura da Bia", "created_at": "2020-01-01"}
    shop.looks["u_lia"] = [*newer, hers.model_copy(update=oldest)]
    hosted.new_person()

    turn = await hosted.say("o que achou do meu look da formatura?", reply("Lindo.", "look_old"))

    assert turn.shown == ["look_old"]
    assert fence(hosted.stylings[-1])["pictures_attached"][0] == "look_old"
    assert len(fence(hosted.stylings[-1], "found")["looks"]["newest_first"]) < 12
