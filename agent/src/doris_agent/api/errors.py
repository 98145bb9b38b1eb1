"""Every refusal in OpenAI's error shape. None echoes the input."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from doris_agent.store.database import StoreUnavailable
from doris_agent.store.history import NotYourConversation
from doris_agent.turn import phrases


def error_response(status: int, message: str, param: str | None = None) -> JSONResponse:
    kind = (
        "agent_error"
        if status >= 500
        else "authentication_error"
        if status == 401
        else "invalid_request_error"
    )
    text = f"{param}: {message}" if param else message
    return JSONResponse(
        {"error": {"message": text, "type": kind, "param": param, "code": None}}, status
    )


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        place = () if first["type"] == "json_invalid" else first["loc"][1:]
        message = (
            "type must be text or image_url"
            if first["type"].startswith("union_tag")
            else first["msg"]
        )
        return error_response(400, message, ".".join(map(str, place)) or "body")

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        return error_response(error.status_code, error.detail)

    @app.exception_handler(NotYourConversation)
    async def not_yours(request: Request, error: NotYourConversation) -> JSONResponse:
        return error_response(
            403, "this conversation belongs to another user", "metadata.conversation_id"
        )

    @app.exception_handler(StoreUnavailable)
    async def no_database(request: Request, error: StoreUnavailable) -> JSONResponse:
        return error_response(503, "the database is unavailable")

    @app.exception_handler(Exception)
    async def crashed(request: Request, error: Exception) -> JSONResponse:
        return error_response(500, phrases.BUG)
