"""Whatever the model host does, the person gets their try-on, and nobody else is affected."""

import asyncio
import json
import socket
from contextlib import aclosing

import pytest
from fastapi.responses import Response, StreamingResponse
from world import (
    JACKET,
    PITCH,
    WANTS_JACKET,
    brief,
    dislike,
    fence,
    http_error,
    in_order,
    receipts,
    reply,
    until,
)

from doris_agent.message import day_of, now
from doris_sandbox.drawing import illustration
from doris_sandbox.host import Answer, calling, chunk, chunks, is_for_the_reader

LUNA = "openai/gpt-6-luna"
GEMINI = "google/gemini-3.8-flash"
BASIC = "Estou no modo básico"
HALF = "A jaqueta custa R$ 8"
ERROR_CHUNK = chunk({"content": ""}, "error", error={"code": 502, "message": "provider died"})
HALF_PROSE = Answer(text=HALF, finish_reason=None)
HALF_REPLY = Answer([("reply", f'{{"try_on":[],"show":[],"text":"{HALF}')], finish_reason=None)
GOOD = reply(PITCH, try_on=[JACKET])
ARGUMENTS = json.dumps(GOOD.calls[0][1])
NO_REQUEST = {"messages": []}
all_is_well = in_order(brief(wants_try_on=True), GOOD)


def stream(*pieces):
    return Response("".join(pieces), media_type="text/event-stream")


async def keep_alive_for_ever():
    while True:
        yield ": OPENROUTER PROCESSING\n\n"
        await asyncio.sleep(0.05)


def hang():
    return StreamingResponse(keep_alive_for_ever(), media_type="text/event-stream")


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
    "keep-alive only": hang,
    "empty at length": lambda: Answer(finish_reason="length"),
    "broken arguments": lambda: Answer(
        [("search_catalog", '{"query":')], finish_reason="tool_calls"
    ),
    "unknown tool": lambda: calling("buy"),
    "a tool call as prose": lambda: Answer(
        text='<tool_call>{"name": "recall", "arguments": {}}</tool_call>'
    ),
    "not json": lambda: stream("data: {oops\n\n"),
    "wrong shape": lambda: stream('data: {"choices": [{"delta": 7}]}\n\n'),
    "null": lambda: stream("data: null\n\n"),
    "web page": lambda: Response("<html>", media_type="text/html"),
}
WHOLE = list(chunks(Answer(GOOD.calls, finish_reason=None), NO_REQUEST))
ALL_AGAIN = {"tool_calls": [{"index": 0, "function": {"name": "reply", "arguments": ARGUMENTS}}]}
ODDITIES = {
    "JSON in prose": Answer(text=f"Aqui está:\n```json\n{ARGUMENTS}\n```"),
    "a tool call as prose": Answer(
        text=f'<tool_call>{{"name": "reply", "arguments": {ARGUMENTS}}}</tool_call>'
    ),
    "reasoning first": Answer(text=f"<think>Hum, {{ela}} quer.</think>{ARGUMENTS}"),
    "null for a list": calling("reply", try_on=[JACKET], show=None, text=PITCH),
    "a list in a string": calling("reply", try_on=json.dumps([JACKET]), show="[]", text=PITCH),
    "the text first": calling("reply", text=PITCH, try_on=JACKET),
    "arguments twice over": Answer([("reply", ARGUMENTS + ARGUMENTS)]),
    "a stray {} first": Answer([("reply", "{}" + ARGUMENTS)]),
    "the call twice": Answer([("reply", ARGUMENTS), ("reply", ARGUMENTS)]),
    "the arguments whole again in the last chunk": stream(*WHOLE, chunk(ALL_AGAIN, "tool_calls")),
    "null choices": stream('data: {"choices": null}\n\n', *chunks(GOOD, NO_REQUEST)),
    "a last chunk that is not JSON": stream(*WHOLE, "data: {oops\n\n"),
    "a last chunk that is an error": stream(*WHOLE, ERROR_CHUNK),
    "a last chunk with bad usage": stream(*WHOLE, chunk({}, "eos", usage={"cost": "free"})),
}


