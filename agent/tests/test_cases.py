"""How a turn is graded against a conversation file."""

import pytest
from world import JACKET, SHIRT

from doris_sandbox.cases import Expectation, Failure, failures, load_scenarios
from doris_sandbox.chat import Exchange
from doris_sandbox.proxy import Call
from doris_sandbox.shop import DATA, Shop

SHOP = Shop.load()
T_SHIRT = "s06"  # R$ 69,90
TOP = "s07"  # R$ 109,90
OWN_PIECE = "w_lia_2"


def card(kind, subject, made=""):
    fields = {"type": kind, "subject": subject, "title": "", "picture": "", "made": made}
    return {"event": "card", "card": fields}


def turn(*events, text="Aqui está.", calls=()):
    ending = [{"event": "stop", "usage": {}}, {"event": "done"}]
    return Exchange("", 0, [{"event": "text", "text": text}, *events, *ending], list(calls))


def try_on(product):
    made = {"tryon_id": "t_1", "look_id": "look_1"}
    return Call("tryon", {"garment_ids": [f"g_{product}"]}, 0, data=made)


def checks_failed(exchange, earlier=(), **expect):
    return [failure.check for failure in failures(exchange, Expectation(**expect), SHOP, earlier)]


@pytest.mark.parametrize(("limit", "failed"), [(179.8, []), (179.79, ["max_total"])])
def test_max_total_counts_each_product_once_and_owned_pieces_as_free(limit, failed):
    exchange = turn(
        card("PRODUCT", T_SHIRT),
        card("TRYON_CARD", T_SHIRT),
        card("TRYON_CARD", TOP),
        card("GARMENT", OWN_PIECE),
    )

    assert checks_failed(exchange, max_total=limit) == failed


def test_a_try_on_from_an_earlier_conversation_counts_as_the_piece_behind_it():
    first_visit = turn(card("TRYON_CARD", JACKET, made="t_1"), calls=[try_on(JACKET)])
    back_again = turn(card("TRYON_CARD", "look_1"))

    wanted = checks_failed(back_again, [first_visit], shows_one_of={JACKET}, tryon_one_of={JACKET})
    unwanted = checks_failed(back_again, [first_visit], never={JACKET}, max_price=300)

    assert wanted == []
    assert unwanted == ["never", "max_price"]


@pytest.mark.parametrize(
    ("expect", "expected", "happened"),
    [
        (
            {"shows_one_of": {SHIRT}},
            "a card of one of: Camisa de linho branca",
            "it showed Jaqueta de couro preta",
        ),
        (
            {"never": {JACKET}},
            "none of: Jaqueta de couro preta",
            "it showed or tried on Jaqueta de couro preta",
        ),
        (
            {"max_price": 0},
            "nothing over R$ 0.00",
            "it showed Jaqueta de couro preta, at up to R$ 940.00",
        ),
        (
            {"look": "look_lia_1"},
            'Lia\'s look "Blazer bege para uma reunião"',
            "it showed Jaqueta de couro preta",
        ),
        ({"no_tryon": True}, "no try-on", "it asked for 1"),
        ({"no_cards": True}, "no card", "it sent 1"),
        ({"no_search": True}, "no search", 'it searched for "jaqueta"'),
        ({"text_has": ["aqui", "couro"]}, "text that matches /couro/", "nothing in it does"),
        ({"text_lacks": ["EST."]}, "no text that matches /EST./", 'it has "está"'),
    ],
)
def test_a_failure_says_what_was_expected_and_what_happened(expect, expected, happened):
    search = Call("search_by_text", {"query": "jaqueta"}, 0)
    calls = [search, try_on(JACKET), Call("show_artifact", {}, 0)]
    exchange = turn(card("TRYON_CARD", JACKET, made="t_1"), calls=calls)

    found = failures(exchange, Expectation(**expect), SHOP)

    (check,) = expect
    assert found == [Failure(check, expected, happened)]


@pytest.mark.parametrize(
    ("exchange", "check"),
    [
        (Exchange("", 0, [{"event": "text", "text": "Achei"}]), "ends cleanly"),
        (turn(text=" "), "has text"),
        (
            turn({"event": "feedback", "id": "a", "text": "Buscando…", "state": "running"}),
            "leaves no feedback running",
        ),
        (turn(calls=[try_on(JACKET)]), "shows each try-on made"),
        (turn(text=f"Prova a {JACKET}."), "leaks no id or Markdown"),
        (turn(text="Prova a **jaqueta**."), "leaks no id or Markdown"),
    ],
)
def test_some_checks_apply_to_every_turn(exchange, check):
    assert checks_failed(exchange) == [check]


def test_the_suite_expects_only_pieces_that_the_shop_has():
    products = {product.id for product in SHOP.catalog}
    owned = {piece.garment_id for wardrobe in SHOP.wardrobe.values() for piece in wardrobe}

    named = set()
    for scenario in load_scenarios(DATA / "conversations.jsonl", SHOP):
        for step in scenario.turns:
            named |= step.expect.tryon_one_of | step.expect.shows_one_of | step.expect.never

    assert named <= products | owned


def test_a_reason_gives_an_id_only_to_tell_namesakes_apart():
    shop = Shop.load()
    shop.catalog.append(shop.catalog[0].model_copy(update={"id": "twin"}))

    (failure,) = failures(turn(), Expectation(shows_one_of={"twin", JACKET}), shop)

    names = "Jaqueta de couro preta, Camisa de linho branca [twin]"
    assert failure.expected == f"a card of one of: {names}"
