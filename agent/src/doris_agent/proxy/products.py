"""The proxy's products, turned into items with bounded, clean text."""

import re
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, Field, OnErrorOmit

from doris_agent.catalog.item import Item
from doris_agent.message import Cut
from doris_agent.proxy.wire import Id, Label
from doris_agent.text import fold, one_line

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
            description=one_line(
                _CUT_SENTENCE.sub("", self.description or ""), _DESCRIPTION_CHARACTERS
            ),
            price=round(self.price, 2),
            store=self.store or "",
            url=one_line(self.url or "", 300),
            cut=cuts.pop() if len(cuts) == 1 else "unissex",
        )


class Products(BaseModel):
    readable: Annotated[
        list[OnErrorOmit[Product]], Field(validation_alias="products")
    ]  # One broken one is skipped.
    sent: Annotated[list[object], Field(validation_alias="products")]

    def model_post_init(self, _: object) -> None:
        if self.sent and not self.readable:
            raise ValueError("no product is readable")
