"""Reads all of a person's words, and deletes those of one subject.

The new rows are worked out in a thread, before the transaction. So the transaction only checks
that nothing has changed since the reading, and writes a few statements.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json
from sqlalchemy import BindParameter, Delete, Update, bindparam
from sqlmodel import SQLModel, col, delete, update
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select

from doris_agent.memory.archive import REQUEST_GONE, Archive
from doris_agent.memory.forgetting import Forgetting
from doris_agent.message import Message
from doris_agent.store import rows, scrub
from doris_agent.store.erasure import Erased, Eraser
from doris_agent.store.leases import Lease
from doris_agent.store.rows import AnyRow
from doris_agent.store.tables import ConversationRow, FactRow, PlanRow, TurnRow

Query = Select[*tuple[Any, ...]]
Values = dict[str, object]
# They are in no entry, so they go from all of the person's turns.
WORKING_RECORDS = {"transcript": "[]", "brief": None, "displaced_facts": None, "incidents": None}
_NO_EMBEDDING = {"embedding": None, "embedding_model": None}
_SECONDS = 30


class ChangedMeanwhile(Exception):
    """Another turn wrote something after the reading, so nothing was deleted."""


@dataclass(frozen=True)
class _Rows:
    """A person's rows at one moment."""

    facts: Sequence[AnyRow]
    plans: Sequence[AnyRow]
    turns: Sequence[AnyRow]
    conversations: Sequence[AnyRow]

    def parsed(self) -> Archive:
        return Archive(
            facts=[rows.fact(row) for row in self.facts],
            plans=[rows.plan(row) for row in self.plans],
            turns=[rows.past_turn(row) for row in self.turns],
            former_facts={row.id: _words_of(row.displaced_facts) for row in self.turns},
        )


@dataclass(frozen=True)
class Reading:
    stored: _Rows
    archive: Archive  # Of those rows, in their order.


@dataclass
class _Rewrite:
    """The values for each statement of a deletion, one set for each row that changes."""

    facts_gone: list[Values] = field(default_factory=list)
    quotes_gone: list[Values] = field(default_factory=list)
    plans: list[Values] = field(default_factory=list)
    turns: list[Values] = field(default_factory=list)
    conversations: list[Values] = field(default_factory=list)


class SubjectEraser(Eraser):
    async def blank(self, request: Message) -> None:
        """It needs no lease, since it only removes. The scrub is left for whatever comes next."""

        async def blank_and_mark(session: AsyncSession) -> None:
            its_row = update(TurnRow).where(
                col(TurnRow.user_id) == self.user_id,
                col(TurnRow.conversation_id) == request.conversation_id,
                col(TurnRow.created_at) == request.at,
            )
            await session.exec(its_row.values(message=REQUEST_GONE))
            await scrub.owe(self.database, session)

        await self.database.transaction_for(self.user_id, blank_and_mark)

    async def finish_the_scrub(self) -> None:
        await scrub.finish(self.database)

    async def read(self) -> Reading:
        found = [(await self.database.read(query, _SECONDS)).all() for query in self._queries()]
        stored = _Rows(*found)
        return Reading(stored, await asyncio.to_thread(stored.parsed))

    async def subject(self, reading: Reading, forgetting: Forgetting, lease: Lease) -> Erased:
        """Raises `ChangedMeanwhile` or `LeaseLost`, and then deletes nothing."""
        rewrite = await asyncio.to_thread(_rewrite, reading, forgetting)

        async def remove(session: AsyncSession) -> None:
            await lease.shut_out_the_others(session)
            facts, plans, *others = self._queries()
            # An edit of a plan does not wait for the person's lock, so it must wait for this one.
            queries = [facts, plans.with_for_update(), *others]
            found = [(await session.exec(query)).all() for query in queries]
            if _Rows(*found) != reading.stored:
                raise ChangedMeanwhile
            await self._write(session, rewrite)

        return await self._erase(remove)

    def _queries(self) -> list[Query]:
        """In the order of `_Rows`."""
        facts = _all_columns(FactRow).order_by(col(FactRow.updated_at), col(FactRow.key))
        plans = _all_columns(PlanRow).order_by(col(PlanRow.id))
        turns: Query = Select(*rows.PAST_TURN_COLUMNS, col(TurnRow.displaced_facts))
        states: Query = Select(col(ConversationRow.id), col(ConversationRow.state))
        in_order = (col(TurnRow.conversation_id), col(TurnRow.id))
        return [
            facts.where(col(FactRow.user_id) == self.user_id),
            plans.where(col(PlanRow.user_id) == self.user_id),
            turns.where(col(TurnRow.user_id) == self.user_id).order_by(*in_order),
            states.where(col(ConversationRow.user_id) == self.user_id).order_by("id"),
        ]

    async def _write(self, session: AsyncSession, rewrite: _Rewrite) -> None:
        row: BindParameter[Any] = bindparam("row")
        is_the_fact = (col(FactRow.user_id) == self.user_id) & (col(FactRow.key) == row)
        statements: list[tuple[Update | Delete, list[Values]]] = [
            (delete(FactRow).where(is_the_fact), rewrite.facts_gone),
            (update(FactRow).where(is_the_fact).values(quote=""), rewrite.quotes_gone),
            (update(PlanRow).where(col(PlanRow.id) == row), rewrite.plans),
            (update(TurnRow).where(col(TurnRow.id) == row), rewrite.turns),
            (update(ConversationRow).where(col(ConversationRow.id) == row), rewrite.conversations),
        ]
        connection = await session.connection()
        their_turns = update(TurnRow).where(col(TurnRow.user_id) == self.user_id)
        await connection.execute(their_turns.values(WORKING_RECORDS))
        for statement, values in statements:
            if values:
                await connection.execute(statement, values)


def _all_columns(table: type[SQLModel]) -> Query:
    """Plain rows, which cost far less than the table's objects, and can be compared."""
    return Select(*(getattr(table, name) for name in table.model_fields))


def _words_of(displaced_facts: str | None) -> list[str]:
    """Reads them loosely, since they are stored in the form of the release that wrote them."""
    former = from_json(displaced_facts or "[]")
    parts = [[fact.get("about"), fact.get("value"), fact.get("quote")] for fact in former]
    return [" | ".join(filter(None, each)) for each in parts]


def _rewrite(reading: Reading, forgetting: Forgetting) -> _Rewrite:
    rewrite = _Rewrite()
    archive = reading.archive
    for row, fact in zip(reading.stored.facts, archive.facts, strict=True):
        left = forgetting.fact(fact)
        if left is None:
            rewrite.facts_gone.append({"row": row.key})
        elif left != fact:
            rewrite.quotes_gone.append({"row": row.key})

    # Each plan gets a new version, so that no edit which was made of the old one is written.
    for row, plan in zip(reading.stored.plans, archive.plans, strict=True):
        columns = rows.plan_columns(forgetting.plan(plan))
        rewrite.plans.append({"row": row.id, "version": row.version + 1, "claims": "{}", **columns})

    for turn in archive.turns:
        kept = forgetting.turn(turn)
        if kept != turn:
            cards = rows.CARDS.dump_json(kept.cards, exclude_defaults=True).decode()
            words = {"message": kept.message, "answer": kept.answer, "cards": cards}
            rewrite.turns.append({"row": turn.id, **words, **_NO_EMBEDDING})

    for row in reading.stored.conversations:
        state = rows.stored_state(forgetting.conversation(rows.conversation_state(row.state)))
        if row.state not in (state, None):
            rewrite.conversations.append({"row": row.id, "state": state})
    return rewrite
