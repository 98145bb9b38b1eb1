"""Reads from the shop and the person's past, each made once a turn. The guess, the tools and basic mode share them."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from itertools import chain, zip_longest

from doris_agent.agent.deps import Deps, Source, TurnState
from doris_agent.catalog.dress_codes import weather
from doris_agent.catalog.item import Item
from doris_agent.catalog.ranking import Preference, ranked
from doris_agent.catalog.traits import named_by
from doris_agent.memory.conversation import PastTurn
from doris_agent.memory.limits import tastes_of
from doris_agent.memory.recall import Vector, gist, nearest
from doris_agent.proxy.client import ProxyError
from doris_agent.store.database import StoreUnavailable

_MOST_PICTURED, _MOST_CHECKED = 3, 6


class ReadFailed(Exception):
    def __init__(self, source: str) -> None:
        super().__init__(
            f"FAILED: the {source} lookup is down. Say so; you do not know what it holds. Do not retry."
        )


async def search(deps: Deps, *queries: str) -> None:
    """Fills `found.searches`. One query that fails marks the catalog as failed, but does not sink the rest."""
    searches = deps.turn.found.searches
    try:
        if new := [query for query in queries if query not in searches]:
            with _reading(deps, "catalog"):
                started = (deps.turn.tasks.once(_search, deps, query) for query in new)
                for error in filter(None, await asyncio.gather(*started, return_exceptions=True)):
                    raise error
    except ReadFailed:
        if searches.keys().isdisjoint(queries):
            raise
    searches |= {
        query: searches.pop(query) for query in queries if query in searches
    }  # In the order asked.


async def _search(deps: Deps, query: str) -> None:
    deps.turn.found.searches[query] = _learn(deps, await deps.proxy.search(query))


def products(turn: TurnState, queries: Sequence[str], preference: Preference) -> list[Item]:
    """What those searches found, allowed or not, best first. They alternate, so that none crowds out another."""
    results = zip_longest(*(turn.found.searches.get(query, ()) for query in queries))
    bought = turn.bought
    return in_order(
        turn, [*{i.id: bought.get(i.id, i) for i in chain(*results) if i}.values()], preference
    )


def in_order(turn: TurnState, items: Sequence[Item], preference: Preference) -> list[Item]:
    likes = [
        named_by(fact.value)
        for fact in tastes_of(turn.facts, turn.conversation.wearer)
        if fact.stance == "like"
    ]
    climate = weather(turn.message.day, turn.message.profile.city, preference.occasions)
    return ranked(items, preference, likes, climate)


async def wardrobe(deps: Deps) -> list[Item]:
    """With what they bought through Doris."""
    found = deps.turn.found
    if found.wardrobe is None:
        with _reading(deps, "wardrobe"):
            found.wardrobe = _learn(deps, await deps.turn.tasks.once(deps.proxy.wardrobe))
    return [*deps.turn.bought.values(), *found.wardrobe]


async def looks(deps: Deps, ids: Sequence[str] = ()) -> list[Item]:
    """Newest first. `ids` are looks or tried pieces to picture: by default, this conversation's last try-ons."""
    turn = deps.turn
    if turn.found.looks is None:
        with _reading(deps, "looks"):
            turn.found.looks = _learn(deps, await turn.tasks.once(deps.proxy.looks))
    known, saved = turn.items, turn.found.looks
    meant = [known[item_id] for item_id in ids or turn.conversation.try_ons if item_id in known][
        -_MOST_PICTURED:
    ]
    pictured = [
        look for item in meant if (look := item if item.kind == "look" else _look_with(item, saved))
    ]
    turn.found.pictured = pictured or saved[:1]
    return saved


def _look_with(piece: Item, saved: Sequence[Item]) -> Item | None:
    """The proxy describes a product's try-on as "Try-on: NAME"."""
    return next(
        (look for look in saved if piece.id in look.worn or look.name.endswith(f": {piece.name}")),
        None,
    )


async def recall(
    deps: Deps, query: str, since: date | None = None, until: date | None = None
) -> list[PastTurn]:
    """Turns are embedded here, the first time that they are searched, so other turns pay nothing."""
    embedder, found = deps.embedder, deps.turn.found
    meaning: Vector = ()
    with _reading(deps, "recall"):
        turns, vectors = await deps.memory.turns(
            since, until, embedder.model if embedder else "none"
        )
        if embedder and turns and query:
            new = [turn for turn in turns if turn.id not in vectors]
            embedded, cost = await embedder.embed([query, *map(gist, new)])
            found.embedding_cost += cost
            if embedded:
                meaning, made = (
                    embedded[0],
                    dict(zip((turn.id for turn in new), embedded[1:], strict=True)),
                )
                vectors |= made
                with suppress(StoreUnavailable):  # They can be made again.
                    await deps.memory.keep_embeddings(embedder.model, made)
    recalled = nearest(query, turns, meaning, vectors, is_dated=bool(since or until))
    found.recalled = [*(turn for turn in found.recalled or () if turn not in recalled), *recalled]
    return recalled


async def check_saved(deps: Deps, ids: Sequence[str]) -> None:
    """Looks for saved products in today's shop, and fills `found.checked`."""
    turn, saved = deps.turn, deps.turn.saved
    wanted = [saved[i] for i in dict.fromkeys(ids) if i in saved and saved[i].kind == "product"][
        :_MOST_CHECKED
    ]
    if unseen := [product.name for product in wanted if product.id not in turn.found.items]:
        with _reading(deps, "catalog"):
            for results in await asyncio.gather(
                *(turn.tasks.once(deps.proxy.search, name) for name in unseen)
            ):
                _learn(deps, [product for product in results if product.id in ids])
    turn.found.checked |= {product.id: turn.found.items.get(product.id) for product in wanted}


def _learn(deps: Deps, items: list[Item]) -> list[Item]:
    deps.turn.found.items |= {item.id: item for item in items}
    return items


@contextmanager
def _reading(deps: Deps, source: Source) -> Iterator[None]:
    if source in deps.turn.found.failed:  # The client has already retried.
        raise ReadFailed(source)
    try:
        with deps.turn.screen.step(source):
            yield
    except (ProxyError, StoreUnavailable):
        deps.turn.found.failed.add(source)
        raise ReadFailed(source) from None
