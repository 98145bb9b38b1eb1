"""What leaves the process: traces without people's words, and no connection to a stranger."""

import gzip
from urllib.parse import urlsplit

import pytest
from fastapi import FastAPI, Request, Response
from world import JACKET, WANTS_JACKET, in_order, reply

from doris_sandbox.drawing import illustration
from doris_sandbox.host import LocalHost
from doris_sandbox.servers import serving

AUDIT = """
import sys

def note(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        address = arguments[:2] if event == "socket.getaddrinfo" else arguments[1]
        with open("connections.txt", "a") as log:
            print(f"{address[0]}:{address[1]}", file=log)

sys.addaudithook(note)
sys.modules["uvloop"] = None  # Its sockets raise no audit events.
"""


async def test_a_turn_is_one_trace(start, capfire):
    world = await start(reply("Olha.", "s99"), reply("Pronto.", try_on=[JACKET]))
    capfire.exporter.clear()
    await world.say(WANTS_JACKET)
    spans = capfire.exporter.exported_spans_as_dict()
    lines = "\n".join(span["attributes"]["logfire.msg"] for span in spans)

    assert len({span["context"]["trace_id"] for span in spans}) == 1
    for expected in (
        world.conversation.id,
        "route shop",
        "chat openai",
        "proxy tryon",
        "sent back: unknown id",
        "3 model calls",
    ):
        assert expected in lines


@pytest.fixture
async def host_settings(stack):
    script = in_order(
        reply("Segredinho custa R$ 1,23."), reply("Segredinho guardado.", try_on=[JACKET])
    )
    return {
        "OPENROUTER_API_KEY": "sk-or-secret",
        "OPENROUTER_BASE_URL": await stack.enter_async_context(serving(LocalHost(script).app)),
    }


@pytest.mark.parametrize("is_asked_for", [False, True])
@pytest.mark.processes
async def test_only_the_proxy_the_host_and_a_collector_are_called_and_words_are_traced_only_if_asked(
    stack, spawn, proxy, host_settings, tmp_path, is_asked_for
):
    collector, received = FastAPI(), {"traces": b"", "metrics": b"", "logs": b""}

    @collector.post("/v1/{signal}")
    async def collect(signal: str, request: Request):
        body = await request.body()
        received[signal] += (
            gzip.decompress(body) if request.headers.get("content-encoding") == "gzip" else body
        )
        return Response()

    endpoint = await stack.enter_async_context(serving(collector))
    (tmp_path / "sitecustomize.py").write_text(AUDIT)
    process, chat = await spawn(
        PYTHONPATH=str(tmp_path),
        OTEL_EXPORTER_OTLP_ENDPOINT=endpoint,
        DORIS_TRACE_CONTENT=str(is_asked_for),
        **host_settings,
    )
    await chat.say(
        proxy.open("u_lia"),
        f"Segredinho: {WANTS_JACKET}",
        [illustration("Saia"), f"{chat.agent.base_url}/photo.jpg"],
    )
    process.terminate()
    await process.wait()
    everything = b"".join(received.values())

    assert process.returncode == 0
    assert b"proxy tryon" in received["traces"]
    assert all(
        name in received["metrics"]
        for name in (b"doris.turns", b"doris.turn.duration", b"doris.turn.cost")
    )
    assert (b"Segredinho" in everything, b"/9j/4AAQ" in everything) == (is_asked_for, is_asked_for)
    assert b"sk-or-secret" not in everything
    allowed = {
        urlsplit(url).netloc for url in (proxy.url, host_settings["OPENROUTER_BASE_URL"], endpoint)
    }
    assert set((tmp_path / "connections.txt").read_text().split()) == allowed
