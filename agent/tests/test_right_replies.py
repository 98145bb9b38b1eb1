"""A right reply stands, and the stylist is given what it needs to sound like a person."""

import asyncio

import pytest
from world import (
    BLACK_SKIRT,
    BLACK_TROUSERS,
    DEAR_SHIRT,
    JACKET,
    MENS_POLO,
    PITCH,
    SHIRT,
    STRIPED_SHIRT,
    WANTS_JACKET,
    brief,
    fence,
    in_order,
    pictures_in,
    reply,
    search,
)

from doris_agent.turn.remembering import Remembering
from doris_sandbox.host import Answer, calling, is_for_the_reader

WANTS_A_TRY_ON = brief(wants_try_on=True)


def all_at_once(*answers):
    """One response that makes all of these calls."""
    return Answer([call for answer in answers for call in answer.calls], finish_reason="tool_calls")


async def test_a_try_on_left_out_for_a_reason_is_not_sent_back(world):
    text = "Não tenho de camurça, só a de couro."
    answers = search("jaqueta"), reply(text, JACKET, skipped="substituto")

    turn = await world.say("quero uma jaqueta de camurça", WANTS_A_TRY_ON, *answers)

    assert (turn.text, turn.shown, turn.tried_on) == (text, [JACKET], [])
    assert len(world.stylings) == len(answers)


async def test_a_reason_does_not_let_a_refused_card_through(world):
    limit = brief(budget="piece", amount=300)
    answers = search("jaqueta"), reply(PITCH, JACKET, skipped="passa do limite")

    turn = await world.say("jaqueta até 300", limit, *answers)

    assert turn.cards == []


@pytest.mark.parametrize("written", [f"<{JACKET}>", f" {JACKET}", f"id: {JACKET.upper()}"])
async def test_an_id_with_something_around_it_is_taken(start, written):
    world = await start(WANTS_A_TRY_ON, reply(PITCH, try_on=[written]))

    turn = await world.say(WANTS_JACKET)

    assert turn.tried_on == [JACKET]
    assert len(world.stylings) == 1


@pytest.mark.parametrize(
    "second",
    [reply(f"{PITCH} Vai bem.", try_on=[JACKET]), reply("Prefiro a saia. Olha.", BLACK_SKIRT)],
    ids=["the same", "another"],
)
async def test_two_replies_in_one_response_are_one_answer(start, second):
    first = reply(f"{PITCH} Vai bem.", try_on=[JACKET])
    world = await start(WANTS_A_TRY_ON, search("jaqueta saia"), all_at_once(first, second))

    turn = await world.say(WANTS_JACKET)

    assert turn.text == f"{PITCH} Vai bem."
    assert (turn.shown, turn.tools.count("tryon")) == ([JACKET], 1)
    assert len(world.stylings) == 2


async def test_a_sound_second_reply_in_the_response_stands_in_for_a_refused_first(start):
    both = all_at_once(reply("Olha a alfaiate. É linda.", DEAR_SHIRT), reply("Olha esta.", SHIRT))
    world = await start(brief(budget="piece", amount=300), both)

    turn = await world.say("tem camisa de linho até 300?")

    assert (turn.text, turn.shown) == ("Olha esta.", [SHIRT])


async def test_a_gift_is_shown_again_after_the_talk_has_moved_on(world):
    for_him = brief(wearer="marido", cut="masculino")
    await world.say("polo pro meu marido", for_him, search("polo"), reply("Olha.", MENS_POLO))
    await world.say("e pra mim?", brief(wearer="eu"), search("saia"), reply("Esta.", BLACK_SKIRT))
    world.host.requests.clear()

    turn = await world.say("mostra de novo aquela polo", reply("Aqui está.", MENS_POLO))

    assert (turn.text, turn.shown) == ("Aqui está.", [MENS_POLO])
    assert len(world.stylings) == 1


async def test_a_whole_look_is_tried_on_piece_by_piece_at_the_same_time(world):
    look = [STRIPED_SHIRT, BLACK_TROUSERS, JACKET]
    answers = search("camisa calça jaqueta"), reply("Vamos ver.", try_on=look, outfit=look)
    world.chat.proxy.latency = 0.03

    turn = await world.say("prova um look inteiro", brief(try_ons=3, wants_try_on=True), *answers)

    try_ons = [call for call in turn.calls if call.tool == "tryon"]
    assert [card.type for card in turn.cards] == 3 * ["PRODUCT"] + 3 * ["TRYON_CARD"]
    assert turn.tried_on == look
    assert max(call.started for call in try_ons) < min(call.ended for call in try_ons)


