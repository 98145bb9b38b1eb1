"""What Doris remembers of a person, for the page's panel. The page's only access to the service's store."""

from doris_agent.settings import load_settings
from doris_agent.store.database import Database
from doris_agent.store.memory import Memory

_WORDING = {
    "like": "Gosta de {}",
    "dislike": "Não gosta de {}",
    "size": "Veste {}",
    "trouser_size": "Veste calça {}",
    "shoe_size": "Calça {}",
    "budget": "Gasta até R$ {} por peça",
}


async def remembered(user_id: str) -> list[str]:
    """Short Portuguese phrases, oldest first."""
    async with Database.open(load_settings().database_url) as database:
        facts = await Memory(database).facts(user_id)
    return [_WORDING[fact.stance if fact.kind == "taste" else fact.kind].format(fact.value) for fact in facts]
