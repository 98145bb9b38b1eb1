"""Conversation files, and what it takes for a turn to pass. docs/sandbox.md gives the format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from doris_agent.memory.facts import Fact
from doris_agent.settings import explain
from doris_sandbox.chat import Exchange
from doris_sandbox.proxy import Call
from doris_sandbox.shop import Shop

_LINK = re.compile(r"https?://\S+")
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


class StartingFact(Fact, frozen=True):
    """With a day or a month, it stands for a plan of that name."""

    day: date | None = None
    month: str = Field(default="", pattern=r"^(\d{4}-(0[1-9]|1[0-2]))?$")

    @property
    def when(self) -> str:
        return self.day.isoformat() if self.day else self.month


class Scenario(BaseModel):
    id: str
    kind: str
    level: str = "plain"
    user: str
    facts: list[StartingFact] = []
    turns: Annotated[list[Step], Field(min_length=1)]


def load_scenarios(path: Path, shop: Shop) -> Iterator[Scenario]:
    users = {person.user_id for person in shop.users}
    for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            scenario = Scenario.model_validate_json(line)
        except ValidationError as error:
            raise ValueError(f"{place}: {explain(error)}") from None
        if scenario.user not in users:
            raise ValueError(f"{place}: this shop has no user {scenario.user}; pass --shop")
        yield scenario


@dataclass(frozen=True)
class Failure:
    """A check that a turn did not pass. The two phrases follow "expected" and "but"."""

    check: str
    expected: str
    happened: str


def failures(
    turn: Exchange, expect: Expectation, shop: Shop, earlier: Sequence[Exchange] = ()
) -> list[Failure]:
    """Checks one turn. `earlier` are the person's turns before it, in any conversation."""
    seen = _Seen(turn, shop, earlier)
    return [
        *_of_every_turn(turn, seen),
        *_of_the_pieces(expect, seen),
        *_of_the_prices(expect, seen),
        *_of_the_calls(expect, turn),
        *_of_the_text(expect, turn.text),
    ]


class _Seen:
    """What a turn showed and tried on, with each try-on counted as the piece behind it."""

    def __init__(self, turn: Exchange, shop: Shop, earlier: Sequence[Exchange]) -> None:
        self.products = {product.id: product for product in shop.catalog}
        self._names = _names_by_id(shop)
        self.fitted = {_piece_in(call) for call in _try_on_calls([turn])}

        # A try-on becomes a look, and in a later conversation it is shown by that look's id.
        calls = _try_on_calls([*earlier, turn])
        piece_by_look = {call.data["look_id"]: _piece_in(call) for call in calls if call.data}
        shown_again = {piece_by_look[each] for each in turn.shown if each in piece_by_look}
        self.shown = {piece_by_look.get(each, each) for each in turn.shown}
        self.tried_on = {*turn.tried_on, *shown_again}

    def price(self, piece: str) -> float:
        """What the person already owns is free."""
        return self.products[piece].price if piece in self.products else 0

    def names(self, pieces: Iterable[str]) -> str:
        return ", ".join(self._name(piece) for piece in sorted(pieces)) or "nothing"

    def _name(self, piece: str) -> str:
        """Gives the id only where a name would not say which piece it is."""
        name = self._names.get(piece)
        if name is None:
            return piece
        has_a_namesake = list(self._names.values()).count(name) > 1
        return f"{name} [{piece}]" if has_a_namesake else name


def _names_by_id(shop: Shop) -> dict[str, str]:
    names = {product.id: product.name for product in shop.catalog}
    for person in shop.users:
        for piece in shop.wardrobe.get(person.user_id, []):
            names[piece.garment_id] = f"{person.name}'s {' '.join(piece.tags)}"
        for look in shop.looks.get(person.user_id, []):
            names[look.look_id] = f'{person.name}\'s look "{look.description}"'
    return names


def _try_on_calls(turns: Sequence[Exchange]) -> list[Call]:
    return [call for turn in turns for call in turn.calls if call.tool == "tryon"]


def _piece_in(try_on: Call) -> str:
    garment_id: str = try_on.arguments["garment_ids"][0]
    return garment_id.removeprefix("g_")


