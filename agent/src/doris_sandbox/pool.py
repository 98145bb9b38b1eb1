"""The transport of the clients that play many shoppers at once."""

from itertools import cycle

import httpx

_POOLS = 12


class SplitPool(httpx.AsyncBaseTransport):
    """Connections without a cap, since a try-on holds one for ten seconds.

    httpx walks a whole pool at each request, so hundreds of connections are spread over several.
    """

    def __init__(self) -> None:
        limits = httpx.Limits(
            max_connections=None, max_keepalive_connections=None, keepalive_expiry=2
        )
        context = httpx.create_ssl_context(trust_env=False)
        self._pools = [
            httpx.AsyncHTTPTransport(verify=context, limits=limits) for _ in range(_POOLS)
        ]
        self._next = cycle(self._pools)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return await next(self._next).handle_async_request(request)

    async def aclose(self) -> None:
        for pool in self._pools:
            await pool.aclose()