def assert_tried_on_once(turn):
    assert turn.ended_cleanly
    assert [(card.type, card.subject) for card in turn.cards] == [
        ("PRODUCT", JACKET),
        ("TRYON_CARD", JACKET),
    ]
    assert (turn.tools.count("garment_creation"), turn.tools.count("tryon")) == (1, 1)
    assert not any(machine in turn.text for machine in (HALF, "{", "<"))
    assert turn.text.count("R$ 940,00") == 1
    assert "running" not in turn.feedback.values()


def models(requests):
    return [request["model"] for request in requests]


def log_of(capfire):
    return "\n".join(
        span["attributes"]["logfire.msg"] for span in capfire.exporter.exported_spans_as_dict()
    )


async def others_say_hello(world, people):
    for _ in range(people):
        world.new_person()
        turn = await world.say("oi")
    return turn


@pytest.mark.parametrize("fault", FAULTS)
async def test_the_try_on_is_shown_when_every_host_fails(start, fault):
    async def script(request):
        return FAULTS[fault]()

    world = await start(script=script, doris_turn_seconds=6 if fault == "keep-alive only" else 90)
    turn = await world.say(WANTS_JACKET)

    assert_tried_on_once(turn)
    assert BASIC in turn.feedback


async def test_a_refused_connection(start):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        world = await start(
            openrouter_api_key="k",
            openrouter_base_url=f"http://127.0.0.1:{closed.getsockname()[1]}",
        )

        assert_tried_on_once(await world.say(WANTS_JACKET))


@pytest.mark.parametrize("oddity", ODDITIES)
async def test_what_is_plainly_meant_is_taken(start, oddity):
    world = await start(ODDITIES[oddity])
    turn = await world.say(WANTS_JACKET)

    assert_tried_on_once(turn)
    assert turn.text == PITCH
    assert len(world.stylings) == 1


async def test_plain_prose_gets_cards_for_what_it_prices(start):
    world = await start(Answer(text=PITCH))

    turn = await world.say("tem jaqueta?")

    assert turn.shown == [JACKET]


async def test_a_brief_in_prose_is_taken(start):
    async def script(request):
        written = json.dumps({"budget": "piece", "amount": "300", "memory": None, "avoid": "couro"})
        return Answer(text=written) if is_for_the_reader(request) else reply("Certo.")

    world = await start(script=script)

    turn = await world.say("uns 300")

    assert receipts(turn) == ["Até R$ 300,00", "Sem couro"]


async def test_two_calls_that_both_have_index_0_are_both_made(start):
    both = Answer(
        [("search_catalog", {"query": "jaqueta"}), ("get_wardrobe", {})], finish_reason="tool_calls"
    )
    pieces = [piece.replace('[{"index": 1', '[{"index": 0') for piece in chunks(both, NO_REQUEST)]
    world = await start(stream(*pieces), reply("Olha.", JACKET, "w_lia_2"))

    turn = await world.say("oi")

    assert turn.shown == [JACKET, "w_lia_2"]


async def test_the_next_model_starts_from_the_turn_and_not_from_old_tool_calls(start):
    cut_short = Answer(
        [("reply", f'{{"try_on":["{JACKET}"],"show":[],"text":"{PITCH} E')], finish_reason=None
    )
    limited = http_error(429, headers={"Retry-After": "60"})
    world = await start(
        calling("get_wardrobe"), stream(*chunks(cut_short, {}), ERROR_CHUNK), limited, GOOD
    )
    turn = await world.say(WANTS_JACKET)

    assert_tried_on_once(turn)
    assert models(world.stylings) == [LUNA, LUNA, LUNA, GEMINI]
    assert [message["role"] for message in world.stylings[-1]["messages"]] == ["system", "user"]
    assert fence(world.stylings[-1])["person_has_read"] == PITCH


