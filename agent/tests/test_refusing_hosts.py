"""A host's refusal costs only what it is about: one request, one picture or the key."""

import asyncio
import json

import pytest
from fastapi.responses import Response
from world import http_error, in_order, pictures_in, reply

from doris_sandbox.drawing import illustration
from doris_sandbox.host import calling, chunk
from doris_sandbox.tools import Tools

LUNA = "openai/gpt-6-luna"
GEMINI = "google/gemini-3.8-flash"
BASIC = "Estou no modo básico"
LINK = "https://shop.example/look.jpg"
PHOTO_LINK = "https://phone.example/photo.jpg"
ABOUT_A_LOOK = "o que achou do meu último look?"
IN_FLIGHT = http_error(
    402, headers={"Retry-After": "120"}, limit_source="openrouter_in_flight_budget"
)
NO_PROVIDER = http_error(404, "No endpoints found matching your data policy (Paid model training)")


def in_a_stream(status, **metadata):
    error = {"code": status, "message": "failed", "metadata": metadata}
    return Response(chunk({}, "error", error=error), media_type="text/event-stream")


def always(answer):
    return lambda request: asyncio.sleep(0, answer)


def data_policies(world):
    return {request["provider"]["data_collection"] for request in world.host.requests}


@pytest.mark.parametrize(
    ("settings", "policy"), [({}, "deny"), ({"doris_allow_data_collection": "true"}, "allow")]
)
async def test_providers_may_train_on_a_turn_only_if_the_operator_allows(start, settings, policy):
    world = await start(hosted=True, **settings)

    await world.say("oi")

    assert data_policies(world) == {policy}


async def test_without_a_private_provider_the_log_names_the_setting(start, capfire):
    world = await start(script=always(NO_PROVIDER))

    turn = await world.say("oi")

    assert BASIC in turn.feedback
    assert data_policies(world) == {"deny"}
    assert len(world.host.requests) == 4  # Two runs on two models, and none asked again.
    assert "DORIS_ALLOW_DATA_COLLECTION" in str(capfire.exporter.exported_spans_as_dict())


NOT_OF_THE_KEY = {
    "a long answer": http_error(402, "You can only afford 12", limit_source="openrouter_key_limit"),
    "a long prompt": http_error(402, "Prompt tokens limit exceeded: 9000 > 4000"),
    "a heavy request": http_error(
        402, reason="weight_exceeds_budget", limit_source="openrouter_in_flight_budget"
    ),
    "a provider's 401": http_error(401, provider_name="Azure"),
    "a provider's 402": http_error(402, provider_name="Azure"),
    "a provider's limit": http_error(403, "Key limit exceeded", provider_name="Azure"),
    "a provider's 401 in a stream": in_a_stream(401, provider_name="Azure"),
    "flagged words about a limit": http_error(403, reasons=["x"], flagged_input="limit exceeded"),
}


@pytest.mark.parametrize("refusal", NOT_OF_THE_KEY)
async def test_a_refusal_that_is_not_of_the_key_rests_no_model(start, refusal):
    world = await start(script=always(NOT_OF_THE_KEY[refusal]))
    await world.say("oi")
    world.new_person()

    turn = await world.say("oi", reply("Oi!"))

    assert turn.text == "Oi!"
    assert world.stylings[-1]["model"] == LUNA


async def test_a_spent_key_is_known_by_its_fields_whatever_the_words(start):
    spent = http_error(
        402, "Counting in-flight requests", limit_source="openrouter_key_limit", provider_name=None
    )
    world = await start(script=always(spent))

    await world.say("oi")

    assert "out of credit" in (await world.chat.agent.get("/health")).json()["reason"]


async def test_a_full_in_flight_budget_is_asked_again_long_before_its_retry_after(start):
    world = await start(*[IN_FLIGHT] * 4, reply("Oi!"))

    turn = await world.say("oi")

    assert turn.text == "Oi!"
    assert [request["model"] for request in world.stylings] == [LUNA] * 5


@pytest.fixture
def linked_looks(monkeypatch):
    """The stand-in proxy embeds a look's picture, where the real one gives a link."""
    monkeypatch.setattr(Tools, "_picture", lambda self, look: LINK)


async def waits_for_the_link(request):
    if LINK in json.dumps(request):
        await asyncio.Event().wait()
    return await in_order()(request)


def links_in(request):
    return [each["url"] for each in pictures_in(request) if each["url"].startswith("http")]


@pytest.mark.parametrize("status", [400, 403, 404, 502])
@pytest.mark.parametrize("photo", [illustration("Saia"), PHOTO_LINK], ids=["embedded", "linked"])
@pytest.mark.usefixtures("linked_looks")
async def test_a_dead_link_goes_and_the_persons_photo_stays(start, status, photo):
    answers = in_order(calling("get_looks"), reply("Certo."))

    async def script(request):
        return http_error(status) if LINK in json.dumps(request) else await answers(request)

    world = await start(script=script)

    turn = await world.say("oi", photos=[photo])

    _, failed, answered = world.stylings
    assert turn.text == "Certo."
    assert LINK in links_in(failed)
    assert answered["model"] == LUNA
    assert pictures_in(answered) == pictures_in(failed)[:1]


@pytest.mark.parametrize(
    ("chain", "asked"), [([LUNA, GEMINI], [LUNA, GEMINI]), ([LUNA], [LUNA, LUNA])]
)
@pytest.mark.usefixtures("linked_looks")
async def test_after_a_stall_the_next_attempt_has_no_links(start, chain, asked):
    models = ",".join(f"openrouter:{model}" for model in chain)
    world = await start(script=waits_for_the_link, doris_smart_models=models, doris_turn_seconds=12)

    turn = await world.say(ABOUT_A_LOOK)

    assert turn.text == "Certo."
    assert [request["model"] for request in world.stylings] == asked
    assert [links_in(request) for request in world.stylings] == [[LINK], []]


@pytest.mark.usefixtures("linked_looks")
async def test_links_that_were_not_the_cause_go_to_the_next_model(start):
    async def script(request):
        return http_error(502) if request["model"] == LUNA else await in_order()(request)

    world = await start(script=script)

    await world.say(ABOUT_A_LOOK)

    assert (world.stylings[-1]["model"], links_in(world.stylings[-1])) == (GEMINI, [LINK])
