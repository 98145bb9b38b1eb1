"""Bases for what models and the proxy write: they take what is plainly meant."""

from contextlib import suppress
from typing import Any, get_origin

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


class Lenient(BaseModel, coerce_numbers_to_str=True):
    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, data: Any) -> Any:
        """Null or "" is the default. A list may come as JSON in a string, or as its only entry."""
        if not isinstance(data, dict):
            return data
        lists = {
            name for name, field in cls.model_fields.items() if get_origin(field.annotation) is list
        }
        given = {name: value for name, value in data.items() if value not in (None, "", "null")}
        return {name: _as_list(value) if name in lists else value for name, value in given.items()}


class Forgiving(Lenient):
    """For an answer whose fields stand alone, so that a bad one does not cost the rest."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_the_default(
        cls, value: Any, validate: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        with suppress(ValidationError):
            return validate(value)
        field = cls.model_fields[info.field_name or ""]
        try:
            return validate(value.lower() if isinstance(value, str) else value)
        except ValidationError:
            if field.is_required():
                raise
            return field.get_default()


def _as_list(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError):
            return from_json(value)
    return value if isinstance(value, list | tuple) else [value]


def required(*names: str) -> JsonDict:
    """For a schema that asks for these fields, though the model may get away without them."""
    return {"required": list(names)}
