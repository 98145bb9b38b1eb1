"""Every refusal in OpenAI's error shape. None echoes the input."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from doris_agent.store.database import StoreUnavailable
from doris_agent.store.leases import NotYourConversation
from doris_agent.turn import phrases


def error_response(status: int, message: str, param: str | None = None) -> JSONResponse:
    text = f"{param}: {message}" if param else message
    error = {"message": text, "type": _error_type(status), "param": param, "code": None}
    return JSONResponse({"error": error}, status)


def _error_type(status: int) -> str:
    if status >= 500:
        return "agent_error"
    if status == 401:
        return "authentication_error"
    return "invalid_request_error"


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        if fault["type"] == "json_invalid":
            return error_response(400, fault["msg"], "body")
        field = ".".join(str(step) for step in fault["loc"][1:]) or "body"
        if fault["type"].startswith("union_tag"):  # Pydantic's own message would echo the input.
            return error_response(400, "type must be text or image_url", field)
        return error_response(400, fault["msg"], field)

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
