"""The earlier pieces that "a segunda", "a de 259", "a mais barata", "sim" or "prova ela" mean."""

from collections.abc import Sequence

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.vocabulary import sound
from doris_agent.policy.situation import Situation
from doris_agent.rules.parse import Parse
from doris_agent.rules.tokens import numbers
from doris_agent.rules.wishes import Wish
from doris_agent.text import stems

_LAST = 0
# By the first four letters, which are the same in both genders.
_ORDINALS = {"prim": 1, "segu": 2, "meio": 2, "terc": 3, "quar": 4, "ulti": _LAST}
_CARDINALS = {"um": 1, "dois": 2, "tres": 3, "quat": 4}


def pointed_at(situation: Situation, parsed: Parse) -> list[Item]:
    """Returns nothing, rather than the first card, when the words fit none."""
    asks_for_something_new = parsed.occasions or parsed.budgets or parsed.store
    if asks_for_something_new or situation.message.photos:
        return []
    if parsed.has("look", "wants_another", "remembers"):
        return []
    if prices := numbers(parsed.line.first("price_tag")):
        priced = [item for item in situation.in_sight if item.price]
        return [item for item in priced if abs((item.price or 0) - prices[0]) < 1][:1]
    if places := _places_in(parsed):
        return _by_place(situation, parsed, places)
    if parsed.of_kind("insist") and (held_back := _held_back(situation, parsed)):
        return held_back[:1]
    if parsed.wishes:
        return _by_description(situation, parsed)
    return _among(_on_screen(situation), situation, parsed)


def best_named(items: Sequence[Item], situation: Situation) -> list[Item]:
    """Those with the most words of the message in their name: "a premium"."""
    said = stems(situation.message.text[:300])
    words_shared = {item: len(said & stems(item.name)) for item in items}
    most = max(words_shared.values(), default=0)
    return [item for item in items if words_shared[item] == most]


def _is_about_a_card(parsed: Parse) -> bool:
    verdicts = parsed.of_kind("insist", "bought", "ban", "favourite")
    return bool(verdicts) or parsed.has("asks_try_on", "price")


def _on_screen(situation: Situation) -> list[Item]:
    conversation = situation.conversation
    cards = [conversation.cards[item_id] for item_id in conversation.on_screen]
    return [item for item in cards if item.kind != "look"]


def _places_in(parsed: Parse) -> dict[str, int]:
    """Each word that gives a place in a list, with its number."""
    words = [found[-1].text for found in parsed.line.find("place")]
    return {word: _number(word) for word in words}


def _number(place: str) -> int:
    if place.isalpha():
        return (_ORDINALS | _CARDINALS)[sound(place)[:4]]
    return int("".join(filter(str.isdigit, place)))


def _by_place(situation: Situation, parsed: Parse, places: dict[str, int]) -> list[Item]:
    unknown_words = {token.text for token in parsed.line.tokens if token.is_unknown}
    says_more = parsed.wishes or unknown_words.difference(places)  # "A segunda guerra".
    if says_more and not _is_about_a_card(parsed):
        return []
    if len(parsed.wishes) > 1:
        return _by_description(situation, parsed)
    if parsed.wishes:
        listed = _latest_list_of(parsed.wishes[0], situation, at_least=max(1, *places.values()))
    else:
        listed = _on_screen(situation)
    return [listed[number - 1] for number in places.values() if listed and number <= len(listed)]


def _latest_list_of(wish: Wish, situation: Situation, at_least: int) -> list[Item]:
    """After dresses and then shirts, "o segundo vestido" counts the dresses."""
    lists = [_on_screen(situation)]
    for turn in reversed(situation.past):
        lists.append([card.item for card in turn.pieces if card.item.kind != "look"])
    for listed in map(wish.among, lists):
        if len(listed) >= at_least:
            return listed
    return []


def _held_back(situation: Situation, parsed: Parse) -> list[Item]:
    """What a limit kept from them, with the piece that Doris has just spoken of first."""
    conversation = situation.conversation
    mentioned = conversation.mentioned
    answer = situation.last_answer
    held_back = [item for item in mentioned if item.price and brl(item.price) in answer]
    # In a big shop many share that price, and those that were left out are the ones sought.
    held_back.sort(key=lambda item: item not in conversation.left_out)
    if parsed.has("anyway"):
        held_back += conversation.left_out
    return parsed.wishes[0].among(held_back) if parsed.wishes else held_back


def _by_description(situation: Situation, parsed: Parse) -> list[Item]:
    on_screen = _on_screen(situation)
    described = [best_named(wish.among(on_screen), situation) for wish in parsed.wishes]
    if not (all(described) and _is_about_a_card(parsed)):
        return []
    if len(described) > 1:
        return list(dict.fromkeys(items[0] for items in described))
    return _among(described[0], situation, parsed)


def _among(listed: list[Item], situation: Situation, parsed: Parse) -> list[Item]:
    """The cheapest or dearest, all of them, the one that is named, or the one last spoken of."""
    is_about_a_card = _is_about_a_card(parsed)
    priced = [item for item in listed if item.price]
    picks_by_price = is_about_a_card or parsed.line.first("superlative")
    if priced and picks_by_price and parsed.has("cheapest", "dearest"):
        by_price = sorted(priced, key=lambda item: item.price or 0)
        return [by_price[0 if parsed.has("cheapest") else -1]]
    if not (is_about_a_card or parsed.has("retry")):
        return []

    if parsed.has("several") and not parsed.has("accepts") and len(listed) > 1:
        return listed
    named = best_named(listed, situation)
    if parsed.wishes or len(named) == 1 < len(listed):
        return named[:1]
    conversation = situation.conversation
    if conversation.focus and not parsed.line.first("something_else"):
        return [conversation.cards[conversation.focus]]
    return []
