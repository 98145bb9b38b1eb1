"""Reads from the shop and the person's past, each made once a turn and passed through the policy."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import chain, zip_longest

from doris_agent.assistant.errands import Errands, Work
from doris_agent.assistant.findings import Entry, Found, Looks, Recalled, Wardrobe
from doris_agent.assistant.notebook import Notebook
from doris_agent.assistant.presenter import Presenter
from doris_agent.assistant.recall import Recall
from doris_agent.domain.item import Item
from doris_agent.domain.reading import Budget, Term
from doris_agent.domain.text import one_line
from doris_agent.language.dress_codes import weather
from doris_agent.language.traits import matches, twin
from doris_agent.policy.limits import Refusal, refusal
from doris_agent.policy.ranking import ranked
from doris_agent.proxy.client import Proxy, ProxyError
from doris_agent.store.database import StoreUnavailable

_CANDIDATES, _LEFT_OUT, _WARDROBE_PIECES, _LOOKS = 12, 5, 30, 10
_FEEDBACK = {
    "catalog": ("Buscando no catálogo…", "Busca concluída", "A busca falhou"),
    "wardrobe": ("Olhando seu armário…", "Armário conferido", "Não consegui abrir seu armário"),
    "looks": ("Abrindo seus looks…", "Looks conferidos", "Não consegui abrir seus looks"),
}


class LookupFailed(Exception):
    def __init__(self, source: str) -> None:
        super().__init__(f"FAILED: the {source} lookup is down. Say so; you do not know what it holds. Do not retry.")


@dataclass(eq=False)
class Lookups:
    proxy: Proxy
    past_turns: Recall
    notebook: Notebook
    presenter: Presenter
    errands: Errands
    today: date
    _owned: list[Item] = field(default_factory=list)

    async def products(self, queries: Sequence[str]) -> list[Item]:
        """Allowed or not, best first."""
        return self._ranked(await self.errands.result(self._fetch, "catalog", self._search, *queries))

    async def owned(self) -> list[Item]:
        self._owned = await self.errands.result(self._fetch, "wardrobe", self.proxy.wardrobe)
        return self._ranked(self._owned)

    async def saved_looks(self) -> list[Item]:
        return await self.errands.result(self._fetch, "looks", self.proxy.looks)

    async def search(
        self, queries: Sequence[str], ceiling: Decimal | None = None, avoid: frozenset[Term] = frozenset()
    ) -> Found:
        """`ceiling` and `avoid` narrow this search alone."""
        products = await self.products(queries)
        narrower = replace(
            self.notebook.limits, budget=Budget(ceiling), dislikes=avoid, exceptions=frozenset(), cut=None
        )
        refusals = {item.id: self.notebook.refusal(item) or refusal(item, narrower) for item in products}
        allowed = [item for item in products if not refusals[item.id]]
        cheapest_first = sorted((item for item in products if refusals[item.id]), key=lambda i: i.price or 0)
        return Found(
            searched=[one_line(query, 100) for query in queries],
            candidates=[Entry.full(item, self._twin_note(item)) for item in allowed[:_CANDIDATES]],
            left_out=[Entry.brief(i, str(refusals[i.id])) for i in self._ranked(cheapest_first)[:_LEFT_OUT]],
            is_incomplete="catalog" in self.notebook.failed,
        )

    async def wardrobe(self) -> Wardrobe:
        owned = await self.owned()
        pieces = [Entry.brief(item, _cannot_show(self.notebook.refusal(item))) for item in owned[:_WARDROBE_PIECES]]
        return Wardrobe(pieces=pieces, not_listed=len(owned) - len(pieces))

    async def looks(self, look_id: str = "") -> tuple[Looks, Item | None]:
        """The saved looks, and the one under discussion."""
        looks, reading = await self.saved_looks(), self.notebook.reading
        by_preference = [
            *(look for look in looks if look.id == look_id),
            *(look for look in looks for wish in reading.wishes if wish.piece and matches(wish, look)),
            *(looks[1:] if reading.has("older") else looks),
        ]
        listed = dict.fromkeys([*looks[:_LOOKS], *by_preference[:1]])
        return Looks(newest_first=[Entry.full(look) for look in listed]), next(iter(by_preference), None)

    async def recall(self, query: str) -> list[Recalled]:
        try:
            turns = await self.errands.result(self.past_turns.search, self.notebook.message.user_id, query)
        except StoreUnavailable:
            raise LookupFailed("memory") from None
        # A price from today's search beats a remembered one.
        self.notebook.learn(c.item for turn in turns for c in turn.cards if c.item.id not in self.notebook.fresh)
        return [
            Recalled(
                day=turn.at.date().isoformat(),
                person_said=one_line(turn.message, 200),
                doris_said=one_line(turn.answer, 200),
                cards=[Entry.brief(card.item, "tried on" if card.tryon_id else "") for card in turn.pieces[:6]],
            )
            for turn in turns
        ]

    async def _search(self, *queries: str) -> list[Item]:
        """Results alternate, so that no query crowds out another. One that fails does not sink the rest."""
        results = []
        for search in [self.errands.start(self.proxy.search, query) for query in queries]:
            try:
                results.append(await search)
            except ProxyError:
                self.notebook.failed.add("catalog")
        if not results:
            raise ProxyError("search_by_text", "failed")
        return list({item.id: item for item in chain.from_iterable(zip_longest(*results)) if item}.values())

    async def _fetch(self, source: str, read: Work[list[Item]], *arguments: str) -> list[Item]:
        if source in self.notebook.failed:  # The client has already retried.
            raise LookupFailed(source)
        try:
            with self.presenter.step(source, *_FEEDBACK[source]):
                items = await read(*arguments)
        except ProxyError:
            self.notebook.failed.add(source)
            raise LookupFailed(source) from None
        self.notebook.learn(items)
        return items

    @property
    def weather(self) -> str:
        return weather(self.today, self.notebook.message.profile.city, self.notebook.need.occasions)

    def _ranked(self, items: list[Item]) -> list[Item]:
        return ranked(items, self.notebook.need, self.notebook.facts, self.weather)

    def _twin_note(self, product: Item) -> str:
        owned = None if self.notebook.need.gift else twin(product, self._owned)
        return f"already owns a similar piece: {owned.id}" if owned else ""


def _cannot_show(refused: Refusal | None) -> str:
    return f"left out, {refused}" if refused else ""
