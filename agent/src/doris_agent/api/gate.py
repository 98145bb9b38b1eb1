"""What is refused before it is parsed: on its headers, or while its body comes in."""

from dataclasses import dataclass
from secrets import compare_digest

from pydantic import SecretStr
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from doris_agent.api.errors import error_response

MOST_BYTES = 10 * 1024 * 1024
MOST_VALUES = 200_000


@dataclass
class Gate:
    app: ASGIApp
    key: SecretStr | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_guarded = scope["type"] == "http" and scope["path"] != "/health"
        refusal = self._refusal(Headers(scope=scope)) if is_guarded else None
        respond = refusal or self.app
        await respond(scope, _counting_values(receive), send)

    def _refusal(self, headers: Headers) -> ASGIApp | None:
        if not self._is_authorized(headers):
            return error_response(401, "send DORIS_API_KEY as `Authorization: Bearer KEY`")
        if int(headers.get("content-length", 0)) > MOST_BYTES:
            return error_response(413, "at most 10 MB", "body")
        return None

    def _is_authorized(self, headers: Headers) -> bool:
        if self.key is None:
            return True
        sent = headers.get("authorization", "")
        expected = f"Bearer {self.key.get_secret_value()}"
        return compare_digest(sent.encode(), expected.encode())


def _counting_values(receive: Receive) -> Receive:
    """Cuts off a body of millions of tiny values, whose parsing would hold the worker for seconds.

    Each JSON value comes after a bracket or a comma, so their count is an upper bound.
    """
    values = 0

    async def receive_and_count() -> Message:
        nonlocal values
        message = await receive()
        body = message.get("body", b"")
        values += sum(body.count(mark) for mark in b"[{,")
        if values > MOST_VALUES:
            raise HTTPException(413, f"body: at most {MOST_VALUES} brackets and commas")
        return message

    return receive_and_count
