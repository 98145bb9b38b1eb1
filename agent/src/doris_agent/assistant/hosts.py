"""The hosted models of each tier, and what is known of their health."""

import time
from dataclasses import dataclass
from typing import cast

import logfire
from pydantic_ai import ModelSettings, UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.providers.openrouter import OpenRouterProvider
from pydantic_ai.settings import ThinkingLevel

from doris_agent.routing.router import Tier
from doris_agent.settings import Settings, SettingsError

_EFFORTS = ("", "none", "minimal", "low", "medium", "high")
_MAX_TOKENS = 2000  # Without it, OpenRouter reserves the model's maximum against the key.


@dataclass
class Health:
    """Shared by the tiers that use one model."""

    resting_until: float = 0
    trouble: str = ""
    takes_forced_tools: bool = True


@dataclass(frozen=True)
class Host:
    name: str
    model: Model
    effort: str
    health: Health

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self.health.resting_until

    def rest(self, seconds: float, trouble: str) -> None:
        self.health.resting_until, self.health.trouble = time.monotonic() + seconds, trouble
        logfire.error("{model} rests for {seconds:.0f} s: {trouble}", model=self.name, seconds=seconds, trouble=trouble)

    def settings(self, conversation_id: str, seconds: float, *, force_tools: bool = False) -> ModelSettings:
        settings = ModelSettings(
            max_tokens=_MAX_TOKENS, max_retries=0, request_timeout=seconds, framing_announcement="never"
        )
        if self.effort:
            settings["thinking"] = cast(ThinkingLevel, self.effort != "none" and self.effort)
        extra_body = {"session_id": conversation_id} if isinstance(self.model, OpenRouterModel) else {}
        if force_tools and isinstance(self.model, OpenAIChatModel):
            extra_body["tool_choice"] = "required"
        return {**settings, "extra_body": extra_body} if extra_body else settings


def openrouter(settings: Settings) -> OpenRouterProvider | None:
    key = settings.openrouter_api_key
    return OpenRouterProvider(api_key=key, base_url=str(settings.openrouter_base_url)) if key else None


def load_hosts(settings: Settings, provider: OpenRouterProvider | None) -> dict[Tier, list[Host]]:
    chains: dict[Tier, str] = {"fast": settings.doris_fast_models, "smart": settings.doris_smart_models}
    hosts: dict[Tier, list[Host]] = {"fast": [], "smart": []}
    health: dict[str, Health] = {}
    for tier, chain in chains.items():
        for entry in filter(None, map(str.strip, chain.split(","))):
            name, _, effort = entry.partition("@")
            try:
                if effort not in _EFFORTS:
                    raise ValueError(f"the effort must be one of {', '.join(_EFFORTS[1:])}")
                if model := _model(name, provider):
                    hosts[tier].append(Host(name, model, effort, health.setdefault(name, Health())))
            except (UserError, ValueError, ImportError) as error:
                raise SettingsError(f"DORIS_{tier.upper()}_MODELS: {entry}: {error}") from None
    return hosts


def _model(name: str, provider: OpenRouterProvider | None) -> Model | None:
    if not name.startswith("openrouter:"):
        return infer_model(name)
    return OpenRouterModel(name.removeprefix("openrouter:"), provider=provider) if provider else None
