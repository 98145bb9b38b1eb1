"""Invents the pieces of the shop: what each one truly is, and where its listing will say so."""

from pathlib import Path
from random import Random
from typing import Literal

import yaml
from pydantic import BaseModel

from doris_agent.message import Cut

ColourPlace = Literal["title", "field", "opening", "link", "nowhere"]

_COLOUR_PLACES: dict[ColourPlace, int] = {
    "title": 15,
    "field": 25,
    "opening": 10,
    "link": 15,
    "nowhere": 35,
}
_CUTS: dict[Cut, int] = {"feminino": 38, "masculino": 35, "unissex": 15, "infantil": 12}
_PRICE_SPREAD = 0.45  # Of the price's logarithm.


class Kind(BaseModel):
    noun: str
    type: str
    price: int  # The median.
    details: list[str]
    is_feminine: bool = False  # The noun's gender.
    for_women: bool = False


class Stock(BaseModel):
    """The contents of stock.yaml."""

    kinds: list[Kind]
    colours: dict[str, list[str]]
    fibres: list[str]
    stores: list[str]
    models: list[str]
    sales_talk: list[str]
    for_children: list[str]
    marketing: list[str]
    advice: list[str]
    lacks: list[str]


STOCK = Stock.model_validate(yaml.safe_load((Path(__file__).parent / "stock.yaml").read_bytes()))


class Truth(BaseModel):
    """What a piece is, whatever its listing leaves out or adds."""

    noun: str
    detail: str
    cut: Cut
    colour: str  # Its family.
    shade: str
    colour_stated_in: ColourPlace
    fibres: dict[str, int]  # Each with its share. Empty where the listing gives no composition.
    lacks: str | None  # A fibre that the listing says it does not have.
    advised_colour: str | None  # Of another piece, which the listing says to wear with it.


def invent(kind: Kind, random: Random) -> Truth:
    colour, other_colour = random.sample(list(STOCK.colours), 2)
    *fibres, absent_fibre = random.sample(STOCK.fibres, 3)
    cut = random.choices(list(_CUTS), list(_CUTS.values()))[0]
    if kind.for_women and cut != "infantil":
        cut = "feminino"
    return Truth(
        noun=kind.noun,
        detail=random.choice(kind.details),
        cut=cut,
        colour=colour,
        shade=_agreeing(random.choice(STOCK.colours[colour]), kind),
        colour_stated_in=random.choices(list(_COLOUR_PLACES), list(_COLOUR_PLACES.values()))[0],
        fibres=_shares(fibres, random),
        lacks=absent_fibre if random.random() < 0.15 else None,
        advised_colour=other_colour if random.random() < 0.3 else None,
    )


def price_of(kind: Kind, random: Random) -> float:
    reais = round(kind.price * random.lognormvariate(0, _PRICE_SPREAD))
    return round(reais - 0.1, 2)


def _agreeing(shade: str, kind: Kind) -> str:
    return shade.replace("o/a", "a" if kind.is_feminine else "o")


def _shares(fibres: list[str], random: Random) -> dict[str, int]:
    main, second = fibres
    share = random.randint(51, 97)
    return random.choice([{}, {main: 100}, {main: share, second: 100 - share}])