async def test_a_hung_reader_leaves_the_next_one_time(start):
    async def script(request):
        if not is_for_the_reader(request):
            return reply("Certo.")
        return hang() if request["model"] == LUNA else brief(dislike("lã", "pinica"))

    world = await start(script=script, doris_turn_seconds=20)

    turn = await world.say("lã me pinica")

    assert receipts(turn) == ["Anotei: evita lã"]


async def test_without_a_reader_the_rules_write_the_brief_and_the_model_still_styles(start):
    async def script(request):
        return http_error(403) if is_for_the_reader(request) else reply("Olha.", JACKET)

    world = await start(script=script)

    turn = await world.say("tem jaqueta até 300 reais?")

    assert turn.cards == []
    assert BASIC not in turn.feedback


async def test_without_a_stylist_basic_mode_follows_the_models_brief(start):
    world = await start(brief(dislike("couro", "bicho")), http_error(403))

    turn = await world.say("tem jaqueta? nada de bicho")

    assert JACKET not in turn.shown
    assert BASIC in turn.feedback


async def test_one_persons_failures_rest_no_host(start):
    world = await start(hosted=True)
    world.host.script = lambda request: asyncio.sleep(0, http_error(500))
    for _ in range(4):
        await world.say("oi")
    world.new_person()

    assert (await world.say("oi", reply("Oi!"))).text == "Oi!"
    assert models([world.readings[-1], world.stylings[-1]]) == [LUNA, LUNA]


async def luna_is_rate_limited(request):
    if request["model"] == LUNA:
        return http_error(429, headers={"Retry-After": "60"})
    return await in_order()(request)


def end_lunas_rest(world):
    world.doris.services.hosts.all[0].health.resting_until = 0


async def test_a_host_rests_after_failing_for_several_people(start):
    world = await start(script=luna_is_rate_limited)
    await others_say_hello(world, 3)
    world.host.requests.clear()

    await others_say_hello(world, 1)

    assert models(world.host.requests) == [GEMINI, GEMINI]


async def test_a_host_that_has_rested_gets_one_trial_request_from_a_crowd(start):
    world = await start(script=luna_is_rate_limited)
    await others_say_hello(world, 3)
    world.host.requests.clear()
    end_lunas_rest(world)
    crowd = [world.chat.proxy.open(f"u_lia__{n}") for n in range(5)]

    await asyncio.gather(*(world.chat.say(conversation, "oi") for conversation in crowd))

    assert models(world.host.requests).count(LUNA) == 1


async def test_a_host_that_passes_its_trial_is_back_in_the_same_turn(start):
    world = await start(script=luna_is_rate_limited)
    await others_say_hello(world, 3)
    end_lunas_rest(world)

    await world.say("oi", reply("Voltei!"))

    assert models(world.host.requests[-2:]) == [LUNA, LUNA]


@pytest.mark.parametrize(
    ("error", "why"),
    [
        (http_error(401, "bad key sk-or-secret"), "the key was refused (HTTP 401)"),
        (http_error(402), "the key is out of credit (HTTP 402)"),
        (
            http_error(403, "Key limit exceeded (total limit)"),
            "the key is out of credit (HTTP 403)",
        ),
        (http_error(403, limit_source="guardrail"), "the key is out of credit (HTTP 403)"),
    ],
)
async def test_a_refused_or_spent_key_is_remembered_and_logged(start, capfire, error, why):
    world = await start(script=lambda request: asyncio.sleep(0, error))
    await world.say("oi")
    asked = len(world.host.requests)
    await others_say_hello(world, 1)
    health = (await world.chat.agent.get("/health")).json()

    assert len(world.host.requests) == asked <= 2
    assert f"BASIC MODE: {why}" in log_of(capfire)
    assert health["mode"] == "basic"
    assert why in health["reason"]
    assert "sk-or-secret" not in str(capfire.exporter.exported_spans_as_dict())


async def test_messages_that_hosts_block_do_not_put_others_in_basic_mode(start):
    world = await start(
        script=lambda request: asyncio.sleep(0, http_error(403, "flagged", reasons=["violence"]))
    )
    await others_say_hello(world, 4)

    assert (await world.say("oi", reply("Oi!"))).text == "Oi!"


