"""One person's facts, and the search of their past turns."""

from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, bindparam, false, or_
from sqlmodel import col, delete, select, update
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select

from doris_agent.memory.facts import Fact
from doris_agent.memory.nearest import Vector
from doris_agent.memory.past import PastConversation, PastTurn
from doris_agent.message import now
from doris_agent.store import rows, tombstones
from doris_agent.store.database import Database
from doris_agent.store.history import IS_NOT_CARE, both_ends_of
from doris_agent.store.leases import Lease
from doris_agent.store.tables import ConversationRow, FactRow, TurnRow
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
        conditions = [col(TurnRow.user_id) == self.user_id, col(TurnRow.answer) != "", IS_NOT_CARE]
        if since:
            conditions.append(col(TurnRow.created_at) >= rows.start_of(since))
        if until and until < now().date():
            conditions.append(col(TurnRow.created_at) < rows.start_of(until) + timedelta(days=1))
        return conditions

    async def keep_embeddings(self, model: str, vectors: Mapping[int, Vector]) -> None:
        each = update(TurnRow).where(col(TurnRow.id) == bindparam("turn"))
        statement = each.values(embedding=bindparam("vector"), embedding_model=model)
        statement = statement.execution_options(dml_strategy="core_only")  # A turn may be gone.
        values = [{"turn": key, "vector": array("f", v).tobytes()} for key, v in vectors.items()]
        if values:
            await self.database.transaction(lambda session: session.exec(statement, params=values))

    async def conversations_of(self, matches: Sequence[PastTurn]) -> list[PastConversation]:
        """The conversations of these turns, best match first, then the last to resume one."""
        ids = list(dict.fromkeys(turn.conversation_id for turn in matches))
        theirs = select(ConversationRow).where(ConversationRow.user_id == self.user_id)
        stored = (await self.database.read(theirs.where(col(ConversationRow.id).in_(ids)))).all()
        stored = sorted(stored, key=lambda row: ids.index(row.id))
        newest_first = theirs.order_by(col(ConversationRow.last_turn).desc())
        sequel = newest_first.where(_has_resumed(ids), col(ConversationRow.id).not_in(ids)).limit(1)
        stored += (await self.database.read(sequel)).all()
        conversations = await both_ends_of(self.database, stored)
        with_matches = [_with_its_matches(each, matches) for each in conversations.values()]
        return [conversation for conversation in with_matches if conversation.turns]


def _has_resumed(conversation_ids: Collection[str]) -> ColumnElement[bool]:
    """Whether a conversation's state names one of these. It may rarely hold by chance."""
    state = col(ConversationRow.state)
    named = [state.contains(rows.as_json(each), autoescape=True) for each in conversation_ids]
    return or_(false(), *named)


def _may_hold(stem: str) -> ColumnElement[bool]:
    """SQL knows no accents, so each letter that can have one is matched in all its forms."""
    pattern = in_any_accents(stem)
    return (col(TurnRow.message) + " " + col(TurnRow.answer)).regexp_match(f"(?i){pattern}")


def _with_its_matches(
    conversation: PastConversation, matches: Sequence[PastTurn]
) -> PastConversation:
    own = {turn.id: turn for turn in matches if turn.conversation_id == conversation.id}
    turns = {turn.id: turn for turn in conversation.turns} | own
    in_order = tuple(turns[turn_id] for turn_id in sorted(turns))
    return replace(conversation, turns=in_order, matched=frozenset(own))
