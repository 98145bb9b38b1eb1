"""The proxy client on real connections that fail."""

import asyncio
import gzip

import pytest

from doris_agent.clock import Clock
from doris_agent.proxy.client import Proxy, ProxyError, http_client
from doris_sandbox.servers import free_port

TRY_ON = b'{"ok": true, "data": {"tryon_id": "t1"}}'


@pytest.fixture
def proxy_that_sends(stack):
    """Returns a client of a server that sends these bytes and hangs up, and what it was asked."""

    async def proxy_that_sends(answer, user=""):
        requests = []

        async def respond(reader, writer):
            requests.append(await reader.readuntil(b"}"))
            writer.write(answer)
            writer.close()

        server = await stack.enter_async_context(await asyncio.start_server(respond, "127.0.0.1"))
        _, port = server.sockets[0].getsockname()
        http = await stack.enter_async_context(http_client(f"http://{user}127.0.0.1:{port}"))
        return Proxy(http, "c1", Clock(90)), requests

    return proxy_that_sends


@pytest.mark.parametrize(
    "answer", [b"", b"nonsense\r\n\r\n", b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"]
)
async def test_a_broken_answer_repeats_a_read_but_never_a_try_on(proxy_that_sends, answer):
    proxy, requests = await proxy_that_sends(answer)

    for call in (proxy.try_on("g1"), proxy.search("saia")):
        with pytest.raises(ProxyError, match="connection failed"):
            await call

    paths = [request.split()[1] for request in requests]
    assert paths == [b"/tools/tryon"] + [b"/tools/search_by_text"] * 3


async def test_a_try_on_that_could_not_connect_may_be_sent_again():
    async with http_client(f"http://127.0.0.1:{free_port()}") as http:
        with pytest.raises(ProxyError) as failure:
            await Proxy(http, "c1", Clock(90)).try_on("g1")

    assert failure.value.retryable


async def test_a_proxy_behind_a_gateway_that_compresses_and_wants_a_password(proxy_that_sends):
    answer = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(TRY_ON)
    proxy, requests = await proxy_that_sends(answer, user="doris:sesame@")

    assert await proxy.try_on("g1") == "t1"
    assert b"basic zg9yaxm6c2vzyw1l" in requests[0].lower()
