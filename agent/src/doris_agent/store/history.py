"""What a turn reads of the conversations, and writes to its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import bindparam, union
from sqlmodel import col, insert, literal, select, update
from sqlmodel.ext.asyncio.session import AsyncSession
from sqlmodel.sql.expression import Select

from doris_agent.memory.conversation import Conversation
from doris_agent.memory.past import PastConversation, PastTurn
from doris_agent.message import Message
from doris_agent.store import rows
from doris_agent.store.database import Database
from doris_agent.store.leases import Lease, LeaseLost, NotYourConversation
from doris_agent.store.tables import ConversationRow, TurnEnding, TurnRow

RECENT_CONVERSATIONS = 3
_LAST_TURNS = 6
# What a person said in distress is not brought up in another conversation.
IS_NOT_CARE = col(TurnRow.outcome).is_distinct_from("care")

_RECENT_IDS = (
    select(ConversationRow.id)
    .where(
        col(ConversationRow.user_id) == bindparam("person"),
        col(ConversationRow.id) != bindparam("conversation"),
        col(ConversationRow.last_turn).is_not(None),
    )
    .order_by(col(ConversationRow.last_turn).desc())
    .limit(RECENT_CONVERSATIONS)
)
_THIS_AND_THE_RECENT = select(ConversationRow).where(
    (col(ConversationRow.id) == bindparam("conversation"))
    | col(ConversationRow.id).in_(_RECENT_IDS)
)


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
        return (await self.database.read(query)).first()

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
        message = lease.message
        row = {
            "conversation_id": message.conversation_id,
            "user_id": message.user_id,
            "created_at": message.at,
            "message": message.text,
        }
        while_held = select(*map(literal, row.values())).where(lease.is_held, ~lease.was_erased)
        beginning = insert(TurnRow).from_select(list(row), while_held.with_for_update())
        _expect_one(await self.database.write(beginning))

    async def keep(self, lease: Lease, conversation: Conversation) -> None:
        """Stores new limits mid-turn, against a kill. `Leases.release` stores the final state."""
        held = update(ConversationRow).where(lease.is_held)
        _expect_one(await self.database.write(held.values(state=rows.stored_state(conversation))))

    async def finish(self, lease: Lease, ending: TurnEnding) -> None:
        """Completes the turn's own row, even if its lease has lapsed."""
        message = lease.message
        its_row = update(TurnRow).where(
            col(TurnRow.conversation_id) == message.conversation_id,
            col(TurnRow.created_at) == message.at,
            ~lease.was_erased,
        )
        finishing = its_row.values(ending.model_dump())
        _expect_one(await self.database.write_for(message.user_id, finishing))

    async def check(self) -> None:
        """Raises unless a turn's worth of bytes can really be written."""

        async def write_and_remove(session: AsyncSession) -> None:
            probe = ConversationRow(id="", user_id="", busy_until=0, state="x" * 20000)
            session.add(probe)
            await session.flush()
            await session.delete(probe)

        await self.database.transaction(write_and_remove)


async def both_ends_of(
    database: Database, conversations: Sequence[ConversationRow], this_id: str = ""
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
def _ends_query(conversations: int) -> Select[*tuple[Any, ...]]:
    turn_id = col(TurnRow.id)
    ends = []
    for place in range(conversations):
        ids = select(turn_id).where(col(TurnRow.conversation_id) == bindparam(f"c{place}"))
        ends.append(ids.order_by(turn_id).limit(1).subquery().select())
        ends.append(ids.order_by(turn_id.desc()).limit(_LAST_TURNS).subquery().select())
    may_be_read = IS_NOT_CARE | (col(TurnRow.conversation_id) == bindparam("this"))
    query: Select[*tuple[Any, ...]] = Select(*rows.PAST_TURN_COLUMNS)
    return query.where(turn_id.in_(union(*ends)), may_be_read).order_by(turn_id)


def _expect_one(changed: int) -> None:
    if not changed:
        raise LeaseLost
