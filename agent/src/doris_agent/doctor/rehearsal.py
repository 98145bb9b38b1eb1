"""One real turn on one model, with a throwaway database and a canned proxy."""

import time
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import httpx

from doris_agent.events import Done
from doris_agent.message import Message
from doris_agent.models.attempt import Attempt
from doris_agent.models.hosts import Host, Hosts
from doris_agent.settings import Settings
from doris_agent.store.export import Export
from doris_agent.turn.doris import Doris

_PERSON = "doctor"
# Nothing is read early, so the model has to call a tool for itself.
_ROUTING = "{intents: {open: {tier: smart}}, fallback: open}"
_BLUE_SHIRT = {"garment_id": "w_1", "metadata": {"tags": ["camisa", "azul"]}}
_ANSWER_OF_ANY_TOOL = {
    "ok": True,
    "data": {"garments": [_BLUE_SHIRT], "products": [], "looks": [], "avatars": []},
}


@dataclass
class Rehearsal:
    """What the turn did."""

    attempts: list[Attempt] = field(default_factory=list)
    has_called_the_proxy: bool = False
    stored: dict[str, Any] = field(default_factory=dict)  # As `memory export` prints a turn.
    cost: Decimal = Decimal(0)
    seconds: float = 0

    @classmethod
    async def of(cls, settings: Settings, host: Host, text: str, photos: tuple[str, ...]) -> Self:
        rehearsal = cls()
        hosts = Hosts({"fast": [host], "smart": [host]}, on_attempt=rehearsal.attempts.append)
        canned = httpx.MockTransport(rehearsal._answer_as_the_proxy)
        with TemporaryDirectory() as folder:
            async with (
                Doris.open(_in_a_folder(settings, Path(folder)), with_upkeep=False) as usual,
                httpx.AsyncClient(base_url="http://proxy", transport=canned) as proxy_http,
            ):
                doris = Doris(replace(usual.services, hosts=hosts, proxy_http=proxy_http))
                await rehearsal._play(doris, Message(_PERSON, "doctor", text, photos))
        return rehearsal

    async def _play(self, doris: Doris, message: Message) -> None:
        started = time.monotonic()
        async for event in doris.answer(message):
            if isinstance(event, Done):
                self.cost = event.cost
        self.seconds = time.monotonic() - started
        export = await Export.of(doris.services.history.database, _PERSON)
        if turns := export.as_json()["turns"]:  # A misreading can erase the turn.
            self.stored = turns[-1]

    def _answer_as_the_proxy(self, _request: httpx.Request) -> httpx.Response:
        self.has_called_the_proxy = True
        return httpx.Response(200, json=_ANSWER_OF_ANY_TOOL)


def _in_a_folder(settings: Settings, folder: Path) -> Settings:
    routing = folder / "routing.yaml"
    routing.write_text(_ROUTING, "utf-8")
    changes = {
        "database_url": f"sqlite:///{folder / 'doctor.db'}",
        "doris_routing_file": routing,
        "doris_daily_cost": None,
        "doris_daily_cost_per_person": None,
    }
    return settings.model_copy(update=changes)
