"""Validates routing.yaml, and finds the route that it gives a message."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import AfterValidator, BaseModel, ValidationError, model_validator

from doris_agent.models.hosts import Tier
from doris_agent.policy.found import Source
from doris_agent.policy.situation import Situation
from doris_agent.rules.grammar import GRAMMAR
from doris_agent.rules.need import Need, need_before
from doris_agent.rules.parse import INFERRED, Parse, warm_up
from doris_agent.rules.pointing import pointed_at
from doris_agent.rules.tokens import CUES, PUNCTUATION
from doris_agent.rules.wishes import excluded_in
from doris_agent.settings import SettingsError, explain
from doris_agent.text import contains

Method = Literal["state", "keyword", "llm", "fallback"]
AskModel = Callable[[str, str], Awaitable[str]]  # From instructions and a message to an answer.


def _names_only_their_own(situation: Situation, parsed: Parse) -> bool:
    return bool(parsed.wishes) and all(wish.is_owned for wish in parsed.wishes)


def _describes(situation: Situation, parsed: Parse) -> bool:
    return bool(parsed.wishes or parsed.budgets or excluded_in(parsed.line))


# These signals are worked out only when a rule asks for them.
_STATE: dict[str, Callable[[Situation, Parse], object]] = {
    "photo": lambda situation, parsed: situation.message.photos,
    "owned": _names_only_their_own,
    "describes": _describes,
    "points": pointed_at,
    "shopping": lambda situation, parsed: need_before(situation) != Need(),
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

    def holds(self, situation: Situation, parsed: Parse) -> bool:
        def fires(signal: str) -> object:
            return _STATE[signal](situation, parsed) if signal in _STATE else parsed.has(signal)

        if self.any or self.keywords:
            has_a_keyword = any(contains(situation.message.text, words) for words in self.keywords)
            if not (has_a_keyword or any(map(fires, self.any))):
                return False
        return not any(map(fires, self.unless)) and all(map(fires, self.when))


class Router(BaseModel, extra="forbid"):
    intents: dict[str, Intent]
    state: list[Rule] = []
    keyword: list[Rule] = []
    ask_model: bool = False
    fallback: str

    @classmethod
    def load(cls, path: Path) -> Self:
        warm_up()
        try:
            return cls.model_validate(yaml.safe_load(path.read_bytes()))
        except ValidationError as error:
            raise SettingsError(f"DORIS_ROUTING_FILE: {explain(error)}") from None
        except yaml.YAMLError as error:
            raise SettingsError(f"DORIS_ROUTING_FILE: not valid UTF-8 YAML: {error}") from None

    @model_validator(mode="after")
    def _intents_are_declared(self) -> Self:
        used = {self.fallback, *(rule.intent for rule in self.state + self.keyword)}
        if unknown := used - self.intents.keys():
            raise ValueError(f"not under `intents`: {', '.join(sorted(unknown))}")
        return self

    async def route(self, situation: Situation, parsed: Parse, ask_model: AskModel) -> Route:
        stages: dict[Method, list[Rule]] = {"state": self.state, "keyword": self.keyword}
        for method, rules in stages.items():
            for rule in rules:
                if rule.holds(situation, parsed):
                    return self._route(rule.intent, method)
        if self.ask_model:
            answer = await ask_model(self._how_to_classify(), situation.message.text)
            if (name := answer.strip(" .`\n").lower()) in self.intents:
                return self._route(name, "llm")
        return self._route(self.fallback, "fallback")

    def _how_to_classify(self) -> str:
        menu = [f"{name}: the person {intent.about}" for name, intent in self.intents.items()]
        return "\n".join(["Classify a message to a stylist. Answer with one label.", *menu])

    def _route(self, name: str, method: Method) -> Route:
        return Route(name, method, self.intents[name].tier, self.intents[name].look_ahead)
