"""Every setting, from the environment or `.env`. docs/settings.md describes them."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import AnyHttpUrl, BeforeValidator, DirectoryPath, Field, FilePath, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

_PACKAGE = Path(__file__).parent
_SECOND_CHOICE = "openrouter:google/gemini-3.8-flash@low"


class SettingsError(Exception):
    """Names the setting and says what is wrong with it."""


def explain(error: ValidationError) -> str:
    """Each fault by its place, without the value: that may be a secret."""
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}".lstrip(": ") for e in error.errors())


def _key_or_none(value: str | None) -> str | None:
    key = (value or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("must be plain ASCII")
    return key or None


Key = Annotated[SecretStr | None, BeforeValidator(_key_or_none)]


@dataclass(frozen=True)
class Timeouts:
    """Seconds, as shares of the turn. The comments give them for the default 90."""

    turn: float

    @property
    def look_ahead(self) -> float:  # 3
        return self.turn / 30

    @property
    def read(self) -> float:  # 10
        return self.turn / 9

    @property
    def garment(self) -> float:  # 30
        return self.turn / 3

    @property
    def model(self) -> float:  # 20
        return self.turn / 4.5

    @property
    def try_on_reserve(self) -> float:  # 30: what hosted models must leave for the offline stylist's try-on.
        return self.turn / 3

    @property
    def closing(self) -> float:  # 3: one for the last words, one for the save.
        return self.turn / 30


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
    database_url: str = Field(default="sqlite:///doris.db", pattern=r"^(sqlite|postgres(ql)?)(\+\w+)?://", repr=False)
    doris_api_key: Key = None

    doris_fast_models: str = f"openrouter:openai/gpt-6-luna@none,{_SECOND_CHOICE}"
    doris_smart_models: str = f"openrouter:openai/gpt-6-luna@low,{_SECOND_CHOICE}"
    doris_embedding_model: str = "openai/text-embedding-3-small"
    doris_prompts_dir: DirectoryPath = _PACKAGE / "assistant" / "prompts"
    doris_routing_file: FilePath = _PACKAGE / "routing" / "routing.yaml"

    doris_turn_seconds: float = Field(default=90, ge=1, allow_inf_nan=False)
    doris_turn_model_calls: int = Field(default=8, ge=1)
    doris_turn_cost: Decimal = Field(default=Decimal("0.05"), gt=0)
    doris_turns_per_minute: int = Field(default=50, ge=1)
    doris_concurrent_turns: int = Field(default=150, ge=1)
    doris_trace_content: bool = False

    @property
    def timeouts(self) -> Timeouts:
        return Timeouts(self.doris_turn_seconds)


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        raise SettingsError("; ".join(f"{e['loc'][0]}".upper() + f": {e['msg']}" for e in error.errors())) from None
    except UnicodeDecodeError:
        raise SettingsError(".env: save it as UTF-8") from None
