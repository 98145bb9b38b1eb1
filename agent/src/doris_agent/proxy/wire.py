"""The proxy's answers, turned into items with bounded, clean text."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from doris_agent.catalog.item import Item
from doris_agent.lenient import Lenient
from doris_agent.message import day_of
from doris_agent.text import one_line

Id = Annotated[str, Field(pattern=r"^[^\s<>\x00-\x1f]{1,128}$")]
Label = Annotated[str, AfterValidator(lambda text: one_line(text, 100))]


class Tags(Lenient):
    tags: list[Label] = []


class Garment(Lenient):
    garment_id: Id
    category: Label = ""
    metadata: Tags = Tags()

    def item(self) -> Item:
        name = one_line(" ".join(self.metadata.tags), 100) or self.category
        return Item(id=self.garment_id, kind="owned", name=name, description=self.category)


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
