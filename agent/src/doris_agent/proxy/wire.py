"""The proxy's answers, turned into items with bounded, clean text."""

from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from doris_agent.catalog.item import Item
from doris_agent.lenient import Lenient
from doris_agent.message import day_of
from doris_agent.text import one_line

Id = Annotated[str, Field(pattern=r"^[^\s<>\x00-\x1f]{1,128}$")]
Label = Annotated[str, AfterValidator(lambda text: one_line(text, 100))]


class Tags(BaseModel, coerce_numbers_to_str=True):
    tags: tuple[str | None, ...] | str | None = None


class Garment(BaseModel, coerce_numbers_to_str=True):
    """A wardrobe may have a thousand, on every turn, so the cleaning is done once and kept."""

    garment_id: Id
    category: str | None = None
    metadata: Tags | None = None

    def item(self) -> Item:
        tags = self.metadata.tags if self.metadata else None
        words = tags if isinstance(tags, str) else " ".join(filter(None, tags or ()))
        return _owned_piece(self.garment_id, (self.category or "")[:200], words[:200])


@lru_cache(maxsize=16384)
def _owned_piece(garment_id: str, category: str, tags: str) -> Item:
    category = one_line(category, 100)
    name = one_line(tags, 100) or category
    return Item(id=garment_id, kind="owned", name=name, description=category)


class Look(Lenient):
    look_id: Id
    garment_ids: tuple[str, ...] = ()
    description: Label = ""
    tryon_image_url: str = ""
    created_at: Label = ""

    def item(self) -> Item:
        return Item(
            id=self.look_id,
            kind="look",
            name=self.description,
            description=f"saved on {_day(self.created_at)}",
            worn=self.garment_ids[:10],
            picture=self.tryon_image_url,
        )


def _day(moment: str) -> str:
    """The day on the shopper's calendar, which late in the evening is not the proxy's."""
    with suppress(ValueError, OverflowError):
        if (parsed := datetime.fromisoformat(moment)).tzinfo:
            return day_of(parsed).isoformat()
    return moment[:10]


class Pose(BaseModel):
    image_url: str | None = None


class Avatar(BaseModel):
    poses: list[Pose]


class Garments(BaseModel):
    garments: list[Garment]


class Looks(BaseModel):
    looks: list[Look]


class Avatars(BaseModel):
    avatars: list[Avatar]


class CreatedGarment(BaseModel):
    garment_id: Id


class TryOn(BaseModel):
    tryon_id: Id


class Nothing(BaseModel):
    pass


class Error(BaseModel):
    code: Label = "failed"
    retryable: bool = False


class Envelope(BaseModel):
    ok: bool
    data: object = {}
    error: Error = Error()
