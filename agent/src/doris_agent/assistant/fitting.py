"""The fitting room: garment, try-on and card, made once whatever happens to the model that asked."""

from dataclasses import dataclass, field

from doris_agent.assistant import phrases
from doris_agent.assistant.errands import Errands
from doris_agent.assistant.notebook import Notebook
from doris_agent.assistant.presenter import Presenter
from doris_agent.domain.item import Card, Item
from doris_agent.policy.limits import Refusal
from doris_agent.proxy.client import Proxy, ProxyError

RUNNING = "running"
SHOWN = "The try-on is on screen."
FAILED = "The try-on failed, and the person has been told. Do not retry or describe it."


@dataclass(eq=False)
class Fitting:
    proxy: Proxy
    notebook: Notebook
    presenter: Presenter
    errands: Errands
    outcomes: dict[str, str] = field(default_factory=dict)  # By item id.
    pictures: dict[str, str] = field(default_factory=dict)

    @property
    def is_due(self) -> bool:
        return not self.outcomes and bool(self.notebook.due_for_try_on())

    def prepare(self) -> None:
        """Start the garment while the model thinks, when the choice is plain. A try-on is never a guess."""
        match self.notebook.due_for_try_on():
            case [item] if item.kind == "product" and item.id not in self.notebook.tryons:
                self.errands.start(self.proxy.create_garment, item.id)

    def reserve(self, item: Item) -> Refusal | None:
        """Has no `await`, so parallel tool calls cannot overrun the count."""
        allowed = self.notebook.limits.try_ons
        if item.kind == "look":
            return Refusal("try-on", "a look is already one; put its id in `show`")
        if item.id not in self.outcomes and len(self.outcomes) >= allowed:
            return Refusal("try-on", f"this message allows {allowed}")
        self.outcomes.setdefault(item.id, RUNNING)
        return None

    async def try_on(self, item: Item) -> str:
        await self.errands.result(self._fit, item.id)
        return self.outcomes[item.id]

    async def _fit(self, item_id: str) -> None:
        item = self.notebook.items[item_id]
        own_card = self.errands.start(self.presenter.show, Card(item=item))
        try:
            is_shown = await self._show_earlier(item)
            if is_shown is None:
                tryon_id = self.notebook.tryons[item.id] = await self._make(item)
                await own_card
                is_shown = await self.presenter.show(Card(item=item, tryon_id=tryon_id))
        except ProxyError:
            is_shown = False
            self.presenter.say(phrases.TRY_ON_FAILED)
        await own_card
        self.outcomes[item.id] = SHOWN if is_shown else FAILED
        if set(self.outcomes.values()) == {FAILED}:
            self.notebook.failed.add("try-on")

    async def _show_earlier(self, item: Item) -> bool | None:
        """None if there is none, or the proxy has been reset since."""
        if tryon_id := self.notebook.tryons.get(item.id):
            await self.errands.result(self.presenter.show, Card(item=item))
            try:
                return await self.presenter.show(Card(item=item, tryon_id=tryon_id), may_be_stale=True)
            except ProxyError:
                del self.notebook.tryons[item.id]
        return None

    async def _make(self, item: Item) -> str:
        garment_id = item.id
        if item.kind == "product":
            with self.presenter.step("garment", "Preparando a peça…", "Peça pronta", "Não consegui preparar a peça"):
                garment_id = await self.errands.result(self.proxy.create_garment, item.id)
        with self.presenter.step("tryon", "Gerando seu try-on…", "Try-on pronto", "O try-on não ficou pronto"):
            try:
                made = await self.proxy.try_on(garment_id)
            except ProxyError as error:
                if not (error.is_stale_id and item.kind == "product"):
                    raise
                made = await self.proxy.try_on(await self.proxy.create_garment(item.id))
        self.pictures[item.id] = made.image_url
        return made.tryon_id
