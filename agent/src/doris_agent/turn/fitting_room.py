"""The one owner of garments and try-ons. It takes an accepted reply to its cards, with no model."""

import asyncio
from contextlib import suppress

from doris_agent.agent.tasks import SharedTasks
from doris_agent.catalog.item import Card, Item
from doris_agent.policy.aftermath import Seen
from doris_agent.policy.decision import Decision
from doris_agent.policy.selection import Selection
from doris_agent.policy.situation import Situation
from doris_agent.proxy.client import Proxy, ProxyError
from doris_agent.turn import phrases
from doris_agent.turn.presenter import Presenter


class FittingRoom:
    def __init__(self, proxy: Proxy, presenter: Presenter) -> None:
        self.has_begun = False
        self.unfinished: list[Item] = []  # Those whose try-on is due, and not on screen.
        self._proxy = proxy
        self._presenter = presenter
        self._tasks = SharedTasks()
        self._names: dict[Item, str] = {}  # What each piece's feedback line calls it.
        self._started: set[str] = set()
        self._made: dict[str, str] = {}  # Item id to try-on id.

    def prepare(self, item: Item, situation: Situation) -> None:
        """Starts a garment early. A try-on never is: it changes the person's last look."""
        self.has_begun = True
        if item.kind in ("product", "bought") and item.id not in situation.try_ons:
            self._garment(item)

    async def present(self, selection: Selection, decision: Decision) -> None:
        """Shows the cards. The try-ons are made while those go out, and come last."""
        self.has_begun = True
        self.unfinished = list(selection.try_on)
        self._names = phrases.told_apart(selection.try_on)
        earlier = decision.after.try_ons
        for item in selection.try_on:
            self._tell(item, phrases.PIECE)  # Now, so that the lines are in the cards' order.
            if item.id not in earlier:
                self._start(item, decision)
        for item in selection.cards:
            with self._presenter.owning_up_to_a_missing_card():
                garment_id = await self._garment(item) if item.kind == "bought" else ""
                await self._presenter.show(Card(item=item), garment_id)
        for item in selection.try_on:
            with self._presenter.owning_up_to_a_missing_card():
                is_shown = await self._show_earlier(item, earlier.get(item.id))
                if not is_shown:
                    is_shown = await self._show_new(item, decision)
                if is_shown:
                    self.unfinished.remove(item)
            self._end_the_line(item)

    def seen(self, selection: Selection) -> Seen:
        presenter = self._presenter
        return Seen(presenter.text, presenter.items, selection.outfit, self._made, self.unfinished)

    async def cancel(self) -> None:
        await self._tasks.cancel()

    async def _show_earlier(self, item: Item, tryon_id: str | None) -> bool:
        """Returns False if there is none, or the proxy has been reset since."""
        if tryon_id is None:
            return False
        try:
            await self._presenter.show(Card(item=item, tryon_id=tryon_id))
        except ProxyError as error:
            if error.is_stale_id:
                return False
            raise
        return True

    async def _show_new(self, item: Item, decision: Decision) -> bool:
        tryon_id = None
        if making := self._start(item, decision):
            with suppress(ProxyError):
                tryon_id = await making
        if tryon_id is None:
            self._presenter.say_apart(phrases.TRY_ON_FAILED)
            return False
        await self._presenter.show(Card(item=item, tryon_id=tryon_id))
        return True

    def _start(self, item: Item, decision: Decision) -> asyncio.Future[str] | None:
        """One that is made again, after a reset of the proxy, counts against the ceiling too."""
        if item.id not in self._started and len(self._started) >= decision.try_ons_allowed:
            return None
        self._started.add(item.id)
        return self._tasks.once(self._make, item)

    async def _make(self, item: Item) -> str:
        garment_id = item.id if item.kind == "owned" else await self._garment(item)
        self._tell(item, phrases.PIECE_BEING_TRIED_ON)
        try:
            tryon_id = await self._proxy.try_on(garment_id)
        except ProxyError as error:
            if not error.is_stale_id or item.kind == "owned":
                raise
            tryon_id = await self._proxy.try_on(await self._proxy.create_garment(item.id))
        self._made[item.id] = tryon_id
        return tryon_id

    def _garment(self, item: Item) -> asyncio.Future[str]:
        return self._tasks.once(self._proxy.create_garment, item.id)

    def _tell(self, item: Item, step: phrases.Step) -> None:
        patience = self._proxy.clock.patience
        slow_after = patience * (1.5 if step is phrases.PIECE_BEING_TRIED_ON else 0.7)
        self._presenter.keep_running(self._line_of(item), step, self._names[item], slow_after)

    def _end_the_line(self, item: Item) -> None:
        """A try-on's place is known only now, since one before it may have failed."""
        name = self._names[item]
        if item in self.unfinished:
            self._presenter.notice(self._line_of(item), phrases.PIECE.failed.format(name), "error")
            return
        shown = len(self._names) - len(self.unfinished)
        place = shown if len(self._names) > 1 else None
        self._presenter.notice(self._line_of(item), phrases.tried_on(name, place))

    def _line_of(self, item: Item) -> str:
        return f"tryon-{list(self._names).index(item) + 1}"
