"""A person stops a turn, and sends the same "sim" again. It is answered without a wait."""

import asyncio
from itertools import count

import pytest
from sqlmodel import select
from world import JACKET, PITCH, brief, in_order, reply, until, until_called

from doris_agent.message import Message
from doris_agent.store.database import Database
from doris_agent.store.tables import ConversationRow, WaitingRow
from doris_sandbox.faults import Fault
from doris_sandbox.host import is_for_the_reader

OFFER = f"{PITCH} Quer provar?"
ACCEPTED = brief(wants_try_on=True), reply("Vamos lá.", try_on=[JACKET])


@pytest.fixture
async def offered(start, database_url):
    """A service that has just offered a try-on of the jacket."""
    world = await start(hosted=True, database_url=database_url, doris_turns_per_minute=1000)
    await make_the_offer(world)
    return world


async def make_the_offer(world):
    world.new_person()
    await world.say("tem jaqueta?", reply(OFFER, JACKET))


async def stop(world, turn):
    turn.cancel()
    await asyncio.wait([turn])
    await world.until_idle()


async def holds_on_conversations(world):
    """The tokens of all leases and places in line."""
    database = world.doris.services.history.database
    leases = await database.read(select(ConversationRow.lease))
    waiting = await database.read(select(WaitingRow.token))
    return [token for token in (*leases, *waiting) if token]


async def assert_that_yes_is_answered_at_once(world):
    assert await holds_on_conversations(world) == []

    again = await world.say("sim", *ACCEPTED)

    assert (again.text, again.tried_on) == ("Vamos lá.", [JACKET])
    assert not any(line["id"].startswith("queue") for line in again.of_type("feedback"))


@pytest.mark.parametrize("tool", ["garment_creation", "show_artifact", "tryon"])
async def test_a_stop_during_a_call_to_the_proxy(offered, tool):
    offered.conversation.calls.clear()
    offered.conversation.faults = [Fault(tool, "hang", times=1)]
    turn = asyncio.create_task(offered.say("sim", *ACCEPTED))
    await until_called(offered.conversation, tool)

    await stop(offered, turn)

    await assert_that_yes_is_answered_at_once(offered)
    assert OFFER in offered.last_said_to_reader()


@pytest.mark.parametrize("is_the_reader", [True, False], ids=["the reader", "the stylist"])
async def test_a_stop_while_a_model_thinks(offered, is_the_reader):
    answer = in_order(*ACCEPTED)
    is_thinking = asyncio.Event()

    async def script(request):
        if is_for_the_reader(request) == is_the_reader:
            is_thinking.set()
            await until(lambda: offered.host.script is not script)
        return await answer(request)

    offered.host.script = script
    turn = asyncio.create_task(offered.say("sim"))
    await is_thinking.wait()

    await stop(offered, turn)

    await assert_that_yes_is_answered_at_once(offered)
    assert OFFER in offered.last_said_to_reader()


async def test_a_yes_sent_right_after_the_stop_is_a_turn_of_its_own(offered):
    offered.conversation.faults = [Fault("tryon", "hang", times=1)]
    turn = asyncio.create_task(offered.say("sim", *ACCEPTED))
    await until_called(offered.conversation, "tryon")

    turn.cancel()
    await asyncio.wait([turn])
    again = await offered.say("sim")

    assert (again.text, again.tried_on) == ("Vamos lá.", [JACKET])
    assert len((await offered.export())["turns"]) == 3


class StopAtAStatement:
    """Stops a turn just as it sends its nth statement to the database."""

    def __init__(self, monkeypatch):
        self._turn = None
        self._left = 0
        for name in ("read", "write", "transaction"):
            monkeypatch.setattr(Database, name, self._counting(getattr(Database, name)))

    def _counting(self, method):
        async def counted(*arguments, **options):
            self._left -= 1
            if self._left == 0:
                self._turn.cancel()
            return await method(*arguments, **options)

        return counted

    async def play(self, world, nth):
        """Returns False if the turn ended before that statement. No socket delays the stop."""

        async def listen():
            message = Message(world.conversation.user_id, world.conversation.id, "sim")
            async for _ in world.doris.answer(message):
                pass

        self._left = nth
        self._turn = asyncio.create_task(listen())
        await asyncio.wait([self._turn])
        await world.until_idle()
        return self._turn.cancelled()


async def test_a_stop_at_any_statement_to_the_database(offered, monkeypatch):
    stopper = StopAtAStatement(monkeypatch)
    for nth in count(1):
        offered.host.script = in_order(*ACCEPTED)

        was_stopped = await stopper.play(offered, nth)

        if not was_stopped:
            break
        await assert_that_yes_is_answered_at_once(offered)
        await make_the_offer(offered)
    assert nth > 4


async def test_a_stop_while_waiting_in_line_gives_up_the_place(offered):
    offered.conversation.faults = [Fault("tryon", "hang", times=1)]
    running = asyncio.create_task(offered.say("sim", *ACCEPTED))
    await until_called(offered.conversation, "tryon")

    async for event in offered.chat.stream(offered.conversation, "sim"):
        if event["id"].startswith("queue"):
            break
    await stop(offered, running)

    await assert_that_yes_is_answered_at_once(offered)
