"""What is compared: the service on one model, with one prompts folder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

# A name as OpenRouter writes it. Another provider's has a colon before any slash.
_BARE_NAME = re.compile(r"[^:/]+/")


@dataclass(frozen=True)
class Contender:
    """A field that is None stays as the settings have it."""

    model: str | None = None
    prompts: Path | None = None

    @property
    def name(self) -> str:
        parts = [str(part) for part in (self.model, self.prompts) if part]
        return short_name(" + ".join(parts)) or "Doris"

    @property
    def environment(self) -> dict[str, str]:
        values = {
            "DORIS_FAST_MODELS": self.model,
            "DORIS_SMART_MODELS": self.model,
            "DORIS_PROMPTS_DIR": self.prompts,
        }
        return {name: str(value) for name, value in values.items() if value}


def short_name(model: str) -> str:
    return model.removeprefix("openrouter:")


def line_up(models: Sequence[str], prompts: Sequence[Path], *, has_key: bool) -> list[Contender]:
    """Pairs every model with every folder."""
    names = [_full_name(model.strip(), has_key=has_key) for model in models]
    as_set = [None]
    pairs = product(names or as_set, prompts or as_set)
    return list(dict.fromkeys(Contender(model, folder) for model, folder in pairs))


def _full_name(model: str, *, has_key: bool) -> str:
    if not model or "," in model:
        raise ValueError("--model takes one name; repeat it to compare several")
    name = f"openrouter:{model}" if _BARE_NAME.match(model) else model
    if name.startswith("openrouter:") and not has_key:
        raise ValueError(f"--model {model} needs OPENROUTER_API_KEY, in the environment or .env")
    return name
