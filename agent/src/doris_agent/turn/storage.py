"""One turn's dealings with the database. Whatever fails, the turn goes on with what could be read."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal

import logfire
from pydantic_ai import ModelMessagesTypeAdapter
from pydantic_core import to_json

from doris_agent.agent.deps import TurnState
from doris_agent.catalog.item import Card
from doris_agent.memory.changes import Revision
from doris_agent.memory.conversation import Conversation, Erasure, PastTurn
from doris_agent.memory.facts import Fact
from doris_agent.message import Message
from doris_agent.models.spending import SpendingCaps
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.history import CARDS, History, Lease, LeaseLost
from doris_agent.store.memory import MemoryRepository

_QUESTION_LASTS = timedelta(minutes=5)


class ConversationBusy(Exception):
    pass


class TurnStorage:
    """Each method that writes returns whether it did."""

    def __init__(self, history: History, caps: SpendingCaps, message: Message) -> None:
        self.memory = MemoryRepository(history.database, message.user_id)
        self.is_writable = False
        self._history, self._caps, self._message, self._lease = (
            history,
            caps,
            message,
            Lease(message),
        )
        self._displaced: list[Fact] = []

    async def take_the_conversation(self, patience: float) -> None:
        """One turn at a time in a conversation, across workers and replicas."""
        with _tolerating_an_outage():
            for _ in range(round(patience / 0.1) + 1):
                if await self._history.take(self._lease):
                    self.is_writable = True
                    return
                await asyncio.sleep(0.1)
            raise ConversationBusy

    async def load(self) -> tuple[list[Fact], Conversation, list[PastTurn]] | None:
        with _tolerating_an_outage():
            history, message = self._history, self._message
            reads = self.memory.facts(), history.conversation(message), history.window(message)
            facts, conversation, past = await asyncio.gather(*reads)
            # A turn since then may have been killed or gone unsaved, and "sim" must not answer an old question.
            if not (past and past[-1].answer and message.at - past[-1].at < _QUESTION_LASTS):
                conversation = conversation.but(asked_to_erase=None)
            return facts, conversation, past
        self.is_writable = False  # Or an empty state would replace the one that could not be read.
        return None

    async def cap_reached(self) -> str:
        with _tolerating_an_outage():
            return await self._caps.reached(self._message.day, self._message.user_id)
        return ""

    async def save_message(self) -> bool:
        """Before any slow work, so that a kill loses nothing that the person said."""
        with _tolerating_an_outage():
            if self.is_writable:
                await self._history.begin(self._lease)
                return True
        self.is_writable = False
        return False

    async def save_facts(self, revision: Revision) -> bool:
        with _tolerating_an_outage():
            if self.is_writable:
                await self.memory.save(
                    revision.added, displaced := revision.forgotten + revision.replaced, self._lease
                )
                self._displaced = displaced
                return True
        return False

    async def save_limits(self, conversation: Conversation) -> None:
        with _tolerating_an_outage():
            if self.is_writable:
                await self._history.keep(self._lease, conversation)

    async def erase(self, erasure: Erasure) -> bool:
        with _tolerating_an_outage():
            conversation_id = self._message.conversation_id if erasure == "conversation" else None
            await asyncio.shield(
                self.memory.erase(conversation_id)
            )  # To the end, even if the person leaves.
            return True
        return False

    async def save_answer(self, turn: TurnState, cards: Sequence[Card], **figures: object) -> bool:
        with _tolerating_an_outage():
            if self.is_writable:
                await self._history.finish(
                    self._lease,
                    answer=turn.screen.text,
                    cards=CARDS.dump_json(cards, exclude_defaults=True).decode(),
                    transcript=ModelMessagesTypeAdapter.dump_json(
                        [*turn.transcript], exclude_none=True
                    ).decode(),
                    brief=turn.brief.model_dump_json(exclude_defaults=True)
                    if turn.briefed.is_set()
                    else None,
                    displaced_facts=to_json(self._displaced).decode(),
                    incidents=to_json(turn.incidents).decode(),
                    **figures,
                )
                await self._history.keep(self._lease, turn.conversation, and_release=True)
                return True
        return False

    async def save_spending(self, cost_by_model: Mapping[str, Decimal]) -> None:
        await self._caps.add(self._message.day, self._message.user_id, cost_by_model)

    def close(self) -> None:
        self._history.let_lapse(self._lease)


@contextmanager
def _tolerating_an_outage() -> Iterator[None]:
    try:
        yield
    except StoreUnavailable as error:
        logfire.error("the database is unavailable: {cause}", cause=str(error))
    except LeaseLost:
        logfire.warn("nothing more is saved: the conversation was erased, or another turn has it")
