"""The proxy's other half: it sends a message to the agent, and gathers what the person sees."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import asdict, dataclass, field

import httpx

from doris_sandbox.proxy import Call, Conversation, StandInProxy
from doris_sandbox.tools import Card, Json

NO_ANSWER = "A Doris parou de responder."
_LAST_EVENTS = ("done", "error")


@dataclass
class Exchange:
    """One turn. Each event has `at`, in seconds from its start."""

    said: str
    started: float
    events: list[Json] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)

    def of_type(self, kind: str) -> list[Json]:
        return [event for event in self.events if event["event"] == kind]

    @property
    def text(self) -> str:
        return "".join(event["text"] for event in self.of_type("text"))

    @property
    def cards(self) -> list[Card]:
        return [Card(**event["card"]) for event in self.of_type("card")]

    @property
    def shown(self) -> list[str]:
        """The id of the piece or look behind each card, without repeats."""
        return list(dict.fromkeys(card.subject for card in self.cards))

    @property
    def tried_on(self) -> list[str]:
        return [card.subject for card in self.cards if card.made]

    @property
    def tools(self) -> list[str]:
        return [call.tool for call in self.calls]

    @property
    def feedback(self) -> dict[str, str]:
        """The state that each feedback line ended in, by its last text."""
        last_by_id = {event["id"]: event for event in self.of_type("feedback")}
        return {line["text"]: line["state"] for line in last_by_id.values()}

    @property
    def is_basic_mode(self) -> bool:
        return any(line["id"] == "mode" for line in self.of_type("feedback"))

    @property
    def usage(self) -> Json:
        return next((event["usage"] for event in self.of_type("stop")), {})

    @property
    def first_feedback(self) -> float:
        return _first(self.of_type("feedback"))

    @property
    def first_word(self) -> float:
        return _first([event for event in self.of_type("text") if event["text"]])

    @property
    def try_on_card(self) -> float:
        return _first([event for event in self.of_type("card") if event["card"]["made"]])

    @property
    def ended_cleanly(self) -> bool:
        return [event["event"] for event in self.events[-2:]] == ["stop", "done"]


@dataclass(frozen=True)
class Chat:
    proxy: StandInProxy
    agent: httpx.AsyncClient

    def request(self, conversation: Conversation, text: str, photos: Sequence[str] = ()) -> Json:
        pictures = [{"type": "image_url", "image_url": {"url": photo}} for photo in photos]
        content = [{"type": "text", "text": text}, *pictures]
        profile = self.proxy.shop.person(conversation.user_id).model_dump(exclude={"user_id"})
        return {
            "model": "doris-agent",
            "stream": True,
            "user": conversation.user_id,
            "messages": [{"role": "user", "content": content}],
            "metadata": {"conversation_id": conversation.id, "profile": profile},
        }

    async def stream(
        self, conversation: Conversation, text: str, photos: Sequence[str] = ()
    ) -> AsyncIterator[Json]:
        """Yields the agent's chunks and its cards, in the order that they arrive.

        As the real proxy does, it stops at `[DONE]` or an error, and cancels its reader. If the
        body has not ended by then, that connection never returns to the pool.
        """
        events: asyncio.Queue[Json | None] = asyncio.Queue()
        conversation.on_card = lambda card: events.put_nowait(
            {"event": "card", "card": asdict(card)}
        )
        relay = asyncio.create_task(self._relay(self.request(conversation, text, photos), events))
        relay.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                yield event
                if event["event"] in _LAST_EVENTS:
                    return
            await relay
        finally:
            relay.cancel()
            conversation.on_card = None

    async def say(
        self, conversation: Conversation, text: str, photos: Sequence[str] = ()
    ) -> Exchange:
        exchange = Exchange(text, time.monotonic())
        earlier_calls = len(conversation.calls)
        async for event in self.stream(conversation, text, photos):
            exchange.events.append(event | {"at": time.monotonic() - exchange.started})
        exchange.calls = conversation.calls[earlier_calls:]
        return exchange

    async def _relay(self, request: Json, events: asyncio.Queue[Json | None]) -> None:
        try:
            async with self.agent.stream("POST", "/v1/chat/completions", json=request) as response:
                async for line in response.raise_for_status().aiter_lines():
                    if event := _event(line):
                        events.put_nowait(event)
                        if event["event"] in _LAST_EVENTS:
                            return
        except httpx.HTTPError as error:
            events.put_nowait({"event": "error", "text": NO_ANSWER, "cause": type(error).__name__})


def _first(events: list[Json]) -> float:
    """Gives the time of the first event, or 0 if there is none."""
    return float(events[0]["at"]) if events else 0


def _event(line: str) -> Json | None:
    """Reads one line of the agent's stream. Like the real proxy, it skips what is not JSON."""
    if line == "data: [DONE]":
        return {"event": "done"}
    try:
        chunk = json.loads(line.removeprefix("data: "))
    except ValueError:
        return None
    match chunk:
        case {"doris": feedback}:
            return {"event": "feedback", **feedback}
        case {"error": {"message": message}}:
            return {"event": "error", "text": message}
        case {"choices": [{"delta": {"content": text}}]}:
            return {"event": "text", "text": text}
        case {"choices": [{"finish_reason": "stop"}], "usage": usage}:
            return {"event": "stop", "usage": usage}
    return None
