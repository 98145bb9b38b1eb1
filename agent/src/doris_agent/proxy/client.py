"""One typed call for each of the seven tools. Every failure is a `ProxyError`."""

import asyncio
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import httpx
import logfire
from pydantic import BaseModel, ValidationError
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_exponential_jitter

from doris_agent.catalog.item import Item
from doris_agent.catalog.searching import PAGE
from doris_agent.clock import Clock
from doris_agent.proxy import wire
from doris_agent.proxy.products import Products

Artifact = Literal["PRODUCT", "GARMENT", "TRYON_CARD"]
Data = TypeVar("Data", bound=BaseModel)


class ProxyError(Exception):
    def __init__(self, tool: str, code: str, *, retryable: bool = False) -> None:
        super().__init__(f"{tool} failed: {code}")
        self.code = code
        self.retryable = retryable

    @property
    def is_stale_id(self) -> bool:
        return self.code == "not_found"


_RETRYING = AsyncRetrying(
    retry=retry_if_exception(lambda error: isinstance(error, ProxyError) and error.retryable),
    stop=stop_after_attempt(3),
    wait=wait_exponential_jitter(multiplier=0.1, jitter=0.1),
    reraise=True,
)


def http_client(url: str) -> httpx.AsyncClient:
    """Returns the client that all turns share. Each call is timed by its turn's own clock."""
    limits = httpx.Limits(
        max_connections=None,  # A try-on holds one for ten seconds.
        max_keepalive_connections=20,
        keepalive_expiry=2,  # Under the usual server's 5, so that none is taken as it closes.
    )
    return httpx.AsyncClient(base_url=url, limits=limits, timeout=None, trust_env=False)


@dataclass(frozen=True)
class Proxy:
    """The tools, bound to one turn of one conversation."""

    http: httpx.AsyncClient
    conversation_id: str
    clock: Clock
    failed_tools: list[str] = field(default_factory=list)

    async def search(self, query: str) -> list[Item]:
        data = await self._call("search_by_text", Products, query=query, limit=PAGE)
        return data.readable[:PAGE]

    async def wardrobe(self) -> list[Item]:
        data = await self._call("wardrobe", wire.Garments)
        return [garment.item() for garment in data.garments]

    async def looks(self, limit: int) -> list[Item]:
        """Returns the person's saved looks, newest first."""
        data = await self._call("looks", wire.Looks, limit=limit)
        return [look.item() for look in data.looks]

    async def avatar_picture(self) -> str:
        """Returns the URL of the first pose that has a picture, or "" if none has."""
        data = await self._call("avatar", wire.Avatars)
        for avatar in data.avatars:
            for pose in avatar.poses:
                if pose.image_url:
                    return pose.image_url
        return ""

    async def create_garment(self, product_id: str) -> str:
        data = await self._call("garment_creation", wire.CreatedGarment, search_item_id=product_id)
        return data.garment_id

    async def try_on(self, garment_id: str) -> str:
        data = await self._call("tryon", wire.TryOn, garment_ids=[garment_id], avatar_pose="NORMAL")
        return data.tryon_id

    async def show(self, kind: Artifact, value: str) -> None:
        await self._call("show_artifact", wire.Nothing, type=kind, value=value)

    async def _call(self, tool: str, data: type[Data], **arguments: object) -> Data:
        """Calls the tool, and twice more at most while its failure is one that may pass."""
        try:
            async for attempt in _RETRYING.copy():
                with attempt:
                    answer = await self._attempt(tool, data, arguments)
            return answer
        except ProxyError as error:
            logfire.warn("proxy {tool} failed: {code}", tool=tool, code=error.code)
            self.failed_tools.append(tool)
            raise

    async def _attempt(self, tool: str, data: type[Data], arguments: dict[str, object]) -> Data:
        with logfire.span("proxy {tool}", tool=tool):
            try:
                envelope = wire.Envelope.model_validate_json(await self._post(tool, arguments))
                if not envelope.ok:
                    raise ProxyError(tool, envelope.error.code, retryable=envelope.error.retryable)
                return data.model_validate(envelope.data or {})
            except ValidationError:
                raise ProxyError(tool, "unreadable answer") from None

    async def _post(self, tool: str, arguments: dict[str, object]) -> bytes:
        try:
            async with asyncio.timeout(self.clock.tool(tool)):
                body = {"conversation_id": self.conversation_id, **arguments}
                response = await self.http.post(f"/tools/{tool}", json=body)
        except TimeoutError:
            raise ProxyError(tool, "timeout") from None
        except httpx.RequestError as error:
            # A try-on whose connection broke after it was sent may still be running.
            is_safe = tool != "tryon" or isinstance(error, httpx.ConnectError)
            raise ProxyError(tool, "connection failed", retryable=is_safe) from None
        return response.content