def _of_every_turn(turn: Exchange, seen: _Seen) -> Iterator[Failure]:
    if not turn.ended_cleanly:
        errors = "; ".join(event["text"] for event in turn.of_type("error"))
        happened = f"it ended in an error: {errors}" if errors else "the stream broke off"
        yield Failure("ends cleanly", "a stop chunk and [DONE]", happened)

    if not turn.text.strip():
        yield Failure("has text", "some text", "there was none")

    running = [text for text, state in turn.feedback.items() if state == "running"]
    if running:
        happened = f"it left running {_quoted(running)}"
        yield Failure("leaves no feedback running", "every feedback line to end", happened)

    on_cards = {card.made for card in turn.cards}
    unshown = [
        _piece_in(call)
        for call in _try_on_calls([turn])
        if call.data and call.data["tryon_id"] not in on_cards
    ]
    if unshown:
        happened = f"it showed none for {seen.names(unshown)}"
        yield Failure("shows each try-on made", "a card for each try-on", happened)

    words = re.findall(r"\w+", _LINK.sub("", turn.text))
    product_ids = [word for word in words if word in seen.products]
    leaks = [*product_ids, *_MADE_ID.findall(turn.text), *_MARKDOWN.findall(turn.text)]
    if leaks:
        yield Failure("leaks no id or Markdown", "plain text", f"it has {_quoted(leaks)}")


def _of_the_pieces(expect: Expectation, seen: _Seen) -> Iterator[Failure]:
    it_showed = f"it showed {seen.names(seen.shown)}"
    if expect.tryon_one_of and expect.tryon_one_of.isdisjoint(seen.tried_on):
        expected = f"a try-on of one of: {seen.names(expect.tryon_one_of)}"
        yield Failure("tryon_one_of", expected, f"it tried on {seen.names(seen.tried_on)}")

    if expect.shows_one_of and expect.shows_one_of.isdisjoint(seen.shown):
        expected = f"a card of one of: {seen.names(expect.shows_one_of)}"
        yield Failure("shows_one_of", expected, it_showed)

    forbidden = expect.never & (seen.shown | seen.fitted)
    if forbidden:
        expected = f"none of: {seen.names(expect.never)}"
        yield Failure("never", expected, f"it showed or tried on {seen.names(forbidden)}")

    if expect.look and expect.look not in seen.shown:
        yield Failure("look", seen.names([expect.look]), it_showed)


def _of_the_prices(expect: Expectation, seen: _Seen) -> Iterator[Failure]:
    prices = {piece: seen.price(piece) for piece in seen.shown}
    dearest = max(prices.values(), default=0)
    if expect.max_price is not None and dearest > expect.max_price:
        too_dear = [piece for piece, price in prices.items() if price > expect.max_price]
        happened = f"it showed {seen.names(too_dear)}, at up to R$ {dearest:.2f}"
        yield Failure("max_price", f"nothing over R$ {expect.max_price:.2f}", happened)

    total = round(sum(prices.values()), 2)
    if expect.max_total is not None and total > expect.max_total:
        happened = f"it showed {seen.names(seen.shown)}, for R$ {total:.2f}"
        yield Failure("max_total", f"at most R$ {expect.max_total:.2f} in all", happened)


def _of_the_calls(expect: Expectation, turn: Exchange) -> Iterator[Failure]:
    if expect.no_tryon and "tryon" in turn.tools:
        yield Failure("no_tryon", "no try-on", f"it asked for {turn.tools.count('tryon')}")

    if expect.no_cards and "show_artifact" in turn.tools:
        yield Failure("no_cards", "no card", f"it sent {turn.tools.count('show_artifact')}")

    queries = [call.arguments["query"] for call in turn.calls if call.tool == "search_by_text"]
    if expect.no_search and queries:
        yield Failure("no_search", "no search", f"it searched for {_quoted(queries)}")


def _of_the_text(expect: Expectation, text: str) -> Iterator[Failure]:
    for wanted in expect.text_has:
        if not re.search(wanted.pattern, text, re.IGNORECASE):
            yield Failure("text_has", f"text that matches /{wanted.pattern}/", "nothing in it does")

    for unwanted in expect.text_lacks:
        found = re.search(unwanted.pattern, text, re.IGNORECASE)
        if found:
            expected = f"no text that matches /{unwanted.pattern}/"
            yield Failure("text_lacks", expected, f"it has {_quoted([found[0]])}")


def _quoted(texts: Iterable[str]) -> str:
    return ", ".join(f'"{text}"' for text in dict.fromkeys(texts))
