"""Gives people the facts and plans that their cases start from."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlmodel import insert

from doris_agent.memory.facts import Fact
from doris_agent.memory.plan import Plan
from doris_agent.message import now
from doris_agent.store import rows
from doris_agent.store.database import Database
from doris_agent.store.memory import MemoryRepository
from doris_agent.store.tables import PlanRow


async def seed(database_url: str, people: Mapping[str, list[Fact]]) -> None:
    """Each person's facts are stored oldest first."""
    async with Database.open(database_url) as database:
        for user_id, facts in people.items():
            await MemoryRepository(database, user_id).save(
                [*{fact.key: fact for fact in facts}.values()]
            )


async def seed_plans(database: Database, user_id: str, plans: Sequence[Plan]) -> None:
    """They are stored oldest first, a minute apart."""
    plan_rows = [
        {
            "id": plan.id,
            "user_id": user_id,
            "updated_at": now() - timedelta(minutes=len(plans) - place),
            **rows.plan_columns(plan),
        }
        for place, plan in enumerate(plans)
    ]
    await database.transaction(lambda session: session.exec(insert(PlanRow), params=plan_rows))
