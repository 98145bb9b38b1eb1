"""Finding past turns: by their words, and by meaning too when there is a key."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from operator import mul

import logfire
from openai import AsyncOpenAI, OpenAIError

from doris_agent.memory.conversation import PastTurn
from doris_agent.text import stems

Vector = Sequence[float]
_TURNS_RETURNED = 4
_WEIGHT_OF_A_WORD = 0.1  # Beside a cosine.


@dataclass(frozen=True)
class Embedder:
    client: AsyncOpenAI
    model: str

    async def embed(self, texts: Sequence[str]) -> tuple[list[Vector], Decimal]:
        """Unit vectors and their cost; none if the host fails."""
        try:
            answer = await self.client.embeddings.create(model=self.model, input=list(texts))
            vectors = [
                _unit(row.embedding) for row in sorted(answer.data, key=lambda row: row.index)
            ]
        except (
            OpenAIError,
            ValueError,
            TypeError,
            AttributeError,
        ) as error:  # The SDK validates no answer.
            logfire.warn(
                "embeddings failed with HTTP {status}", status=getattr(error, "status_code", None)
            )
            return [], Decimal(0)
        return vectors if len(vectors) == len(texts) else [], Decimal(
            str(getattr(answer.usage, "cost", 0) or 0)
        )


def nearest(
    query: str,
    turns: Sequence[PastTurn],
    meaning: Vector,
    vectors: Mapping[int, Vector],
    *,
    is_dated: bool,
) -> list[PastTurn]:
    """Best first, and the newer of two equals. Among turns picked by date, any is an answer."""
    words = stems(query)

    def score(turn: PastTurn) -> float:
        shared = len(
            words & stems(" ".join([turn.message, *(card.item.name for card in turn.cards)]))
        )
        return _WEIGHT_OF_A_WORD * shared + sum(map(mul, meaning, vectors.get(turn.id, ())))

    scores = {turn.id: score(turn) for turn in turns}
    best = sorted(
        turns, key=lambda turn: (scores[turn.id], bool(turn.cards), turn.id), reverse=True
    )
    return [turn for turn in best[:_TURNS_RETURNED] if is_dated or scores[turn.id] > 0]


def gist(turn: PastTurn) -> str:
    """Cards say more than the answer around them, which reads much the same in every turn."""
    cards = [
        f"{'Provei' if c.tryon_id else 'Vi'} {c.item.name}. {c.item.description[:80]}"
        for c in turn.pieces
    ]
    return " ".join([turn.message[:600], *(cards or [turn.answer[:200]])])


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector) or 1
    return [value / length for value in vector]
