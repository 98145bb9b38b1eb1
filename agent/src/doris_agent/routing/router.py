"""routing.yaml, validated and applied."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import AfterValidator, BaseModel, ValidationError, model_validator

from doris_agent.domain.ledger import Ledger
from doris_agent.domain.message import Message
from doris_agent.domain.reading import Reading
from doris_agent.language.reader import INFERRED_CUES
from doris_agent.language.vocabulary import CUE_NAMES, contains
from doris_agent.policy.need import accepts_offer, pointed_at
from doris_agent.settings import SettingsError, explain

Tier = Literal["fast", "smart"]
Source = Literal["catalog", "wardrobe", "looks", "recall"]
Method = Literal["state", "keyword", "llm", "fallback"]
AskModel = Callable[[str, str], Awaitable[str]]  # From instructions and a message to an answer.

_SIGNALS: dict[str, Callable[[Message, Reading, Ledger], object]] = {
    "photo": lambda message, reading, ledger: message.photos,
    "owned": lambda message, reading, ledger: reading.wishes and all(wish.owned for wish in reading.wishes),
    "describes": lambda message, reading, ledger: reading.wishes or reading.avoid or reading.budget,
    "accepts": lambda message, reading, ledger: accepts_offer(reading, ledger),
    "points": lambda message, reading, ledger: pointed_at(reading, ledger, message.text),
    "shopping": lambda message, reading, ledger: ledger.need.wishes or ledger.need.occasions,
}


def _known_signal(name: str) -> str:
    if name not in {*CUE_NAMES, *INFERRED_CUES, *_SIGNALS}:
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

    def holds(self, signals: set[str], text: str) -> bool:
        has_one = self.any & signals or [keyword for keyword in self.keywords if contains(text, keyword)]
        return self.when <= signals and bool(has_one or not (self.any or self.keywords)) and not self.unless & signals


class Router(BaseModel, extra="forbid"):
    intents: dict[str, Intent]
    state: list[Rule] = []
    keyword: list[Rule] = []
    ask_model: bool = False
    fallback: str

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate(yaml.safe_load(path.read_bytes()))
        except ValidationError as error:
            raise SettingsError(f"DORIS_ROUTING_FILE: {explain(error)}") from None
        except yaml.YAMLError as error:
            raise SettingsError(f"DORIS_ROUTING_FILE: not valid UTF-8 YAML: {error}") from None

    @model_validator(mode="after")
    def _intents_are_declared(self) -> Self:
        if unknown := {self.fallback, *(rule.intent for rule in self.state + self.keyword)} - self.intents.keys():
            raise ValueError(f"not under `intents`: {', '.join(sorted(unknown))}")
        return self

    async def route(self, message: Message, reading: Reading, ledger: Ledger, ask_model: AskModel) -> Route:
        signals = {*reading.cues, *(name for name, test in _SIGNALS.items() if test(message, reading, ledger))}
        stages: dict[Method, list[Rule]] = {"state": self.state, "keyword": self.keyword}
        for method, rules in stages.items():
            for rule in rules:
                if rule.holds(signals, message.text):
                    return self._route(rule.intent, method)
        if self.ask_model:
            menu = "\n".join(f"{name}: the person {intent.about}" for name, intent in self.intents.items())
            answer = await ask_model(f"Classify a message to a stylist. Answer with one label.\n{menu}", message.text)
            if (name := answer.strip(" .`\n").lower()) in self.intents:
                return self._route(name, "llm")
        return self._route(self.fallback, "fallback")

    def _route(self, name: str, method: Method) -> Route:
        return Route(name, method, self.intents[name].tier, self.intents[name].look_ahead)
