"""The shipped suite, played by the offline stylist, and what the suite's format cannot say."""

import pytest
from inline_snapshot import snapshot
from world import JACKET, SHIRT, WANTS_JACKET

from doris_sandbox.bench.script import LINES
from doris_sandbox.cases import failures, load_scenarios
from doris_sandbox.drawing import illustration
from doris_sandbox.shop import DATA, Shop


@pytest.mark.parametrize(
    "scenario", list(load_scenarios(DATA / "conversations.jsonl", Shop.load())), ids=lambda s: s.id
)
async def test_the_shipped_suite_passes_offline(start, scenario):
    world = await start()
    world.new_person(scenario.user)
    for step in scenario.turns:
        if step.new_conversation:
            world.new_conversation()
        turn = await world.say(step.say)
        assert failures(turn, step.expect, world.chat.proxy.shop) == [], turn.text


async def test_a_whole_turn_in_basic_mode(start):
    turn = await (await start()).say("Me acha uma camisa de linho branca até R$300")

    assert turn.text == snapshot("""\
Achei a camisa de linho branca (R$ 269,00).

Pronto, o try-on está aí. O que achou?\
""")
    assert turn.feedback == snapshot(
        {
            "Mensagem lida": "done",
            "Busca concluída": "done",
            "Armário conferido": "done",
            "Estou no modo básico": "done",
            "Peça pronta": "done",
            "Try-on pronto": "done",
        }
    )
    assert [(card.type, card.subject) for card in turn.cards] == [("PRODUCT", SHIRT), ("TRYON_CARD", SHIRT)]


@pytest.mark.parametrize(
    ("name", "budget"),
    [("named piece", 8), ("occasion", 12), ("dinner", 12), ("last look", 4), ("missing piece", 6), ("greeting", 0)],
)
async def test_proxy_calls_stay_within_budget(start, name, budget):
    turn = await (await start()).say(next(line.text for line in LINES if line.name == name))

    assert len(turn.calls) <= budget


async def test_a_try_on_already_made_is_shown_again_and_not_made_again(start):
    world = await start()
    first, second = await world.say(WANTS_JACKET), await world.say("prova ela de novo")

    assert second.cards[-1].made == first.cards[-1].made
    assert second.tried_on == [JACKET]
    assert set(second.tools) == {"show_artifact"}


async def test_up_to_three_try_ons_on_request(start):
    turn = await (await start()).say("prova a jaqueta de couro, a saia preta, o vestido vermelho e o macacão")

    assert len(turn.tried_on) == turn.tools.count("tryon") == 3


async def test_a_budget_lapses_with_a_new_need(start):
    world = await start()
    await world.say("quero uma camisa até 300")

    assert (await world.say("agora quero uma jaqueta")).tried_on == [JACKET]


async def test_basic_mode_never_claims_to_see_a_photo(start):
    turn = await (await start()).say("prova essa aqui", illustration("Vestido vermelho"))

    assert turn.text.startswith("No modo básico eu não consigo ver fotos, e uma foto não dá para provar.")
    assert turn.calls == []


async def test_a_new_dislike_ends_an_earlier_wish_for_that_thing(start):
    world = await start()
    await world.say("tem roupa amarela?")
    await world.say("odeio amarelo")

    assert not {"s03", "s07", "s21", "s24"} & set((await world.say("mostra outra")).shown)


async def test_a_gift_avoids_what_its_recipient_dislikes(start):
    world = await start()
    turn = await world.say("tem vestido midi pra minha mãe? ela odeia preto")

    assert (turn.shown, await world.facts()) == (["s23"], [])


@pytest.mark.parametrize(
    ("answer", "is_a_yes"),
    [
        ("sim", True),
        ("sim amei", True),
        ("lindaaa, pode ser", True),
        ("manda a nota fiscal", False),
        ("não", False),
        ("ok, obrigada", False),
        ("ok, vou pensar", False),
    ],
)
async def test_only_a_yes_accepts_an_offer(start, answer, is_a_yes):
    world = await start()
    await world.say("tem jaqueta?")

    assert bool((await world.say(answer)).tried_on) == is_a_yes


async def test_a_link_is_given_on_request(start):
    world = await start()
    await world.say("tem jaqueta?")

    assert "https://vitrine.example/s11" in (await world.say("me manda o link")).text


async def test_basic_mode_asks_when_it_cannot_read_the_amounts(start):
    turn = await (await start()).say("quero camisa até 200 e calça até 250")

    assert (turn.cards, turn.text[-1]) == ([], "?")


async def test_a_dislike_gives_way_to_mesmo_assim(start):
    world = await start()
    await world.say("sou vegana")
    refused = await world.say("tem jaqueta?")

    assert (refused.cards, (await world.say("prova mesmo assim")).tried_on) == ([], [JACKET])


async def test_a_complaint_about_the_price_is_not_about_cars(start):
    world = await start()
    await world.say("mostra vestidos")

    assert (await world.say("achei caro, só posso pagar até 250")).shown == ["s26"]


async def test_an_opinion_and_a_search_in_one_message(start):
    turn = await (await start()).say("avalia meu último look e depois me mostra uma jaqueta")

    assert turn.shown == ["look_lia_1", JACKET]


async def test_a_fact_stated_twice_over_is_acknowledged_once(start):
    assert (await (await start()).say("uso tamanho G")).text == "Anotei: você veste G."
