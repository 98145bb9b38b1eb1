"""Searching a person's own past turns: by meaning when there is a key, by words otherwise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul

import logfire
from openai import AsyncOpenAI, OpenAIError

from doris_agent.domain.ledger import PastTurn
from doris_agent.language.traits import shared_words
from doris_agent.store.history import History

_TURNS_SEARCHED, _TURNS_RETURNED = 200, 4


@dataclass(frozen=True)
class Recall:
    history: History
    client: AsyncOpenAI | None
    model: str

    async def search(self, user_id: str, query: str) -> list[PastTurn]:
        """Best first, and the newer of two equals."""
        stored = await self.history.of_person(user_id, _TURNS_SEARCHED, self.model)
        turns = [turn for turn, _ in stored]
        scores = await self._by_meaning(query, stored) or [shared_words([query], _gist(turn)) for turn in turns]
        best = sorted(zip(scores, turns, strict=True), key=lambda pair: -pair[0])
        return [turn for score, turn in best[:_TURNS_RETURNED] if score > 0]

    async def _by_meaning(self, query: str, stored: list[tuple[PastTurn, Sequence[float] | None]]) -> list[float]:
        """Turns are embedded here, the first time they are searched, so other turns pay nothing."""
        if not (self.client and stored):
            return []
        new = [turn for turn, vector in stored if vector is None]
        try:
            answer = await self.client.embeddings.create(model=self.model, input=[query[:500], *map(_gist, new)])
            wanted, *vectors = [_unit(row.embedding) for row in sorted(answer.data, key=lambda row: row.index)]
            made = dict(zip((turn.id for turn in new), vectors, strict=True))
        except (OpenAIError, ValueError, TypeError, AttributeError) as error:  # The SDK validates no answer.
            logfire.warn("embeddings failed ({kind}), so recall goes by words", kind=type(error).__name__)
            return []
        for turn_id, vector in made.items():
            await self.history.keep_embedding(turn_id, self.model, vector)
        return [sum(map(mul, wanted, vector or made[turn.id])) for turn, vector in stored]


def _gist(turn: PastTurn) -> str:
    """Cards say more than the answer around them, which reads much the same in every turn."""
    cards = [f"{'Provei' if c.tryon_id else 'Vi'} {c.item.name}. {c.item.description[:80]}" for c in turn.pieces]
    return " ".join([turn.message[:300], *(cards or [turn.answer[:200]])])


def _unit(vector: Sequence[float]) -> list[float]:
    length = math.hypot(*vector) or 1
    return [value / length for value in vector]
