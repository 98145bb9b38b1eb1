"""Gives people the facts that their cases start from."""

from collections.abc import Mapping

from doris_agent.domain.fact import Fact
from doris_agent.store.database import Database
from doris_agent.store.memory import Memory

Facts = list[Fact]


async def seed(database_url: str, people: Mapping[str, Facts]) -> None:
    """Each person's facts are stored oldest first."""
    async with Database.open(database_url) as database:
        for user_id, facts in people.items():
            for fact in facts:
                await Memory(database).apply(user_id, fact)
