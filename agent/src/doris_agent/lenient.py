"""Bases for what models and the proxy write: they take what is plainly meant."""

import re
from contextlib import suppress
from typing import Any, ClassVar, get_origin

from pydantic import (
    BaseModel,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic.config import JsonDict
from pydantic_core import from_json

_NOTHING: tuple[object, ...] = (None, "", "null", {})
# What a model writes in a field that it has nothing for.
_PLACEHOLDER = re.compile(r"[\W\d_]*|same|unchanged|none|null|false|n/?a|nenhum[a]?")


class Lenient(BaseModel, coerce_numbers_to_str=True):
    """Null or "" is the default. A list may come as JSON in a string, or as its only entry."""

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {name: value for name, value in data.items() if value not in _NOTHING}
        for name, field in cls.model_fields.items():
            if name in given and get_origin(field.annotation) is list:
                given[name] = _as_list(given[name])
        return given


class Forgiving(Lenient):
    """For an answer whose fields stand alone, so that a bad one does not cost the rest.

    A list keeps its sound entries, and any other field takes its default.
    """

    # The fields whose default could be the opposite of what was meant.
    never_defaulted: ClassVar[frozenset[str]] = frozenset()

    @field_validator("*", mode="wrap")
    @classmethod
    def _what_is_sound(
        cls, value: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        with suppress(ValidationError):
            return validate(value)
        name = info.field_name or ""
        field = cls.model_fields[name]
        if get_origin(field.annotation) is list:
            return _sound_entries(value, validate)
        try:
            return validate(value.strip().lower() if isinstance(value, str) else value)
        except ValidationError:
            if field.is_required() or name in cls.never_defaulted:
                raise
            return field.get_default()


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError):
            value = from_json(value)
    entries = value if isinstance(value, list | tuple) else [value]
    return [entry for entry in entries if entry not in _NOTHING]


def _sound_entries(entries: list[Any], validate: ValidatorFunctionWrapHandler) -> list[Any]:
    sound = []
    for entry in entries:
        with suppress(ValidationError):
            sound += validate([entry])
    return sound


def is_a_placeholder(words: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(words.strip().lower()))


def required(*names: str) -> JsonDict:
    """A schema's demand for these fields, though the model may get away without them."""
    return {"required": list(names)}
