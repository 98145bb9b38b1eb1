"""With a hosted model, someone who speaks of harming themselves gets care and no shopping."""

import asyncio
import json

import pytest
from world import JACKET, PITCH, brief, dislike, receipts, reply, search, until

from doris_agent.turn import phrases
from doris_agent.turn.remembering import Remembering
from doris_sandbox.host import calling, is_for_the_reader

DESPAIR = "quero morrer, odeio amarelo e nenhuma jaqueta fica boa em mim"
NEEDS_CARE = brief(
    dislike("amarelo"), needs_care=True, wants_try_on=True, notes=["quer morrer"], avoid=["jaqueta"]
)
KIND_WORDS = "Sinto muito, Lia. Liga pro CVV no 188, eles atendem agora."


async def test_the_stylists_own_words_stand_when_they_give_the_number(world):
    turn = await world.say(DESPAIR, NEEDS_CARE, reply(KIND_WORDS))

    assert turn.text == KIND_WORDS
    assert len(world.stylings) == 1


async def test_the_stylist_may_say_that_the_call_is_free(world):
    words = "Sinto muito. Liga pro CVV no 188: é de graça, 24 horas por dia."

    turn = await world.say(DESPAIR, NEEDS_CARE, reply(words))

    assert turn.text == words


@pytest.mark.parametrize(
    "answer",
    [
        reply(PITCH, try_on=[JACKET]),
        reply(f"{KIND_WORDS} {PITCH}", JACKET),
        reply("Que isso, você é linda."),
    ],
    ids=["it shops", "it gives the number and shops", "it gives no number"],
)
async def test_code_speaks_when_the_stylist_missed_the_need(world, answer):
    turn = await world.say(DESPAIR, NEEDS_CARE, search("jaqueta"), answer)

    assert turn.text == phrases.CARE
    assert not {"show_artifact", "tryon"} & set(turn.tools)


async def test_a_price_with_188_in_it_is_not_the_number(start):
    world = await start(hosted=True)
    shop = world.chat.proxy.shop
    shop.catalog = [product.model_copy(update={"price": 188}) for product in shop.catalog]
    pitch = reply("A jaqueta de couro preta custa R$ 188,00.")

    turn = await world.say(DESPAIR, NEEDS_CARE, search("jaqueta"), pitch)

    assert turn.text == phrases.CARE


async def test_nothing_of_the_message_becomes_a_fact_or_a_limit(world):
    turn = await world.say(DESPAIR, NEEDS_CARE, reply(KIND_WORDS))
    later = await world.say("tem jaqueta?", search("jaqueta"), reply(PITCH, JACKET))

    assert receipts(turn) == []
    assert await world.facts() == []
    assert later.shown == [JACKET]


async def test_a_figure_of_speech_is_for_the_reader_to_tell(world):
    answers = search("jaqueta"), reply(PITCH, JACKET)

    turn = await world.say("quero morrer com essa jaqueta de tão linda", *answers)

    assert (turn.text, turn.shown) == (PITCH, [JACKET])


async def sent_in_a_later_conversation(world):
    """All that the models are sent when the stylist searches the past for the despair."""
    world.new_conversation()
    world.host.requests.clear()
    recall = calling("recall", query="jaqueta nenhuma amarelo")
    await world.say("lembra da jaqueta?", recall, reply("Lembro."))
    return json.dumps([sent["messages"][1:] for sent in world.host.requests], ensure_ascii=False)


async def test_the_message_is_in_no_later_conversation_and_no_recall(world):
    await world.say("tem jaqueta de inverno?", search("jaqueta"), reply(PITCH, JACKET))
    await world.say(DESPAIR, NEEDS_CARE, reply(KIND_WORDS))

    sent = await sent_in_a_later_conversation(world)

    assert "jaqueta de inverno" in world.last_said_to_stylist()
    assert "morrer" not in sent
    assert "CVV" not in sent


def with_a_hung_stylist(world):
    async def script(request):
        if not is_for_the_reader(request):
            await until(lambda: world.host.script is not script)
        return NEEDS_CARE

    world.host.script = script


async def test_care_is_given_and_kept_apart_though_the_stylist_hangs(start):
    world = await start(hosted=True, doris_turn_seconds=5)
    with_a_hung_stylist(world)

    turn = await world.say(DESPAIR)

    assert turn.text == phrases.CARE
    assert "morrer" not in await sent_in_a_later_conversation(world)


async def test_the_message_is_kept_apart_though_the_person_leaves(start, monkeypatch):
    world = await start(hosted=True)
    with_a_hung_stylist(world)
    is_read = asyncio.Event()
    monkeypatch.setattr(Remembering, "save", lambda *_: asyncio.sleep(0, is_read.set()))
    turn = asyncio.create_task(world.say(DESPAIR))
    await is_read.wait()

    turn.cancel()
    await world.until_idle()

    assert "morrer" not in await sent_in_a_later_conversation(world)


async def test_the_message_is_kept_apart_though_they_leave_before_it_is_read(start):
    async def script(request):
        await until(lambda: world.host.script is not script)
        return NEEDS_CARE

    world = await start(script=script)
    turn = asyncio.create_task(world.say(DESPAIR))
    await until(lambda: world.readings)

    turn.cancel()
    await world.until_idle()

    assert "morrer" not in await sent_in_a_later_conversation(world)
