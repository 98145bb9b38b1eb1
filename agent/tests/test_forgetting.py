"""What a person asks to have forgotten is gone from everywhere, and all else stays."""

import asyncio
import json
import re
from datetime import timedelta
from pathlib import Path

import pytest
from dumps import restore
from world import (
    SHIRT,
    brief,
    change,
    dislike,
    export_of,
    http_error,
    in_order,
    prompt_text,
    receipts,
    reply,
    search,
    store_turn,
    until,
)

from doris_agent.memory.conversation import Conversation
from doris_agent.message import Message, now
from doris_agent.store.erasure import expire
from doris_agent.turn import phrases
from doris_sandbox.host import calling

PREGNANCY = re.compile("gr[aá]vid|gestante", re.IGNORECASE)
TOLD = "visto 42 e tô grávida de 4 meses, até 300"
ASKS = "esquece a gravidez, por favor"


def is_for_forgetting(request):
    return request["tools"][0]["function"]["name"] == "forget"


def lines_of(request):
    return dict(re.findall(r"^(\d+)\. (.*)$", prompt_text(request), re.MULTILINE))


def listing(pattern):
    async def answer(request):
        numbers = [n for n, line in lines_of(request).items() if re.search(pattern, line)]
        return calling("forget", entries=numbers)

    return answer


async def ask_to_forget(world, forgetter, *answers, text=ASKS, words="gravidez", more=()):
    subject = change("subject", words, text, "forget")
    others = in_order(brief(subject, *more), *(answers or [reply("Sem gravidez na conversa.")]))

    async def script(request):
        return await (forgetter if is_for_forgetting(request) else others)(request)

    world.host.script = script
    return await world.say(text)


async def tell_of_the_pregnancy(world):
    facts = [change("size", "42", TOLD), change("note", "está grávida", TOLD)]
    await world.say(
        TOLD,
        brief(*facts, budget="piece", amount=300, notes=["grávida de 4 meses"]),
        search("calça gestante"),
        reply("Parabéns pela gravidez!"),
    )
    await world.say(
        "e uma camisa?", brief(), search("camisa gestante"), reply("Esta é soltinha.", SHIRT)
    )


async def exported(world):
    return json.dumps(await world.export(), ensure_ascii=False)


def on_disk():
    return b"".join(path.read_bytes() for path in Path().glob("doris.db*")).decode(errors="ignore")


@pytest.fixture
async def told(start, database_url):
    world = await start(hosted=True, database_url=database_url)
    await tell_of_the_pregnancy(world)
    return world


@pytest.mark.parametrize("where", ["the same conversation", "a new one", "one that resumed it"])
async def test_nothing_stored_or_sent_holds_the_subject_afterwards(told, where):
    if where != "the same conversation":
        told.new_conversation()
    if where == "one that resumed it":
        await told.say("voltei", brief(resumes=1), reply("Oi."))

    turn = await ask_to_forget(told, listing(PREGNANCY))
    told.host.requests.clear()
    await told.say("e agora?", brief(), calling("recall", query="camisa meses"), reply("Certo."))

    assert turn.text.startswith("Pronto, apaguei")
    assert not PREGNANCY.search(await exported(told))
    assert not PREGNANCY.search(on_disk())
    assert not PREGNANCY.search(json.dumps(told.host.requests, ensure_ascii=False))
    assert await told.facts() == ["veste 42"]
    assert "Esta é soltinha." in await exported(told)


async def test_the_rest_of_the_message_is_answered_and_its_other_facts_are_kept(told):
    text = "esquece a gravidez, odeio rosa, e me vê uma camisa"
    answers = (search("camisa"), reply("Esta.", SHIRT))

    turn = await ask_to_forget(
        told, listing(PREGNANCY), *answers, text=text, more=[dislike("rosa", text)]
    )

    assert turn.shown == [SHIRT]
    assert await told.facts() == ["veste 42", "evita rosa"]
    assert not PREGNANCY.search(await exported(told))


async def test_a_person_is_forgotten_with_the_conversations_that_were_for_them(start):
    world = await start(hosted=True)
    size = change("size", "PP", "veste PP", about="namorada Juliana")
    await world.say("minha namorada Juliana veste PP", brief(size), reply("Certo."))
    world.new_conversation()
    await world.say("um presente pra ela", brief(wearer="namorada"), reply("Certo."))
    world.new_conversation()

    await ask_to_forget(world, listing("(?i)juliana"), text="apaga minha ex", words="ex")

    assert "juliana" not in (await exported(world)).lower()


async def test_a_figure_goes_with_its_subject(told):
    await told.say("ganho 8765 por mês", brief(), reply("Certo."))

    await ask_to_forget(told, listing("8765"), text="esquece que ganho 8765", words="salário")

    states = [conversation["state"] for conversation in (await told.export())["conversations"]]
    assert [state["figures"] for state in states] == [["300.00", "42"]]


