"""The routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict

from fastapi import FastAPI
from fastapi.responses import JSONResponse, Response, StreamingResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from doris_agent import telemetry
from doris_agent.api import completion
from doris_agent.api.errors import handle_errors
from doris_agent.api.gate import MOST_BYTES, Gate
from doris_agent.api.request import ChatRequest
from doris_agent.settings import Settings
from doris_agent.turn.doris import Doris

_UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}


def create_app(settings: Settings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with Doris.open(settings) as app.state.doris:
            yield
        telemetry.flush()

    app = FastAPI(
        lifespan=lifespan,
        openapi_url=None,
        # FastAPI's own spans would bury the one trace of each turn.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    # The gate refuses a body that is declared too long, and this cuts off one that is not declared.
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BYTES)
    app.add_middleware(Gate, key=settings.doris_api_key)
    handle_errors(app)

    def doris() -> Doris:
        opened: Doris = app.state.doris
        return opened

    @app.get("/health")
    async def health() -> dict[str, str]:
        reason = await doris().why_basic_mode()
        if reason:
            return {"status": "ok", "mode": "basic", "reason": reason}
        has_a_model = bool(doris().services.hosts.all)
        return {"status": "ok", "mode": "hosted" if has_a_model else "basic"}

    @app.get("/v1/models")
    async def models() -> completion.Json:
        model = {"id": completion.MODEL, "object": "model", "created": 0, "owned_by": "doris"}
        return {"object": "list", "data": [model]}

    @app.post("/v1/chat/completions")
    async def chat(request: ChatRequest) -> Response:
        events = doris().answer(request.message())
        first = await anext(events)  # Until then, a refusal can still set the status.
        if not request.stream:
            return JSONResponse(await completion.whole(first, events))
        chunks = completion.streamed(first, events)
        return StreamingResponse(chunks, media_type="text/event-stream", headers=_UNBUFFERED)

    @app.post("/debug/route")
    async def route(request: ChatRequest) -> completion.Json:
        return asdict(await doris().route(request.message()))

    return app
