"""Sizes in titles: which listings are one product, and which suit what someone wears."""

import pytest

from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Limits
from doris_agent.catalog.sizes import Sizes, product_key


def listed(name, store="Aurora", **more):
    return Item(id=f"{name} at {store}", kind="product", name=name, store=store, **more)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Camiseta Sol, Tamanho PP, Fit", "Camiseta Sol, Tamanho GG, Fit"),
        ("Camisa social p", "Camisa Social G2"),
        ("Regata Lua (Preto M)", "Regata Lua (Preto G/GG)"),
        ("Calça jeans skinny 38", "Calça jeans skinny 44"),
        ("Bota Serra - 36", "Bota Serra - 39"),
        ("Pijama Gato Tam. 4", "Pijama Gato Tam. 10"),
    ],
)
def test_listings_that_differ_only_in_size_are_one_product(one, other):
    assert product_key(listed(one)) == product_key(listed(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (listed("Regata Lua Preta M"), listed("Regata Lua Branca G")),
        (listed("Regata Lua M"), listed("Regata Lua G", store="Jangada")),
        (listed("Saia M", description="Cor: Azul."), listed("Saia G", description="Cor: Rosa.")),
        (listed("Tênis Corisco 40"), listed("Tênis Corisco 41")),
        (listed("Camisa do time 23"), listed("Camisa do time 24")),
        (listed("Vestido longo"), listed("Vestido Longo")),
    ],
)
def test_other_listings_are_not(one, other):
    assert product_key(one) != product_key(other)


@pytest.mark.parametrize(
    ("field", "reason"), [("banned", "banned"), ("turned_down", "turned down")]
)
def test_a_stored_product_is_refused_in_every_size(field, reason):
    stored = Item.model_validate_json(listed("Camisa Sol P", price=80).model_dump_json())
    limits = Limits(**{field: (stored,)})

    assert limits.refusal(listed("Camisa Sol GG", price=95)).reason == reason
    assert limits.refusal(listed("Camisa Lua GG")) is None


@pytest.mark.parametrize(
    ("sizes", "name", "fit"),
    [
        (Sizes("54"), "Vestido plus size", 1),
        (Sizes("G3"), "Vestido XGG", 1),
        (Sizes("54"), "Vestido midi", 0),
        (Sizes("54"), "Vestido midi P", -1),
        (Sizes("M"), "Vestido plus size", -1),
        (Sizes("M"), "Vestido midi M", 1),
        (Sizes("M", trousers="52"), "Calça plus size", 1),
        (Sizes(trousers="52"), "Camisa plus size", 0),
        (Sizes("38"), "Sandália tamanho 38", 0),
        (Sizes("P"), "Calça p/ trabalho", 0),
    ],
)
def test_how_a_title_suits_their_size(sizes, name, fit):
    assert sizes.fit(listed(name)) == fit
