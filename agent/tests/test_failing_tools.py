"""Each of the proxy's tools may fail once, fail always, return nonsense or hang."""

import asyncio

import httpx
import pytest
from world import JACKET, PITCH, WANTS_JACKET, brief, fence, reply, search, until_called

from doris_agent.clock import Clock
from doris_agent.proxy.client import Proxy, ProxyError
from doris_agent.turn import phrases
from doris_sandbox import faults
from doris_sandbox.host import calling, is_for_the_reader

NEEDS = {
    "search_by_text": "tem jaqueta?",
    "garment_creation": WANTS_JACKET,
    "tryon": WANTS_JACKET,
    "looks": "o que acha do meu último look?",
    "wardrobe": "o que tem no meu armário?",
    "show_artifact": "tem jaqueta?",
}
ATTEMPTS = {"error": 3, "fatal": 1, "nonsense": 1, "hang": 1}


def queries_of(turn):
    return [call.arguments["query"] for call in turn.calls if call.tool == "search_by_text"]


@pytest.mark.parametrize("tool", NEEDS)
async def test_a_tool_that_fails_once_is_retried_unnoticed(start, tool):
    world = await start(faults=[f"{tool}:error:1"])

    turn = await world.say(NEEDS[tool])

    assert turn.cards
    assert set(turn.feedback.values()) == {"done"}


@pytest.mark.parametrize("tool", NEEDS)
@pytest.mark.parametrize("mode", ATTEMPTS)
async def test_a_tool_that_is_down_is_owned_up_to(start, tool, mode):
    world = await start(faults=[f"{tool}:{mode}"], doris_turn_seconds=5 if mode == "hang" else 90)

    turn = await world.say(NEEDS[tool])

    assert turn.ended_cleanly
    assert turn.tools.count(tool) == ATTEMPTS[mode]
    assert "error" in turn.feedback.values()
    assert "running" not in turn.feedback.values()
    assert any(
        words in turn.text for words in ("falhou", "Não consegui gerar", "demorou", "problema")
    )
    assert "Não achei" not in turn.text


@pytest.mark.parametrize("mode", ["error", "nonsense"])
async def test_the_model_is_told_when_the_avatar_is_down(start, mode):
    world = await start(
        calling("get_avatar"), reply("Não consegui ver."), faults=[f"avatar:{mode}"]
    )

    turn = await world.say("como é meu avatar?")

    assert turn.tools == ["avatar"] * ATTEMPTS[mode]
    assert "the avatar lookup is down" in world.last_said_to_stylist()


async def test_a_failed_try_on_keeps_the_card_and_the_piece_for_another_try(start):
    world = await start(reply(PITCH, try_on=[JACKET]), faults=["tryon:fatal:1"])

    turn = await world.say(WANTS_JACKET)
    again = await world.say("tenta de novo")

    assert [card.type for card in turn.cards] == ["PRODUCT"]
    assert turn.text == f"{PITCH}\n\n{phrases.TRY_ON_FAILED}"
    assert turn.feedback["Não consegui provar a jaqueta de couro preta"] == "error"
    assert (fence(world.stylings[-1])["try_on_that_failed"], again.tried_on) == (JACKET, [JACKET])


@pytest.mark.parametrize("tool", ["search_by_text", "garment_creation"])
async def test_a_slow_tool_is_waited_for_with_a_line_that_says_so(start, monkeypatch, tool):
    world = await start(search("jaqueta"), reply(PITCH, try_on=[JACKET]), doris_turn_seconds=9)
    for name in faults.SECONDS:
        monkeypatch.setitem(faults.SECONDS, name, (4, 4) if name == tool else (0, 0))
    world.chat.proxy.latency = 1

    turn = await world.say("oi")

    assert turn.tried_on == [JACKET]
    assert any("demorando" in line["text"] for line in turn.of_type("feedback"))
    assert set(turn.feedback.values()) == {"done"}


async def test_a_try_on_that_outlasts_the_turn_ends_it_cleanly(start):
    world = await start(faults=["tryon:hang:1"], doris_turn_seconds=5)

    turn = await world.say(WANTS_JACKET)
    await asyncio.sleep(0.3)

    assert turn.text.endswith(phrases.TRY_ON_LATE)
    assert [card.type for card in turn.cards] == ["PRODUCT"]
    assert world.conversation.calls == turn.calls
    assert (await world.say("tenta de novo")).tried_on == [JACKET]


async def test_the_model_may_not_report_an_outage_as_we_do_not_have_it(start):
    answers = (
        calling("search_catalog", query="couro"),
        reply("Não temos jaquetas."),
        reply("A busca caiu."),
    )
    world = await start(*answers, faults=["search_by_text:error"])

    turn = await world.say("tem jaqueta?")

    assert turn.text == "A busca caiu."
    assert queries_of(turn) == ["jaqueta"] * ATTEMPTS["error"] + ["couro"] * ATTEMPTS["error"]


async def test_an_early_search_that_failed_is_tried_again_when_the_stylist_asks_the_same(start):
    world = await start(search("jaqueta"), reply(PITCH, JACKET), faults=["search_by_text:fatal:1"])

    turn = await world.say("tem jaqueta?")

    assert queries_of(turn) == ["jaqueta", "jaqueta"]
    assert (turn.text, turn.shown) == (PITCH, [JACKET])


