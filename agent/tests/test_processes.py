"""Nothing is lost when a browser leaves, a process is stopped or killed, or replicas share a database."""

import asyncio
import sqlite3
from contextlib import aclosing, closing

import pytest
from world import JACKET, SHIRT, WANTS_JACKET, until_called

from doris_agent.turn import phrases


async def test_a_browser_that_leaves_mid_try_on(start):
    world = await start(faults=["tryon:hang:1"])
    async with aclosing(
        world.chat.stream(world.conversation, f"Visto M. {WANTS_JACKET}")
    ) as events:
        await anext(events)
        await until_called(world.conversation, "tryon")
    turn = await world.say("prova ela")
    first = (await world.memory.export())["turns"][0]

    assert turn.tried_on == [JACKET]
    assert await world.facts() == ["veste M"]
    assert "R$ 940,00" in first["answer"]
    assert phrases.TRY_ON_LATE not in first["answer"]


@pytest.mark.processes
async def test_a_kill_keeps_what_the_person_said_and_frees_the_conversation(spawn, start, proxy):
    process, chat = await spawn()
    conversation, proxy.latency = proxy.open("u_lia"), 0.2
    turn = asyncio.create_task(
        chat.say(conversation, "Odeio amarelo. Me acha uma camisa de linho até 300")
    )
    await until_called(conversation, "tryon")
    process.kill()
    await turn
    chat, proxy.latency = (await start()).chat, 0

    assert (await chat.say(conversation, "tem camisa de linho?")).shown == [SHIRT]


@pytest.mark.processes
async def test_sigterm_lets_a_running_turn_finish_on_one_of_two_workers(spawn, proxy):
    process, chat = await spawn(workers=2)
    conversation, proxy.latency = proxy.open("u_lia"), 0.15
    turn = asyncio.create_task(chat.say(conversation, WANTS_JACKET))
    await until_called(conversation, "tryon")
    process.terminate()
    await asyncio.gather(turn, process.wait())

    assert (turn.result().tried_on, turn.result().ended_cleanly, process.returncode) == (
        [JACKET],
        True,
        0,
    )
    with closing(sqlite3.connect("doris.db")) as database:
        assert database.execute("SELECT answer FROM turn").fetchall() == [(turn.result().text,)]


async def test_two_replicas_start_together_and_share_a_conversation(start, proxy, postgres_url):
    one, other = [
        world.chat
        for world in await asyncio.gather(*(start(database_url=postgres_url) for _ in range(2)))
    ]
    conversation = proxy.open("u_lia")
    await one.say(conversation, "odeio amarelo")
    shown = (await other.say(conversation, "tem camisa de linho?")).shown

    assert shown == [SHIRT, "s02"]
    assert (await one.say(conversation, "prova a segunda")).tried_on == ["s02"]
