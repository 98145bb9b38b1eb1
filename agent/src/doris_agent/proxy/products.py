"""The proxy's products, turned into items with bounded, clean text."""

import re
from decimal import Decimal
from typing import Annotated, Literal

import html_text
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, OnErrorOmit

from doris_agent.catalog.cuts import cut_of
from doris_agent.catalog.item import Item
from doris_agent.catalog.listing import BULLET, closed
from doris_agent.catalog.searching import PAGE
from doris_agent.proxy.wire import Id, Label
from doris_agent.text import one_line, printable

# A bare "<" is text: "tamanhos <M".
_TAG = re.compile(r"(?i)<(?:/\w+>|!--|(?:p|br|li|div|span|b|strong|h\d)[ />]|\w+ [\w-]+=)")
_LIST_ITEM = re.compile(r"(?i)(<li\b[^<>]*>(?:\s*<\w[^<>]*>)*)")
_BULLET_SIGN = re.compile(r"^[-–*·▪●►✓✔✅]\W*")
_UNPARSABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
# Normalising a pile of accents takes time by the square of its height.
_STACKED_MARKS = re.compile(r"[^\w\s\x00-\x7f]{30,}")
_CUT_SENTENCE = re.compile(r"(?i)\bmodelagem (?:feminin|masculin|unissex|infantil)\w*\.?")
_LINK = re.compile(r"https?://[!#-;=?-~\w]{1,2000}")
_MARKUP_CHARACTERS = 24_000
_TAIL_CHARACTERS = 200
_TITLE_CHARACTERS = 200
_DESCRIPTION_CHARACTERS = 6000  # Traits are read from all of these; a prompt gets far fewer.


def _plain_text(raw: str, limit: int) -> str:
    """The text that a shop's page would show, with its line breaks."""
    start = raw[:_MARKUP_CHARACTERS]
    text = _rendered(start, limit)
    if _TAG.search(text) and not _TAG.search(start):  # The shop escaped its own markup.
        text = _rendered(text, limit)
    return printable(_STACKED_MARKS.sub("", text))


def _rendered(raw: str, limit: int) -> str:
    if _TAG.search(raw):
        markup = _LIST_ITEM.sub(rf"\1{BULLET} ", raw)
    elif "&" in raw[:limit]:
        markup = raw[:limit].replace("<", "&lt;").replace("\n", "<br>")
    else:
        return raw[:limit]
    return str(html_text.extract_text(_UNPARSABLE.sub(" ", markup)))[:limit]


def _title(raw: str) -> str:
    return one_line(_plain_text(raw, _TITLE_CHARACTERS), _TITLE_CHARACTERS)


def _description(raw: str) -> str:
    """Puts the text on one line. Each line break ends a sentence, so that fields stay apart."""
    text = _CUT_SENTENCE.sub("", _plain_text(raw, _DESCRIPTION_CHARACTERS))
    marked = [_BULLET_SIGN.sub(f"{BULLET} ", line.strip()) for line in text.splitlines()]
    *lines, last = list(filter(None, marked)) or [""]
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
        description = _description(raw)
        # The proxy's own sentence comes last, so it may lie beyond what is kept of a long text.
        both_ends = f"{raw[:_DESCRIPTION_CHARACTERS]} {raw[-_TAIL_CHARACTERS:]}"
        cut_sentences = _CUT_SENTENCE.findall(both_ends)[-1:]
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


_Listed = Annotated[Item, BeforeValidator(lambda sent: Product.model_validate(sent).item())]


def _first_two_pages(sent: object) -> object:
    """Bounds the work on an answer that ignores our limit, with room for broken products."""
    return sent[: 2 * PAGE] if isinstance(sent, list) else sent


class Products(BaseModel):
    """A page of results. A broken product is skipped, but a page of only those is a failure."""

    readable: Annotated[
        list[OnErrorOmit[_Listed]],
        BeforeValidator(_first_two_pages),
        Field(validation_alias="products"),
    ]
    sent: Annotated[list[object], Field(validation_alias="products")]

    def model_post_init(self, _: object) -> None:
        if self.sent and not self.readable:
            raise ValueError("no product is readable")
