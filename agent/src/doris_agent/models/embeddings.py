"""Turns texts into vectors, so that past turns can be found by meaning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

import logfire
from openai import AsyncOpenAI
from pydantic_ai import Embedder
from pydantic_ai.embeddings import EmbeddingSettings
from pydantic_ai.embeddings.openai import OpenAIEmbeddingModel
from pydantic_ai.models.openrouter import OpenRouterProviderConfig
from pydantic_ai.providers.openrouter import OpenRouterProvider

from doris_agent.models.failures import Failure, Trouble
from doris_agent.models.prices import list_price


class EmbeddingFailed(Exception):
    def __init__(self, trouble: Trouble) -> None:
        super().__init__(str(trouble))
        self.trouble = trouble


@dataclass(frozen=True)
class Embedded:
    vectors: list[list[float]]  # One for each text, of length 1, so a dot product is a cosine.
    cost: Decimal


@dataclass(frozen=True)
class Embeddings:
    model: str
    embedder: Embedder

    @classmethod
    def on(cls, openrouter: AsyncOpenAI, model: str, data_policy: OpenRouterProviderConfig) -> Self:
        provider = OpenRouterProvider(openai_client=openrouter)
        always = EmbeddingSettings(extra_body={"provider": data_policy})
        return cls(model, Embedder(OpenAIEmbeddingModel(model, provider=provider, settings=always)))

    async def of(self, texts: Sequence[str]) -> Embedded:
        if not texts:
            return Embedded([], Decimal(0))
        try:
            result = await self.embedder.embed_documents(texts)
            vectors = [_unit(vector) for vector in result.embeddings]
        except Exception as error:  # noqa: BLE001 - The SDK validates no answer.
            raise _logged_failure(Trouble.of(error)) from None
        if len(vectors) != len(texts):
            raise _logged_failure(Trouble(Failure.UNUSABLE))
        # PydanticAI drops the cost that OpenRouter reports for an embedding.
        return Embedded(vectors, list_price(self.model, result.usage.input_tokens))


def _logged_failure(trouble: Trouble) -> EmbeddingFailed:
    logfire.warn("embeddings failed: {why}", why=str(trouble))
    return EmbeddingFailed(trouble)


def _unit(vector: Sequence[float]) -> list[float]:
    length = math.hypot(*vector) or 1
    return [value / length for value in vector]
