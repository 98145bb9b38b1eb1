"""A turn on one replica, at each moment of a forgetting on another."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest
from sqlmodel import delete
from world import export_of

from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.plan import Plan
from doris_agent.message import Message, now
from doris_agent.store.database import Database
from doris_agent.store.history import History
from doris_agent.store.leases import Lease, LeaseLost, Leases
from doris_agent.store.memory import MemoryRepository
from doris_agent.store.plans import PlanRepository
from doris_agent.store.tables import FactRow, TurnResult

SUBJECT = Fact(kind="note", value="grávida", stance="is", quote="tô grávida")
ANSWER = TurnResult(answer="Para grávida, este.", outcome="a model")
HEAD_START = 0.3  # Seconds: ample for a write that nothing holds back.


@pytest.fixture
async def replica(database, database_url):
    await MemoryRepository(database, "ana").save([SUBJECT])
    async with Database.open(database_url) as replica:
        yield replica


@asynccontextmanager
async def a_forgetting_about_to_commit(database):
    """It has deleted the subject, and commits when the block ends."""
    asking = Lease(Message("ana", "asking", "esquece isso"))
    has_deleted = asyncio.Event()
    may_commit = asyncio.Event()

    async def forget(session):
        await asking.shut_out_the_others(session)
        await session.exec(delete(FactRow))
        has_deleted.set()
        await may_commit.wait()

    await Leases(database).take(asking)
    forgetting = asyncio.create_task(database.transaction_for("ana", forget))
    await has_deleted.wait()
    try:
        yield
    finally:
        may_commit.set()
        await forgetting


async def test_a_message_sent_just_before_the_commit_loads_after_it(database, replica):
    async def take_and_load():
        lease = Lease(Message("ana", "other", "tem vestido?"))
        was_taken = await Leases(replica).take(lease)
        return was_taken, await MemoryRepository(replica, "ana").facts()

    async with a_forgetting_about_to_commit(database):
        turn = asyncio.create_task(take_and_load())
        await asyncio.wait([turn], timeout=HEAD_START)

    assert await turn == (True, [])


@pytest.mark.parametrize("clock_ahead", [0, 5])
async def test_a_turn_that_began_before_stores_nothing_more(database, replica, clock_ahead):
    sent_at = now() + timedelta(seconds=clock_ahead)
    lease = Lease(Message("ana", "other", "tem vestido?", at=sent_at))
    leases = Leases(replica)
    history = History(replica)
    memory = MemoryRepository(replica, "ana")
    await leases.take(lease)
    await history.begin(lease)

    async with a_forgetting_about_to_commit(database):
        writes = asyncio.gather(
            history.finish(lease, ANSWER),
            history.keep(lease, Conversation()),
            memory.save([SUBJECT], lease=lease),
            PlanRepository(replica, "ana").add(Plan("p", name="grávida"), lease),
            leases.release(lease, next_state='{"focus": "grávida"}'),
            return_exceptions=True,
        )
        await asyncio.wait([writes], timeout=HEAD_START)

    assert [type(refusal) for refusal in await writes] == [LeaseLost] * 5
    assert "grávida" not in str(await export_of(memory))


async def test_on_postgresql_a_forgetting_holds_up_nobody_else(postgres_url):
    async with Database.open(postgres_url) as database, a_forgetting_about_to_commit(database):
        assert await Leases(database).take(Lease(Message("bia", "hers", "oi")))
