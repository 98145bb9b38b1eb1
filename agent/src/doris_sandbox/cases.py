"""Conversation files, and what it takes for a turn to pass. docs/sandbox.md gives the format."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from doris_agent.memory.facts import Fact
from doris_agent.settings import explain
from doris_sandbox.chat import Exchange
from doris_sandbox.shop import Shop

_MARKDOWN = re.compile(r"\*\*|__|`|^#+ |^[-*] |\]\(", re.MULTILINE)
_MADE_ID = re.compile(r"\b(?:w|g|t|look)_\w+")


class Expectation(BaseModel, extra="forbid"):
    tryon_one_of: set[str] = set()
    shows_one_of: set[str] = set()
    never: set[str] = set()
    max_price: float | None = None
    max_total: float | None = None
    look: str | None = None
    no_tryon: bool = False
    no_cards: bool = False
    no_search: bool = False
    text_has: list[re.Pattern[str]] = []
    text_lacks: list[re.Pattern[str]] = []


class Step(BaseModel, extra="forbid"):
    say: str
    new_conversation: bool = False
    expect: Expectation = Expectation()


class Scenario(BaseModel):
    id: str
    kind: str
    level: str = "plain"
    user: str
    facts: list[Fact] = []
    turns: Annotated[list[Step], Field(min_length=1)]


def load_scenarios(path: Path, shop: Shop) -> Iterator[Scenario]:
    for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):
        if line.strip():
            try:
                scenario = Scenario.model_validate_json(line)
            except ValidationError as error:
                raise ValueError(f"{path}, line {number}: {explain(error)}") from None
            if scenario.user not in {person.user_id for person in shop.users}:
                raise ValueError(
                    f"{path}, line {number}: this shop has no user {scenario.user}; pass --shop"
                )
            yield scenario


def failures(exchange: Exchange, expect: Expectation, shop: Shop) -> list[str]:
    text, shown, prices = (
        exchange.text,
        set(exchange.shown),
        {product.id: product.price for product in shop.catalog},
    )
    made = {call.data["tryon_id"] for call in exchange.calls if call.tool == "tryon" and call.data}
    worn = {
        call.arguments["garment_ids"][0].removeprefix("g_")
        for call in exchange.calls
        if call.tool == "tryon"
    }
    total = round(sum(prices.get(item, 0) for item in shown), 2)
    words = set(re.findall(r"\w+", re.sub(r"https?://\S+", "", text)))
    checks = {
        "ends cleanly": exchange.ended_cleanly,
        "has text": text.strip(),
        "leaves no feedback running": "running" not in exchange.feedback.values(),
        "shows each try-on made": made <= {card.made for card in exchange.cards},
        "leaks no id or Markdown": not (
            words & prices.keys() or _MADE_ID.search(text) or _MARKDOWN.search(text)
        ),
        "tryon_one_of": not expect.tryon_one_of or expect.tryon_one_of & set(exchange.tried_on),
        "shows_one_of": not expect.shows_one_of or expect.shows_one_of & shown,
        "never": not expect.never & (shown | worn),
        "max_price": expect.max_price is None
        or all(prices.get(item, 0) <= expect.max_price for item in shown),
        "max_total": expect.max_total is None or total <= expect.max_total,
        "look": not expect.look or expect.look in shown,
        "no_tryon": not (expect.no_tryon and worn),
        "no_cards": not (expect.no_cards and "show_artifact" in exchange.tools),
        "no_search": not (expect.no_search and "search_by_text" in exchange.tools),
        "text_has": all(re.search(regex.pattern, text, re.IGNORECASE) for regex in expect.text_has),
        "text_lacks": not any(
            re.search(regex.pattern, text, re.IGNORECASE) for regex in expect.text_lacks
        ),
    }
    return [name for name, holds in checks.items() if not holds]
