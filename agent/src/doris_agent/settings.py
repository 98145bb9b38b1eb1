"""Every setting, from the environment or `.env`. docs/settings.md describes them."""

import os
import re
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BeforeValidator,
    DirectoryPath,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, DotEnvSettingsSource, SettingsConfigDict

_PACKAGE = Path(__file__).parent
_SECOND_CHOICE = "openrouter:google/gemini-3.8-flash@low"


class SettingsError(Exception):
    """Names the setting and says what is wrong with it."""


def explain(error: ValidationError) -> str:
    """Lists each fault by its place. It leaves out the value, which may be a secret."""
    faults = []
    for fault in error.errors():
        place = ".".join(str(step) for step in fault["loc"])
        faults.append(f"{place}: {fault['msg']}" if place else fault["msg"])
    return "; ".join(faults)


def _key_or_none(value: str | None) -> str | None:
    key = (value or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("must be plain ASCII")
    return key or None


def _of_a_known_database(url: str) -> str:
    if not re.match(r"(sqlite|postgres|postgresql)(\+\w+)?://", url):
        raise ValueError("must start with sqlite:/// or postgresql://")
    return url


Key = Annotated[SecretStr | None, BeforeValidator(_key_or_none)]
DatabaseUrl = Annotated[str, AfterValidator(_of_a_known_database)]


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
    database_url: DatabaseUrl = Field(default="sqlite:///doris.db", repr=False)
    doris_api_key: Key = None

    doris_fast_models: str = f"openrouter:openai/gpt-6-luna@none,{_SECOND_CHOICE}"
    doris_smart_models: str = f"openrouter:openai/gpt-6-luna@low,{_SECOND_CHOICE}"
    doris_embedding_model: str = "openai/text-embedding-3-small"
    doris_allow_data_collection: bool = False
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
        faults = [f"{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors()]
        raise SettingsError("; ".join(faults)) from None
    except UnicodeDecodeError:
        raise SettingsError(".env: save it as UTF-8") from None


def misspelt_settings() -> list[str]:
    """Returns a warning for each `DORIS_` name that is set, but is no setting."""
    real = {name.upper() for name in Settings.model_fields}
    in_the_file = DotEnvSettingsSource(Settings).env_vars
    given = {name.upper() for name in (*os.environ, *in_the_file)}
    warnings = []
    for name in sorted(given - real):
        if name.startswith("DORIS_"):
            (nearest,) = get_close_matches(name, real, n=1, cutoff=0)
            warnings.append(f"{name} is not a setting, and is ignored. Did you mean {nearest}?")
    return warnings
