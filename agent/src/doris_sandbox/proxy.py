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


class StandInProxy:
    def __init__(
        self, shop: Shop, latency: float = 0, faults: Sequence[Fault] = (), *, steady: bool = False
    ) -> None:
        """`latency` scales the real proxy's, and `steady` takes the middle of each range."""
        self.shop, self.latency, self.faults, self._is_steady = shop, latency, list(faults), steady
        self.conversations: dict[str, Conversation] = {}
        self._tools: dict[str, Tools] = {}
        self.app = FastAPI(
            openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False}
        )
        self.app.post("/tools/{tool}")(self._serve)

    def open(self, user_id: str, conversation_id: str | None = None) -> Conversation:
        """Each conversation counts the fault rules afresh."""
        conversation = Conversation(user_id, deepcopy(self.faults))
        conversation.id = conversation_id or conversation.id
        self.conversations[conversation.id] = conversation
        return conversation

    def reset(self) -> None:
        """Forget every garment and try-on, as a restart of the real one does."""
        self._tools.clear()

    async def _serve(self, tool: str, request: Request) -> Response:
        arguments = await request.json()
        conversation = self.conversations.get(arguments.pop("conversation_id", ""))
        if conversation is None or tool not in SECONDS:
            return JSONResponse(
                ToolError(404, "not_found" if conversation else "conversation_not_found").body, 404
            )
        conversation.calls.append(call := Call(tool, arguments, time.monotonic()))
        mode = self._fault(conversation, tool)
        low, high = SECONDS[tool]
        await asyncio.sleep(
            self.latency * ((low + high) / 2 if self._is_steady else random.uniform(low, high))
        )
        if mode == "hang":
            await request.receive()  # Returns when the caller hangs up.
        call.ended = time.monotonic()
        if mode in ("nonsense", "hang"):
            return PlainTextResponse("<html>Bad Gateway</html>")
        try:
            call.data = self._run(conversation, call, mode)
        except ToolError as error:
            return JSONResponse(error.body, error.status)
        return JSONResponse({"ok": True, "data": call.data} if call.data else {"ok": True})

    def _fault(self, conversation: Conversation, tool: str) -> str | None:
        for fault in conversation.faults:
            if fault.tool == tool and fault.times > 0:
                fault.times -= 1
                return fault.mode
        return None

    def _run(self, conversation: Conversation, call: Call, mode: str | None) -> Json:
        if mode in ("error", "fatal"):
            raise ToolError(503, "upstream_failed", retryable=mode == "error")
        if conversation.user_id not in self._tools:
            self._tools[conversation.user_id] = Tools(self.shop, conversation.user_id)
        try:
            result: Json | Card = getattr(self._tools[conversation.user_id], call.tool)(
                **call.arguments
            )
        except KeyError:
            raise ToolError(422, "not_found") from None
        except TypeError:
            raise ToolError(400, "invalid_request") from None
        if not isinstance(result, Card):
            return {name: [] for name in result} if mode == "empty" else result
        if conversation.on_card:
            conversation.on_card(result)
        return {}
