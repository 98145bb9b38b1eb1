"""Hosted turns in a shop of thousands of messy listings, behind a search that returns twelve."""

import json

import pytest
from world import brief, dislike, fence, http_error, pictures_in, reply, search

from doris_agent.agent.lookups import FURTHER_QUERIES_A_TURN
from doris_agent.agent.pictures import MOST_LISTINGS
from doris_agent.catalog.searching import PAGE
from doris_agent.catalog.traits import named_by
from doris_sandbox.big_shop import write_big_shop
from doris_sandbox.big_shop.pieces import STOCK
from doris_sandbox.host import calling, is_for_the_reader, text_of
from doris_sandbox.shop import Garment, Product, Shop

SMALL_TALK = "me ajuda?"  # The guess searches for nothing, so each search is the stylist's.
TIGHT = 70  # Few of the shop's dresses cost so little.
TIGHT_BUDGET = brief(budget="piece", amount=TIGHT)
NO_COLOUR = "A loja não informa a cor"


@pytest.fixture(scope="module")
def big_catalog(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    write_big_shop(folder, seed=1, size=2000)
    return Shop.load(folder).catalog


@pytest.fixture
async def big(start, big_catalog):
    world = await start(hosted=True)
    world.chat.proxy.shop.catalog = big_catalog
    return world


def searches_of(turn):
    return [call for call in turn.calls if call.tool == "search_by_text"]


def results_given_to_the_stylist(world):
    messages = world.stylings[-1]["messages"]
    return [json.loads(text_of(message)) for message in messages if message["role"] == "tool"]


def candidates_among(catalog, result):
    by_id = {product.id: product for product in catalog}
    return [by_id[entry["id"]] for entry in result["candidates"]]


# The wider search


async def test_a_first_page_that_is_enough_is_the_only_search(big):
    turn = await big.say(SMALL_TALK, search("vestido"), reply("Olha."))

    (result,) = results_given_to_the_stylist(big)
    assert len(searches_of(turn)) == 1
    assert (result["seen"], result["may_be_more"]) == (PAGE, True)


async def test_a_shop_that_was_seen_to_its_end_has_no_more(start):
    world = await start(brief(budget="piece", amount=50), search("saia"), reply("Nenhuma cabe."))

    turn = await world.say(f"{SMALL_TALK} até 50")

    (result,) = results_given_to_the_stylist(world)
    assert len(searches_of(turn)) == 1
    assert "may_be_more" not in result


async def test_a_budget_that_empties_the_page_sends_more_searches_all_at_once(big, big_catalog):
    big.chat.proxy.latency = 0.4

    turn = await big.say(
        f"{SMALL_TALK} até {TIGHT}", TIGHT_BUDGET, search("vestido"), reply("Olha.")
    )

    _, *further = searches_of(turn)
    (result,) = results_given_to_the_stylist(big)
    candidates = candidates_among(big_catalog, result)
    assert len(further) > 1
    assert max(call.started for call in further) < min(call.ended for call in further)
    assert candidates
    assert all(product.price <= TIGHT for product in candidates)
    assert result["seen"] > PAGE


async def test_the_guess_searches_wider_and_the_stylist_repeats_none_of_it(big):
    turn = await big.say(
        f"tem vestido até {TIGHT}?", TIGHT_BUDGET, search("vestido"), reply("Olha.")
    )

    queries = [call.arguments["query"] for call in searches_of(turn)]
    assert fence(big.stylings[0], "found")["catalog"]["candidates"]
    assert len(queries) == len(set(queries)) > 1


async def test_the_further_searches_of_a_turn_are_bounded(big):
    pieces = ["vestido", "jaqueta", "blazer", "calça"]
    nothing_fits = brief(budget="piece", amount=10)

    turn = await big.say(f"{SMALL_TALK} até 10", nothing_fits, *map(search, pieces), reply("Não."))

    assert len(searches_of(turn)) == len(pieces) + FURTHER_QUERIES_A_TURN


async def test_further_searches_that_fail_leave_the_first_page(big):
    cheapest = calling("search_catalog", query="vestido", order="cheapest")
    big.conversation.take_fault = lambda tool: "fatal" if big.conversation.calls[1:] else None

    turn = await big.say(SMALL_TALK, cheapest, reply("Olha."))

    (result,) = results_given_to_the_stylist(big)
    assert len(searches_of(turn)) > 1
    assert (result["seen"], result["may_be_more"]) == (PAGE, True)
    assert result["candidates"]


@pytest.mark.parametrize("order", ["cheapest", "dearest"])
async def test_an_extreme_of_price_is_sought_beyond_the_first_page(big, big_catalog, order):
    in_order_of_price = calling("search_catalog", query="vestido", order=order)

    await big.say(SMALL_TALK, in_order_of_price, reply("Olha."))

    (result,) = results_given_to_the_stylist(big)
    prices = [product.price for product in candidates_among(big_catalog, result)]
    assert prices == sorted(prices, reverse=order == "dearest")
    assert result["seen"] > PAGE


async def test_a_stores_range_has_several_kinds_of_piece_and_no_other_store(big, big_catalog):
    store = STOCK.stores[0]

    await big.say(SMALL_TALK, calling("search_catalog", query="", store=store), reply("Olha."))

    (result,) = results_given_to_the_stylist(big)
    candidates = candidates_among(big_catalog, result)
    assert {product.store for product in candidates} == {store}
    assert len({named_by(product.name).piece for product in candidates}) >= 3


# What a listing leaves unsaid


def listing(item_id, name, description=""):
    picture = f"https://loja.example/{item_id}.jpg"
    return Product(id=item_id, name=name, price=100, description=description, image_url=picture)


COLOURLESS_DRESSES = [listing(f"dress{n}", f"Vestido Midi Aurora {n}") for n in range(5)]
COLOURLESS_SKIRTS = [listing(f"skirt{n}", f"Saia Midi Aurora {n}") for n in range(5)]
PINK_DRESS = listing("pink", "Vestido Midi Rosa")
COLOURLESS = COLOURLESS_DRESSES[0].id
BLOUSE = listing("blouse", "Blusa Manga Curta", "Decote redondo. Pode ser combinada com jeans.")


@pytest.fixture
async def hates_black(start):
    world = await start(hosted=True)
    world.chat.proxy.shop.catalog = [*COLOURLESS_DRESSES, *COLOURLESS_SKIRTS, PINK_DRESS, BLOUSE]
    await world.say("odeio preto", brief(dislike("preto")))
    return world


async def test_a_listing_with_no_colour_goes_as_a_link_at_low_detail(hates_black):
    turn = await hates_black.say("tem vestido?", reply("Este é azul.", COLOURLESS))

    links = [{"url": dress.image_url, "detail": "low"} for dress in COLOURLESS_DRESSES]
    assert pictures_in(hates_black.stylings[-1]) == links
    assert (turn.text, turn.shown) == ("Este é azul.", [COLOURLESS])


async def test_with_no_disliked_colour_no_picture_is_sent(hates_black):
    hates_black.new_person()

    await hates_black.say("tem vestido?", reply("Olha.", COLOURLESS))

    assert pictures_in(hates_black.stylings[-1]) == []


async def test_the_warning_is_in_the_text_once_and_after_that_in_a_feedback_line(hates_black):
    hates_black.chat.proxy.shop.catalog = [
        product.model_copy(update={"image_url": "none"})
        for product in hates_black.chat.proxy.shop.catalog
    ]
    first = await hates_black.say("tem vestido?", reply("Olha.", COLOURLESS))

    second = await hates_black.say(
        "e saia?", search("saia"), reply("Olha.", COLOURLESS_SKIRTS[0].id)
    )

    assert NO_COLOUR in first.text
    assert second.text == "Olha."
    assert any(NO_COLOUR in line for line in second.feedback)


async def test_a_turn_sends_six_listings_at_most_and_owns_up_to_the_rest(hates_black):
    unseen = COLOURLESS_SKIRTS[-1].id

    turn = await hates_black.say("tem vestido?", search("saia"), reply("Olha.", COLOURLESS, unseen))

    assert len(pictures_in(hates_black.stylings[-1])) == MOST_LISTINGS
    assert NO_COLOUR in turn.text
    assert "saia" in turn.text.lower()
    assert "vestido" not in turn.text.lower()


@pytest.mark.parametrize("calls", [0, 1], ids=["in the prompt", "from a tool"])
@pytest.mark.parametrize("status", [400, 404])
async def test_a_host_that_rejects_the_pictures_is_asked_without(hates_black, status, calls):
    async def script(request):
        if is_for_the_reader(request):
            return brief(wants_try_on=True)
        if pictures_in(request):
            return http_error(status, "image_download_failed")
        has_found_it = COLOURLESS in json.dumps(request["messages"])
        return reply("Olha este.", try_on=[COLOURLESS]) if has_found_it else search("vestido")

    hates_black.host.script = script

    turn = await hates_black.say(SMALL_TALK if calls else "me acha um vestido")

    with_pictures = [request for request in hates_black.stylings if pictures_in(request)]
    assert [request["model"] for request in with_pictures] == [hates_black.stylings[-1]["model"]]
    assert (turn.tried_on, turn.is_basic_mode) == ([COLOURLESS], False)
    assert set(turn.feedback.values()) == {"done"}
    assert turn.text.startswith(f"Olha este.\n\n{NO_COLOUR}")


async def test_a_dislike_stated_in_this_very_message_gets_the_pictures_too(hates_black):
    hates_black.new_person()
    answers = brief(avoid=["preto"]), reply("Este é azul.", COLOURLESS)

    turn = await hates_black.say("tem vestido? nada de preto", *answers)

    assert len(pictures_in(hates_black.stylings[-1])) == len(COLOURLESS_DRESSES)
    assert turn.text == "Este é azul."


async def test_a_sentence_that_only_mentions_a_dislike_is_for_the_stylist_to_judge(hates_black):
    await hates_black.say("odeio jeans", brief(dislike("jeans")))

    turn = await hates_black.say("tem blusa?", reply("Tenho.", BLOUSE.id))

    (candidate,) = fence(hates_black.stylings[-1], "found")["catalog"]["candidates"]
    assert "they avoid jeans, and it says: Pode ser combinada com jeans." in candidate["doubt"]
    assert turn.shown == [BLOUSE.id]


# A large wardrobe


def garment(garment_id, *tags):
    return Garment(garment_id=garment_id, type="TOP", category=tags[0], tags=list(tags))


@pytest.mark.parametrize("place", [0, 550, 1099])
async def test_of_1100_pieces_the_prompt_has_the_one_that_the_message_names(start, place):
    world = await start(hosted=True)
    kinds = ["camiseta", "calça", "saia", "blazer", "vestido"]
    colours = ["azul", "preto", "branco", "verde"]
    pieces = [garment(f"w{n}", kinds[n % 5], colours[n % 4]) for n in range(1099)]
    pieces.insert(place, garment("wine", "blazer", "vinho", "veludo"))
    world.chat.proxy.shop.wardrobe["u_lia"] = pieces

    turn = await world.say("o que combina com meu blazer de veludo vinho?", reply("Este.", "wine"))

    wardrobe = fence(world.stylings[0], "found")["wardrobe"]
    assert "wine" in [piece["id"] for piece in wardrobe["pieces"]]
    assert wardrobe["not_listed"] == 1100 - len(wardrobe["pieces"]) > 1000
    assert turn.shown == ["wine"]
