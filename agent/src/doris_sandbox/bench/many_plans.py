"""What a turn costs for a person with 200 plans, against one with two."""

from datetime import timedelta
from decimal import Decimal
from functools import partial
from itertools import cycle, islice

from sqlmodel import insert

from doris_agent.catalog.item import Card, Item
from doris_agent.catalog.money import Budget
from doris_agent.memory.plan import Listed, Plan
from doris_agent.message import now
from doris_agent.store import rows
from doris_agent.store.database import Database
from doris_agent.store.tables import ConversationRow, TurnRow
from doris_sandbox.bench.runner import Runner, console, cpu_of_each
from doris_sandbox.bench.script import GREETING, MISSING_PIECE, Line
from doris_sandbox.host import prompt_of, tokens
from doris_sandbox.seeding import seed_plans

_FEW = 2
_MANY = 200
_TURNS_OF_A_PLAN = 4
_PIECES_ON_A_LIST = 3
_EVENTS = ("casamento", "viagem", "formatura", "batizado", "presente", "entrevista", "festa")


async def many_plans(doris: Runner) -> None:
    """Compares the CPU and the prompt of a search, and of a greeting, each in a new chat."""
    for line in (MISSING_PIECE, GREETING):
        plays = {}
        largest_prompts = {}
        for count in (_FEW, _MANY):
            user_id = doris.open(line, f"{line.name}-{count}-plans").user_id
            await _store_plans(doris, user_id, count)
            play = partial(_visit, doris, user_id, line)
            with doris.without_latency():
                for _ in range(5):  # Each search leaves a plan with no name, and three are listed.
                    await play()
            largest_prompts[count] = max(tokens(prompt_of(r)) for r in doris.host.requests[-2:])
            plays[str(count)] = (doris, play)
        few, many = (await cpu_of_each(plays, rounds=8)).values()
        console.print(
            f"{line.name.capitalize()}, with {_MANY} plans: {many * 1000:.0f} ms of CPU and "
            f"{largest_prompts[_MANY]} tokens, against {few * 1000:.0f} ms and "
            f"{largest_prompts[_FEW]} with {_FEW} ({many / few:.2f} ×)."
        )


async def _visit(doris: Runner, user_id: str, line: Line) -> None:
    await doris.chat.say(doris.chat.proxy.open(user_id), line.text)


async def _store_plans(doris: Runner, user_id: str, count: int) -> None:
    """Each has a name, limits, a note, a list, and a conversation that showed its pieces."""
    products = cycle(
        Item(
            id=product.id,
            kind="product",
            name=product.name,
            price=Decimal(str(product.price)),
            url=product.url,
            description=product.description,
        ).to_keep()
        for product in doris.chat.proxy.shop.catalog
    )
    plans = [
        Plan(
            id=f"{user_id}-{number}",
            name=f"{event} {number}",
            budget=Budget(Decimal(900), is_total=True),
            avoid=("branco", "estampado"),
            notes=("é ao ar livre, no fim da tarde",),
            listed=tuple(map(Listed, islice(products, _PIECES_ON_A_LIST))),
        )
        for number, event in zip(range(count), cycle(_EVENTS))
    ]
    conversation_rows = [
        ConversationRow(id=plan.id, user_id=user_id, busy_until=0).model_dump() for plan in plans
    ]
    turn_rows = [row for plan in plans for row in _turns_of(plan, user_id)]
    async with Database.open(doris.database_url) as database:
        await seed_plans(database, user_id, plans)
        await database.transaction(lambda db: db.exec(insert(TurnRow), params=turn_rows))
        await database.transaction(
            lambda db: db.exec(insert(ConversationRow), params=conversation_rows)
        )


def _turns_of(plan: Plan, user_id: str) -> list[dict[str, object]]:
    return [
        TurnRow(
            conversation_id=plan.id,
            user_id=user_id,
            plan_id=plan.id,
            created_at=now() - timedelta(days=1, minutes=_TURNS_OF_A_PLAN - number),
            message=f"Quero ver mais opções para {plan.name}",
            answer="Achei uma opção leve, que combina com o que você já tem. " * 4,
            cards=rows.as_json([Card(item=entry.item) for entry in plan.listed]),
        ).model_dump(exclude={"id"})
        for number in range(_TURNS_OF_A_PLAN)
    ]
