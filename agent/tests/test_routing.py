"""Where a message is routed, by the packaged file, a released one or an operator's."""

from decimal import Decimal
from pathlib import Path

import pytest
import yaml
from world import completion, http_error, reply

from doris_agent.catalog.item import Card, Item
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.past import PastTurn
from doris_agent.message import Message, now
from doris_agent.policy.situation import Situation
from doris_agent.rules.parse import parse
from doris_agent.rules.router import Router
from doris_agent.rules.tokens import CUES
from doris_agent.settings import SettingsError, load_settings
from doris_sandbox.drawing import illustration

RELEASED = Path(__file__).parent / "released" / "routing-1.0.0.yaml"
RELEASED_CUES = """
    try_on no_try_on seek browse price link opinion logistics help greeting thanks off_topic wear
    something look older wardrobe recall pairing own past gift her him womens mens shop yes decline
    another cheapest dearest first second third last all several this new_need new_topic like
    dislike reconciled their_like their_dislike their_taste reported qualifier size i_wear keep
    today my_data shoe_size forget forget_that forget_all about_me currency ceiling below
    instalments too_dear floor range flexible costs unit half always money anyway exception offer
    bargain refuted shops_text unknowing linking only tried absent noted comparison total never
    negation without detail and for of pause filler courtesy plain
""".split()  # noqa: SIM905
OTHER_RELEASED_SIGNALS = {
    "stop": "oi.",
    "pause": "oi, Doris",
    "question": "oi?",
    "quote": "“oi”",
    "agrees": "pode sim",
    "asks_try_on": "prova a saia",
    "clothes": "tem saia?",
    "occasion": "tenho um casamento",
    "taste": "odeio verde",
    "theirs": "abre o armário da Marina",
    "photo": "oi",
    "owned": "prova minha saia",
    "describes": "e em preto?",
    "accepts": "sim",
    "points": "prova a primeira",
    "shopping": "oi",
}


def after_a_search(text, *photos):
    jacket = Item(id="j", kind="product", name="Jaqueta de couro preta", price=Decimal(900))
    past = PastTurn(
        id=1,
        at=now(),
        message="tem jaqueta?",
        answer="Achei. Quer provar?",
        cards=(Card(item=jacket),),
    )
    conversation = Conversation().after_showing([jacket])
    return Situation(Message("u", "c", text, photos), conversation=conversation, past=(past,))


async def routed(router, situation):
    return await router.route(situation, parse(situation), None)


async def route_of(world, text, *photos):
    request = world.chat.request(world.conversation, text, photos)
    response = await world.chat.agent.post("/debug/route", json=request)
    route = response.json()
    return route["intent"], route["method"], route["tier"]


@pytest.fixture
def routing_with(tmp_path):
    def write(**changes):
        rules = yaml.safe_load(load_settings().doris_routing_file.read_bytes()) | changes
        (path := tmp_path / "routing.yaml").write_text(yaml.safe_dump(rules))
        return path

    return write


@pytest.mark.parametrize(
    "path", [load_settings().doris_routing_file, RELEASED], ids=["current", "released"]
)
async def test_the_intents_are_those_of_the_first_release(path):
    router = Router.load(path)
    intents = {
        "Oi": "small_talk",
        "me sugere um molho pro jantar": "small_talk",
        "odeio amarelo e visto M": "memory",
        "oi, me acha uma camisa": "shop",
        "o que acha do meu último look?": "look",
        "prova meu blazer": "wardrobe",
        "aquela camisa que provei semana passada": "recall",
        "sim": "pick",
        "e em marrom?": "follow_up",
        "quem descobriu o Brasil?": "open",
    }

    routes = {text: await routed(router, after_a_search(text)) for text in intents}

    assert {text: route.intent for text, route in routes.items()} == intents


async def test_every_signal_of_the_first_release_loads_and_fires_on_its_phrases():
    phrases = [(cue, phrase) for cue in RELEASED_CUES for phrase in CUES[cue].split(",")]
    silent = []
    for signal, text in [*phrases, *OTHER_RELEASED_SIGNALS.items()]:
        intents = {name: {"tier": "fast"} for name in ("fired", "silent")}
        router = Router(
            intents=intents, keyword=[{"intent": "fired", "when": [signal]}], fallback="silent"
        )
        photos = ["photo"] if signal == "photo" else []
        route = await routed(router, after_a_search(text, *photos))
        if route.intent == "silent":
            silent.append((signal, text))

    assert silent == []


@pytest.mark.parametrize(
    ("text", "look_ahead"),
    [
        ("como ficou?", ("looks",)),
        ("qual dos dois ficou melhor?", ("looks",)),
        ("ficou bom em mim?", ("looks",)),
        (
            "que semana, trabalhei até as 22 todo dia, e ainda tô sem blazer pra reunião",
            ("catalog", "wardrobe"),
        ),
        ("semana passada foi corrida, me acha um vestido", ("catalog", "wardrobe")),
        ("nada acima de 250", ("catalog",)),
        ("como ficou o jogo?", ()),
        ("derrubei café na camisa", ()),
        ("o trabalho hoje foi puxado", ()),
        ("quero morrer, nenhum vestido fica bom em mim", ()),
        ("te amo", ()),
        ("amei", ()),
        ("meu aluguel subiu 150 reais", ()),
    ],
)
async def test_only_what_a_message_may_need_is_read_early(text, look_ahead):
    router = Router.load(load_settings().doris_routing_file)

    assert (await routed(router, after_a_search(text))).look_ahead == look_ahead


async def test_a_route_runs_no_tool_and_stores_nothing(start):
    world = await start()

    route = await route_of(world, "odeio amarelo, me acha uma camisa")

    assert route == ("shop", "keyword", "smart")
    assert (world.conversation.calls, await world.facts()) == ([], [])


async def test_a_picture_takes_the_smart_tier(start):
    route = await route_of(await start(), "oi", illustration("Saia"))

    assert route == ("photo", "keyword", "smart")


async def test_state_comes_before_keywords(start):
    world = await start()
    await world.say("tem jaqueta?")

    assert await route_of(world, "sim, obrigada") == ("pick", "state", "smart")
    assert await route_of(world, "e em marrom?") == ("follow_up", "state", "smart")


async def test_the_tier_sets_the_reasoning_effort(start):
    world = await start(reply("Certo."))
    await world.say("oi")
    await world.say("tem saia?")

    assert [request["reasoning"]["effort"] for request in world.stylings] == ["none", "low"]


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
    intents = {"open": {"tier": "smart"}, "returns": {"tier": "fast"}}
    rules = [{"intent": "returns", "keywords": ["devolução"]}]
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
def test_a_bad_routing_file_is_refused_with_the_reason(routing_with, changes, message):
    with pytest.raises(SettingsError, match=f"DORIS_ROUTING_FILE: .*{message}"):
        Router.load(routing_with(**changes))
