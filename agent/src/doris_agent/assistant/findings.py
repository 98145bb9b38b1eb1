"""What the model reads of items: few fields, and none that is empty."""

from typing import Annotated, Self, TypeVar

from pydantic import BaseModel, Field

from doris_agent.domain.item import Item
from doris_agent.language.money import brl

NOTHING_RECALLED = "No earlier conversation matches."
_DESCRIPTION_CHARACTERS = 160
Value = TypeVar("Value")
IfAny = Annotated[Value, Field(exclude_if=lambda value: not value)]


class Entry(BaseModel):
    id: str
    name: str
    price: IfAny[str] = ""
    store: IfAny[str] = ""
    url: IfAny[str] = ""
    description: IfAny[str] = ""
    note: IfAny[str] = ""

    @classmethod
    def brief(cls, item: Item, note: str = "") -> Self:
        return cls(id=item.id, name=item.name, price=brl(item.price) if item.price else "", note=note)

    @classmethod
    def full(cls, item: Item, note: str = "") -> Self:
        details = {"store": item.store, "url": item.url, "description": item.description[:_DESCRIPTION_CHARACTERS]}
        return cls.brief(item, note).model_copy(update=details)


class Found(BaseModel):
    searched: list[str]
    candidates: list[Entry]
    left_out: IfAny[list[Entry]]
    is_incomplete: IfAny[bool]


class Wardrobe(BaseModel):
    pieces: list[Entry]
    not_listed: IfAny[int]


class Looks(BaseModel):
    newest_first: list[Entry]
    pictured: IfAny[str] = ""


class Recalled(BaseModel):
    day: str
    person_said: str
    doris_said: str
    cards: IfAny[list[Entry]]


class Fitted(BaseModel):
    outcome: str
    person_has_read: str
