"""What Doris remembers of a person, for the page's panel: its only access to the store."""

from doris_agent.settings import load_settings
from doris_agent.store.database import Database
from doris_agent.store.memory import MemoryRepository


async def remembered(user_id: str) -> list[str]:
    """Short Portuguese phrases, oldest first."""
    async with Database.open(load_settings().database_url, migrate=False) as database:
        phrases = [fact.in_words() for fact in await MemoryRepository(database, user_id).facts()]
    return [phrase[0].upper() + phrase[1:] for phrase in phrases]
