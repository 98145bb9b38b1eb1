import pytest
import yaml
from world import completion, http_error, reply

from doris_agent.settings import SettingsError, load_settings
from doris_sandbox.drawing import illustration


async def route_of(world, text, *photos):
    route = (
        await world.chat.agent.post("/debug/route", json=world.chat.request(world.conversation, text, photos))
    ).json()
    return route["intent"], route["method"], route["tier"]


@pytest.fixture
def routing_with(tmp_path):
    def write(**changes):
        rules = yaml.safe_load(load_settings().doris_routing_file.read_bytes()) | changes
        (path := tmp_path / "routing.yaml").write_text(yaml.safe_dump(rules))
        return path

    return write


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("Oi", ("small_talk", "keyword", "fast")),
        ("me sugere um molho pro jantar", ("small_talk", "keyword", "fast")),
        ("odeio amarelo e visto M", ("memory", "keyword", "fast")),
        ("oi, me acha uma camisa", ("shop", "keyword", "smart")),
        ("o que acha do meu último look?", ("look", "keyword", "smart")),
        ("prova meu blazer", ("wardrobe", "keyword", "smart")),
        ("aquela camisa que provei semana passada", ("recall", "keyword", "smart")),
        ("sim", ("open", "fallback", "smart")),
    ],
)
async def test_a_route_runs_no_tool_and_stores_nothing(start, text, route):
    world = await start()

    assert await route_of(world, text) == route
    assert (world.conversation.calls, await world.facts()) == ([], [])


async def test_a_picture_takes_the_smart_tier(start):
    assert await route_of(await start(), "oi", illustration("Saia")) == ("photo", "keyword", "smart")


async def test_state_comes_before_keywords(start):
    world = await start()
    await world.say("tem jaqueta?")

    assert await route_of(world, "sim, obrigada") == ("pick", "state", "smart")
    assert await route_of(world, "e em marrom?") == ("follow_up", "state", "smart")


async def test_the_tier_sets_the_reasoning_effort(start):
    world = await start(reply("Certo."))
    await world.say("oi")
    await world.say("tem saia?")

    assert [request["reasoning"]["effort"] for request in world.host.requests] == ["none", "low"]


@pytest.mark.parametrize(
    ("answer", "route"),
    [
        (completion({"content": "small_talk"}), ("small_talk", "llm", "fast")),
        (completion({"content": "no idea"}), ("open", "fallback", "smart")),
        (http_error(500), ("open", "fallback", "smart")),
    ],
)
async def test_the_fast_model_routes_what_no_rule_does(start, routing_with, answer, route):
    world = await start(answer, doris_routing_file=routing_with(ask_model=True))

    assert await route_of(world, "quem descobriu o Brasil?") == route


async def test_an_operator_can_add_an_intent(start, routing_with):
    intents, rules = (
        {"open": {"tier": "smart"}, "returns": {"tier": "fast"}},
        [{"intent": "returns", "keywords": ["devolução"]}],
    )
    world = await start(doris_routing_file=routing_with(intents=intents, state=[], keyword=rules))

    assert await route_of(world, "DEVOLUCAO?") == ("returns", "keyword", "fast")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fallback": "nowhere"}, "not under `intents`: nowhere"),
        ({"state": [{"intent": "shop", "when": ["moon"]}]}, "unknown signal 'moon'"),
        ({"intents": {"open": {"tier": "huge"}}}, "intents.open.tier"),
    ],
)
async def test_a_bad_routing_file_stops_the_start(start, routing_with, changes, message):
    with pytest.raises(SettingsError, match=f"DORIS_ROUTING_FILE: .*{message}"):
        await start(doris_routing_file=routing_with(**changes))
