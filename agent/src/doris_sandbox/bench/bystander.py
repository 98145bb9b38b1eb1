"""What forgetting half of a long history costs, and whether another shopper notices."""

import asyncio
import json
from datetime import timedelta
from statistics import median

from sqlmodel import col, func, insert, select

from doris_agent.catalog.item import Card, Item
from doris_agent.message import now
from doris_agent.store.database import Database
from doris_agent.store.rows import as_json
from doris_agent.store.tables import ConversationRow, TurnRow
from doris_sandbox.bench.runner import Runner, console, end_of
from doris_sandbox.bench.script import FORGET, GREETING
from doris_sandbox.cases import StartingFact
from doris_sandbox.seeding import seed

_FACTS = 1000
_TURNS_IN_A_CONVERSATION = 10
_OCCASIONS = ("a formatura", "o fim de semana")  # The first is the subject.
_ANSWER = "Achei uma opção leve, que combina com o que você já tem. Quer provar? " * 2


async def forgetting(doris: Runner) -> None:
    """On one worker and less the model's time, while someone else greets Doris over and over."""
    with doris.without_latency():
        alone = [end_of(await doris.visit(GREETING, f"alone-{n}")) for n in range(20)]
        console.print(f"A greeting alone: median {median(alone):.2f} s, worst {max(alone):.2f} s.")
        for turns in (300, 3000):
            await _forget_half_of(turns, doris)


async def _forget_half_of(turns: int, doris: Runner) -> None:
    conversation = doris.open(FORGET, f"half-of-{turns}")
    await seed(doris.database_url, {conversation.user_id: [*map(_fact, range(_FACTS))]})
    await _store_turns(doris.database_url, conversation.user_id, turns)

    cpu_before = doris.cpu_seconds()
    asking = asyncio.create_task(doris.chat.say(conversation, FORGET.text))
    greetings: list[float] = []
    while not asking.done():
        greetings.append(end_of(await doris.visit(GREETING, f"beside-{turns}-{len(greetings)}")))

    cpu = doris.cpu_seconds() - cpu_before
    left = await _turns_that_name_it(doris.database_url, conversation.user_id)
    console.print(
        f"Half of {turns:,} turns and {_FACTS:,} facts: {end_of(asking.result()):.2f} s, "
        f"and {left} turns still name it. {len(greetings)} greetings beside it: "
        f"median {median(greetings):.2f} s, worst {max(greetings):.2f} s. "
        f"CPU for all: {cpu:.2f} s."
    )


def _fact(number: int) -> StartingFact:
    note = f"compromisso {number} para {_OCCASIONS[number % 2]}"
    return StartingFact(kind="note", value=note, stance="is", quote=f"anota o {note}")


def _turn(user_id: str, number: int) -> TurnRow:
    item = Item(id=f"p{number}", kind="product", name="Vestido midi", description=_ANSWER)
    return TurnRow(
        conversation_id=f"{user_id}-{number // _TURNS_IN_A_CONVERSATION}",
        user_id=user_id,
        created_at=now() - timedelta(days=1) + timedelta(seconds=number),
        message=f"Quero um vestido para {_OCCASIONS[number % 2]}. Gasto até {number + 100} reais",
        answer=_ANSWER,
        cards=as_json([Card(item=item)]),
        brief=json.dumps({"budget": "piece", "amount": number + 100}),
        transcript=json.dumps([_ANSWER] * 6),
        outcome="scripted",
    )


async def _store_turns(database_url: str, user_id: str, count: int) -> None:
    turns = [_turn(user_id, number).model_dump(exclude={"id"}) for number in range(count)]
    ids = {turn["conversation_id"] for turn in turns}
    conversations = [
        ConversationRow(id=key, user_id=user_id, busy_until=0).model_dump() for key in ids
    ]
    async with Database.open(database_url) as database:
        await database.transaction(lambda db: db.exec(insert(TurnRow), params=turns))
        await database.transaction(
            lambda db: db.exec(insert(ConversationRow), params=conversations)
        )


async def _turns_that_name_it(database_url: str, user_id: str) -> int:
    theirs = select(func.count()).where(TurnRow.user_id == user_id)
    async with Database.open(database_url) as database:
        return (await database.read(theirs.where(col(TurnRow.message).contains("formatura")))).one()
