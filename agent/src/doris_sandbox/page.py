"""The chat page and the routes behind it."""

import json
from pathlib import Path

from fastapi import FastAPI, HTTPException
from fastapi.responses import StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from doris_sandbox.chat import Chat
from doris_sandbox.tools import Json


class NewConversation(BaseModel):
    user_id: str


class NewMessage(BaseModel):
    text: str
    photos: list[str] = []


def add_page(app: FastAPI, chat: Chat) -> None:
    @app.get("/people")
    async def people() -> list[Json]:
        return [person.model_dump() for person in chat.proxy.shop.users]

    @app.post("/chats")
    async def start(body: NewConversation) -> Json:
        if body.user_id not in {person.user_id for person in chat.proxy.shop.users}:
            raise HTTPException(404, "no such person")
        return {"id": chat.proxy.open(body.user_id).id}

    @app.post("/chats/{conversation_id}")
    async def send(conversation_id: str, body: NewMessage) -> StreamingResponse:
        if not (conversation := chat.proxy.conversations.get(conversation_id)):
            raise HTTPException(404, "no such conversation")
        if conversation.on_card:
            raise HTTPException(409, "one turn at a time")
        lines = (json.dumps(event) + "\n" async for event in chat.stream(conversation, body.text, body.photos))
        return StreamingResponse(lines, media_type="application/x-ndjson")

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "web", html=True))
