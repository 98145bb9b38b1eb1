"""Messages that overlap take effect in the order that they were sent. The tests hold the timing."""

import asyncio
from dataclasses import replace

import pytest
from sqlmodel import select
from world import brief, change, dislike, prompt_text, receipts, reply, until

from doris_agent.store.erasure import Eraser
from doris_agent.store.tables import WaitingRow
from doris_agent.turn import phrases
from doris_agent.turn import turn as turn_module
from doris_sandbox.host import is_for_the_reader

NOTHING = {"facts": [], "plans": [], "turns": [], "conversations": []}
BRIEFS = {
    "visto M": brief(change("size", "M", "visto M")),
    "visto G": brief(change("size", "G", "visto G")),
    "esquece meu tamanho": brief(change("size", "", "esquece", "forget")),
    "odeio rosa": brief(dislike("rosa")),
    "amo rosa": brief(change("taste", "rosa", "rosa", "like")),
    "rosa tudo bem": brief(change("taste", "rosa", "rosa", "forget")),
}


class Timing:
    """A host that holds the reading of one message until it is let go."""

    def __init__(self, world):
        self.world = world
        self.read = []
        self._held = None
        self._may_go_on = asyncio.Event()
        world.host.script = self._script

    async def _script(self, request):
        if not is_for_the_reader(request):
            return reply("Certo.")
        said = prompt_text(request).splitlines()[-1]
        self.read.append(said)
        if said == self._held:
            self._held = None
            await self._may_go_on.wait()
        return BRIEFS.get(said, brief())

    async def hold(self, text):
        self._held = text
        turn = self.send(text)
        await until(lambda: self._held is None)
        return turn

    def send(self, text):
        """From a tab of its own, on the present conversation."""
        tab = replace(self.world.conversation, on_card=None)
        return asyncio.create_task(self.world.chat.say(tab, text))

    async def queue(self, text):
        waiting = await self._waiting()
        turn = self.send(text)
        async with asyncio.timeout(20):
            while await self._waiting() == waiting:
                pass
        return turn

    def let_go(self):
        self._may_go_on.set()

    async def _waiting(self):
        return len((await self.world.memory.database.read(select(WaitingRow))).all())


@pytest.fixture
async def timing(start, database_url):
    return Timing(await start(hosted=True, database_url=database_url))


@pytest.mark.parametrize(
    ("known", "slow", "newer", "facts"),
    [
        (None, "visto M", "visto G", ["veste G"]),
        ("visto G", "visto M", "visto G", ["veste G"]),
        (None, "visto M", "esquece meu tamanho", []),
        ("visto M", "esquece meu tamanho", "visto G", ["veste G"]),
        (None, "odeio rosa", "amo rosa", ["gosta de rosa"]),
        (None, "odeio rosa", "rosa tudo bem", []),
        ("odeio rosa", "rosa tudo bem", "odeio rosa", ["evita rosa"]),
    ],
)
async def test_the_newest_statement_wins_however_slow_the_older(timing, known, slow, newer, facts):
    world = timing.world
    if known:
        await world.say(known)
    slow_turn = await timing.hold(slow)

    world.new_conversation()
    await world.say(newer)
    timing.let_go()

    assert receipts(await slow_turn) == []
    assert await world.facts() == facts


async def test_statements_on_different_matters_are_both_kept(timing):
    slow_turn = await timing.hold("visto M")

    timing.world.new_conversation()
    await timing.world.say("odeio rosa")
    timing.let_go()
    await slow_turn

    assert await timing.world.facts() == ["veste M", "evita rosa"]


async def test_messages_that_wait_are_answered_in_the_order_that_they_came(timing):
    texts = [f"mensagem {number}" for number in range(5)]
    turns = [await timing.hold(texts[0])]
    for text in texts[1:]:
        turns.append(await timing.queue(text))

    timing.let_go()
    await asyncio.gather(*turns)

    assert timing.read == texts


@pytest.mark.parametrize("what", ["everything", "the conversation"])
async def test_a_message_that_waits_through_an_erasure_writes_nothing(timing, what):
    world = timing.world
    running = await timing.hold("oi")
    waiting = await timing.queue("visto M")

    eraser = Eraser(world.memory.database, world.conversation.user_id)
    await (
        eraser.everything() if what == "everything" else eraser.conversation(world.conversation.id)
    )
    timing.let_go()
    await running

    assert (await waiting).text == phrases.SENT_BEFORE_AN_ERASURE
    assert await world.export() == {"user": "u_lia", **NOTHING}
    assert receipts(await world.say("visto G")) == ["Anotei: veste G"]


@pytest.mark.parametrize("broken", ["decide", "next_conversation"])
async def test_an_exception_inside_a_turn_releases_the_conversation(timing, monkeypatch, broken):
    with monkeypatch.context() as patch:
        patch.setattr(turn_module, broken, None)
        crashed = await timing.world.say("oi")

    (conversation,) = (await timing.world.export())["conversations"]

    assert not crashed.ended_cleanly
    assert (conversation["lease"], conversation["busy_until"]) == (None, 0)
