"""The proxy's answers, turned into items with bounded, clean text."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, OnErrorOmit

from doris_agent.domain.item import Cut, Item
from doris_agent.domain.text import fold, one_line

Id = Annotated[str, Field(pattern=r"^[^\s<>\x00-\x1f]{1,128}$")]
Label = Annotated[str, AfterValidator(lambda text: one_line(text, 100))]

_CUTS: dict[str, Cut] = {"feminin": "feminino", "masculin": "masculino", "unissex": "unissex"}
_CUT_SENTENCE = re.compile(rf"(?i)\s*modelagem ({'|'.join(_CUTS)})\w*\.?")


class Product(BaseModel):
    search_item_id: Id
    name: Annotated[Label, Field(min_length=1)]
    price: Annotated[Decimal, Field(gt=0, lt=10**9)]
    store: Label | None = None
    url: str | None = None
    description: str | None = None

    def item(self) -> Item:
        cuts = _CUT_SENTENCE.findall(self.description or "")
        return Item(
            id=self.search_item_id,
            kind="product",
            name=self.name,
            description=one_line(_CUT_SENTENCE.sub("", self.description or ""), 400),
            price=round(self.price, 2),
            store=self.store or "",
            url=one_line(self.url or "", 300),
            cut=_CUTS.get(fold(cuts[-1]), "unissex") if cuts else "unissex",
        )


class Tags(BaseModel):
    tags: list[Label] = []


class Garment(BaseModel):
    garment_id: Id
    category: Label = ""
    metadata: Tags = Tags()

    def item(self) -> Item:
        name = one_line(" ".join(self.metadata.tags), 100) or self.category
        return Item(id=self.garment_id, kind="owned", name=name, description=self.category)


class Look(BaseModel):
    look_id: Id
    description: Label = ""
    tryon_image_url: str = ""
    created_at: Label = ""

    def item(self) -> Item:
        day = self.created_at[:10]
        return Item(id=self.look_id, kind="look", name=self.description, description=day, picture=self.tryon_image_url)


class Pose(BaseModel):
    image_url: str | None = None


class Avatar(BaseModel):
    poses: list[Pose]


class Products(BaseModel):
    readable: Annotated[list[OnErrorOmit[Product]], Field(validation_alias="products")]  # One broken one is skipped.
    sent: Annotated[list[object], Field(validation_alias="products")]

    def model_post_init(self, _: object) -> None:
        if self.sent and not self.readable:
            raise ValueError("no product is readable")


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
    image_url: str = ""


class Nothing(BaseModel):
    pass


class Error(BaseModel):
    code: Label = "failed"
    retryable: bool = False


class Envelope(BaseModel):
    ok: bool
    data: object = {}
    error: Error = Error()
