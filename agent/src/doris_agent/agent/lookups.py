"""A turn's reads from the shop and the person's past. The guess, tools and rules share them."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date

from doris_agent.agent.recall import Recall
from doris_agent.agent.screen import Screen
from doris_agent.agent.tasks import SharedTasks
from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Limits
from doris_agent.catalog.searching import (
    PAGE,
    Search,
    further_queries,
    in_both_genders,
    in_order,
    in_their_size,
    is_as_asked,
    wants_more,
)
from doris_agent.catalog.sizes import product_key
from doris_agent.catalog.wording import named
from doris_agent.memory.past import Recap
from doris_agent.policy.found import Found, SearchHits, Source
from doris_agent.proxy.client import Proxy, ProxyError
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.memory import MemoryRepository

FURTHER_QUERIES_A_TURN = 16
_MOST_CHECKED = 12
_NEWEST_LOOKS = 20
_MOST_LOOKS = 500
_WORDS_QUOTED = 6


class LookupFailed(Exception):
    """Its text is for the stylist."""

    def __init__(self, source: str) -> None:
        super().__init__(
            f"FAILED: the {source} lookup is down. "
            "Say so; you do not know what it holds. Do not retry."
        )


class Lookups:
    """The one owner of what has been found, and so of the ids known."""

    def __init__(self, proxy: Proxy, recall: Recall, screen: Screen) -> None:
        self._proxy = proxy
        self._recall = recall
        self._screen = screen
        self._tasks = SharedTasks()
        self._found = Found()
        self._further: dict[Search, list[str]] = {}  # The other ways that a search was asked.
        self._has_reopened_the_shop = False

    @property
    def found(self) -> Found:
        return self._found

    async def search(self, *searches: Search) -> None:
        """Reads the first page of each of the stylist's own searches."""
        self._found = replace(self._found, own_searches=self._found.own_searches.union(searches))
        await self.search_on_a_guess(*searches)

    async def search_on_a_guess(self, *searches: Search) -> None:
        """Reads the first page of each. One that fails does not sink the rest."""
        new = [search for search in searches if search not in self._found.searches]
        if not new:
            return
        await asyncio.gather(*map(self._first_page, new))
        made = self._found.searches
        in_the_order_asked = {search: made[search] for search in searches if search in made}
        if not in_the_order_asked:
            raise LookupFailed("catalog")
        earlier = {search: made[search] for search in made if search not in searches}
        self._found = replace(self._found, searches=earlier | in_the_order_asked)

    async def _first_page(self, search: Search) -> None:
        with suppress(LookupFailed), self._reading("catalog", _quoted(search)):
            page = await self._tasks.once(self._proxy.search, in_both_genders(search.query))
            if search not in self._found.searches:
                self._add(search, [page])

    async def widen(self, searches: Sequence[Search], limits: Limits) -> None:
        """Asks in several more ways at once, where a first page is not enough. It never fails."""
        await asyncio.gather(*(self._widen(search, limits) for search in searches))

    async def _widen(self, search: Search, limits: Limits) -> None:
        if search not in self._found.searches:
            return
        if not self._further.get(search):
            self._further[search] = self._further_queries(search, limits)
        if not self._further[search]:
            return
        await self._tasks.once(self._wait_for_most, search)
        pages = [page.result() or () for page in self._asked_further(search) if page.done()]
        self._add(search, [self._found.searches[search].products, *pages])

    def _further_queries(self, search: Search, limits: Limits) -> list[str]:
        page = self._found.searches[search].products
        queries = in_their_size(search, page, limits)
        if wants_more(search, page, _passing(search, page, limits)):
            queries += further_queries(search, page, limits)
        left = FURTHER_QUERIES_A_TURN - sum(map(len, self._further.values()))
        return queries[:left]

    async def _wait_for_most(self, search: Search) -> None:
        """There is a first page to answer from, so a query that lags the others is left behind."""
        clock = self._proxy.clock
        with self._screen.step("catalog", _quoted(search)):
            asked = self._asked_further(search)
            await asyncio.wait(asked, timeout=clock.guess, return_when=asyncio.FIRST_COMPLETED)
            await asyncio.wait(asked, timeout=clock.straggler)

    def _asked_further(self, search: Search) -> list[asyncio.Future[list[Item] | None]]:
        queries = map(in_both_genders, self._further[search])
        return [self._tasks.once(self._page, query) for query in queries]

    def reopen_the_shop(self) -> None:
        """A search that failed on a guess may be tried again when the stylist asks, but once."""
        if not self._has_reopened_the_shop:
            self._has_reopened_the_shop = True
            self._tasks.drop_failures()
            self._found = replace(self._found, failed=self._found.failed - {"catalog"})

    async def check(self, products: Sequence[Item]) -> None:
        """Looks in today's shop for products that are known from another day."""
        wanted = [item for item in products if item.id not in self._found.checked][:_MOST_CHECKED]
        if not wanted:
            return
        with self._reading("catalog", _todays_price_of(wanted)):
            pages = await self._pages([product.name for product in wanted])
            for product, page in zip(wanted, pages, strict=True):
                if page is not None:
                    self._learn([item for item in page if item.id == product.id])
                    self._found = replace(self._found, checked=(*self._found.checked, product.id))
            if None in pages:
                raise LookupFailed("catalog")

    async def named(self, phrases: Sequence[str]) -> list[Item]:
        """Returns what the shop has under these words, for code's own use. It never fails."""
        pages = await self._pages(phrases)
        return [product for page in pages for product in page or ()]

    async def wardrobe(self) -> None:
        if self._found.wardrobe is None:
            with self._reading("wardrobe"):
                wardrobe = await self._tasks.once(self._proxy.wardrobe)
            self._found = replace(self._found, wardrobe=tuple(wardrobe))

    async def looks(self) -> None:
        if self._found.looks is None:
            with self._reading("looks"):
                looks = await self._tasks.once(self._all_looks)
            self._found = replace(self._found, looks=tuple(looks))

    async def _all_looks(self) -> list[Item]:
        """Most people's fit in one short page."""
        looks = await self._proxy.looks(_NEWEST_LOOKS)
        if len(looks) == _NEWEST_LOOKS:
            with suppress(ProxyError):
                return await self._proxy.looks(_MOST_LOOKS)
        return looks

    async def recall(
        self,
        memory: MemoryRepository,
        query: str,
        since: date | None = None,
        until: date | None = None,
    ) -> list[Recap]:
        with self._reading("recall"):
            recaps = await self._recall.recaps(memory, query, since, until)
        self._found = replace(self._found, recalled=(*(self._found.recalled or ()), *recaps))
        return recaps

    async def cancel(self) -> None:
        await self._tasks.cancel()

    async def _pages(self, queries: Sequence[str]) -> list[list[Item] | None]:
        return await asyncio.gather(*map(self._page, queries))

    async def _page(self, query: str) -> list[Item] | None:
        """Returns None if the search failed."""
        with suppress(ProxyError):
            return await self._tasks.once(self._proxy.search, query)
        return None

    def _add(self, search: Search, pages: Sequence[Sequence[Item]]) -> None:
        products = {product.id: product for page in pages for product in page}
        came_back_full = any(len(page) >= PAGE for page in pages)
        # The search does not know stores, so a store's range is never seen to its end.
        may_be_more = came_back_full or bool(search.store)
        results = SearchHits(tuple(products.values()), may_be_more)
        self._learn(results.products)
        self._found = replace(self._found, searches={**self._found.searches, search: results})

    def _learn(self, products: Sequence[Item]) -> None:
        by_id = {product.id: product for product in products}
        self._found = replace(self._found, products={**self._found.products, **by_id})

    @contextmanager
    def _reading(self, source: Source, subject: str = "") -> Iterator[None]:
        """Shows a feedback line for the read, and turns its failure into a `LookupFailed`."""
        if source in self._found.failed:  # The client has already retried.
            raise LookupFailed(source)
        try:
            with self._screen.step(source, subject):
                yield
        except (ProxyError, StoreUnavailable, LookupFailed):
            self._found = replace(self._found, failed=self._found.failed | {source})
            raise LookupFailed(source) from None


def _quoted(search: Search) -> str:
    """The query for a feedback line. Only plain words, since no review has seen it."""
    words = re.findall(r"[^\W_]{1,20}", search.query.lower())
    return f"“{' '.join(words[:_WORDS_QUOTED])}”"


def _todays_price_of(products: Sequence[Item]) -> str:
    if len(products) == 1:
        return f"o preço de hoje d{named(products[0])}"
    return f"o preço de hoje de {len(products)} peças"


def _passing(search: Search, products: Sequence[Item], limits: Limits) -> int:
    """Counts the products that are what was sought, and that the limits allow."""
    allowed = [item for item in in_order(products, search) if not limits.refusal(item)]
    return len({product_key(item) for item in allowed if is_as_asked(item, search)})
