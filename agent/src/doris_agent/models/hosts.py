"""The hosted models of each tier, and the settings that a request to one of them gets."""

from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Self, cast

import httpx2
from pydantic_ai import ModelSettings, UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.openrouter import (
    OpenRouterModel,
    OpenRouterModelSettings,
    OpenRouterProviderConfig,
)
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.providers.openrouter import OpenRouterProvider
from pydantic_ai.settings import ThinkingLevel

from doris_agent.clock import Clock
from doris_agent.models.embeddings import Embeddings
from doris_agent.models.health import Extra, Health
from doris_agent.models.stream import mend
from doris_agent.settings import Settings, SettingsError

if TYPE_CHECKING:
    from doris_agent.models.attempt import Attempt

Tier = Literal["fast", "smart"]
MAX_TOKENS = 2000  # Without it, OpenRouter reserves the model's maximum against the key.
_THINKING_BY_EFFORT: dict[str, ThinkingLevel] = {
    "none": False,
    "minimal": "minimal",
    "low": "low",
    "medium": "medium",
    "high": "high",
}


@dataclass(frozen=True, eq=False)
class Host:
    name: str
    model: Model
    effort: str
    health: Health

    @property
    def label(self) -> str:
        """As a chain's setting spells it."""
        return f"{self.name}@{self.effort}" if self.effort else self.name

    @property
    def extras(self) -> set[Extra]:
        """The extras that this model supports, less those that its host has lately rejected."""
        supported = set()
        if isinstance(self.model, OpenAIChatModel):
            supported.add(Extra.FORCED_TOOL)
        if self.model.profile.get("openrouter_supports_cache_control"):
            supported.add(Extra.CACHING)
        return {extra for extra in supported if self.health.takes(extra)}

    def settings(
        self,
        conversation_id: str,
        seconds: float,
        extras: Collection[Extra] = (),
        max_tokens: int = MAX_TOKENS,
    ) -> ModelSettings:
        body: dict[str, object] = {}
        settings = OpenRouterModelSettings(
            max_tokens=max_tokens,
            max_retries=0,  # The SDK would sleep through a `Retry-After` of a minute.
            request_timeout=seconds,
            framing_announcement="never",
        )
        if self.effort:
            settings["thinking"] = _THINKING_BY_EFFORT[self.effort]
        if isinstance(self.model, OpenRouterModel):
            body["session_id"] = conversation_id  # Keeps a conversation on one provider.
        if Extra.FORCED_TOOL in extras:
            body["tool_choice"] = "required"
        if Extra.CACHING in extras:
            settings["openrouter_cache_instructions"] = True
            if self.model.profile.get("openai_supports_prompt_cache_breakpoints"):
                # Otherwise OpenAI also charges to cache the message, which no later turn repeats.
                body["prompt_cache_options"] = {"mode": "explicit"}
        if body:
            settings["extra_body"] = body
        return settings


@dataclass(frozen=True)
class Hosts:
    tiers: dict[Tier, list[Host]]
    embeddings: Embeddings | None = None
    on_attempt: Callable[["Attempt"], None] = lambda attempt: None  # Told of each, once it is over.

    @property
    def all(self) -> list[Host]:
        return [host for hosts in self.tiers.values() for host in hosts]

    @property
    def why_none_answers(self) -> str:
        """Says why every host rests. It is empty if one may answer, or if there are no hosts."""
        if not all(host.health.is_resting for host in self.all):
            return ""
        return "; ".join(dict.fromkeys(str(host.health.trouble) for host in self.all))

    def on_the_same_key(self, host: Host) -> list[Host]:
        return [other for other in self.all if other.model.system == host.model.system]

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator[Self]:
        async with httpx2.AsyncClient(
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=50),
            timeout=httpx2.Timeout(None, connect=5),
            event_hooks={"response": [mend, _ignore_the_wait_of_a_402]},
        ) as http:
            openrouter = _openrouter(settings, http)
            builder = _ChainBuilder(openrouter, _data_policy(settings), http)
            tiers: dict[Tier, list[Host]] = {
                "fast": builder.build("DORIS_FAST_MODELS", settings.doris_fast_models),
                "smart": builder.build("DORIS_SMART_MODELS", settings.doris_smart_models),
            }
            embeddings = _embeddings(settings, openrouter)
            yield cls(tiers, embeddings=embeddings)


async def _ignore_the_wait_of_a_402(response: httpx2.Response) -> None:
    """With too many requests in flight, OpenRouter asks for 120 s, however soon they end."""
    if response.status_code == 402:
        response.headers.pop("retry-after", None)


def _data_policy(settings: Settings) -> OpenRouterProviderConfig:
    """Unless told otherwise, OpenRouter may pick a provider that trains on what it is sent."""
    return {"data_collection": "allow" if settings.doris_allow_data_collection else "deny"}


def _openrouter(settings: Settings, http: httpx2.AsyncClient) -> OpenRouterProvider | None:
    if not settings.openrouter_api_key:
        return None
    return OpenRouterProvider(
        api_key=settings.openrouter_api_key,
        base_url=str(settings.openrouter_base_url),
        http_client=http,
    )


def _embeddings(settings: Settings, openrouter: OpenRouterProvider | None) -> Embeddings | None:
    if not openrouter:
        return None
    seconds = Clock(settings.doris_turn_seconds).patience
    client = openrouter.client.with_options(max_retries=0, timeout=seconds)
    return Embeddings.on(client, settings.doris_embedding_model, _data_policy(settings))


@dataclass
class _ChainBuilder:
    """Turns a setting's list of `model@effort` into hosts. One model has one `Health`."""

    openrouter: OpenRouterProvider | None
    data_policy: OpenRouterProviderConfig
    http: httpx2.AsyncClient
    health: dict[str, Health] = field(default_factory=dict)

    def build(self, setting: str, chain: str) -> list[Host]:
        hosts = []
        for entry in filter(None, map(str.strip, chain.split(","))):
            try:
                host = self._host(entry)
            except (UserError, ValueError, ImportError) as error:
                raise SettingsError(f"{setting}: {entry}: {error}") from None
            if host:
                hosts.append(host)
        return hosts

    def _host(self, entry: str) -> Host | None:
        name, _, effort = entry.partition("@")
        if effort and effort not in _THINKING_BY_EFFORT:
            raise ValueError(f"the effort must be one of {', '.join(_THINKING_BY_EFFORT)}")
        model = self._model(name)
        if model is None:
            return None
        return Host(name, model, effort, self.health.setdefault(name, Health(name)))

    def _model(self, name: str) -> Model | None:
        """Builds the model, unless it is OpenRouter's and there is no key."""
        if name.startswith("openrouter:"):
            if not self.openrouter:
                return None
            # On the model, and not in `Host.settings`, so that no caller can leave it out.
            always = OpenRouterModelSettings(openrouter_provider=self.data_policy)
            model_name = name.removeprefix("openrouter:")
            return OpenRouterModel(model_name, provider=self.openrouter, settings=always)
        model = infer_model(name)
        if isinstance(model, OpenAIChatModel) and not name.startswith("gateway/"):
            return infer_model(name, self._provider_with_mended_streams)
        return model

    def _provider_with_mended_streams(self, name: str) -> Provider[Any]:
        provider_class = cast(Any, infer_provider_class(name))
        return cast(Provider[Any], provider_class(http_client=self.http))
