"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict

from fastapi import FastAPI
from fastapi.responses import JSONResponse, Response, StreamingResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from doris_agent.api import completion
from doris_agent.api.errors import handle_errors
from doris_agent.api.gate import MOST_BYTES, Gate
from doris_agent.api.request import ChatRequest
from doris_agent.settings import Settings
from doris_agent.turn.doris import Doris


def create_app(settings: Settings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with Doris.open(settings) as app.state.doris:
            yield

    # FastAPI's own spans would bury the one trace of each turn.
    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.add_middleware(
        RequestBodyLimitMiddleware, max_body_size=MOST_BYTES
    )  # For a body of undeclared length.
    app.add_middleware(Gate, key=settings.doris_api_key)
    handle_errors(app)

    def doris() -> Doris:
        opened: Doris = app.state.doris
        return opened

    @app.get("/health")
    async def health() -> dict[str, str]:
        reason = await doris().why_basic_mode()
        mode = {
            "status": "ok",
            "mode": "hosted" if doris().services.hosts.all and not reason else "basic",
        }
        return mode | {"reason": reason} if reason else mode

    @app.get("/v1/models")
    async def models() -> completion.Json:
        return {
            "object": "list",
            "data": [
                {"id": completion.MODEL, "object": "model", "created": 0, "owned_by": "doris"}
            ],
        }

    @app.post("/v1/chat/completions")
    async def chat(request: ChatRequest) -> Response:
        events = doris().answer(request.message())
        first = await anext(events)  # Until then, a refusal can still set the status.
        if not request.stream:
            return JSONResponse(await completion.whole(first, events))
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return StreamingResponse(
            completion.streamed(first, events), media_type="text/event-stream", headers=headers
        )

    @app.post("/debug/route")
    async def route(request: ChatRequest) -> completion.Json:
        return asdict(await doris().route(request.message()))

    return app
