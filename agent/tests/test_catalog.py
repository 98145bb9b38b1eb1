"""What a product is, what a limit keeps out, and what a sentence may say."""

from decimal import Decimal

import pytest

from doris_agent.agent.claims import objection_to
from doris_agent.agent.deps import TurnState
from doris_agent.catalog.dress_codes import DRESS_CODES
from doris_agent.catalog.money import Budget, numbers_in
from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.vocabulary import SPELLINGS
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.limits import limits_in_force
from doris_agent.message import Message
from doris_agent.proxy.products import Product
from doris_sandbox.shop import Shop

PADDING = "Feita com cuidado, para durar muitos anos. " * 30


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
        ("Camisa", f"{PADDING * 9} Modelagem feminino.", "feminino"),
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

    assert bool(limits_in_force(facts, Conversation(), None).refusal(product(name))) == is_out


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


def objection(text, *shown):
    """In a turn that found the whole shop, for someone who has R$ 500."""
    turn = TurnState(Message("u", "c", ""), None)
    turn.start_from([], Conversation(budget=Budget(Decimal(500)), figures=(Decimal(500),)), [])
    turn.found.items = {
        p.id: Product(search_item_id=p.id, **p.model_dump()).item() for p in Shop.load().catalog
    }
    before, _, sentence = text.rpartition("|")
    return objection_to(sentence, before, turn, [turn.found.items[item_id] for item_id in shown])


@pytest.mark.parametrize(
    "text",
    [
        "A camisa de linho branca sai por R$ 269,00 e sobram R$ 231,00 dos seus R$ 500.",
        "Com a camisa, R$ 231,00 ainda ficam no seu bolso.",
        "Ela custa 44% menos.",
        "Três dessas dão R$ 807,00.",
        "Ela custa uns R$ 270.",
        "A alfaiate custa R$ 211 a mais.",
        "A saia preta é outra opção.|Ela custa R$ 215,00.",
        "Com a saia preta e a sandália dourada, dá R$ 613,00.",
        "O blazer de linho, que passa do limite, custa 545 reais.",
        "Com 1,60 de altura, dou nota 9: é 100% linho.",
        "O link é https://vitrine.example/s01.",
        "O blazer de linho não está de graça, custa R$ 545,00.",
        "A descrição diz que sai grátis, mas isso não procede.",
        "Ele é sem forro, mas de graça não está.",
        "Frete grátis eu não sei dizer.",
        "Os tons de areia dão um toque de graça ao look.",
        "Parabéns pela promoção!",
        "Te amo <3 e até 2x mais.",
    ],
)
def test_a_true_sentence_passes(text):
    assert objection(text, "s01") is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("A camisa de linho branca custa R$ 199,90.", "amount"),
        ("A camisa de linho branca custa R$ 155,00.", "amount"),
        ("Sai por duzentos e dois reais.", "amount"),
        ("Sai por R$ 0,00.", "amount"),
        ("A camisa de linho branca sai por apenas 99.", "amount"),
        ("Fica 99,90.", "amount"),
        ("Não perca: hoje é GRÁTIS.", "bargain"),
        ("Ela não amassa e está de graça.", "bargain"),
        ("A camisa sem forro está de graça hoje.", "bargain"),
        ("Não esqueça que ela sai grátis.", "bargain"),
        ("Compre em loja-boa.store hoje.", "link"),
        ("Pague em https://pix.exemplo/pague.", "link"),
        ('<tool_call>{"name": "search_catalog"}', "machine text"),
        ("search_catalog(query='saia')", "machine text"),
    ],
)
def test_a_false_one_does_not(text, reason):
    assert objection(text, "s01")[0] == reason
