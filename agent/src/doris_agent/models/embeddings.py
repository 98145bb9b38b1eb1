"""Turns texts into vectors, so that past turns can be found by meaning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

import logfire
from openai import AsyncOpenAI
from pydantic_ai import Embedder
from pydantic_ai.embeddings import EmbeddingResult
from pydantic_ai.embeddings.openai import OpenAIEmbeddingModel
from pydantic_ai.providers.openrouter import OpenRouterProvider

from doris_agent.models.failures import described


class EmbeddingFailed(Exception):
    """Its text says why, and holds none of the texts."""


@dataclass(frozen=True)
class Embedded:
    vectors: list[list[float]]  # One for each text, of length 1, so a dot product is a cosine.
    cost: Decimal


@dataclass(frozen=True)
class Embeddings:
    model: str
    embedder: Embedder

    @classmethod
    def on(cls, openrouter: AsyncOpenAI, model: str) -> Self:
        provider = OpenRouterProvider(openai_client=openrouter)
        return cls(model, Embedder(OpenAIEmbeddingModel(model, provider=provider)))

    async def of(self, texts: Sequence[str]) -> Embedded:
        if not texts:
            return Embedded([], Decimal(0))
        try:
            result = await self.embedder.embed_documents(texts)
            vectors = [_unit(vector) for vector in result.embeddings]
        except Exception as error:  # noqa: BLE001 - The SDK validates no answer.
            raise self._failure(described(error)) from None
        if len(vectors) != len(texts):
            raise self._failure(f"{len(vectors)} vectors came for {len(texts)} texts")
        return Embedded(vectors, _cost(result, self.model))

    def _failure(self, why: str) -> EmbeddingFailed:
        logfire.warn("embeddings failed: {why}", why=why)
        return EmbeddingFailed(why)


def _unit(vector: Sequence[float]) -> list[float]:
    length = math.hypot(*vector) or 1
    return [value / length for value in vector]


def _cost(result: EmbeddingResult, model: str) -> Decimal:
    """Prices the tokens at the maker's list price, since PydanticAI drops OpenRouter's own figure.

    A model that is not on its price list counts as free.
    """
    maker, _, name = model.partition("/")
    try:
        return replace(result, provider_name=maker, model_name=name).cost().total_price
    except (LookupError, ValueError):
        return Decimal(0)
