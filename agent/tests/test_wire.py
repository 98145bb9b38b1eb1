"""What the three runs send to each of the default models."""

import json

import pytest
from world import SHIRT, brief, change, dislike, reply, search

from doris_agent.settings import Settings
from doris_sandbox.host import calling

RUNS = {"brief", "reply", "forget"}
DEFAULT_MODELS = Settings.model_fields["doris_smart_models"].default.split(",")


def run_of(request):
    (run,) = RUNS.intersection(tool["function"]["name"] for tool in request["tools"])
    return run


def types_in(schema):
    """Yields the value of every `type` in a JSON schema, at any depth."""
    if isinstance(schema, list):
        for entry in schema:
            yield from types_in(entry)
    elif isinstance(schema, dict):
        if "type" in schema:
            yield schema["type"]
        yield from types_in(list(schema.values()))


def prefix_of(request):
    return json.dumps([request["tools"], request["messages"][0]])


async def go_through_all_three_runs(world, colour):
    told = brief(dislike(colour), budget="piece", amount=300)
    await world.say(f"odeio {colour}, até 300", told, search("camisa"), reply("Olha.", SHIRT))

    async def script(request):
        return {
            "brief": brief(change("subject", colour, "esquece", "forget")),
            "forget": calling("forget", entries=[1]),
            "reply": reply("Certo."),
        }[run_of(request)]

    world.host.script = script
    await world.say(f"esquece o que eu disse de {colour}")


@pytest.fixture(params=DEFAULT_MODELS)
async def requests_for_two_people(start, request):
    model = request.param
    world = await start(hosted=True, doris_fast_models=model, doris_smart_models=model)
    await go_through_all_three_runs(world, "amarelo")
    world.new_person("u_caio")
    await go_through_all_three_runs(world, "roxo")
    assert all(sent["model"] in model for sent in world.host.requests)
    return world.host.requests


async def test_no_schema_has_a_list_of_types(requests_for_two_people):
    tools = [sent["tools"] for sent in requests_for_two_people]

    assert set(map(run_of, requests_for_two_people)) == RUNS
    assert {type(each) for each in types_in(tools)} == {str}


async def test_each_runs_prefix_is_the_same_bytes_for_everyone(requests_for_two_people):
    prefixes = {(run_of(sent), prefix_of(sent)) for sent in requests_for_two_people}

    assert sorted(run for run, _ in prefixes) == sorted(RUNS)
