"""The proxy's answers, turned into items with bounded, clean text."""

import re
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, OnErrorOmit

from doris_agent.catalog.item import Item
from doris_agent.lenient import Lenient
from doris_agent.message import Cut
from doris_agent.text import fold, one_line

Id = Annotated[str, Field(pattern=r"^[^\s<>\x00-\x1f]{1,128}$")]
Label = Annotated[str, AfterValidator(lambda text: one_line(text, 100))]

_CUTS: dict[str, Cut] = {"feminin": "feminino", "masculin": "masculino", "unissex": "unissex"}
_CUT_WORD = re.compile(rf"(?i)\b({'|'.join(_CUTS)})[ao]?s?\b")
_CUT_SENTENCE = re.compile(rf"(?i)\s*modelagem ({'|'.join(_CUTS)})\w*\.?")
_DESCRIPTION_CHARACTERS = 6000  # Traits are read from all of these; a prompt gets far fewer.


class Product(BaseModel):
    search_item_id: Id
    name: Annotated[Label, Field(min_length=1)]
    price: Annotated[Decimal, Field(gt=0, lt=10**9)]
    currency_code: Literal["BRL"] | None = None  # Limits and sentences are in reais.
    store: Label | None = None
    url: str | None = None
    description: str | None = None

    def item(self) -> Item:
        stated = _CUT_WORD.findall(self.name) or _CUT_SENTENCE.findall(self.description or "")[-1:]
        cuts = {_CUTS.get(fold(word), "unissex") for word in stated}
        return Item(
            id=self.search_item_id,
            kind="product",
            name=self.name,
            description=one_line(_CUT_SENTENCE.sub("", self.description or ""), _DESCRIPTION_CHARACTERS),
            price=round(self.price, 2),
            store=self.store or "",
            url=one_line(self.url or "", 300),
            cut=cuts.pop() if len(cuts) == 1 else "unissex",
        )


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
        day, worn, picture = f"saved on {self.created_at[:10]}", self.garment_ids[:10], self.tryon_image_url
        return Item(id=self.look_id, kind="look", name=self.description, description=day, worn=worn, picture=picture)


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


class Nothing(BaseModel):
    pass


class Error(BaseModel):
    code: Label = "failed"
    retryable: bool = False


class Envelope(BaseModel):
    ok: bool
    data: object = {}
    error: Error = Error()
