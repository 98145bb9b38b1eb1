"""One person's facts, and the search of their past turns."""

from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, bindparam, or_
from sqlmodel import col, delete, select, update
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select

from doris_agent.memory.facts import Fact
from doris_agent.memory.nearest import Vector
from doris_agent.memory.past import PastTurn, Recap
from doris_agent.memory.plan import Plan
from doris_agent.message import now
from doris_agent.store import rows, tombstones
from doris_agent.store.database import Database
from doris_agent.store.leases import Lease
from doris_agent.store.plans import PlanRepository
from doris_agent.store.tables import FactRow, TurnRow
from doris_agent.text import in_any_accents, stems

_LATEST_TURNS = 300  # Searched by word and by meaning.
_OLDER_TURNS = 40  # Searched for each of the query's words, however old they are.
_WORDS_SEARCHED = 6
_FACTS = select(FactRow).where(col(FactRow.user_id) == bindparam("person")).order_by("updated_at")


@dataclass(frozen=True)
class Searchable:
    """The turns that a search may find, and the embeddings that some of them have."""

    turns: list[PastTurn]
    vectors: dict[int, Vector]


@dataclass(frozen=True)
class MemoryRepository:
    database: Database
    user_id: str

    async def facts(self) -> list[Fact]:
        """Oldest first."""
        stored = await self.database.read(_FACTS, values={"person": self.user_id})
        return [rows.fact(row) for row in stored]

    async def save(
        self, facts: Sequence[Fact], withdrawn: Collection[str] = (), lease: Lease | None = None
    ) -> set[str]:
        """Stores facts and removes those with the `withdrawn` keys, in one transaction.

        The newest statement wins, so it returns the keys that a later message has settled.
        """
        said_at = lease.message.at if lease else now()

        async def write(session: AsyncSession) -> set[str]:
            if lease:
                await lease.confirm(session)
            keys = {*withdrawn, *(fact.key for fact in facts)}
            outdated = await self._settled_after(session, keys, said_at) if lease else set()
            await session.exec(delete(FactRow).where(self._has_a_key_in(keys - outdated)))
            digests = [self._tombstone(key) for key in withdrawn if key not in outdated]
            await tombstones.lay(session, digests, said_at.timestamp(), by="")
            session.add_all(self._rows([f for f in facts if f.key not in outdated], said_at))
            return outdated

        return await self.database.transaction_for(self.user_id, write)

    async def _settled_after(
        self, session: AsyncSession, keys: set[str], moment: datetime
    ) -> set[str]:
        """The keys that were stated or withdrawn after that moment."""
        newer = select(FactRow.key).where(self._has_a_key_in(keys), FactRow.updated_at > moment)
        stated = set(await session.exec(newer))
        digests = {self._tombstone(key): key for key in keys}
        withdrawn = await tombstones.laid_after(session, digests, moment.timestamp())
        return stated | {digests[digest] for digest in withdrawn}

    def _rows(self, facts: Sequence[Fact], said_at: datetime) -> Iterator[FactRow]:
        for order, fact in enumerate(facts):
            updated_at = (fact.updated_at or said_at) + timedelta(microseconds=order)
            yield rows.fact_row(self.user_id, fact, updated_at)

    def _has_a_key_in(self, keys: Collection[str]) -> ColumnElement[bool]:
        return (col(FactRow.user_id) == self.user_id) & col(FactRow.key).in_(keys)

    def _tombstone(self, key: str) -> str:
        return tombstones.of_a_fact(self.user_id, key)

    async def searchable(
        self, query: str, since: date | None, until: date | None, model: str
    ) -> Searchable:
        """Their latest answered turns of those days, and older ones with words of the query."""
        turn_id = col(TurnRow.id)
        ids = select(turn_id).where(*self._answered_between(since, until)).order_by(turn_id.desc())
        picked = [ids.limit(_LATEST_TURNS)]
        for stem in sorted(stems(query), key=len, reverse=True)[:_WORDS_SEARCHED]:
            picked.append(ids.where(_may_hold(stem)).limit(_OLDER_TURNS))
        columns = (*rows.PAST_TURN_COLUMNS, col(TurnRow.embedding), col(TurnRow.embedding_model))
        turns: Select[*tuple[Any, ...]] = Select(*columns).where(or_(*map(turn_id.in_, picked)))
        stored = (await self.database.read(turns.order_by(turn_id.desc()))).all()
        embedded = [row for row in stored if row.embedding and row.embedding_model == model]
        return Searchable(
            turns=[rows.past_turn(row) for row in stored],
            vectors={row.id: array("f", row.embedding) for row in embedded},
        )

    def _answered_between(
        self, since: date | None, until: date | None
    ) -> list[ColumnElement[bool]]:
        is_theirs = col(TurnRow.user_id) == self.user_id
        conditions = [is_theirs, col(TurnRow.answer) != "", ~col(TurnRow.is_kept_apart)]
        if since:
            conditions.append(col(TurnRow.created_at) >= rows.start_of(since))
        if until and until < now().date():
            conditions.append(col(TurnRow.created_at) < rows.start_of(until) + timedelta(days=1))
        return conditions

    async def keep_embeddings(self, model: str, vectors: Mapping[PastTurn, Vector]) -> None:
        """Passes over a turn that has lost words or cards since it was read."""
        each = update(TurnRow).where(
            col(TurnRow.id) == bindparam("turn"),
            col(TurnRow.message) == bindparam("said"),
            col(TurnRow.answer) == bindparam("answered"),
            (col(TurnRow.cards) != "[]") == bindparam("had_cards"),
        )
        statement = each.values(embedding=bindparam("vector"), embedding_model=model)
        statement = statement.execution_options(dml_strategy="core_only")  # A turn may be gone.
        values = [
            {
                "turn": turn.id,
                "said": turn.message,
                "answered": turn.answer,
                "had_cards": bool(turn.cards),
                "vector": array("f", vector).tobytes(),
            }
            for turn, vector in vectors.items()
        ]
        if values:
            await self.database.transaction_for(
                self.user_id, lambda session: session.exec(statement, params=values)
            )

    async def recaps_of(self, matches: Sequence[PastTurn]) -> list[Recap]:
        """These turns with their plans, best match first. One with no plan stands alone."""
        ids = {turn.plan_id for turn in matches if turn.plan_id}
        stored = await PlanRepository(self.database, self.user_id).recaps(ids)
        by_plan = {recap.plan.id: recap for recap in stored}
        recaps: dict[str, Recap] = {}
        for turn in matches:
            key = turn.plan_id or turn.conversation_id
            recap = recaps.get(key) or by_plan.get(key) or Recap(Plan())
            recaps[key] = _with_a_match(recap, turn)
        return list(recaps.values())


def _may_hold(stem: str) -> ColumnElement[bool]:
    """SQL knows no accents, so each letter that can have one is matched in all its forms."""
    pattern = in_any_accents(stem)
    return (col(TurnRow.message) + " " + col(TurnRow.answer)).regexp_match(f"(?i){pattern}")


def _with_a_match(recap: Recap, match: PastTurn) -> Recap:
    turns = {turn.id: turn for turn in (*recap.turns, match)}
    in_order = tuple(turns[turn_id] for turn_id in sorted(turns))
    return replace(recap, turns=in_order, matched=recap.matched | {match.id})