async def test_a_piece_that_is_turned_down_gives_way_to_a_tried_on_replacement(world):
    first = search("camisa"), reply("Esta.", try_on=[SHIRT])
    await world.say("me acha uma camisa", WANTS_A_TRY_ON, *first)
    turned_down = brief(turned_down=[1], wants_try_on=True)
    answers = (
        search("camisa"),
        reply("Ela.", try_on=[SHIRT]),
        reply("E esta?", try_on=[STRIPED_SHIRT]),
    )

    turn = await world.say("não gostei", turned_down, *answers)

    assert (turn.text, turn.shown, turn.tried_on) == ("E esta?", [STRIPED_SHIRT], [STRIPED_SHIRT])


@pytest.mark.parametrize("calls", [[], [calling("get_looks")]], ids=["on the guess", "by a tool"])
async def test_asked_how_it_turned_out_the_stylist_gets_that_try_ons_picture(start, calls):
    world = await start(hosted=True)
    tried = await world.say(WANTS_JACKET, WANTS_A_TRY_ON, reply(PITCH, try_on=[JACKET]))
    (look_id,) = [call.data["look_id"] for call in tried.calls if call.tool == "tryon"]

    turn = await world.say("como ficou?", *calls, reply("O comprimento ficou ótimo."))

    assert fence(world.stylings[-1])["pictures_attached"] == [look_id]
    assert pictures_in(world.stylings[-1])
    assert "tryon" not in turn.tools


async def test_a_looks_picture_is_sent_once_in_a_run(start):
    world = await start(hosted=True)
    await world.say(WANTS_JACKET, WANTS_A_TRY_ON, reply(PITCH, try_on=[JACKET]))

    await world.say("como ficou?", calling("get_looks"), reply("Ótima."))

    assert len(pictures_in(world.stylings[-1])) == 1


async def test_after_two_try_ons_the_picture_is_the_last_ones(start):
    world = await start(hosted=True)
    await world.say(WANTS_JACKET, WANTS_A_TRY_ON, reply(PITCH, try_on=[JACKET]))
    skirt = await world.say("prova a saia", WANTS_A_TRY_ON, reply("Já.", try_on=[BLACK_SKIRT]))
    (look_id,) = [call.data["look_id"] for call in skirt.calls if call.tool == "tryon"]

    await world.say("como ficou?", reply("O comprimento ficou ótimo."))

    assert fence(world.stylings[-1])["pictures_attached"][-1] == look_id


async def test_the_stylist_sees_the_name_and_openings_that_it_used_lately(start):
    world = await start(hosted=True)
    await world.say("tem jaqueta?", reply("Vai de couro, Lia. Quer provar ela?", JACKET))

    await world.say("e saia?", reply("Tenho uma."))
    soon_after = fence(world.stylings[-1])["used_lately"]
    for _ in range(3):
        await world.say("e saia?", reply("Tenho uma."))
    much_later = fence(world.stylings[-1])["used_lately"]

    assert soon_after == ["Lia", "Vai de", "Quer provar"]
    assert much_later == ["Tenho uma."]


@pytest.mark.parametrize("placeholder", ["n/a", "none", "-"])
async def test_a_placeholder_is_no_reason_to_skip_a_try_on(start, placeholder):
    answers = reply("Vou provar.", JACKET, skipped=placeholder), reply(PITCH, try_on=[JACKET])
    world = await start(WANTS_A_TRY_ON, *answers)

    turn = await world.say(WANTS_JACKET)

    assert turn.tried_on == [JACKET]


async def test_two_replies_in_one_response_are_not_mixed(start, monkeypatch):
    is_decided = asyncio.Event()
    monkeypatch.setattr(Remembering, "save", lambda *_: asyncio.sleep(0, is_decided.set()))
    first = reply("A jaqueta é linda. Vai bem. Custa R$ 7,77.", JACKET)
    both = all_at_once(first, reply("Prefiro a saia.", BLACK_SKIRT))
    answer = in_order(both, reply(PITCH, JACKET))

    async def script(request):
        if not is_for_the_reader(request):  # So the brief is in, and the first reply streams.
            await is_decided.wait()
        return await answer(request)

    world = await start(script=script)

    turn = await world.say("tem jaqueta e saia?")

    assert ("jaqueta" in turn.text) == (JACKET in turn.shown)
