"""What a process does beside its turns."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

import logfire

from doris_agent.message import day_of, now
from doris_agent.store import scrub, tombstones
from doris_agent.store.database import Database, StoreUnavailable
from doris_agent.store.erasure import expire
from doris_agent.store.leases import LEASE_SECONDS
from doris_agent.turn.services import Services

_MINUTE = 60
_DAY = 24 * 60 * _MINUTE
_SCRUB_SECONDS = 3
_TOMBSTONE_SECONDS = 5 * _MINUTE  # Beyond the end of the longest turn.


async def keep_up(services: Services) -> None:
    """Runs until it is cancelled."""
    await asyncio.gather(
        _every(LEASE_SECONDS / 3, services.leases.renew),
        _every(_MINUTE, services.caps.save),
        _every(_TOMBSTONE_SECONDS, partial(_clear_tombstones, services)),
        _every(_DAY, partial(_remove_the_expired, services)),
        _finish_scrubs(services.history.database),
    )


async def _finish_scrubs(database: Database) -> None:
    """Finishes what any process left owing. It logs each obstacle once, and its end."""
    last_obstacle = ""
    while True:
        obstacle = await scrub.finish(database)
        if obstacle == scrub.NOT_QUIET and obstacle != last_obstacle:
            logfire.info(
                "erased text may still be in SQLite's files: {obstacle}", obstacle=obstacle
            )
        elif obstacle and obstacle != last_obstacle:
            logfire.error(
                "erased text may still be in SQLite's files: {obstacle}. "
                "Doris keeps trying, and nothing needs to be erased again",
                obstacle=obstacle,
            )
        if last_obstacle and not obstacle:
            logfire.info("the erased text has left SQLite's files")
        last_obstacle = obstacle
        await asyncio.sleep(_SCRUB_SECONDS)


async def _clear_tombstones(services: Services) -> None:
    needed_for = services.settings.doris_turn_seconds + _TOMBSTONE_SECONDS
    await tombstones.clear(services.history.database, before=time.time() - needed_for)


async def _remove_the_expired(services: Services) -> None:
    await services.caps.spending.forget_payers(before=day_of(now()))
    days = services.settings.doris_retention_days
    if not days:
        return
    database = services.history.database
    removed = await expire(database, before=now() - timedelta(days=days))
    if removed:
        logfire.info("removed {count} turns older than {days} days", count=removed, days=days)


async def _every(seconds: float, work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await work()
        except StoreUnavailable as error:
            logfire.error("upkeep failed: {cause}", cause=str(error))
            await asyncio.sleep(min(seconds, _MINUTE))
        else:
            await asyncio.sleep(seconds)
