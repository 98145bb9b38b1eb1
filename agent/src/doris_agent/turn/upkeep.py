"""What a process does beside its turns."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

import logfire

from doris_agent.message import day_of, now
from doris_agent.store import tombstones
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.erasure import expire
from doris_agent.store.leases import LEASE_SECONDS
from doris_agent.turn.services import Services

_MINUTE = 60
_DAY = 24 * 60 * _MINUTE
_TOMBSTONE_SECONDS = 5 * _MINUTE  # Beyond the end of the longest turn.


async def keep_up(services: Services) -> None:
    """Runs until it is cancelled."""
    await asyncio.gather(
        _every(LEASE_SECONDS / 3, services.leases.renew),
        _every(_MINUTE, services.caps.save),
        _every(_TOMBSTONE_SECONDS, partial(_clear_tombstones, services)),
        _every(_DAY, partial(_remove_the_expired, services)),
    )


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
        await database.scrub()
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
