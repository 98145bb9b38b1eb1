"""What leaves the process: traces without people's words, and no connection to a stranger."""

import gzip
import logging
from functools import partial
from types import SimpleNamespace
from urllib.parse import urlsplit

import logfire
import pytest
from fastapi import FastAPI, Request, Response
from logfire.testing import TestExporter as Exporter
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from world import JACKET, WANTS_JACKET, brief, change, http_error, in_order, reply, search

from doris_agent import telemetry
from doris_agent.turn.turn import Turn
from doris_sandbox.drawing import illustration
from doris_sandbox.host import LocalHost, calling
from doris_sandbox.servers import serving

START_OF_A_JPEG = b"/9j/4AAQ"  # In base64.
SECRET = "segredinho"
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
    assert world.conversation.id in lines
    assert lines.count("chat openai/gpt-6-luna") == 3
    for expected in ("route shop", "proxy tryon", "sent back: unknown id", "3 model calls"):
        assert expected in lines


@pytest.fixture
def trace(monkeypatch, capsys):
    """Sets up traces as `serve` does. Gives readers of the `console` and of what is `exported`."""
    exporter = Exporter()
    configure = partial(
        logfire.configure, additional_span_processors=[SimpleSpanProcessor(exporter)]
    )

    def trace(*, include_content=False):
        with monkeypatch.context() as patch:
            patch.setattr(logfire, "configure", configure)
            patch.setenv("LOGFIRE_CONSOLE_COLORS", "never")
            telemetry.configure(include_content=include_content)
        return SimpleNamespace(
            console=lambda: "".join(capsys.readouterr()),
            exported=lambda: "".join(span.to_json() for span in exporter.exported_spans),
        )

    yield trace
    telemetry.configure(include_content=False, console=False)


async def test_the_console_names_each_run_model_call_and_tool(start, trace):
    world = await start(hosted=True)
    traced = trace()
    subject = change("subject", "a jaqueta", "esquece a jaqueta", "forget")

    await world.say(WANTS_JACKET, search("jaqueta"), reply("Pronto.", try_on=[JACKET]))
    await world.say("esquece a jaqueta", brief(subject), calling("forget", entries=[]))

    console = traced.console()
    for run in ("reader run", "stylist run", "forgetting run"):
        assert run in console
    for step in ("chat openai/gpt-6-luna", "running tool: search_catalog", "proxy tryon"):
        assert step in console


@pytest.mark.parametrize("include_content", [False, True])
@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(search(SECRET), id="a tool's arguments"),
        pytest.param(calling("search_catalog", query="saia", order=SECRET), id="invalid arguments"),
        pytest.param(reply("Olha.", SECRET), id="a reply that is sent back"),
        pytest.param(http_error(400, SECRET), id="a host's error"),
    ],
)
async def test_words_are_traced_only_if_asked(start, trace, answer, include_content):
    world = await start(answer, reply(f"Certo, {SECRET}."))
    traced = trace(include_content=include_content)

    await world.say(f"Tem saia? É {SECRET}")

    assert (SECRET in traced.exported()) == include_content
    assert include_content or SECRET not in traced.console()


@pytest.mark.parametrize("include_content", [False, True])
async def test_a_crash_is_traced_with_its_place_and_its_text_only_if_asked(
    start, trace, monkeypatch, include_content
):
    async def quote_the_person(turn, deps, parsed):
        raise LookupError(deps.situation.message.text)

    monkeypatch.setattr(Turn, "_read", quote_the_person)
    world = await start()
    traced = trace(include_content=include_content)

    await world.say(SECRET)

    for record in (traced.console(), traced.exported()):
        assert "LookupError" in record
        assert "quote_the_person" in record
        assert (SECRET in record) == include_content


async def test_the_servers_own_log_leaves_out_an_exceptions_text(trace, caplog):
    traced = trace()
    caplog.set_level("WARNING", "uvicorn.error")

    try:
        raise LookupError(SECRET)
    except LookupError:
        logging.getLogger("uvicorn.error").exception("Exception in ASGI application")

    console = traced.console()
    assert "LookupError" in console
    assert SECRET not in console


@pytest.fixture
async def host_url(stack):
    wrong_price = reply("Segredinho custa R$ 1,23.")
    script = in_order(wrong_price, reply("Segredinho guardado.", try_on=[JACKET]))
    return await stack.enter_async_context(serving(LocalHost(script).app))


@pytest.fixture
async def collector(stack):
    """An OTLP collector: its `url`, and the bytes `received` of each signal."""
    app = FastAPI()
    received = {"traces": b"", "metrics": b"", "logs": b""}

    @app.post("/v1/{signal}")
    async def collect(signal: str, request: Request):
        body = await request.body()
        if request.headers.get("content-encoding") == "gzip":
            body = gzip.decompress(body)
        received[signal] += body
        return Response()

    return SimpleNamespace(url=await stack.enter_async_context(serving(app)), received=received)


@pytest.mark.processes
@pytest.mark.parametrize(("traces_content", "workers"), [(False, 2), (True, 1)])
async def test_only_known_hosts_are_called_and_words_are_traced_only_if_asked(
    spawn, proxy, host_url, collector, tmp_path, traces_content, workers
):
    (tmp_path / "sitecustomize.py").write_text(AUDIT)
    process, chat = await spawn(
        workers,
        PYTHONPATH=str(tmp_path),
        OTEL_EXPORTER_OTLP_ENDPOINT=collector.url,
        DORIS_TRACE_CONTENT=str(traces_content),
        OPENROUTER_API_KEY="sk-or-secret",
        OPENROUTER_BASE_URL=host_url,
    )
    photos = [illustration("Saia"), f"{chat.agent.base_url}/photo.jpg"]

    await chat.say(proxy.open("u_lia"), f"Segredinho: {WANTS_JACKET}", photos)
    process.terminate()

    assert await process.wait() == 0
    for span in (b"proxy tryon", b"chat openai/gpt-6-luna"):
        assert span in collector.received["traces"]
    for metric in (b"doris.turns", b"doris.turn.duration", b"doris.turn.cost"):
        assert metric in collector.received["metrics"]
    exported = b"".join(collector.received.values())
    assert (b"Segredinho" in exported) == traces_content
    assert (START_OF_A_JPEG in exported) == traces_content
    assert b"sk-or-secret" not in exported
    called = set((tmp_path / "connections.txt").read_text().split())
    assert called == {urlsplit(url).netloc for url in (proxy.url, host_url, collector.url)}
