"""The daily spending caps hold, whatever the database does."""

import asyncio
import sqlite3
from contextlib import asynccontextmanager, closing
from datetime import date, timedelta
from decimal import Decimal

import pytest
from sqlalchemy import text

from doris_agent.models.caps import SpendingCaps
from doris_agent.settings import load_settings
from doris_agent.store.spending import SpendingRepository

TODAY = date(2026, 12, 1)
SHOPS_CAP = "the day's spending reached DORIS_DAILY_COST"
PERSONS_CAP = "the person's spending reached DORIS_DAILY_COST_PER_PERSON"
ONE_DOLLAR = {"luna": Decimal("0.75"), "gemini": Decimal("0.25")}


@pytest.fixture
def caps(database):
    settings = load_settings(doris_daily_cost=3, doris_daily_cost_per_person=2)
    return SpendingCaps(settings, SpendingRepository(database))


@asynccontextmanager
async def outage(database):
    """Spending can be neither read nor written."""
    await database.write(text("ALTER TABLE spending RENAME TO hidden"))
    yield
    await database.write(text("ALTER TABLE hidden RENAME TO spending"))


async def test_the_caps_count_on_from_the_last_reading_during_an_outage(caps, database):
    other_replica = SpendingCaps(caps.settings, caps.spending)
    await other_replica.add(TODAY, "lia", ONE_DOLLAR)
    assert await caps.reached(TODAY, "lia") == ""

    async with outage(database):
        await caps.add(TODAY, "lia", ONE_DOLLAR)
        assert await caps.reached(TODAY, "lia") == PERSONS_CAP
        assert await caps.reached(TODAY, "rui") == ""

        await caps.add(TODAY, "rui", ONE_DOLLAR)
        assert await caps.reached(TODAY, "rui") == SHOPS_CAP
        assert await caps.reached(TODAY + timedelta(days=1), "lia") == ""


async def test_what_could_not_be_stored_is_stored_once_when_it_can_be(caps, database):
    async with outage(database):
        await asyncio.gather(*(caps.add(TODAY, f"person {n % 7}", ONE_DOLLAR) for n in range(210)))

    await asyncio.gather(caps.add(TODAY, "lia", ONE_DOLLAR), caps.save(), caps.save())

    assert await caps.spending.spent(TODAY) == 211
    assert await caps.spending.spent(TODAY, "person 0") == 30


async def test_unsaved_spending_adds_to_what_other_replicas_have_stored(caps, database):
    other_replica = SpendingCaps(caps.settings, caps.spending)
    async with outage(database):
        await caps.add(TODAY, "lia", ONE_DOLLAR)

    await other_replica.add(TODAY, "lia", ONE_DOLLAR)

    assert await caps.reached(TODAY, "lia") == PERSONS_CAP


async def test_spending_is_stored_even_if_its_turn_is_cancelled(caps):
    adding = asyncio.create_task(caps.add(TODAY, "lia", ONE_DOLLAR))
    await asyncio.sleep(0)
    adding.cancel()

    async with asyncio.timeout(20):
        while not await caps.spending.spent(TODAY):  # noqa: ASYNC110
            await asyncio.sleep(0.01)

    assert await caps.spending.spent(TODAY) == 1


async def test_the_service_stops_spending_while_its_file_is_locked(start):
    world = await start(hosted=True, doris_daily_cost="0.00001")
    with closing(sqlite3.connect("doris.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        await world.say("oi")
        world.host.requests.clear()

        turn = await world.say("oi")

    assert "Estou no modo básico" in turn.feedback
    assert world.host.requests == []
