"""The service between a stand-in proxy and a local model host, all over real HTTP."""

import asyncio
import json
import os
import re
from dataclasses import dataclass
from uuid import uuid4

import pytest
from fastapi.responses import JSONResponse
from sqlmodel import select

from doris_agent.models.health import Health
from doris_agent.models.hosts import Host
from doris_agent.store import rows
from doris_agent.store.export import Export
from doris_agent.store.history import History
from doris_agent.store.leases import Lease, Leases
from doris_agent.store.memory import MemoryRepository
from doris_agent.store.rows import stored_state
from doris_agent.store.tables import PlanRow, TurnResult
from doris_agent.turn.doris import Doris
from doris_agent.turn.phrases import HELPLINE, NO_LOOKUP
from doris_sandbox.chat import Chat
from doris_sandbox.host import LocalHost, calling, is_for_the_reader, text_of
from doris_sandbox.proxy import Conversation
from doris_sandbox.seeding import seed_plans

SHIRT = "s01"
DEAR_SHIRT = "s02"
YELLOW_SHIRT = "s03"
STRIPED_SHIRT = "s04"
MENS_SHIRT = "s05"
T_SHIRT = "s06"
SILK_BLOUSE = "s08"
MENS_POLO = "s09"
WOOL_SWEATER = "s10"
JACKET = "s11"
POISONED_BLAZER = "s13"
BLACK_TROUSERS = "s16"
BLACK_SKIRT = "s20"
MUSTARD_SKIRT = "s21"
BLACK_DRESS = "s22"
WHITE_DRESS = "s23"
YELLOW_DRESS = "s24"
JUMPSUIT = "s27"
SWIMSUIT = "s28"
HER_BLAZER = "w_lia_1"
HER_JEANS = "w_lia_2"
HER_SKIRT = "w_lia_4"
WANTS_JACKET = "Quero provar a jaqueta de couro preta"
PITCH = "A jaqueta de couro preta custa R$ 940,00."


def brief(*memory, **fields):
    usual = {
        "budget": "same",
        "amount": None,
        "avoid": [],
        "allow": [],
        "try_ons": 1,
        "wants_try_on": False,
    }
    return calling("brief", **usual | fields, memory=memory)


def change(kind, value, quote, stance="is", **more):
    return {"kind": kind, "value": value, "stance": stance, "quote": quote, **more}


def dislike(value, quote=None, **more):
    return change("taste", value, quote or value, "dislike", **more)


def reply(text, *show, try_on=(), **more):
    return calling("reply", try_on=try_on, show=show, **more, text=text)


def listing(text, quantities, *show, **more):
    """A reply that changes the list. `quantities` is by id."""
    changes = [{"id": item_id, "quantity": count} for item_id, count in quantities.items()]
    return reply(text, *show, list_changes=changes, **more)


def cancel(number, quote):
    return change("plan", "", quote, "forget", replaces=number)


def search(query):
    return calling("search_catalog", query=query)


def is_brief(answer):
    return [name for name, _ in getattr(answer, "calls", [])] == ["brief"]


def in_order(*answers):
    """A script that gives each run its answers in turn, and then its last one for ever."""
    briefs = [answer for answer in answers if is_brief(answer)] or [brief()]
    others = [answer for answer in answers if not is_brief(answer)] or [reply("Certo.")]

    async def script(request):
        left = briefs if is_for_the_reader(request) else others
        return left.pop(0) if len(left) > 1 else left[0]

    return script


