"""The checks on a sentence of Doris's: true ones pass, and false ones do not."""

from dataclasses import replace

import pytest
from decisions import SANDBOX_SHOP, brief_with, situation
from world import SHIRT

from doris_agent.policy.claims import links_in
from doris_agent.policy.decision import decide
from doris_agent.policy.found import Found
from doris_agent.policy.reply import Reply
from doris_agent.policy.review import review

KNOWLEDGE = "Trocas em [nossa página](https://www.ajuda.example/trocas), ou <wa.me/5511999990000>."


def fault_of(text):
    """In a turn that found the whole shop and shows a shirt, for someone who has R$ 500."""
    before = replace(situation("tenho 500"), operators_links=frozenset(links_in(KNOWLEDGE)))
    decision = decide(before, brief_with(budget="piece", amount=500))
    reviewed = review(Reply(show=[SHIRT], text=text), decision, Found(SANDBOX_SHOP))
    return next(iter(reviewed.faults), None)


@pytest.mark.parametrize(
    "text",
    [
        "A camisa de linho branca sai por R$ 269,00 e sobram R$ 231,00 dos seus R$ 500.",
        "Com a camisa, R$ 231,00 ainda ficam no seu bolso.",
        "Ela custa 44% menos.",
        "Três dessas dão R$ 807,00.",
        "Ela custa uns R$ 270.",
        "A alfaiate custa R$ 211 a mais.",
        "A saia preta é outra opção. Ela custa R$ 215,00.",
        "Com a saia preta e a sandália dourada, dá R$ 613,00.",
        "O blazer de linho, que passa do limite, custa 545 reais.",
        "Com 1,60 de altura, dou nota 9: é 100% linho.",
        "O link é https://vitrine.example/s01.",
        "As trocas são em https://www.ajuda.example/trocas.",
        "Veja ajuda.example/trocas, ou fale com a gente (https://wa.me/5511999990000).",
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
        ("Veja https://www.ajuda.example/trocas-gratis.", "link"),
        ("Veja https://www.ajuda.example/trocas?ref=1.", "link"),
        ("Veja https://ajuda.example.net/trocas.", "link"),
        ("Veja ajuda.example.", "link"),
        ("Chama em wa.me/5511999990001.", "link"),
        ("O link é https://vitrine.example/s99.", "link"),
        ('<tool_call>{"name": "search_catalog"}', "machine text"),
        ("search_catalog(query='saia')", "machine text"),
    ],
)
def test_a_false_one_does_not(text, reason):
    assert fault_of(text).reason == reason
