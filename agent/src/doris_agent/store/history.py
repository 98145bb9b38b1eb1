"""What a turn reads of the conversations, and writes to its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import DateTime, Row, Select, bindparam, text, union
from sqlalchemy.ext.asyncio import AsyncConnection
from sqlmodel import col, delete, insert, select

from doris_agent.memory.conversation import Conversation
from doris_agent.memory.past import PastConversation, PastTurn
from doris_agent.message import Message
from doris_agent.store import rows
from doris_agent.store.database import Database
from doris_agent.store.leases import HOLDS, WAS_ERASED, Lease, LeaseLost, NotYourConversation
from doris_agent.store.tables import ConversationRow, TurnEnding, TurnRow

RECENT_CONVERSATIONS = 3
_LAST_TURNS = 6
# What a person said in distress is not brought up in another conversation.
IS_NOT_CARE = col(TurnRow.outcome).is_distinct_from("care")

_THIS_AND_THE_RECENT = text(f"""
    SELECT id, user_id, state, last_turn FROM conversation WHERE id = :conversation
    UNION ALL
    SELECT * FROM (
        SELECT id, user_id, state, last_turn FROM conversation
        WHERE user_id = :person AND id != :conversation AND last_turn IS NOT NULL
        ORDER BY last_turn DESC LIMIT {RECENT_CONVERSATIONS}
    ) AS recent
""")
_BEGIN = f"""
    INSERT INTO turn (conversation_id, user_id, created_at, message,
                      answer, cards, ledger, transcript)
    SELECT id, user_id, :created_at, :message, '', '[]', '{{}}', '[]' FROM conversation
    WHERE {HOLDS} AND NOT {WAS_ERASED}
"""
_CREATED_AT = bindparam("created_at", type_=DateTime(timezone=True))
_BEGIN_ON_SQLITE = text(_BEGIN).bindparams(_CREATED_AT)
_BEGIN_ON_POSTGRESQL = text(f"{_BEGIN} FOR UPDATE").bindparams(_CREATED_AT)
_ENDING = ", ".join(f"{column} = :{column}" for column in TurnEnding.model_fields)
_FINISH = text(f"""
    UPDATE turn SET {_ENDING}
    WHERE conversation_id = :conversation AND created_at = :created_at AND NOT {WAS_ERASED}
""").bindparams(_CREATED_AT)
_KEEP = text(f"UPDATE conversation SET state = :state WHERE {HOLDS}")


@dataclass(frozen=True)
class Conversations:
    """Where a person's talk with Doris stands."""

    state: Conversation  # Of this conversation.
    past: tuple[PastTurn, ...]  # Its first turn and its last ones.
    recent: tuple[PastConversation, ...]  # The others, newest first.


@dataclass(frozen=True)
class History:
    database: Database

    async def owner(self, conversation_id: str) -> str | None:
        """For the operator's tools, which know a conversation by its id alone."""
        query = select(ConversationRow.user_id).where(ConversationRow.id == conversation_id)
        return (await self.database.read(query)).scalar()

    async def conversations(self, message: Message) -> Conversations:
        this_id = message.conversation_id
        values = {"conversation": this_id, "person": message.user_id}
        stored = (await self.database.read(_THIS_AND_THE_RECENT, values=values)).all()
        if any(row.user_id != message.user_id for row in stored):
            raise NotYourConversation
        stored = sorted(stored, key=lambda row: row.last_turn or 0, reverse=True)
        with_ends = await both_ends_of(self.database, stored, this_id)
        this = with_ends.pop(this_id, PastConversation(this_id, (), Conversation()))
        # A turn that loads again has begun, and is no part of its own past.
        past = tuple(turn for turn in this.turns if turn.at != message.at)
        recent = tuple(other for other in with_ends.values() if other.turns)
        return Conversations(this.state, past, recent)

    async def begin(self, lease: Lease) -> None:
        values = {"created_at": lease.message.at, "message": lease.message.text}
        statement = _BEGIN_ON_SQLITE if self.database.is_sqlite else _BEGIN_ON_POSTGRESQL
        _expect_one(await self.database.write(statement, lease.values | values))

    async def keep(self, lease: Lease, conversation: Conversation) -> None:
        """Stores new limits mid-turn, against a kill. `Leases.release` stores the final state."""
        state = rows.stored_state(conversation)
        _expect_one(await self.database.write(_KEEP, lease.values | {"state": state}))

    async def finish(self, lease: Lease, ending: TurnEnding) -> None:
        """Completes the turn's own row, even if its lease has lapsed."""
        values = {"created_at": lease.message.at, **ending.model_dump()}
        _expect_one(await self.database.write(_FINISH, lease.values | values))

    async def check(self) -> None:
        """Raises unless a turn's worth of bytes can really be written."""

        async def write_and_remove(connection: AsyncConnection) -> None:
            probe = {"id": "", "user_id": "", "busy_until": 0, "state": "x" * 20000}
            await connection.execute(insert(ConversationRow).values(probe))
            await connection.execute(delete(ConversationRow).where(col(ConversationRow.id) == ""))

        await self.database.transaction(write_and_remove)


async def both_ends_of(
    database: Database, conversations: Sequence[Row[Any]], this_id: str = ""
) -> dict[str, PastConversation]:
    """Gives each stored conversation its first turn and its last ones. The order is kept."""
    if not conversations:
        return {}
    values = {f"c{place}": row.id for place, row in enumerate(conversations)}
    stored = await database.read(_ends_query(len(values)), values=values | {"this": this_id})
    turns: dict[str, list[PastTurn]] = {row.id: [] for row in conversations}
    for turn in map(rows.past_turn, stored):
        turns[turn.conversation_id].append(turn)
    return {
        row.id: PastConversation(row.id, tuple(turns[row.id]), rows.conversation_state(row.state))
        for row in conversations
    }


@cache
def _ends_query(conversations: int) -> Select[Any]:
    turn_id = col(TurnRow.id)
    ends = []
    for place in range(conversations):
        ids = select(turn_id).where(col(TurnRow.conversation_id) == bindparam(f"c{place}"))
        ends.append(ids.order_by(turn_id).limit(1).subquery().select())
        ends.append(ids.order_by(turn_id.desc()).limit(_LAST_TURNS).subquery().select())
    may_be_read = IS_NOT_CARE | (col(TurnRow.conversation_id) == bindparam("this"))
    query: Select[Any] = Select(*rows.PAST_TURN_COLUMNS)
    return query.where(turn_id.in_(union(*ends)), may_be_read).order_by(turn_id)


def _expect_one(changed: int) -> None:
    if not changed:
        raise LeaseLost
