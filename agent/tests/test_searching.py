"""When and how a search goes wider than one page, and which pieces of a large wardrobe matter."""

from decimal import Decimal

import pytest

from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Exclusion, Limits
from doris_agent.catalog.money import Budget
from doris_agent.catalog.searching import (
    PAGE,
    Search,
    further_queries,
    in_order,
    is_as_asked,
    wants_more,
)
from doris_agent.catalog.traits import named_by, twin
from doris_agent.catalog.wardrobe import shortlist


def product(name, price=100, store="Loja Ipê"):
    return Item(id=f"{name} {price}", kind="product", name=name, price=price, store=store)


def owned(*names):
    return [Item(id=f"w{number}", kind="owned", name=name) for number, name in enumerate(names)]


def names(items):
    return [item.name for item in items]


FULL_PAGE = [product("Vestido Preto Viscose Evasê Infantil", price) for price in range(1, PAGE + 1)]
SHORT_PAGE = FULL_PAGE[:5]
TRAILING_PAGE = [*FULL_PAGE[:2], *(product("Saia Midi", price) for price in range(1, 11))]


@pytest.mark.parametrize(
    ("search", "page", "passing", "expected"),
    [
        (Search("vestido"), FULL_PAGE, 3, False),
        (Search("vestido"), FULL_PAGE, 2, True),
        (Search("vestido"), SHORT_PAGE, 0, False),
        (Search("vestido", "cheapest"), FULL_PAGE, 12, True),
        (Search("vestido", "dearest"), SHORT_PAGE, 5, False),
        (Search("vestido", store="Ipê"), FULL_PAGE, 12, True),
        (Search("vestido midi", "cheapest"), TRAILING_PAGE, 2, False),
        (Search("vestido midi"), TRAILING_PAGE, 0, True),
        (Search("blusa", "cheapest"), [product("Blusa de Frio Canguru")] * PAGE, 1, True),
        (Search("Ipê", store="Ipê"), [], 0, True),
    ],
)
def test_a_search_goes_wider_only_when_the_shop_may_have_more_to_give(
    search, page, passing, expected
):
    assert wants_more(search, page, passing) == expected


def test_further_queries_are_few_and_new_and_use_the_shops_own_words():
    limits = Limits(Budget(Decimal(80)), cut="feminino")

    queries = further_queries(Search("vestido"), FULL_PAGE, limits)

    assert len(set(queries)) == len(queries) == 8
    assert all(query.startswith("vestido ") for query in queries)
    assert "vestido evase" in queries
    assert "infantil" not in " ".join(queries)


def test_further_queries_have_no_disliked_word():
    dislikes = [Exclusion(words, named_by(words)) for words in ("vestido preto", "viscose")]
    limits = Limits(exclusions=tuple(dislikes))

    queries = further_queries(Search("vestido sem viscose"), FULL_PAGE, limits)

    assert queries
    assert not {"preto", "preta", "viscose"} & set(" ".join(queries).split())


def test_each_query_for_a_child_says_so():
    queries = further_queries(Search("vestido"), FULL_PAGE, Limits(cut="infantil"))

    assert {query.split()[-1] for query in queries} == {"infantil"}


DEAR_SKIRT = product("Saia Midi", 200)
CHEAP_SKIRT = product("Saia Curta", 50, store="Bazar do Cais")
HANGER = product("Cabide para Saia", 5)


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        (Search("saia"), [HANGER, DEAR_SKIRT, CHEAP_SKIRT]),
        (Search("saia", "cheapest"), [CHEAP_SKIRT, DEAR_SKIRT, HANGER]),
        (Search("saia", "dearest"), [DEAR_SKIRT, CHEAP_SKIRT, HANGER]),
        (Search("saia midi", "cheapest"), [DEAR_SKIRT, CHEAP_SKIRT, HANGER]),
        (Search("saia", store="bazar do cais"), [CHEAP_SKIRT]),
    ],
)
def test_the_order_of_what_was_found(search, expected):
    assert in_order([HANGER, DEAR_SKIRT, CHEAP_SKIRT, DEAR_SKIRT], search) == expected


def test_only_the_garment_named_is_as_asked():
    assert is_as_asked(CHEAP_SKIRT, Search("saia para festa"))
    assert not is_as_asked(HANGER, Search("saia"))
    assert is_as_asked(HANGER, Search("presente"))


LARGE_WARDROBE = owned(
    *["camiseta branca"] * 500,
    *["saia preta"] * 500,
    *["moletom cinza", "saia verde", "blazer bege", "sandália dourada", "casaco matelassê"],
)


def test_a_wardrobe_that_fits_keeps_its_order():
    wardrobe = owned("camiseta branca", "saia verde")

    assert shortlist(wardrobe, "e a saia verde?", 2) == wardrobe


def test_a_shortlist_has_the_piece_named_and_then_a_spread_of_others():
    listed = names(shortlist(LARGE_WARDROBE, "o que uso com a minha saia verde?", 12))

    assert len(listed) == 12
    assert listed[0] == "saia verde"
    assert {"camiseta branca", "blazer bege", "sandália dourada"} <= set(listed)


def test_a_shortlist_finds_a_piece_by_a_word_outside_the_vocabulary():
    assert names(shortlist(LARGE_WARDROBE, "cadê o de matelassê?", 1)) == ["casaco matelassê"]


def test_a_shortlist_follows_the_occasion():
    listed = names(shortlist(LARGE_WARDROBE, "o que visto no trabalho?", 5))

    assert listed[0] == "blazer bege"
    assert "moletom cinza" not in listed


def test_a_twin_is_found_in_a_large_wardrobe():
    assert twin(product("Saia verde-oliva"), LARGE_WARDROBE).name == "saia verde"
    assert twin(product("Saia azul"), LARGE_WARDROBE) is None


def test_a_wider_search_also_asks_by_the_other_names_of_the_piece_and_its_colour():
    queries = further_queries(Search("sandália prateada"), FULL_PAGE, Limits())

    assert queries[:2] == ["rasteira prateado prata", "papete prateado prata"]