@pytest.mark.parametrize(
    "error",
    [
        http_error(503),
        http_error(402, headers={"Retry-After": "2"}, limit_source="openrouter_in_flight_budget"),
    ],
)
async def test_a_passing_fault_is_retried_on_the_same_model(start, error):
    world = await start(error, reply("Oi!"))

    assert (await world.say("oi")).text == "Oi!"
    assert models(world.stylings) == [LUNA, LUNA]


async def test_a_retry_in_a_tool_loop_repeats_only_the_call_that_failed(start):
    world = await start(calling("get_wardrobe"), http_error(503), reply("Oi!"))

    await world.say("oi")

    last_roles = [request["messages"][-1]["role"] for request in world.stylings]
    assert last_roles == ["user", "tool", "tool"]


async def test_two_people_share_each_runs_cached_prefix(start):
    world = await start(hosted=True)
    world.host.caches = True
    first = await world.say("oi")
    world.new_person()

    second = await world.say("olá")

    assert second.usage["cost"] < first.usage["cost"] / 2


async def test_a_full_in_flight_budget_that_cannot_be_waited_out_rests_nothing(start):
    full = http_error(
        402, headers={"Retry-After": "60"}, limit_source="openrouter_in_flight_budget"
    )
    world = await start(script=lambda request: asyncio.sleep(0, full), doris_turn_seconds=6)

    assert BASIC in (await others_say_hello(world, 4)).feedback
    assert (await world.say("oi", reply("Oi!"))).text == "Oi!"


@pytest.mark.parametrize(
    ("error", "people"),
    [(http_error(404, "No endpoints support this tool_choice"), 1), (http_error(400), 3)],
)
async def test_a_host_that_rejects_forced_tools_is_soon_asked_without(start, error, people):
    async def script(request):
        return error if request["tool_choice"] == "required" else await in_order()(request)

    world = await start(script=script)
    turn = await others_say_hello(world, people)
    world.host.requests.clear()

    await others_say_hello(world, 1)

    assert turn.text == "Certo."
    assert models(world.host.requests) == [LUNA, LUNA]
    assert [request["tool_choice"] for request in world.host.requests] == ["auto", "auto"]


async def test_one_stray_400_does_not_stop_tools_being_forced(start):
    world = await start(http_error(400), reply("Oi!"))
    await others_say_hello(world, 2)

    choices = [request["tool_choice"] for request in world.stylings]
    assert choices == ["required", "auto", "required"]


async def test_a_host_that_rejects_a_picture_is_asked_without_it(start):
    async def script(request):
        if "image_url" in json.dumps(request):
            return http_error(400, "invalid_image")
        return await all_is_well(request)

    world = await start(script=script)

    assert_tried_on_once(await world.say(WANTS_JACKET, photos=[illustration("Saia")]))
    assert (
        fence(world.stylings[-1])["pictures_attached"]
        == "none: they sent a photo, but you cannot see it"
    )


@pytest.mark.parametrize(
    ("cap", "calls"), [({"doris_turn_model_calls": 3}, 3), ({"doris_turn_cost": "0.0001"}, 1)]
)
async def test_the_stylists_calls_and_cost_are_capped(start, cap, calls):
    world = await start(brief(wants_try_on=True), calling("get_wardrobe"), **cap)

    assert_tried_on_once(await world.say(WANTS_JACKET))
    assert len(world.stylings) == calls


async def test_a_cancelled_run_is_no_failure_of_the_host_and_is_paid_for(start, capfire):
    world = await start(hosted=True)
    whole = (await world.say("oi")).usage["cost"]
    world.host.script = lambda request: asyncio.sleep(0, hang())
    async with aclosing(world.chat.stream(world.conversation, "oi")) as events:
        await anext(events)
        await until(lambda: len(world.host.requests) == 4)
    await until(lambda: "abandoned" in log_of(capfire))

    assert not any(words in log_of(capfire) for words in ("BASIC MODE", "host failed", "asking"))
    assert await world.doris.services.caps.spending.spent(day_of(now())) > 1.5 * whole
