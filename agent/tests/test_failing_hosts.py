"""Whatever the model host does, the person gets their try-on."""

import asyncio
import json
import socket

import pytest
from fastapi.responses import Response, StreamingResponse
from world import JACKET, PITCH, WANTS_JACKET, http_error, reply, try_on

from doris_sandbox.drawing import illustration
from doris_sandbox.host import Answer, calling, chunk, chunks

LUNA, GEMINI = "openai/gpt-6-luna", "google/gemini-3.8-flash"
HALF = "A jaqueta custa R$ 8"
ERROR_CHUNK = chunk({"content": ""}, "error", error={"code": 502, "message": "provider died"})
HALF_PROSE = Answer(text=HALF, finish_reason=None)
HALF_REPLY = Answer([("reply", f'{{"show":[],"text":"{HALF}')], finish_reason=None)


def stream(*pieces):
    return Response("".join(pieces), media_type="text/event-stream")


async def keep_alive_for_ever():
    while True:
        yield ": OPENROUTER PROCESSING\n\n"
        await asyncio.sleep(0.05)


FAULTS = {
    "401": lambda: http_error(401),
    "402": lambda: http_error(402),
    "429": lambda: http_error(429, headers={"Retry-After": "60"}),
    "500": lambda: http_error(500),
    "error first": lambda: stream(ERROR_CHUNK),
    "error mid-prose": lambda: stream(*chunks(HALF_PROSE, {}), ERROR_CHUNK),
    "error mid-reply": lambda: stream(*chunks(HALF_REPLY, {}), ERROR_CHUNK),
    "ends mid-prose": lambda: HALF_PROSE,
    "ends mid-reply": lambda: HALF_REPLY,
    "keep-alive only": lambda: StreamingResponse(keep_alive_for_ever(), media_type="text/event-stream"),
    "empty at length": lambda: Answer(finish_reason="length"),
    "broken arguments": lambda: Answer([("search_catalog", '{"query":')], finish_reason="tool_calls"),
    "unknown tool": lambda: calling("buy"),
    "not json": lambda: stream("data: {oops\n\n"),
    "wrong shape": lambda: stream('data: {"choices": [{"delta": 7}]}\n\n'),
    "null": lambda: stream("data: null\n\n"),
    "a list": lambda: stream("data: []\n\n"),
    "web page": lambda: Response("<html>", media_type="text/html"),
}


def assert_tried_on_once(turn):
    assert turn.ended_cleanly
    assert [(card.type, card.subject) for card in turn.cards] == [("PRODUCT", JACKET), ("TRYON_CARD", JACKET)]
    assert (turn.tools.count("garment_creation"), turn.tools.count("tryon")) == (1, 1)
    assert HALF not in turn.text
    assert turn.text.count("R$ 940,00") == 1
    assert "running" not in turn.feedback.values()


def models_asked(world):
    return [request["model"] for request in world.host.requests]


async def works(request):
    return reply("Ficou ótima.") if "on screen" in json.dumps(request["messages"][1:]) else try_on(JACKET)


@pytest.mark.parametrize("fault", FAULTS)
async def test_the_try_on_is_shown_when_every_host_fails(start, fault):
    async def script(request):
        return FAULTS[fault]()

    turn = await (await start(script=script, doris_turn_seconds=18)).say(WANTS_JACKET)

    assert_tried_on_once(turn)
    assert "Estou no modo básico" in turn.feedback


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_failure_on_the_closing_call_repeats_nothing(start, fault):
    async def script(request):
        return try_on(JACKET) if len(world.host.requests) == 1 else FAULTS[fault]()

    world = await start(script=script, doris_turn_seconds=18)
    turn = await world.say(WANTS_JACKET)

    assert_tried_on_once(turn)
    assert turn.text == f"{PITCH}\n\nPronto, o try-on está aí. O que achou?"


