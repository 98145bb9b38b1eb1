"""The chat page and the routes behind it. The transcripts are the browser's to keep."""

import json
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, HTTPException, Query
from fastapi.responses import StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from doris_sandbox.chat import Chat
from doris_sandbox.recording import Recording
from doris_sandbox.remembered import remembered
from doris_sandbox.tools import Json

Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]


class NewConversation(BaseModel):
    user_id: str
    id: Id | None = None  # Lets a browser carry on a conversation from before a restart.


class NewMessage(BaseModel):
    text: str
    photos: list[str] = []
    turn_id: Id | None = None  # With an id, the turn outlives its connection.


class Routes:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self._proxy = chat.proxy
        self._latest: dict[str, Recording] = {}  # By conversation.

    async def people(self) -> list[Json]:
        return [person.model_dump() for person in self._proxy.shop.users]

    async def status(self, user_id: str) -> Json:
        """Tells Doris's mode, and what she remembers of the person."""
        self._check_person(user_id)
        # The agent is asked first, since it is the agent that creates the database.
        health = await self._chat.agent.get("/health")
        mode = health.raise_for_status().json()["mode"]
        memory = await remembered(user_id)
        return {"mode": mode, **memory.model_dump()}

    async def start(self, body: NewConversation) -> Json:
        """Opens a conversation, or finds the one with the given id."""
        self._check_person(body.user_id)
        conversation = self._proxy.conversations.get(body.id or "")
        if conversation is None:
            conversation = self._proxy.open(body.user_id, body.id)
        if conversation.user_id != body.user_id:
            raise HTTPException(403, "another person's conversation")
        return {"id": conversation.id}

    async def send(self, conversation_id: str, body: NewMessage) -> StreamingResponse:
        conversation = self._proxy.conversations.get(conversation_id)
        if conversation is None:
            raise HTTPException(404, "no such conversation")
        latest = self._latest.get(conversation_id)
        if conversation.on_card or (latest and latest.is_running):
            raise HTTPException(409, "one turn at a time")
        events = self._chat.stream(conversation, body.text, body.photos)
        if not body.turn_id:
            return _lines(events)
        recording = Recording(body.turn_id, events)
        self._latest[conversation_id] = recording
        return _lines(recording.follow())

    async def follow(
        self, conversation_id: str, turn_id: str, seen: Annotated[int, Query(ge=0)] = 0
    ) -> StreamingResponse:
        return _lines(self._recording(conversation_id, turn_id).follow(seen))

    async def stop(self, conversation_id: str, turn_id: str) -> None:
        await self._recording(conversation_id, turn_id).stop()

    def _check_person(self, user_id: str) -> None:
        if user_id not in {person.user_id for person in self._proxy.shop.users}:
            raise HTTPException(404, "no such person")

    def _recording(self, conversation_id: str, turn_id: str) -> Recording:
        latest = self._latest.get(conversation_id)
        if not latest or latest.turn_id != turn_id:
            raise HTTPException(404, "no such turn")
        return latest


def add_page(app: FastAPI, chat: Chat) -> None:
    routes = Routes(chat)
    app.get("/people")(routes.people)
    app.get("/people/{user_id}/status")(routes.status)
    app.post("/chats")(routes.start)
    app.post("/chats/{conversation_id}")(routes.send)
    app.get("/chats/{conversation_id}/turns/{turn_id}")(routes.follow)
    app.delete("/chats/{conversation_id}/turns/{turn_id}", status_code=204)(routes.stop)
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "web", html=True))


def _lines(events: AsyncIterator[Json]) -> StreamingResponse:
    lines = (json.dumps(event) + "\n" async for event in events)
    return StreamingResponse(lines, media_type="application/x-ndjson")
