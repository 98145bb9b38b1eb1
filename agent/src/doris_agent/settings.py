"""Every setting, from the environment or `.env`. docs/settings.md describes them."""

import time
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AnyHttpUrl,
    BeforeValidator,
    DirectoryPath,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

_PACKAGE = Path(__file__).parent
_SECOND_CHOICE = "openrouter:google/gemini-3.8-flash@low"


class SettingsError(Exception):
    """Names the setting and says what is wrong with it."""


def explain(error: ValidationError) -> str:
    """Each fault by its place, without the value: that may be a secret."""
    return "; ".join(
        f"{'.'.join(map(str, e['loc']))}: {e['msg']}".lstrip(": ") for e in error.errors()
    )


def _key_or_none(value: str | None) -> str | None:
    key = (value or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("must be plain ASCII")
    return key or None


Key = Annotated[SecretStr | None, BeforeValidator(_key_or_none)]


@dataclass(frozen=True)
class Clock:
    """One turn's time. Each wait is a share of it; the comments give seconds for the default 90."""

    seconds: float
    started: float = field(default_factory=time.monotonic)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def left(self) -> float:
        """For the work, which ends in time for the save."""
        return self.seconds - self.save - self.elapsed

    @property
    def save(self) -> float:  # 4.5
        return self.seconds / 20

    @property
    def guess(self) -> float:  # 3: the early reads, and routing by model.
        return self.seconds / 30

    @property
    def patience(
        self,
    ) -> float:  # 10: for an earlier turn or an embedding; a slower step says that it is slow.
        return self.seconds / 9

    @property
    def reader(self) -> float:  # 12
        return self.seconds / 7.5

    @property
    def stylist_call(self) -> float:
        """20, or less to leave basic mode 30 for a try-on. After a slow search, a quarter of what is left."""
        return min(self.seconds / 4.5, max(self.left - self.seconds / 3, self.left / 4))

    def tool(self, name: str) -> float:
        """As long as the turn can still finish: a read leaves 10 for the answer, and a garment 7.5 for the try-on."""
        if name == "show_artifact":
            return self.seconds / 3  # Cards wait for each other.
        return self.left - {"tryon": -self.save, "garment_creation": self.seconds / 12}.get(
            name, self.patience
        )


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
    )

    proxy_url: AnyHttpUrl = AnyHttpUrl("http://localhost:3000")
    openrouter_api_key: Key = None
    openrouter_base_url: AnyHttpUrl = AnyHttpUrl("https://openrouter.ai/api/v1")
    database_url: str = Field(
        default="sqlite:///doris.db", pattern=r"^(sqlite|postgres(ql)?)(\+\w+)?://", repr=False
    )
    doris_api_key: Key = None

    doris_fast_models: str = f"openrouter:openai/gpt-6-luna@none,{_SECOND_CHOICE}"
    doris_smart_models: str = f"openrouter:openai/gpt-6-luna@low,{_SECOND_CHOICE}"
    doris_embedding_model: str = "openai/text-embedding-3-small"
    doris_prompts_dir: DirectoryPath = _PACKAGE / "agent" / "prompts"
    doris_routing_file: FilePath = _PACKAGE / "rules" / "routing.yaml"

    doris_turn_seconds: float = Field(default=90, ge=1, allow_inf_nan=False)
    doris_turn_model_calls: int = Field(default=8, ge=1)
    doris_turn_cost: Decimal = Field(default=Decimal("0.05"), gt=0)
    doris_turns_per_minute: int = Field(default=50, ge=1)
    doris_concurrent_turns: int = Field(default=250, ge=1)
    doris_daily_cost: Decimal | None = Field(default=None, ge=0)
    doris_daily_cost_per_person: Decimal | None = Field(default=None, ge=0)
    doris_retention_days: int | None = Field(default=None, ge=1, le=36500)
    doris_trace_content: bool = False


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        raise SettingsError(
            "; ".join(f"{e['loc'][0]}".upper() + f": {e['msg']}" for e in error.errors())
        ) from None
    except UnicodeDecodeError:
        raise SettingsError(".env: save it as UTF-8") from None
