"""Gives people the facts that their cases start from."""

from collections.abc import Mapping

from doris_agent.memory.facts import Fact
from doris_agent.store.database import Database
from doris_agent.store.memory import MemoryRepository


async def seed(database_url: str, people: Mapping[str, list[Fact]]) -> None:
    """Each person's facts are stored oldest first."""
    async with Database.open(database_url) as database:
        for user_id, facts in people.items():
            await MemoryRepository(database, user_id).save(
                [*{fact.key: fact for fact in facts}.values()]
            )
