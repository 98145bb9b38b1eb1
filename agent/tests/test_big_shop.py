"""The generated shop, the filter held to its truth, and shop files that cannot be read."""

import json
import shutil
from decimal import Decimal

import pytest

from doris_agent.catalog.limits import Exclusion, Limits
from doris_agent.catalog.listing import summary
from doris_agent.catalog.money import Budget
from doris_agent.catalog.searching import PAGE, Search, further_queries, in_order, wants_more
from doris_agent.catalog.traits import named_by
from doris_agent.catalog.wording import named
from doris_agent.proxy.products import Product
from doris_sandbox.big_shop import read_truth, write_big_shop
from doris_sandbox.big_shop.pieces import STOCK
from doris_sandbox.shop import DATA, Shop, ShopFileError
from doris_sandbox.tools import Tools


class BigShop:
    def __init__(self, folder):
        self.shop = Shop.load(folder)
        self.truths = read_truth(folder)
        self.items = {
            listing.id: Product(search_item_id=listing.id, **listing.model_dump()).item()
            for listing in self.shop.catalog
        }

    def truly(self, holds):
        return {item_id for item_id, truth in self.truths.items() if holds(truth)}

    def refused_for(self, dislike):
        limits = disliking(dislike)
        refusals = {item.id: limits.refusal(item) for item in self.items.values()}
        return {item_id for item_id, why in refusals.items() if why and why.reason == "avoided"}

    def in_doubt(self, dislike, grade):
        limits = disliking(dislike)
        doubted = set()
        for item in self.items.values():
            if grade in [doubt.grade for doubt in limits.doubts(item)]:
                doubted.add(item.id)
        return doubted

    def page(self, query):
        return [self.items[listing.id] for listing in self.shop.search(query, PAGE)]

    def search_widely(self, search, limits):
        found = self.page(search.query)
        passing = [item for item in found if not limits.refusal(item)]
        if wants_more(search, found, len(passing)):
            for query in further_queries(search, found, limits):
                found = found + self.page(query)
        return [item for item in in_order(found, search) if not limits.refusal(item)]

    def prices_of(self, noun):
        """Of those that a woman can wear, cheapest first."""
        hers = self.truly(lambda it: it.noun == noun and it.cut in ("feminino", "unissex"))
        return sorted(self.items[item_id].price for item_id in hers)


def disliking(words):
    return Limits(exclusions=(Exclusion(words, named_by(words)),))


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    folder = tmp_path_factory.mktemp("big-shop")
    write_big_shop(folder, seed=1, size=1000)
    return BigShop(folder)


def test_a_seed_fixes_the_shop(tmp_path):
    for name, seed in [("one", 1), ("again", 1), ("other", 2)]:
        write_big_shop(tmp_path / name, seed=seed, size=30)

    assert len(Shop.load(tmp_path / "one").catalog) == 30
    assert Shop.load(tmp_path / "one") == Shop.load(tmp_path / "again")
    assert Shop.load(tmp_path / "one") != Shop.load(tmp_path / "other")


def test_the_sandbox_serves_twelve_at_a_time_with_links_to_pictures(big):
    page = Tools(big.shop, "u_lia").search_by_text("vestido", limit=12)["products"]

    assert len(page) == 12
    assert all(Product(**result).item().picture.startswith("https://") for result in page)


def test_a_colour_is_refused_exactly_where_the_listing_states_it(big):
    stated = big.truly(lambda it: it.colour_stated_in != "nowhere")

    for colour in STOCK.colours:
        in_that_colour = big.truly(lambda it, colour=colour: it.colour == colour)
        assert big.refused_for(colour) == in_that_colour & stated, colour


def test_a_listing_that_states_no_colour_is_left_to_its_picture(big):
    assert big.in_doubt("preto", "unsaid") == big.truly(lambda it: it.colour_stated_in == "nowhere")


def test_the_colour_of_what_to_wear_with_it_is_only_mentioned(big):
    assert big.in_doubt("branco", "mentioned") == big.truly(
        lambda it: it.advised_colour == "branco"
    )


def test_a_fibre_is_refused_exactly_where_it_is_in_the_composition(big):
    for fibre in STOCK.fibres:
        assert big.refused_for(fibre) == big.truly(lambda it, fibre=fibre: fibre in it.fibres)
        assert big.in_doubt(fibre, "mentioned") == set()


def test_advice_to_wear_jeans_hides_nothing(big):
    assert big.refused_for("jeans") == set()
    assert big.in_doubt("jeans", "mentioned")


def test_any_word_of_a_title_counts(big):
    high_heels = ("Salto Alto", "Salto Bloco Alto")

    assert big.refused_for("salto alto") == big.truly(lambda it: it.detail in high_heels)
    assert big.refused_for("moletom") == big.truly(lambda it: "Moletom" in it.noun)
    assert big.refused_for("peplum") == big.truly(lambda it: it.detail == "Peplum")


def test_every_cut_is_read(big):
    read = {item.id: item.cut for item in big.items.values()}

    assert read == {item_id: truth.cut for item_id, truth in big.truths.items()}


def test_a_short_summary_has_the_composition_and_a_name_has_the_piece(big):
    for item_id, truth in big.truths.items():
        item = big.items[item_id]

        assert all(fibre in summary(item, 160) for fibre in truth.fibres)
        assert truth.noun.lower() in named(item)


@pytest.mark.parametrize("noun", ["Vestido", "Calça", "Jaqueta", "Tênis"])
def test_a_wider_search_finds_pieces_within_a_tight_budget(big, noun):
    prices = big.prices_of(noun)
    limits = Limits(Budget(Decimal(prices[len(prices) // 10])), cut="feminino")

    found = big.search_widely(Search(noun), limits)

    assert noun in [big.truths[item.id].noun for item in found]


@pytest.mark.parametrize("noun", ["Vestido", "Calça", "Jaqueta", "Tênis"])
def test_the_cheapest_found_is_in_the_shops_cheapest_tenth(big, noun):
    prices = big.prices_of(noun)

    cheapest = big.search_widely(Search(noun, "cheapest"), Limits(cut="feminino"))[0]

    assert big.truths[cheapest.id].noun == noun
    assert cheapest.price <= prices[len(prices) // 10]


def test_a_stores_range_has_several_kinds_of_piece_and_no_other_store(big):
    search = Search("Bazar do Cais", store="bazar do cais")

    found = big.search_widely(search, Limits(Budget(Decimal(200)), cut="feminino"))

    assert {item.store for item in found} == {"Bazar do Cais"}
    assert len({big.truths[item.id].noun for item in found}) >= 3


NO_PRICE = json.dumps([{"id": "a", "name": "Saia", "description": ""}]).encode()


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("catalog.json", b'[\n{"id": }]', ", line 2, column 8: Expecting value"),
        ("catalog.json", NO_PRICE, ", entry 1, 'price': Field required"),
        ("users.json", b"{}", ", top level: Input should be a valid list"),
        ("looks.json", b"", ", line 1, column 1: Expecting value"),
        ("wardrobe.json", '{\n"calça": []}'.encode("latin-1"), ", line 2: not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_with_the_place(tmp_path, name, content, place):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_bytes(content)

    with pytest.raises(ShopFileError) as raised:
        Shop.load(tmp_path)

    assert str(raised.value) == f"{tmp_path / name}{place}"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ShopFileError, match=r"catalog\.json: No such file"):
        Shop.load(tmp_path)
