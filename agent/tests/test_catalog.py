"""What a product is, what a limit keeps out, and what a sentence may say."""

import pytest

from doris_agent.catalog.dress_codes import DRESS_CODES
from doris_agent.catalog.money import numbers_in
from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.vocabulary import SPELLINGS
from doris_agent.memory.facts import Fact
from doris_agent.memory.in_force import limits_in_force
from doris_agent.memory.plan import Plan
from doris_agent.proxy.products import Product

PADDING = " ".join(["Feita com cuidado, para durar muitos anos."] * 30)


def product(name, description=""):
    return Product(search_item_id="x", name=name, description=description, price=100).item()


@pytest.mark.parametrize(
    ("name", "description", "found"),
    [
        ("Blazer preto", "Com botões dourados.", ["blazer", "preto"]),
        ("Vestido sem alça amarelo", "", ["vestido", "amarelo"]),
        ("Camisa com botões amarela", "", ["camisa", "amarelo"]),
        ("Camisa", "Com botões na frente, em tom amarelo.", ["camisa", "amarelo"]),
        ("Camisa", "Zíper prateado e forro de cetim.", ["camisa"]),
        ("Blusa Solar", "Viscose amarela.", ["blusa", "viscose", "amarelo"]),
        ("Camisa branca", "Também em amarelo.", ["camisa", "branco"]),
        ("Vestido", "Liso, sem estampa. Combina com rosa.", ["vestido"]),
        (
            "Camisa Lisa",
            f"{PADDING}\nAcabamento em costura dupla\nCor: Branco",
            ["camisa", "branco"],
        ),
    ],
)
def test_the_name_decides_and_the_whole_description_speaks_where_it_is_silent(
    name, description, found
):
    assert [term.name for term in traits(product(name, description)).terms] == found


@pytest.mark.parametrize(
    ("name", "description", "cut"),
    [
        ("Calça jeans slim masculina", "", "masculino"),
        ("BLUSA FEMININA", "Modelagem unissex.", "feminino"),
        ("Boné masculino e feminino", "", "unissex"),
        ("Camisa", f"{' '.join([PADDING] * 9)} Modelagem feminino.", "feminino"),
        ("Camisa", "Um toque feminino.", "unissex"),
    ],
)
def test_the_cut(name, description, cut):
    assert product(name, description).cut == cut


@pytest.mark.parametrize(
    ("tastes", "name", "is_out"),
    [
        ("-amarelo", "Saia mostarda", True),
        ("-mostarda", "Saia amarela", False),
        ("-amarelo +mostarda", "Saia mostarda", False),
        ("+mostarda -amarelo", "Saia mostarda", True),
        ("-vestido_curto", "Vestido curto", True),
        ("-vestido_curto", "Vestido longo", False),
        ("-vestido_curto", "Saia curta", False),
        ("-calça_justa", "Calças justas", True),
        ("-calça_justa", "Calça ampla", False),
        ("-vestido_sem_alça", "Vestido de alça", False),
        ("-vestido_sem_alça", "Vestido sem alças", True),
        ("-jaqueta_com_zíper", "Jaqueta", False),
        ("-zíper", "Jaqueta com zíper", True),
        ("-botões_dourados", "Sandália dourada", False),
        ("-neon", "Top Neon", True),
        ("-roupa", "Saia", False),
        ("-estampa_de_flor", "Vestido floral", True),
        ("-estampa_de_flor", "Vestido listrado", False),
        ("-couro", "Jaqueta de couro sintético", False),
    ],
)
def test_a_dislike(tastes, name, is_out):
    stances = {"-": "dislike", "+": "like"}
    facts = [
        Fact(kind="taste", value=t[1:].replace("_", " "), stance=stances[t[0]], quote="")
        for t in tastes.split()
    ]

    assert bool(limits_in_force(facts, Plan(), None).refusal(product(name))) == is_out


@pytest.mark.parametrize(
    "text", ["R$1.200,00", "1200", "1 200,00", "1,2k", "mil e duzentos", "1200.00", "1.200"]
)
def test_ways_to_write_an_amount(text):
    assert numbers_in(f"até {text} reais") == [1200]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("até mil, trezentos e cinquenta reais", [1350]),
        ("Dois mil, quinhentos e dez", [2510]),
        ("2 mil, cento e vinte reais", [2120]),
        ("2 mil e quinhentos", [2500]),
        ("mil trezentos e cinquenta", [1350]),
        ("até mil, cinco peças", [1000, 5]),
    ],
)
def test_a_thousand_and_what_follows_it(text, amounts):
    assert numbers_in(text) == amounts


def test_every_occasion_has_a_dress_code_in_the_vocabularys_words():
    codes = DRESS_CODES["occasions"]
    listed = [
        text for code in codes.values() for text in (*code.get("favoured", ()), *code["unsuitable"])
    ]

    assert set(codes) == {term.name for term in SPELLINGS if term.kind == "occasion"}
    assert [text for text in listed if named_by(text).words] == []
