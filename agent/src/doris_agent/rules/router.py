"""routing.yaml, validated and applied."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import AfterValidator, BaseModel, ValidationError, model_validator

from doris_agent.models.hosts import Tier
from doris_agent.policy.found import Source
from doris_agent.policy.situation import Situation
from doris_agent.rules.grammar import CUES, GRAMMAR, PUNCTUATION
from doris_agent.rules.guess import Need, need_before
from doris_agent.rules.pointing import pointed_at
from doris_agent.rules.reading import INFERRED, Reading, excluded_in, read_text
from doris_agent.settings import SettingsError, explain
from doris_agent.text import contains

Method = Literal["state", "keyword", "llm", "fallback"]
AskModel = Callable[[str, str], Awaitable[str]]  # From instructions and a message to an answer.

# Worked out only when a rule asks.
_STATE: dict[str, Callable[[Situation, Reading], object]] = {
    "photo": lambda situation, reading: situation.message.photos,
    "owned": lambda situation, reading: (
        reading.wishes and all(wish.is_owned for wish in reading.wishes)
    ),
    "describes": lambda situation, reading: (
        reading.wishes or reading.budgets or excluded_in(reading.line)
    ),
    "points": pointed_at,
    "shopping": lambda situation, reading: need_before(situation) != Need(),
}


def _known_signal(name: str) -> str:
    if name not in {*CUES, *PUNCTUATION, *GRAMMAR["signals"], *INFERRED, *_STATE}:
        raise ValueError(f"unknown signal {name!r}")
    return name


Signals = frozenset[Annotated[str, AfterValidator(_known_signal)]]


@dataclass(frozen=True)
class Route:
    intent: str
    method: Method
    tier: Tier
    look_ahead: tuple[Source, ...]


class Intent(BaseModel, extra="forbid"):
    tier: Tier
    look_ahead: tuple[Source, ...] = ()
    about: str = ""


class Rule(BaseModel, extra="forbid"):
    intent: str
    when: Signals = frozenset()
    any: Signals = frozenset()
    keywords: tuple[str, ...] = ()
    unless: Signals = frozenset()

    def holds(self, situation: Situation, reading: Reading) -> bool:
        def fires(signal: str) -> object:
            return _STATE[signal](situation, reading) if signal in _STATE else reading.has(signal)

        has_one = any(map(fires, self.any)) or any(
            contains(situation.message.text, words) for words in self.keywords
        )
        is_open = not (self.any or self.keywords)
        return (
            (has_one or is_open) and not any(map(fires, self.unless)) and all(map(fires, self.when))
        )


class Router(BaseModel, extra="forbid"):
    intents: dict[str, Intent]
    state: list[Rule] = []
    keyword: list[Rule] = []
    ask_model: bool = False
    fallback: str

    @classmethod
    def load(cls, path: Path) -> Self:
        read_text(
            "Oi, quero uma saia"
        )  # Compiles the grammar, which the first person would otherwise wait for.
        try:
            return cls.model_validate(yaml.safe_load(path.read_bytes()))
        except ValidationError as error:
            raise SettingsError(f"DORIS_ROUTING_FILE: {explain(error)}") from None
        except yaml.YAMLError as error:
            raise SettingsError(f"DORIS_ROUTING_FILE: not valid UTF-8 YAML: {error}") from None

    @model_validator(mode="after")
    def _intents_are_declared(self) -> Self:
        if (
            unknown := {self.fallback, *(rule.intent for rule in self.state + self.keyword)}
            - self.intents.keys()
        ):
            raise ValueError(f"not under `intents`: {', '.join(sorted(unknown))}")
        return self

    async def route(self, situation: Situation, reading: Reading, ask_model: AskModel) -> Route:
        stages: dict[Method, list[Rule]] = {"state": self.state, "keyword": self.keyword}
        for method, rules in stages.items():
            for rule in rules:
                if rule.holds(situation, reading):
                    return self._route(rule.intent, method)
        if self.ask_model:
            menu = "\n".join(
                f"{name}: the person {intent.about}" for name, intent in self.intents.items()
            )
            answer = await ask_model(
                f"Classify a message to a stylist. Answer with one label.\n{menu}",
                situation.message.text,
            )
            if (name := answer.strip(" .`\n").lower()) in self.intents:
                return self._route(name, "llm")
        return self._route(self.fallback, "fallback")

    def _route(self, name: str, method: Method) -> Route:
        return Route(name, method, self.intents[name].tier, self.intents[name].look_ahead)
