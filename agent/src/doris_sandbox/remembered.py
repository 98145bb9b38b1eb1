"""What Doris remembers of a person, for the page's panel: its only access to the store."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from doris_agent.catalog.money import brl
from doris_agent.catalog.wording import short_name, times
from doris_agent.memory.facts import Fact
from doris_agent.memory.plan import Listed, Plan
from doris_agent.settings import load_settings
from doris_agent.store.database import Database
from doris_agent.store.memory import MemoryRepository
from doris_agent.store.plans import PlanRepository
from doris_agent.text import joined


class PieceView(BaseModel):
    name: str  # With its quantity.
    cost: str
    mark: str  # Says how many are bought, if any.


class PlanView(BaseModel):
    name: str
    terms: list[str]
    pieces: list[PieceView]
    sums: list[tuple[str, str]]  # What each is, and its amount.


class Remembered(BaseModel):
    """In short Portuguese phrases."""

    facts: list[str]  # Oldest first.
    plans: list[PlanView]  # Newest first.


async def remembered(user_id: str) -> Remembered:
    async with Database.open(load_settings().database_url, migrate=False) as database:
        facts = await MemoryRepository(database, user_id).facts()
        plans = await PlanRepository(database, user_id).lasting()
    return Remembered(
        facts=[_capitalised(fact.in_words()) for fact in facts],
        plans=[_plan_view(plan, facts) for plan in plans],
    )


def _plan_view(plan: Plan, facts: Sequence[Fact]) -> PlanView:
    return PlanView(
        name=_capitalised(plan.name or "sua lista"),
        terms=list(_terms(plan)),
        pieces=[_piece_view(entry) for entry in plan.listed],
        sums=list(_sums(plan, facts)),
    )


def _terms(plan: Plan) -> Iterator[str]:
    if plan.day:
        yield plan.day_in_words
    if plan.wearer:
        yield f"para {plan.wearer}"
    if plan.budget:
        yield str(plan.budget)
    if plan.avoid:
        yield f"sem {joined(plan.avoid)}"


def _piece_view(entry: Listed) -> PieceView:
    name = _capitalised(times(entry.quantity, short_name(entry.item)))
    return PieceView(name=name, cost=brl(entry.cost), mark=_mark(entry))


def _mark(entry: Listed) -> str:
    if not entry.bought:
        return ""
    if entry.bought == entry.quantity:
        return "já comprou"
    return f"já comprou {entry.bought} de {entry.quantity}"


def _sums(plan: Plan, facts: Sequence[Fact]) -> Iterator[tuple[str, str]]:
    off_the_list = plan.spent_off_the_list(facts)
    if not (plan.listed or off_the_list):
        return
    if plan.listed:
        yield "Total", brl(plan.list_total)
    if plan.still_to_pay != plan.list_total:
        yield "Falta comprar", brl(plan.still_to_pay)
    if off_the_list:
        yield "Gasto fora da lista", brl(off_the_list)
    left = plan.left_of_the_total(facts)
    if left is not None:
        yield "Sobram" if left >= 0 else "Passa do limite", brl(abs(left))


def _capitalised(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]
