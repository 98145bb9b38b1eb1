"""What a turn reads of its conversation, and writes to it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import bindparam, union
from sqlmodel import col, exists, insert, select, update
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select

from doris_agent.memory.conversation import Conversation
from doris_agent.memory.past import PastTurn
from doris_agent.message import Message
from doris_agent.store import rows
from doris_agent.store.database import Database, row_of
from doris_agent.store.leases import (
    IS_HELD,
    UPDATE_WHILE_HELD,
    WAS_ERASED,
    Lease,
    LeaseLost,
    NotYourConversation,
)
from doris_agent.store.tables import ConversationRow, TurnResult, TurnRow

_LAST_TURNS = 6

_IS_OF_THE_CONVERSATION = col(TurnRow.conversation_id) == bindparam("conversation")
_CONVERSATION = select(ConversationRow, exists().where(_IS_OF_THE_CONVERSATION)).where(
    col(ConversationRow.id) == bindparam("conversation")
)
_FIRST_COLUMNS = ("conversation_id", "user_id", "created_at", "message", "is_kept_apart", "plan_id")
_BEGIN = insert(TurnRow).from_select(
    _FIRST_COLUMNS, row_of(TurnRow, *_FIRST_COLUMNS).where(IS_HELD, ~WAS_ERASED).with_for_update()
)
_UPDATE_ITS_ROW = update(TurnRow).where(
    _IS_OF_THE_CONVERSATION, col(TurnRow.created_at) == bindparam("begun_at"), ~WAS_ERASED
)


@dataclass(frozen=True)
class SoFar:
    """Where a conversation stands."""

    state: Conversation = Conversation()
    past: tuple[PastTurn, ...] = ()  # Its first turn and its last ones.


@dataclass(frozen=True)
class History:
    database: Database

    async def owner(self, conversation_id: str) -> str | None:
        """For the operator's tools, which know a conversation by its id alone."""
        query = select(ConversationRow.user_id).where(ConversationRow.id == conversation_id)
        return (await self.database.read(query)).first()

    async def so_far(self, message: Message) -> SoFar:
        values = {"conversation": message.conversation_id}
        found = (await self.database.read(_CONVERSATION, values=values)).first()
        if found is None:
            return SoFar()
        row, has_turns = found
        if row.user_id != message.user_id:
            raise NotYourConversation
        stored = await self.database.read(_both_ends_query(), values=values) if has_turns else ()
        turns = map(rows.past_turn, stored)
        # A turn that loads again has begun, and is no part of its own past.
        past = tuple(turn for turn in turns if turn.at != message.at)
        return SoFar(rows.conversation_state(row.state), past)

    async def begin(
        self, lease: Lease, plan_id: str | None = None, *, is_kept_apart: bool = False
    ) -> None:
        """Stores the message, and where it starts out, in case of a kill."""
        message = lease.message
        row = {
            "conversation_id": message.conversation_id,
            "user_id": message.user_id,
            "created_at": message.at,
            "message": message.text,
            "is_kept_apart": is_kept_apart,
            "plan_id": plan_id,
        }
        _expect_one(await self.database.write(_BEGIN, row | lease.values))

    async def keep(self, lease: Lease, conversation: Conversation) -> None:
        """Stores its state mid-turn, against a kill. `Leases.release` stores the final state."""
        values = lease.values | {"state": rows.stored_state(conversation)}
        _expect_one(await self.database.write(UPDATE_WHILE_HELD, values))

    async def point_at(self, lease: Lease, plan_id: str | None) -> None:
        """Stores a move to another plan mid-turn, against a kill."""
        values = _of_its_row(lease) | {"plan_id": plan_id}
        _expect_one(await self.database.write(_UPDATE_ITS_ROW, values))

    async def keep_apart(self, message: Message) -> None:
        """Marks a turn that needs care. It takes no lease, since it stores none of their words."""
        its_row = update(TurnRow).where(
            col(TurnRow.conversation_id) == message.conversation_id,
            col(TurnRow.created_at) == message.at,
        )
        await self.database.write(its_row.values(is_kept_apart=True))

    async def finish(self, lease: Lease, result: TurnResult) -> None:
        """Completes the turn's own row, even if its lease has lapsed."""
        values = _of_its_row(lease) | result.model_dump()
        _expect_one(await self.database.write_for(lease.message.user_id, _UPDATE_ITS_ROW, values))

    async def check(self) -> None:
        """Raises unless a turn's worth of bytes can really be written."""

        async def write_and_remove(session: AsyncSession) -> None:
            probe = ConversationRow(id="", user_id="", busy_until=0, state="x" * 20000)
            session.add(probe)
            await session.flush()
            await session.delete(probe)

        await self.database.transaction(write_and_remove)


def _of_its_row(lease: Lease) -> dict[str, object]:
    return lease.values | {"begun_at": lease.message.at}


@cache
def _both_ends_query() -> Select[*tuple[Any, ...]]:
    turn_id = col(TurnRow.id)
    ids = select(turn_id).where(_IS_OF_THE_CONVERSATION)
    first = ids.order_by(turn_id).limit(1).subquery().select()
    last = ids.order_by(turn_id.desc()).limit(_LAST_TURNS).subquery().select()
    query: Select[*tuple[Any, ...]] = Select(*rows.PAST_TURN_COLUMNS)
    return query.where(turn_id.in_(union(first, last))).order_by(turn_id)


def _expect_one(changed: int) -> None:
    if not changed:
        raise LeaseLost
