"""What a process does beside its turns."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta

import logfire

from doris_agent.message import day_of, now
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.history import LEASE_SECONDS
from doris_agent.turn.services import Services

_DAY = 24 * 60 * 60


async def keep_up(services: Services) -> None:
    """Until cancelled."""

    async def expire() -> None:
        await services.caps.spending.forget_payers(before=day_of(now()))
        days = services.settings.doris_retention_days
        if days and (removed := await services.history.expire(now() - timedelta(days=days))):
            await services.history.database.scrub()
            logfire.info("removed {count} turns older than {days} days", count=removed, days=days)

    await asyncio.gather(
        _every(LEASE_SECONDS / 3, services.history.renew_leases),
        _every(60, services.caps.save),
        _every(_DAY, expire),
    )


async def _every(seconds: float, work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await work()
        except StoreUnavailable as error:
            logfire.error("upkeep failed: {cause}", cause=str(error))
            await asyncio.sleep(min(seconds, 60))
        else:
            await asyncio.sleep(seconds)
