"""The proxy's products, turned into items with bounded, clean text."""

import html
import re
from decimal import Decimal
from typing import Annotated, Literal

import html_text
from pydantic import AfterValidator, BaseModel, Field, OnErrorOmit

from doris_agent.catalog.cuts import cut_of
from doris_agent.catalog.item import Item
from doris_agent.catalog.listing import closed
from doris_agent.proxy.wire import Id, Label
from doris_agent.text import one_line, printable

_TAG = re.compile(r"<[a-zA-Z/!]")
_CUT_SENTENCE = re.compile(r"(?i)\bmodelagem (?:feminin|masculin|unissex|infantil)\w*\.?")
_LINK = re.compile(r"https?://[!#-;=?-~\w]{1,2000}")
_RAW_CHARACTERS = 60_000  # Markup can be ten times its text.
_TITLE_CHARACTERS = 200
_DESCRIPTION_CHARACTERS = 6000  # Traits are read from all of these; a prompt gets far fewer.


def _plain_text(raw: str) -> str:
    """The text that a shop's page would show, with its line breaks."""
    text = printable(html.unescape(raw[:_RAW_CHARACTERS]))
    return str(html_text.extract_text(text)) if _TAG.search(text) else text


def _title(raw: str) -> str:
    return one_line(_plain_text(raw), _TITLE_CHARACTERS)


def _description(raw: str) -> str:
    """Puts the text on one line. Each line break ends a sentence, so that fields stay apart."""
    *lines, last = [line for line in _plain_text(raw).splitlines() if line] or [""]
    return one_line(" ".join([*map(closed, lines), last]), _DESCRIPTION_CHARACTERS)


class Product(BaseModel):
    search_item_id: Id
    name: Annotated[str, AfterValidator(_title), Field(min_length=1)]
    price: Annotated[Decimal, Field(gt=0, lt=10**9)]
    currency_code: Literal["BRL"] | None = None  # Limits and sentences are in reais.
    store: Label | None = None
    url: str | None = None
    image_url: object = None  # A product is still of use without a picture.
    description: str | None = None

    def item(self) -> Item:
        raw = self.description or ""
        description = _description(_CUT_SENTENCE.sub("", raw))
        # The proxy's own sentence comes last, so it may lie beyond what is kept of a long text.
        cut_sentences = _CUT_SENTENCE.findall(raw)[-1:]
        return Item(
            id=self.search_item_id,
            kind="product",
            name=self.name,
            description=description,
            price=round(self.price, 2),
            store=self.store or "",
            url=one_line(self.url or "", 300),
            cut=cut_of(self.name, *cut_sentences, description),
            picture=self._picture(),
        )

    def _picture(self) -> str:
        """Only a link will do, since a model fetches the picture itself."""
        link = self.image_url
        return link if isinstance(link, str) and _LINK.fullmatch(link) else ""


class Products(BaseModel):
    """A page of results. A broken product is skipped, but a page of only those is a failure."""

    readable: Annotated[list[OnErrorOmit[Product]], Field(validation_alias="products")]
    sent: Annotated[list[object], Field(validation_alias="products")]

    def model_post_init(self, _: object) -> None:
        if self.sent and not self.readable:
            raise ValueError("no product is readable")
