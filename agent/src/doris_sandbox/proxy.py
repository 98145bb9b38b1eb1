"""A stand-in for the real proxy's tool routes, with its latencies and any faults asked for."""

import asyncio
import random
import time
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from uuid import uuid4

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, PlainTextResponse, Response

from doris_sandbox.faults import SECONDS, Fault
from doris_sandbox.shop import Shop
from doris_sandbox.tools import Card, Json, ToolError, Tools


@dataclass
class Call:
    tool: str
    arguments: Json
    started: float
    ended: float | None = None
    data: Json | None = None  # None unless it succeeded.


@dataclass
class Conversation:
    user_id: str
    faults: list[Fault]
    id: str = field(default_factory=lambda: uuid4().hex[:12])
    calls: list[Call] = field(default_factory=list)
    on_card: Callable[[Card], None] | None = None  # Set while a turn runs.

    def take_fault(self, tool: str) -> str | None:
        """Uses up one go of the first rule that applies to the tool, and returns its mode."""
        for fault in self.faults:
            if fault.tool == tool and fault.times > 0:
                fault.times -= 1
                return fault.mode
        return None


class StandInProxy:
    def __init__(
        self, shop: Shop, latency: float = 0, faults: Sequence[Fault] = (), *, steady: bool = False
    ) -> None:
        """`latency` scales the real proxy's, and `steady` takes the middle of each range."""
        self.shop = shop
        self.latency = latency
        self.faults = list(faults)
        self.conversations: dict[str, Conversation] = {}
        self._is_steady = steady
        self._tools_by_user: dict[str, Tools] = {}
        self.app = FastAPI(
            openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False}
        )
        self.app.post("/tools/{tool}")(self._serve)

    def open(self, user_id: str, conversation_id: str | None = None) -> Conversation:
        """Starts a conversation, which counts the fault rules afresh."""
        conversation = Conversation(user_id, deepcopy(self.faults))
        if conversation_id:
            conversation.id = conversation_id
        self.conversations[conversation.id] = conversation
        return conversation

    def reset(self) -> None:
        """Forgets every garment and try-on, as a restart of the real proxy does."""
        self._tools_by_user.clear()

    async def _serve(self, tool: str, request: Request) -> Response:
        arguments = await request.json()
        conversation = self.conversations.get(arguments.pop("conversation_id", ""))
        if conversation is None:
            return _refusal(ToolError(404, "conversation_not_found"))
        if tool not in SECONDS:
            return _refusal(ToolError(404, "not_found"))

        call = Call(tool, arguments, time.monotonic())
        conversation.calls.append(call)
        fault = conversation.take_fault(tool)
        await asyncio.sleep(self._seconds_for(tool))
        if fault == "hang":
            await request.receive()  # Returns when the caller hangs up.
        call.ended = time.monotonic()

        if fault in ("nonsense", "hang"):
            return PlainTextResponse("<html>Bad Gateway</html>")
        try:
            call.data = self._run(conversation, call, fault)
        except ToolError as error:
            return _refusal(error)
        return JSONResponse({"ok": True, "data": call.data} if call.data else {"ok": True})

    def _seconds_for(self, tool: str) -> float:
        low, high = SECONDS[tool]
        seconds = (low + high) / 2 if self._is_steady else random.uniform(low, high)
        return self.latency * seconds

    def _run(self, conversation: Conversation, call: Call, fault: str | None) -> Json:
        if fault in ("error", "fatal"):
            raise ToolError(503, "upstream_failed", retryable=fault == "error")
        tool = getattr(self._tools_of(conversation.user_id), call.tool)
        try:
            result: Json | Card = tool(**call.arguments)
        except KeyError:
            raise ToolError(422, "not_found") from None
        except TypeError:
            raise ToolError(400, "invalid_request") from None

        if isinstance(result, Card):
            if conversation.on_card:
                conversation.on_card(result)
            return {}
        if fault == "empty":
            return {name: [] for name in result}
        return result

    def _tools_of(self, user_id: str) -> Tools:
        if user_id not in self._tools_by_user:
            self._tools_by_user[user_id] = Tools(self.shop, user_id)
        return self._tools_by_user[user_id]


def _refusal(error: ToolError) -> Response:
    return JSONResponse(error.body, error.status)
