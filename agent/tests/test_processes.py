"""Nothing is lost when a browser leaves, a process starts or ends, or replicas share a database."""

import asyncio
import socket
import sqlite3
import subprocess
import sys
from contextlib import aclosing, closing

import psutil
import pytest
from world import DEAR_SHIRT, JACKET, SHIRT, WANTS_JACKET, until, until_called

from doris_agent.turn import phrases
from doris_sandbox.servers import free_port

# Loaded before the command: it holds the first heavy import until a line comes on standard input.
HOLD_THE_IMPORTS = """
import os, sys

def hold(event, arguments):
    if event == "import" and arguments[0] in HEAVY and not os.environ.get("WAS_HELD"):
        os.environ["WAS_HELD"] = "1"
        print("held", flush=True)
        input()

HEAVY = {"fastapi", "logfire", "pydantic_ai", "sqlalchemy"}
sys.addaudithook(hold)
"""


@pytest.fixture
async def held_start(tmp_path, monkeypatch):
    """Starts `doris-agent serve`, and returns it when it is held before its heavy imports."""
    (tmp_path / "sitecustomize.py").write_text(HOLD_THE_IMPORTS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    started = []

    async def held_start(*options):
        command = [sys.executable, "-m", "doris_agent", "serve", *options]
        process = await asyncio.create_subprocess_exec(
            *command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        started.append(process)
        assert await process.stdout.readline() == b"held\n"
        return process

    yield held_start
    for process in started:
        if process.returncode is None:
            process.terminate()
        await process.wait()


def is_refused(url):
    with socket.socket() as probe:
        return probe.connect_ex((url.host, url.port)) != 0


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.processes
@pytest.mark.parametrize("workers", ["1", "2"])
async def test_a_call_made_before_the_heavy_imports_is_answered(held_start, workers):
    port = free_port()
    process = await held_start("--port", str(port), "--workers", workers)

    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    with closing(writer):
        writer.write(b"GET /health HTTP/1.1\r\nHost: doris\r\n\r\n")
        process.stdin.write(b"go on\n")
        status = await reader.readline()

    assert status == b"HTTP/1.1 200 OK\r\n"


async def test_sigterm_ends_a_start(held_start):
    process = await held_start("--port", "0")

    process.terminate()

    assert await process.wait() == 0


async def test_a_browser_that_leaves_mid_try_on(start):
    world = await start(faults=["tryon:hang:1"])
    stream = world.chat.stream(world.conversation, f"Visto M. {WANTS_JACKET}")
    async with aclosing(stream):
        await anext(stream)
        await until_called(world.conversation, "tryon")

    turn = await world.say("prova ela")

    stored = await world.export()
    first_answer = stored["turns"][0]["answer"]
    assert turn.tried_on == [JACKET]
    assert await world.facts() == ["veste M"]
    assert "R$ 940,00" in first_answer
    assert phrases.TRY_ON_LATE not in first_answer


@pytest.mark.processes
async def test_a_kill_keeps_what_the_person_said_and_frees_the_conversation(spawn, start, proxy):
    process, chat = await spawn()
    conversation = proxy.open("u_lia")
    proxy.latency = 0.2
    message = "Odeio amarelo. Me acha uma camisa de linho até 300"
    killed_turn = asyncio.create_task(chat.say(conversation, message))
    await until_called(conversation, "tryon")

    process.kill()
    await killed_turn
    proxy.latency = 0
    restarted = await start()
    turn = await restarted.chat.say(conversation, "tem camisa de linho?")

    assert turn.shown == [SHIRT]


@pytest.mark.processes
async def test_sigterm_closes_the_port_and_lets_a_turn_finish_on_one_of_two_workers(spawn, proxy):
    process, chat = await spawn(workers=2)
    conversation = proxy.open("u_lia")
    proxy.latency = 0.5
    running = asyncio.create_task(chat.say(conversation, WANTS_JACKET))
    await until_called(conversation, "tryon")

    process.terminate()
    await until(lambda: is_refused(chat.agent.base_url))
    was_still_running = not running.done()
    turn = await running

    assert was_still_running
    assert turn.ended_cleanly
    assert turn.tried_on == [JACKET]
    assert await process.wait() == 0
    with closing(sqlite3.connect("doris.db")) as database:
        assert database.execute("SELECT answer FROM turn").fetchall() == [(turn.text,)]


@pytest.mark.processes
async def test_half_sent_requests_do_not_hold_up_sigterm(spawn):
    process, chat = await spawn()
    url = chat.agent.base_url
    first_line = b"POST /v1/chat/completions HTTP/1.1\r\n"
    halves = [
        first_line + b"Host: dor",
        first_line + b"Host: doris\r\nContent-Length: 99\r\n\r\n{",
        first_line + b"Host: doris\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n",
    ]
    callers = [socket.create_connection((url.host, url.port)) for _ in halves]
    for caller, half in zip(callers, halves, strict=True):
        caller.sendall(half)
    await chat.agent.get("/health")  # By its answer, the service has read the halves too.

    process.terminate()
    await until(lambda: process.returncode is not None)

    assert process.returncode == 0
    for caller in callers:
        caller.close()


@pytest.mark.processes
async def test_workers_finish_their_turns_and_end_when_their_parent_is_killed(spawn, proxy):
    process, chat = await spawn(workers=2)
    children = psutil.Process(process.pid).children()
    conversation = proxy.open("u_lia")
    proxy.latency = 0.15
    running = asyncio.create_task(chat.say(conversation, WANTS_JACKET))
    await until_called(conversation, "tryon")

    process.kill()
    turn = await running
    await until(lambda: all(has_ended(child) for child in children))

    assert len(children) >= 2
    assert turn.tried_on == [JACKET]
    assert is_refused(chat.agent.base_url)


async def test_two_replicas_start_together_and_share_a_conversation(start, proxy, postgres_url):
    one, other = await asyncio.gather(
        start(database_url=postgres_url), start(database_url=postgres_url)
    )
    conversation = proxy.open("u_lia")

    await one.chat.say(conversation, "odeio amarelo")
    search = await other.chat.say(conversation, "tem camisa de linho?")
    try_on = await one.chat.say(conversation, "prova a segunda")

    assert search.shown == [SHIRT, DEAR_SHIRT]
    assert try_on.tried_on == [DEAR_SHIRT]
