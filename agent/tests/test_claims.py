"""The checks on a sentence of Doris's: true ones pass, and false ones do not."""

import pytest
from decisions import decided
from world import SHIRT

from doris_agent.policy.claims import fault_in
from doris_agent.policy.found import Found
from doris_agent.policy.rack import Rack
from doris_agent.proxy.products import Product
from doris_sandbox.shop import Shop

SHOP = {p.id: Product(search_item_id=p.id, **p.model_dump()).item() for p in Shop.load().catalog}


def fault_of(text):
    """In a turn that found the whole shop and shows a shirt, for someone who has R$ 500."""
    decision = decided("tenho 500", budget="piece", amount=500)
    before, _, sentence = text.rpartition("|")
    return fault_in(sentence, before, [SHOP[SHIRT]], decision, Rack(decision.after, Found(SHOP)))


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
    assert fault_of(text) is None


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
    assert fault_of(text).reason == reason
