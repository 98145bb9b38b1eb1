"""From an accepted reply to its cards: garment, try-on and card, in steps that need no judgement."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from doris_agent.agent.deps import Deps
from doris_agent.agent.review import Selection
from doris_agent.catalog.item import Card, Item
from doris_agent.proxy.client import ProxyError
from doris_agent.turn import phrases
from doris_agent.turn.presenter import Presenter


@dataclass(eq=False)
class FittingRoom:
    deps: Deps
    presenter: Presenter
    has_begun: bool = False
    made: dict[str, str] = field(default_factory=dict)  # Item id to try-on id.
    unfinished: list[Item] = field(
        default_factory=list
    )  # Those whose try-on is due, and not on screen.
    _started: set[str] = field(default_factory=set)

    def prepare(self, item: Item) -> None:
        """Starts the garment ahead of its try-on. A try-on itself is never early: it changes the person's last look."""
        self.has_begun = True
        if (
            item.kind in ("product", "bought")
            and item.id not in self.deps.turn.conversation.try_ons
        ):
            self._garment(item)

    async def present(self, selection: Selection) -> None:
        """The try-ons are made while the other cards go out, and come last."""
        turn = self.deps.turn
        self.has_begun, self.unfinished = True, list(selection.try_on)
        for item in selection.try_on:
            if item.id not in turn.conversation.try_ons:
                self._start(item)
        for item in selection.cards:
            with self.presenter.owning_up_to_a_missing_card():
                # What they bought gets a wardrobe piece's card, with no price and no link to buy it.
                await self.presenter.show(
                    Card(item=item), await self._garment(item) if item.kind == "bought" else ""
                )
        for item in selection.try_on:
            with self.presenter.owning_up_to_a_missing_card():
                if await self._show_earlier(item) or await self._show_new(item):
                    self.unfinished.remove(item)

    async def _show_earlier(self, item: Item) -> bool:
        """False if there is none, or the proxy has been reset since."""
        if tryon_id := self.deps.turn.conversation.try_ons.get(item.id):
            try:
                await self.presenter.show(Card(item=item, tryon_id=tryon_id))
                return True
            except ProxyError as error:
                if not error.is_stale_id:
                    raise
        return False

    async def _show_new(self, item: Item) -> bool:
        tryon_id = None
        with suppress(ProxyError):
            tryon_id = await making if (making := self._start(item)) else None
        if tryon_id:
            await self.presenter.show(Card(item=item, tryon_id=tryon_id))
        else:
            self.presenter.say_apart(phrases.TRY_ON_FAILED)
        return bool(tryon_id)

    def _start(self, item: Item) -> asyncio.Future[str] | None:
        """One that is made again, after a reset of the proxy, counts against the brief's ceiling too."""
        if item.id not in self._started and len(self._started) >= self.deps.turn.try_ons_allowed:
            return None
        self._started.add(item.id)
        return self.deps.turn.tasks.once(self._make, item)

    async def _make(self, item: Item) -> str:
        proxy, garment_id = self.deps.proxy, item.id
        if item.kind != "owned":
            with self.presenter.step("garment"):
                garment_id = await self._garment(item)
        with self.presenter.step("tryon"):
            try:
                self.made[item.id] = await proxy.try_on(garment_id)
            except ProxyError as error:
                if not error.is_stale_id or item.kind == "owned":
                    raise
                self.made[item.id] = await proxy.try_on(await proxy.create_garment(item.id))
        return self.made[item.id]

    def _garment(self, item: Item) -> asyncio.Future[str]:
        return self.deps.turn.tasks.once(self.deps.proxy.create_garment, item.id)