async def test_a_search_that_is_down_is_tried_again_only_once(start):
    answers = search("jaqueta"), search("jaqueta"), reply("A busca caiu.")
    world = await start(*answers, faults=["search_by_text:fatal"])

    turn = await world.say("tem jaqueta?")

    assert queries_of(turn) == ["jaqueta", "jaqueta"]
    assert turn.text == "A busca caiu."


async def test_an_early_search_that_failed_beside_a_sound_one_is_tried_again(start):
    async def script(request):
        if is_for_the_reader(request):
            return brief()
        failed = next(call for call in world.conversation.calls if call.tool == "search_by_text")
        return reply("Olha.") if world.stylings[1:] else search(failed.arguments["query"])

    world = await start(script=script, faults=["search_by_text:fatal:1"])

    turn = await world.say("tem jaqueta e saia?")

    failed, _, again = queries_of(turn)
    assert again == failed
    assert "candidates" in world.last_said_to_stylist()


async def test_a_guess_that_fails_does_not_close_the_shop(start):
    world = await start(search("couro"), reply(PITCH, JACKET), faults=["search_by_text:fatal:1"])

    turn = await world.say("tem jaqueta?")

    assert turn.shown == [JACKET]


async def test_a_try_on_lost_in_a_reset_is_not_made_again_unasked(start):
    world = await start(
        brief(wants_try_on=True, try_on_rule="only_when_asked"), reply(PITCH, try_on=[JACKET])
    )
    await world.say(WANTS_JACKET)
    world.chat.proxy.reset()

    turn = await world.say("que tal?", brief(), reply("Esta.", try_on=[JACKET]))

    assert "tryon" not in turn.tools


@pytest.mark.parametrize(
    ("tool", "text", "is_said"),
    [
        ("search_by_text", "Infelizmente não tem sunga no catálogo.", False),
        ("wardrobe", "Você não tem sunga no armário.", False),
        ("wardrobe", "Não encontrei sunga no catálogo.", True),
    ],
)
async def test_only_the_source_that_is_down_may_not_be_called_empty(start, tool, text, is_said):
    world = await start(calling("get_wardrobe"), reply(text), faults=[f"{tool}:fatal"])

    turn = await world.say("tem sunga?")

    assert (text in turn.text) == is_said


async def test_one_failed_search_of_several_does_not_sink_an_outfit(start):
    world = await start(faults=["search_by_text:fatal:1"])

    turn = await world.say("me sugere algo pra um casamento na praia")

    assert len(turn.tried_on) == 1


async def test_an_empty_search_is_a_plain_no(start):
    world = await start(faults=["search_by_text:empty"])

    turn = await world.say(WANTS_JACKET)

    assert turn.text.startswith("Não achei jaqueta de couro preta")


async def test_a_try_on_lost_in_a_reset_is_made_again(start):
    world = await start()
    await world.say(WANTS_JACKET)
    world.chat.proxy.reset()

    turn = await world.say("prova ela de novo")

    assert turn.tried_on == [JACKET]
    assert "error" not in turn.feedback.values()


async def test_a_garment_lost_in_a_reset_is_made_again(start):
    async def script(request):
        if is_for_the_reader(request):
            return brief(wants_try_on=True)
        await until_called(world.conversation, "garment_creation", and_answered=True)
        world.chat.proxy.reset()
        return reply(PITCH, try_on=[JACKET])

    world = await start(script=script)

    turn = await world.say(WANTS_JACKET)

    assert turn.tried_on == [JACKET]


def proxy_that(answer):
    http = httpx.AsyncClient(base_url="http://proxy", transport=httpx.MockTransport(answer))
    return Proxy(http, "c1", Clock(90))


def proxy_that_returns(data):
    return proxy_that(lambda request: httpx.Response(200, json={"ok": True, "data": data}))


@pytest.mark.parametrize(("error", "attempts"), [(httpx.ConnectError, 3), (httpx.ReadError, 1)])
async def test_a_try_on_that_may_be_running_is_never_sent_again(error, attempts):
    requests = []

    def answer(request):
        requests.append(request)
        raise error("down")

    with pytest.raises(ProxyError):
        await proxy_that(answer).try_on("g1")
    assert len(requests) == attempts


@pytest.mark.parametrize("data", [None, [], {"products": "many"}, {"products": [{"name": 7}]}])
async def test_json_of_the_wrong_shape_is_a_failure(data):
    with pytest.raises(ProxyError, match="unreadable"):
        await proxy_that_returns(data).search("saia")


async def test_a_null_field_does_not_hide_the_wardrobe():
    garments = [{"garment_id": "w1", "category": "saia", "metadata": None}]
    proxy = proxy_that_returns({"garments": garments})

    assert [item.name for item in await proxy.wardrobe()] == ["saia"]


async def test_one_broken_product_does_not_hide_the_others():
    products = [
        {"search_item_id": "a", "name": "Saia", "price": price} for price in ("grátis", -1, 99.9)
    ]
    products.append(products[-1] | {"currency_code": "USD"})
    proxy = proxy_that_returns({"products": products})

    assert [str(item.price) for item in await proxy.search("saia")] == ["99.90"]
