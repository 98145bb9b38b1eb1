"""The hosted models of each tier."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Literal, Self, cast

import httpx2
from pydantic_ai import ModelSettings, UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.providers import infer_provider_class
from pydantic_ai.providers.openrouter import OpenRouterProvider
from pydantic_ai.settings import ThinkingLevel

from doris_agent.memory.recall import Embedder
from doris_agent.models.embeddings import Embeddings
from doris_agent.models.health import Health
from doris_agent.models.stream import mend
from doris_agent.settings import Clock, Settings, SettingsError

Tier = Literal["fast", "smart"]
_EFFORTS = ("", "none", "minimal", "low", "medium", "high")
_MAX_TOKENS = 2000  # Without it, OpenRouter reserves the model's maximum against the key.


@dataclass(frozen=True)
class Host:
    name: str
    model: Model
    effort: str
    health: Health

    def settings(
        self, conversation_id: str, seconds: float, *, force_tools: bool = False
    ) -> ModelSettings:
        settings = ModelSettings(
            max_tokens=_MAX_TOKENS,
            max_retries=0,
            request_timeout=seconds,
            framing_announcement="never",
        )
        if self.effort:
            settings["thinking"] = cast(ThinkingLevel, self.effort != "none" and self.effort)
        extra_body = (
            {"session_id": conversation_id} if isinstance(self.model, OpenRouterModel) else {}
        )
        if force_tools and isinstance(self.model, OpenAIChatModel):
            extra_body["tool_choice"] = "required"
        return {**settings, "extra_body": extra_body} if extra_body else settings


@dataclass(frozen=True)
class Hosts:
    tiers: dict[Tier, list[Host]]
    embedder: Embedder | None = None
    embeddings: Embeddings | None = None

    @property
    def all(self) -> list[Host]:
        return [host for hosts in self.tiers.values() for host in hosts]

    @property
    def why_none_answers(self) -> str:
        """Empty while one may, and if there is none."""
        if any(not host.health.is_resting for host in self.all):
            return ""
        return "; ".join(dict.fromkeys(host.health.trouble for host in self.all))

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator[Self]:
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=50)
        timeout = httpx2.Timeout(None, connect=5)
        async with httpx2.AsyncClient(
            limits=limits, timeout=timeout, event_hooks={"response": [mend]}
        ) as http:
            provider = embedder = embeddings = None
            if key := settings.openrouter_api_key:
                provider = OpenRouterProvider(
                    api_key=key, base_url=str(settings.openrouter_base_url), http_client=http
                )
                client = provider.client.with_options(
                    max_retries=0, timeout=Clock(settings.doris_turn_seconds).patience
                )
                embedder = Embedder(client, settings.doris_embedding_model)
                embeddings = Embeddings.on(client, settings.doris_embedding_model)
            yield cls(_tiers(settings, provider, http), embedder, embeddings)


def _tiers(
    settings: Settings, provider: OpenRouterProvider | None, http: httpx2.AsyncClient
) -> dict[Tier, list[Host]]:
    chains: dict[Tier, str] = {
        "fast": settings.doris_fast_models,
        "smart": settings.doris_smart_models,
    }
    tiers: dict[Tier, list[Host]] = {"fast": [], "smart": []}
    health: dict[str, Health] = {}
    for tier, chain in chains.items():
        for entry in filter(None, map(str.strip, chain.split(","))):
            name, _, effort = entry.partition("@")
            try:
                if effort not in _EFFORTS:
                    raise ValueError(f"the effort must be one of {', '.join(_EFFORTS[1:])}")
                if model := _model(name, provider, http):
                    tiers[tier].append(
                        Host(name, model, effort, health.setdefault(name, Health(name)))
                    )
            except (UserError, ValueError, ImportError) as error:
                raise SettingsError(f"DORIS_{tier.upper()}_MODELS: {entry}: {error}") from None
    return tiers


def _model(
    name: str, openrouter: OpenRouterProvider | None, http: httpx2.AsyncClient
) -> Model | None:
    if name.startswith("openrouter:"):
        return (
            OpenRouterModel(name.removeprefix("openrouter:"), provider=openrouter)
            if openrouter
            else None
        )
    if isinstance(model := infer_model(name), OpenAIChatModel) and not name.startswith("gateway/"):
        return infer_model(
            name, lambda provider: cast(Any, infer_provider_class(provider))(http_client=http)
        )
    return model
