"""What a turn's searches find, whose they are, and how many there may be."""

import pytest
from world import BLACK_DRESS, brief, change, fence, reply, search

from doris_agent.agent.allowance import CALLS_A_STEP, CALLS_A_TURN
from doris_agent.catalog.searching import PAGE, in_both_genders
from doris_sandbox.host import Answer, calling, text_of
from doris_sandbox.shop import Product

HIS_WIFES_DRESS = "minha esposa vai de vestido preto, me acha algo"


def listing(item_id, name):
    return Product(id=item_id, name=name, price=100, description="", store="Aurora")


DRESSES = [listing(f"dress{n}", f"Vestido Aurora {n}") for n in range(2 * PAGE)]
SHIRT_SIZES = [listing(size, f"Camisa Sol Tamanho {size}") for size in ("P", "M", "G")]


def guessed(world):
    return fence(world.stylings[-1], "found")["catalog"]


def ids_in(catalog):
    return [entry["id"] for entry in catalog["candidates"]]


def tool_results(world):
    messages = world.stylings[-1]["messages"]
    return [text_of(message) for message in messages if message["role"] == "tool"]


def searching_at_once(queries):
    calls = [("search_catalog", {"query": query}) for query in queries]
    return Answer(calls, finish_reason="tool_calls")


async def test_a_guessed_search_does_not_lift_the_wearers_cut(start):
    world = await start(reply("Olha.", BLACK_DRESS))
    world.new_person("u_caio")

    turn = await world.say(HIS_WIFES_DRESS)

    catalog = fence(world.stylings[0], "found")["catalog"]
    assert "vestido" in catalog["only_guessed"][0]
    assert BLACK_DRESS not in ids_in(catalog)
    assert turn.shown == []


async def test_basic_mode_shows_another_cut_only_for_a_plain_request(start):
    world = await start()
    world.new_person("u_caio")

    spoken_of = await world.say(HIS_WIFES_DRESS)
    asked_for = await world.say("tem vestido preto?")

    assert (spoken_of.shown, asked_for.shown[0]) == ([], BLACK_DRESS)


async def test_the_stylists_own_search_lifts_it_even_in_the_words_of_the_guess(start):
    world = await start(search("vestido"), reply("Olha.", BLACK_DRESS))
    world.new_person("u_caio")

    turn = await world.say("tem vestido?")

    assert turn.shown == [BLACK_DRESS]
    assert turn.tools.count("search_by_text") == 1


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("rasteira dourado", "rasteira dourado dourada"),
        ("camisas térmicas pretas", "camisas térmicas pretas térmico preto"),
        ("vestido de linho com bolso", "vestido de linho com bolso"),
    ],
)
def test_only_an_adjective_is_asked_for_in_both_genders(query, sent):
    assert in_both_genders(query) == sent


async def test_one_query_finds_a_title_in_the_other_gender(start, proxy):
    proxy.shop.catalog = [*DRESSES, listing("gold", "Vestido Aurora Cor Dourada")]
    world = await start(search("vestido dourado"), reply("Olha.", "gold"))

    turn = await world.say("oi")

    assert turn.shown == ["gold"]
    assert turn.calls[0].arguments["query"] == "vestido dourado dourada"


async def test_the_stylist_is_told_to_search_before_a_miss_only_if_there_may_be_more(start, proxy):
    world = await start(reply("Olha."))
    await world.say("tem vestido?")
    seen_to_its_end = guessed(world)
    proxy.shop.catalog = DRESSES

    await world.say("tem vestido?")

    assert "advice" not in seen_to_its_end
    assert "search yourself" in guessed(world)["advice"]


async def test_a_remembered_size_brings_plus_size_first_and_hides_nothing(start, proxy):
    proxy.shop.catalog = [*DRESSES, listing("plus", "Vestido Aurora Plus Size")]
    world = await start(hosted=True)
    await world.say("visto 54", brief(change("size", "54", "visto 54")))
    world.new_conversation()

    await world.say("tem vestido?", brief(), reply("Olha."))

    assert ids_in(guessed(world))[:2] == ["plus", "dress0"]


async def test_a_product_in_three_sizes_is_one_candidate_in_theirs_and_one_card(start, proxy):
    proxy.shop.catalog = SHIRT_SIZES
    world = await start(hosted=True)
    await world.say("visto M", brief(change("size", "M", "visto M")))

    turn = await world.say("tem camisa?", brief(), reply("Olha.", "M", "P", "G"))

    (candidate,) = guessed(world)["candidates"]
    assert (candidate["id"], candidate["other_sizes"]) == ("M", {"P": "P", "G": "G"})
    assert turn.shown == ["M"]


async def test_a_ban_on_one_size_holds_for_the_others_in_a_later_conversation(start, proxy):
    proxy.shop.catalog = SHIRT_SIZES
    world = await start(hosted=True)
    await world.say("tem camisa?", brief(), reply("Olha.", "P"))
    ban = change("ban", "camisa sol", "nunca mais", cards=[1])
    await world.say("essa nunca mais", brief(ban), reply("Certo."))
    world.new_conversation()

    turn = await world.say("tem camisa?", brief(), reply("Olha.", "G"))

    assert (ids_in(guessed(world)), turn.shown) == ([], [])


async def test_calls_past_a_steps_allowance_are_not_run_and_the_model_is_told(start):
    world = await start(searching_at_once(f"peça {n}" for n in range(60)), reply("Olha."))

    turn = await world.say("oi")

    refused = [result for result in tool_results(world) if "Not run" in result]
    assert (len(turn.calls), len(refused)) == (CALLS_A_STEP, 60 - CALLS_A_STEP)
    assert turn.text == "Olha."


async def test_a_turns_allowance_counts_every_tool(start):
    steps = [searching_at_once(f"{word} {n}" for n in range(CALLS_A_STEP)) for word in "xy"]
    world = await start(*steps, calling("get_avatar"), reply("Olha."))

    turn = await world.say("oi")

    assert turn.tools == ["search_by_text"] * CALLS_A_TURN
    assert "no calls left" in tool_results(world)[-1]


async def test_a_wider_search_goes_on_without_a_query_that_never_comes_back(start, proxy):
    proxy.shop.catalog = DRESSES
    cheapest = calling("search_catalog", query="vestido", order="cheapest")
    world = await start(cheapest, reply("Olha.", "dress0"))
    conversation = world.conversation
    conversation.take_fault = lambda tool: "hang" if len(conversation.calls) == 2 else None

    turn = await world.say("oi")

    assert turn.shown == ["dress0"]
    assert turn.feedback == {"Busquei “vestido”": "done"}
