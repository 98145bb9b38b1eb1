"""The routes."""

from secrets import compare_digest
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException
from fastapi.responses import JSONResponse, Response, StreamingResponse

from doris_agent.api import completion
from doris_agent.api.errors import handle_errors
from doris_agent.api.request import ChatRequest
from doris_agent.assistant.doris import Doris
from doris_agent.routing.router import Route

MOST_BYTES = 10 * 1024 * 1024


def create_app(doris: Doris) -> FastAPI:
    async def check_key(authorization: Annotated[str, Header()] = "") -> None:
        key = doris.settings.doris_api_key
        if key and not compare_digest(authorization.encode(), f"Bearer {key.get_secret_value()}".encode()):
            raise HTTPException(401, "send DORIS_API_KEY as `Authorization: Bearer KEY`")

    # FastAPI's own spans would bury the one trace of each turn.
    app = FastAPI(
        max_body_size=MOST_BYTES, openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False}
    )
    guarded = APIRouter(dependencies=[Depends(check_key)])

    @app.get("/health")
    async def health() -> dict[str, str]:
        await doris.services.history.database.check()
        return {"status": "ok", "mode": "hosted" if doris.services.chain.has_a_host else "basic"}

    @guarded.get("/v1/models")
    async def models() -> completion.Json:
        return {
            "object": "list",
            "data": [{"id": completion.MODEL, "object": "model", "created": 0, "owned_by": "doris"}],
        }

    @guarded.post("/v1/chat/completions")
    async def chat(request: ChatRequest) -> Response:
        events = doris.answer(request.message())
        first = await anext(events)  # Until then, a refusal can still set the status.
        if not request.stream:
            return JSONResponse(await completion.whole(first, events))
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return StreamingResponse(completion.streamed(first, events), media_type="text/event-stream", headers=headers)

    @guarded.post("/debug/route")
    async def route(request: ChatRequest) -> Route:
        return await doris.route(request.message())

    app.include_router(guarded)
    handle_errors(app)
    return app
