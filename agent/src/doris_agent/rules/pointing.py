"""The earlier cards that "a segunda", "a de 259", "a mais barata", "sim" or "prova ela" mean."""

from collections.abc import Sequence

from doris_agent.catalog.item import Item
from doris_agent.catalog.vocabulary import sound
from doris_agent.policy.situation import Situation
from doris_agent.rules.reading import Reading, numbers
from doris_agent.text import stems

_PLACES = {
    "prim": 1,
    "um": 1,
    "segu": 2,
    "dois": 2,
    "meio": 2,
    "terc": 3,
    "tres": 3,
    "quar": 4,
    "quat": 4,
    "ulti": 0,
}


def pointed_at(situation: Situation, reading: Reading) -> list[Item]:
    """None, rather than the first, when the words fit no card."""
    conversation, line = situation.conversation, reading.line
    listed = [
        item for item in conversation.numbered[: len(conversation.on_screen)] if item.kind != "look"
    ]
    is_about_a_card = reading.has("asks_try_on", "price") or reading.of_kind(
        "insist", "bought", "ban", "favourite"
    )
    if (
        reading.has("look", "wants_another", "remembers")
        or reading.occasions
        or reading.budgets
        or situation.message.photos
    ):
        return []
    if tag := numbers(line.first("price_tag")):
        return [
            item for item in conversation.numbered if item.price and abs(item.price - tag[0]) < 1
        ][:1]
    if described := [best_named(wish.among(listed), situation) for wish in reading.wishes]:
        if not (all(described) and is_about_a_card):
            return []
        if len(described) > 1:
            return list(dict.fromkeys(items[0] for items in described))
        listed = described[0]
    if places := [found[-1].text for found in line.find("place")]:
        says_more = not is_about_a_card and any(
            token.is_unknown and token.text not in places for token in line.tokens
        )
        return (
            []
            if says_more or not listed
            else [listed[n - 1] for n in map(_number, places) if n <= len(listed)]
        )
    by_price = sorted((item for item in listed if item.price), key=lambda item: item.price or 0)
    if (
        by_price
        and reading.has("cheapest", "dearest")
        and (is_about_a_card or line.first("superlative"))
    ):
        return [by_price[0 if reading.has("cheapest") else -1]]
    if reading.of_kind("insist") and conversation.left_out:
        return [conversation.left_out[0]]
    return (
        _by_default(situation, reading, listed) if is_about_a_card or reading.has("retry") else []
    )


def _by_default(situation: Situation, reading: Reading, listed: list[Item]) -> list[Item]:
    """With no place or price to go by: all of them, the one that is named, or the one last spoken of."""
    named, focus = best_named(listed, situation), situation.conversation.focus
    if reading.has("several") and not reading.has("accepts") and len(listed) > 1:
        return listed
    if reading.wishes or len(named) == 1 < len(listed):
        return named[:1]
    return (
        [situation.conversation.cards[focus]]
        if focus and not reading.line.first("something_else")
        else []
    )


def best_named(items: Sequence[Item], situation: Situation) -> list[Item]:
    """Those with the most words of the message in their name: "a premium"."""
    said = stems(situation.message.text[:300])
    most = max((len(said & stems(item.name)) for item in items), default=0)
    return [item for item in items if len(said & stems(item.name)) == most]


def _number(place: str) -> int:
    """The last is 0."""
    return (
        _PLACES[sound(place)[:4]] if place.isalpha() else int("".join(filter(str.isdigit, place)))
    )
