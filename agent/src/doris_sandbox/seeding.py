"""Gives people the facts and plans that their cases start from."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from uuid import uuid4

from sqlmodel import insert

from doris_agent.memory.plan import Plan
from doris_agent.memory.spelling import as_words
from doris_agent.message import now
from doris_agent.store import rows
from doris_agent.store.database import Database
from doris_agent.store.memory import MemoryRepository
from doris_agent.store.tables import PlanRow
from doris_sandbox.cases import StartingFact


async def seed(database_url: str, people: Mapping[str, Sequence[StartingFact]]) -> None:
    """Each person's facts are stored oldest first. One with a day or a month is a plan."""
    async with Database.open(database_url) as database:
        for user_id, facts in people.items():
            undated = {fact.key: fact for fact in facts if not fact.when}
            await MemoryRepository(database, user_id).save([*undated.values()])
            if plans := [_as_a_plan(fact) for fact in facts if fact.when]:
                await seed_plans(database, user_id, plans)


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


def _as_a_plan(note: StartingFact) -> Plan:
    name = as_words(note.value)
    notes = () if name == note.value else (note.value,)
    return Plan(uuid4().hex, name, note.when, wearer=note.about, notes=notes, outfit=note.items)