@dataclass
class World:
    doris: Doris
    chat: Chat
    host: LocalHost
    conversation: Conversation

    def new_conversation(self, user_id=None):
        self.conversation = self.chat.proxy.open(user_id or self.conversation.user_id)

    def new_person(self, name="u_lia"):
        self.new_conversation(f"{name}__{uuid4().hex[:8]}")

    async def say(self, text, *answers, photos=()):
        """`answers` are the host's for this turn."""
        if answers:
            self.host.script = in_order(*answers)
        return await self.chat.say(self.conversation, text, photos)

    async def until_idle(self):
        """Waits for the turns that nobody listens to any more to save and end."""
        await until(lambda: not self.doris._running)

    @property
    def memory(self):
        return MemoryRepository(self.doris.services.history.database, self.conversation.user_id)

    async def export(self):
        return await export_of(self.memory)

    async def facts(self):
        return [fact.in_words() for fact in await self.memory.facts()]

    async def plans(self):
        """The person's stored plans, oldest first."""
        theirs = select(PlanRow).where(PlanRow.user_id == self.conversation.user_id)
        stored = await self.memory.database.read(theirs.order_by(PlanRow.updated_at))
        return [rows.plan(row) for row in stored]

    async def store_plans(self, plans):
        """Stores them, oldest first, without running turns."""
        await seed_plans(self.memory.database, self.conversation.user_id, plans)

    def reprice(self, item_id, price):
        shop = self.chat.proxy.shop
        shop.catalog = [
            each.model_copy(update={"price": price}) if each.id == item_id else each
            for each in shop.catalog
        ]

    def use_model(self, model):
        for hosts in self.doris.services.hosts.tiers.values():
            hosts[:] = [Host("test", model, "", Health("test"))]

    @property
    def readings(self):
        return [request for request in self.host.requests if is_for_the_reader(request)]

    @property
    def stylings(self):
        return [request for request in self.host.requests if not is_for_the_reader(request)]

    def last_said_to_reader(self):
        return text_of(self.readings[-1]["messages"][-1])

    def last_said_to_stylist(self):
        return text_of(self.stylings[-1]["messages"][-1])


async def export_of(memory):
    return (await Export.of(memory.database, memory.user_id)).as_json()


async def store_turn(database, message, state=None, brief=None, **ending):
    """Stores a finished turn without running one. Returns its person's repository."""
    history = History(database)
    leases = Leases(database)
    lease = Lease(message)
    columns = {"answer": "Certo.", "outcome": "offline", "brief": json.dumps(brief or {})}
    await leases.take(lease)
    await history.begin(lease)
    await history.finish(lease, TurnResult(**columns | ending))
    await leases.release(lease, state and stored_state(state))
    return MemoryRepository(database, message.user_id)


def prompt_text(request):
    from_the_person = [message for message in request["messages"] if message["role"] == "user"]
    return "".join(map(text_of, from_the_person))


def fence(request, name="context"):
    """A data block of a request's prompt."""
    return json.loads(re.findall(f"<{name}>(.*?)</{name}>", prompt_text(request))[-1])


def plans_in(request):
    """The lines of a request's plans."""
    blocks = re.findall("<plans>(.*?)</plans>", prompt_text(request), re.DOTALL)
    return blocks[-1].strip().splitlines() if blocks else []


def pictures_in(request):
    """The `image_url` of each picture in a request."""
    contents = [message.get("content") for message in request["messages"]]
    parts = [part for content in contents if isinstance(content, list) for part in content]
    return [part["image_url"] for part in parts if part["type"] == "image_url"]


def receipts(turn):
    """A receipt has an id of its own, unless it took the place of the turn's first line."""
    lines = turn.of_type("feedback")
    on_the_first = [line for line in lines if line["id"] == "first"][1:2]
    told = [line for line in on_the_first if line["state"] == "done"]
    told += [line for line in lines if line["id"].startswith("receipt")]
    return [line["text"] for line in told if line["text"] not in (NO_LOOKUP, HELPLINE)]


def http_error(status, message="failed", headers=None, **metadata):
    return JSONResponse(
        {"error": {"code": status, "message": message, "metadata": metadata}}, status, headers
    )


def completion(message):
    """An answer that is not streamed."""
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    head = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "provider": "p"}
    return JSONResponse(head | {"choices": [choice]})


async def until(holds):
    async with asyncio.timeout(20):
        while not holds():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def until_called(conversation, tool, *, and_answered=False):
    def has_been_called():
        calls = [call for call in conversation.calls if call.tool == tool]
        return any(call.data for call in calls) if and_answered else bool(calls)

    await until(has_been_called)


def required(found, what):
    """CI installs everything, so there a missing program is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found
