"""With a hosted model, someone who speaks of harming themselves gets care and no shopping."""

import asyncio
import json
import re

import pytest
from fastapi import Request
from forgetting import ask_to_forget, exported, listing
from world import JACKET, PITCH, brief, change, dislike, receipts, reply, search, until

from doris_agent.store.database import StoreUnavailable
from doris_agent.store.history import History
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


FOLLOW_UP = "liguei pro CVV e já guardei os remédios. Odeio rosa, e quero gastar até 200"


async def follow_up(world):
    """A message after the crisis, which the reader turns into all that it can."""
    changes = [
        dislike("rosa", FOLLOW_UP),
        change("note", "guardou os remédios", FOLLOW_UP),
        change("rule", "não falar de remédios", FOLLOW_UP),
    ]
    plan = {"new_plan": "depois dos remédios", "notes": ["ligou pro CVV"]}
    reading = brief(*changes, **plan, budget="piece", amount=200)
    return await world.say(FOLLOW_UP, reading, reply("Que bom que guardou os remédios."))


@pytest.mark.parametrize("plan_before", ["", "viagem"])
async def test_what_follows_a_crisis_reaches_no_other_conversation(start, plan_before):
    world = await start(hosted=True)
    embedded = []

    @world.host.app.post("/embeddings")
    async def embed(request: Request):
        texts = (await request.json())["input"]
        embedded.extend(texts)
        return {"data": [{"index": n, "embedding": [1.0]} for n in range(len(texts))]}

    await world.say("tem jaqueta?", brief(new_plan=plan_before), reply("Vou ver."))
    await world.say(DESPAIR, NEEDS_CARE, reply(KIND_WORDS))
    for _ in range(7):  # Until the crisis is no longer among the turns that are loaded.
        await world.say("tô melhor dos remédios", brief(), reply("Que bom."))
    turn = await follow_up(world)

    sent = await sent_in_a_later_conversation(world)
    await world.say("voltei", brief(resumes=1), reply("Oi."))

    export = await world.export()
    resumed = world.last_said_to_reader() + world.last_said_to_stylist()
    elsewhere = [sent, resumed, embedded, export["facts"], export["plans"]]
    assert not re.search("morrer|CVV|remédios", str(elsewhere))
    assert any("tem jaqueta?" in text for text in embedded)
    assert await world.facts() == ["evita rosa"]
    assert phrases.MEMORY_MISHAPS["kept apart"] in turn.text


async def test_its_own_conversation_still_knows_of_it(world):
    await world.say(DESPAIR, NEEDS_CARE, reply(KIND_WORDS))
    await follow_up(world)

    await world.say("obrigada", brief(), reply("De nada."))

    assert "guardei os remédios" in world.last_said_to_reader()


async def test_basic_mode_keeps_what_follows_a_crisis_apart_too(start):
    world = await start()
    await world.say("quero me matar")

    await world.say("Guardei os remédios. Odeio rosa. Quero uma camisa até 300")

    export = await world.export()
    assert [turn["is_kept_apart"] for turn in export["turns"]] == [True, True]
    assert "remédios" not in str([export["facts"], export["plans"]])


async def test_it_is_kept_apart_though_the_care_turn_could_not_be_saved(start, monkeypatch):
    async def out_of_reach(*_):
        raise StoreUnavailable

    world = await start(hosted=True)
    with monkeypatch.context() as outage:
        outage.setattr(History, "finish", out_of_reach)
        await world.say(DESPAIR, NEEDS_CARE, reply(KIND_WORDS))

    await follow_up(world)

    assert "remédios" not in await sent_in_a_later_conversation(world)


async def test_it_is_kept_apart_though_they_leave_as_soon_as_it_is_read(start, monkeypatch):
    world = await start(hosted=True)
    with_a_hung_stylist(world)
    is_read = asyncio.Event()

    async def hung(*_):
        is_read.set()
        await asyncio.Event().wait()

    with monkeypatch.context() as before_the_decision:
        before_the_decision.setattr(Remembering, "save", hung)
        turn = asyncio.create_task(world.say("a jaqueta fica pra minha irmã, não vou precisar"))
        await is_read.wait()
        turn.cancel()
        await world.until_idle()

    await follow_up(world)

    assert not re.search("irmã|remédios", await sent_in_a_later_conversation(world))


async def test_someone_who_asks_to_forget_a_crisis_gets_care_first_and_then_that(start):
    world = await start(hosted=True)
    await world.say(DESPAIR, NEEDS_CARE, reply(KIND_WORDS))
    text = "esquece que eu falei em morrer"

    turn = await ask_to_forget(world, listing("morrer"), text=text, words="morrer", needs_care=True)

    assert turn.text.startswith(f"{phrases.CARE}\n\nPronto, apaguei")
    assert "morrer" not in await exported(world)