async def test_dropping_a_topic_loses_nothing(told):
    turn = await ask_to_forget(told, listing("nothing matches"), text="esquece, quero outra coisa")

    assert await told.facts() == ["veste 42", "está grávida"]
    assert TOLD in await exported(told)
    assert receipts(turn) == [phrases.NOTHING_TO_FORGET]


@pytest.mark.parametrize("failure", [http_error(500), calling("forget", entries="all of it")])
async def test_when_the_model_fails_nothing_is_deleted_and_doris_says_so(told, failure):
    async def failing(request):
        return failure

    withdrawal = change("note", "", ASKS, "forget", replaces=2)
    turn = await ask_to_forget(told, failing, reply("Já esqueci!"), more=[withdrawal])

    assert turn.text == phrases.NOT_FORGOTTEN
    assert await told.facts() == ["veste 42", "está grávida"]
    assert TOLD in await exported(told)


async def test_what_another_turn_writes_while_the_model_reads_is_forgotten_too(told):
    readings = []

    async def interrupted(request):
        readings.append(request)
        if len(readings) == 1:
            message = Message(told.conversation.user_id, "other tab", "enjoo de grávida")
            await store_turn(told.memory.database, message)
        return await listing(PREGNANCY)(request)

    await ask_to_forget(told, interrupted)

    assert not PREGNANCY.search(await exported(told))


async def test_a_turn_that_is_running_elsewhere_cannot_write_the_subject_back(told):
    may_answer = asyncio.Event()

    async def slow(request):
        await may_answer.wait()
        return await in_order(brief(notes=["grávida"]), reply("Para grávida, esta."))(request)

    told.host.script = slow
    told.host.requests.clear()
    other_tab = told.chat.proxy.open(told.conversation.user_id)
    running = asyncio.create_task(told.chat.say(other_tab, "oi"))
    await until(lambda: len(told.host.requests) == 2)

    await ask_to_forget(told, listing(PREGNANCY))
    may_answer.set()
    await running

    assert not PREGNANCY.search(await exported(told))


async def test_a_long_history_is_narrowed_and_the_receipt_says_so(start):
    world = await start(hosted=True)
    await tell_of_the_pregnancy(world)
    for number in range(150):
        message = Message("u_lia", f"c{number}", "uma conversa comprida sobre saias " * 30)
        await store_turn(world.memory.database, message)
    world.new_conversation()

    turn = await ask_to_forget(world, listing(PREGNANCY))

    assert "reli só a parte" in turn.text
    assert len([*filter(is_for_forgetting, world.host.requests)]) == 5
    assert not PREGNANCY.search(await exported(world))


@pytest.mark.parametrize("release", ["1.0.0", "1.1.0"])
async def test_a_released_conversation_can_be_resumed_and_forgotten(start, release):
    (conversation,) = restore(release)["conversation"]
    world = await start(hosted=True)
    world.new_conversation(conversation["user_id"])

    resumed = await world.say("voltei", brief(resumes=1), reply("Oi."))
    await ask_to_forget(
        world, listing("(?i)jaqueta"), reply("Certo."), text="esquece a jaqueta", words="jaqueta"
    )

    assert receipts(resumed)[0].startswith("Retomando")
    assert "jaqueta" not in on_disk().lower()
    assert "veste M" in await world.facts()


async def test_retention_takes_an_expired_turns_words_out_of_every_state(database):
    old = Message("ana", "c1", TOLD, at=now() - timedelta(days=31))
    state = Conversation(budget_set_by=TOLD, notes=("grávida de 4 meses", "traje fino"))
    await store_turn(database, old, state, brief={"notes": ["grávida de 4 meses"]})
    await store_turn(
        database, Message("ana", "c1", "traje"), state, brief={"notes": ["traje fino"]}
    )
    copy = Conversation().resuming("c1", state)
    memory = await store_turn(database, Message("ana", "c2", "voltei"), copy)

    assert await expire(database, before=now() - timedelta(days=30)) == 1

    export = await export_of(memory)
    assert not PREGNANCY.search(json.dumps(export, ensure_ascii=False))
    assert [row["state"]["notes"] for row in export["conversations"]] == [["traje fino"]] * 2


async def test_erasing_a_conversation_takes_its_words_out_of_one_that_resumed_it(told):
    first = told.conversation
    told.new_conversation()
    await told.say("voltei", brief(resumes=1), reply("Oi."))
    told.conversation = first

    for text in ("apaga esta conversa", "sim"):
        await told.say(text, brief(change("conversation", "", text, "forget")))

    assert not PREGNANCY.search(
        json.dumps((await told.export())["conversations"], ensure_ascii=False)
    )