async def test_a_refused_connection(start):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        world = await start(openrouter_api_key="k", openrouter_base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")

        assert_tried_on_once(await world.say(WANTS_JACKET))


async def test_the_next_model_starts_from_the_turn_and_not_from_old_tool_calls(start):
    async def script(request):
        if request["model"] == GEMINI:
            return await works(request)
        return try_on(JACKET) if len(world.host.requests) == 1 else http_error(429, headers={"Retry-After": "60"})

    world = await start(script=script)
    turn = await world.say(WANTS_JACKET)

    assert_tried_on_once(turn)
    assert [message["role"] for message in world.host.requests[-1]["messages"]] == ["system", "user"]
    assert world.fence("this_turn_so_far")["person_has_read"] == PITCH


@pytest.mark.parametrize(
    ("fault", "asked"),
    [("401", [LUNA]), ("402", [LUNA]), ("429", [LUNA, GEMINI]), ("500", [LUNA, LUNA, GEMINI, GEMINI])],
)
async def test_a_dead_host_or_spent_key_is_remembered_and_logged(start, capfire, fault, asked):
    world = await start(FAULTS[fault]())
    await world.say("tem saia?")
    await world.say("oi")
    log = [span["attributes"]["logfire.msg"] for span in capfire.exporter.exported_spans_as_dict()]

    assert models_asked(world) == asked
    assert sum(line.startswith("BASIC MODE") and f"HTTP {fault}" in line for line in log) == 2
    assert (await world.chat.agent.get("/health")).json()["mode"] == "basic"


async def test_a_rested_host_is_tried_again(start):
    world = await start(http_error(401), reply("Voltei!"))
    await world.say("oi")
    world.doris.services.chain.hosts["fast"][0].health.resting_until = 0

    assert (await world.say("oi")).text == "Voltei!"


@pytest.mark.parametrize("error", [http_error(503), http_error(402, limit_source="openrouter_in_flight_budget")])
async def test_a_passing_fault_is_retried_on_the_same_model(start, error):
    world = await start(error, reply("Oi!"))

    assert (await world.say("oi")).text == "Oi!"
    assert models_asked(world) == [LUNA, LUNA]


async def test_a_message_that_hosts_reject_does_not_put_others_in_basic_mode(start):
    world = await start(http_error(403), http_error(403), reply("Oi!"))
    await world.say("oi")

    assert (await world.say("oi")).text == "Oi!"


@pytest.mark.parametrize("error", [http_error(404, "No endpoints support this tool_choice"), http_error(400)])
async def test_a_host_that_rejects_a_forced_tool_is_asked_without_it_from_then_on(start, error):
    async def script(request):
        return error if request["tool_choice"] == "required" else await works(request)

    world = await start(script=script)
    assert_tried_on_once(await world.say(WANTS_JACKET))
    await world.say("oi")

    assert set(models_asked(world)) == {LUNA}
    assert [request["tool_choice"] for request in world.host.requests].count("required") == 1


@pytest.mark.parametrize("photos", [[], [illustration("Saia")]], ids=["the try-on's", "the person's"])
async def test_a_host_that_rejects_a_picture_is_asked_without_it(start, photos):
    async def script(request):
        return http_error(400, "invalid_image") if "image_url" in json.dumps(request) else await works(request)

    world = await start(script=script)
    turn = await world.say(WANTS_JACKET, *photos)

    assert_tried_on_once(turn)
    assert turn.text.endswith("Ficou ótima.")
    assert set(models_asked(world)) == {LUNA}


@pytest.mark.parametrize(("cap", "calls"), [({"doris_turn_model_calls": 3}, 3), ({"doris_turn_cost": "0.0001"}, 1)])
async def test_calls_and_cost_are_capped_per_turn(start, cap, calls):
    world = await start(calling("get_wardrobe"), **cap)

    assert_tried_on_once(await world.say(WANTS_JACKET))
    assert len(world.host.requests) == calls
