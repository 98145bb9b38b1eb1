"""The connections to the proxy."""

import aiohttp
import httpx

_IDLE_SECONDS = 2  # Under the usual server's 5, so that no call takes a connection as it closes.


class AiohttpTransport(httpx.AsyncBaseTransport):
    """Sends httpx's requests through aiohttp, whole.

    httpx's own transport costs twice the CPU, and walks its whole pool at each request. The pool
    has no cap here, since a try-on holds a connection for ten seconds.
    """

    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_SECONDS),
            timeout=aiohttp.ClientTimeout(total=None),  # Each call has the turn's own clock.
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,  # httpx does that.
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        """Raises `ConnectError` only if nothing was sent, which makes any call safe to repeat."""
        try:
            async with self._session.request(
                request.method,
                str(request.url.copy_with(userinfo=b"")),  # httpx has made that a header.
                headers=request.headers.multi_items(),
                data=request.content,
                allow_redirects=False,
            ) as response:
                body = httpx.ByteStream(await response.read())
        except aiohttp.ClientConnectorError as error:
            raise httpx.ConnectError(str(error)) from error
        except aiohttp.ClientError as error:
            raise httpx.ReadError(str(error)) from error
        return httpx.Response(response.status, headers=response.raw_headers, stream=body)

    async def aclose(self) -> None:
        await self._session.close()
