"""The check on amounts, in both directions: right arithmetic stands, and wrong goes back."""

from dataclasses import dataclass, field
from decimal import Decimal

import pytest
from decisions import decided, earlier, product, showing

from doris_agent.catalog.money import Budget, brl
from doris_agent.memory.facts import Fact
from doris_agent.memory.plan import Listed, Plan
from doris_agent.policy.found import Found
from doris_agent.policy.reply import Reply
from doris_agent.policy.review import review


def on_sale(item_id, name, price):
    return product(item_id, name, Decimal(price), url=f"https://loja.example/{item_id}")


SHIRT = on_sale("p01", "Camisa de linho branca", "249.90")
DEAR_SHIRT = on_sale("p02", "Camisa de linho branca premium", "459")
BLUE_SHIRT = on_sale("p03", "Camisa de algodão azul-clara", "129.90")
TEE = on_sale("p04", "Camiseta branca básica", "59.90")
POLO = on_sale("p05", "Polo azul-marinho", "149")
SKIRT = on_sale("p06", "Saia midi preta", "199")
TROUSERS = on_sale("p07", "Calça de alfaiataria bege", "279")
SANDALS = on_sale("p08", "Sandália rasteira dourada", "119")
VEST = on_sale("p09", "Colete risca de giz", "169")
DRESS = on_sale("p10", "Vestido midi preto", "389")
TRAINERS = on_sale("p11", "Tênis branco de lona", "211")
SHOP = [SHIRT, DEAR_SHIRT, BLUE_SHIRT, TEE, POLO, SKIRT, TROUSERS, SANDALS, VEST, DRESS, TRAINERS]


@dataclass
class Scene:
    """A turn, less its text."""

    said: str
    context: dict = field(default_factory=dict)  # The rest of what `decided` takes.
    reply: dict = field(default_factory=dict)
    found: list = field(default_factory=lambda: SHOP)

    def faults(self, text):
        decision = decided(self.said, **self.context)
        found = Found({item.id: item for item in self.found})
        return review(Reply(**self.reply, text=text), decision, found).faults


def show(*items):
    return {"show": [item.id for item in items]}


def bought(item, quantity=1, paid=None):
    return Fact(
        kind="bought", value="", stance="is", quote="", items=(item,), quantity=quantity, paid=paid
    )


THE_LIST = (Listed(SKIRT, 1, bought=1, paid=SKIRT.price), Listed(TEE, 3), Listed(TROUSERS))
A_TOTAL_OF_900 = Budget(Decimal(900), is_total=True)
PURCHASES = [bought(DRESS), bought(TEE, 3), bought(TROUSERS, paid=Decimal(250))]
DEARER_THEN = SHIRT.model_copy(update={"price": Decimal("289.90")})

SCENES = {
    "one card": Scene("camisa de linho até 300", {"budget": "piece", "amount": 300}, show(SHIRT)),
    "too dear": Scene("camisa de linho até 100", {"budget": "piece", "amount": 100}),
    "a look": Scene(
        "monta um look, tenho 600 pra tudo",
        {"budget": "total", "amount": 600},
        show(SHIRT, SKIRT, SANDALS),
    ),
    "a choice": Scene("camisa com saia ou calça?", reply=show(SHIRT, SKIRT, TROUSERS)),
    "a swap": Scene(
        "e se no lugar dele fosse a camisa de linho branca mais barata, dava quanto tudo?",
        {"conversation": showing(SKIRT, VEST), "plan": Plan(outfit=(SKIRT, VEST))},
    ),
    "two for one": Scene(
        "tira a saia e o colete, põe o vestido",
        {"plan": Plan(outfit=(SKIRT, VEST, SANDALS))},
        {"show": [DRESS.id], "outfit": [DRESS.id, SANDALS.id]},
    ),
    "quantities": Scene("5 camisetas e a polo, quanto dá?"),
    "two of it": Scene("e se eu levar duas?", {"conversation": showing(SHIRT)}, found=[]),
    "two parties": Scene("tenho 2 festas, visto 42, me acha uma camisa", reply=show(SHIRT)),
    "a list": Scene(
        "me passa a lista",
        {"facts": [bought(SKIRT)], "plan": Plan(listed=THE_LIST, budget=A_TOTAL_OF_900)},
    ),
    "a list changed": Scene(
        "põe a polo, e deixa só 2 camisetas",
        {"plan": Plan(listed=THE_LIST, budget=A_TOTAL_OF_900)},
        {"list_changes": [{"id": POLO.id, "quantity": 1}, {"id": TEE.id, "quantity": 2}]},
    ),
    "a list and a card": Scene(
        "ela mais as camisas que eu separei dá quanto?",
        {"conversation": showing(TROUSERS), "plan": Plan(listed=(Listed(BLUE_SHIRT, 2),))},
        found=[],
    ),
    "two shirts listed": Scene(
        "o que falta?", {"plan": Plan(listed=(Listed(SHIRT), Listed(BLUE_SHIRT), Listed(SKIRT)))}
    ),
    "another shop": Scene(
        "e se eu levar a saia, a calça e um blazer de 359,90 de outra loja?",
        {"plan": Plan(budget=A_TOTAL_OF_900)},
    ),
    "what is left": Scene(
        "uma saia que caiba no que sobrou",
        {"facts": [bought(DRESS)], "plan": Plan(budget=A_TOTAL_OF_900)},
        show(SKIRT),
    ),
    "spent": Scene("se meu teto é 1200, quanto resta?", {"facts": PURCHASES}, found=[]),
    "a voucher": Scene("tenho um vale de 100, me acha uma camisa", reply=show(SHIRT)),
    "a price fell": Scene(
        "e a camisa?",
        {"other_plans": [earlier(DEARER_THEN, listed=(Listed(DEARER_THEN, 2),))], "resumes": 1},
        show(SHIRT),
    ),
    "worked out": Scene("três peças de duzentão", {"budget": "total", "amount": 600}),
}
RIGHT = {
    "one card": [
        "A camisa de linho branca sai por R$ 249,90, dentro dos seus R$ 300.",
        "Custa R$ 249,90 e ainda sobram R$ 50,10.",
        "Fica em uns R$ 250.",
        "Duas saem por R$ 499,80.",
        "Se levar o par, dá R$ 499,80.",
        "3 dessas dão R$ 749,70.",
        "A premium custa R$ 459,00 e passa R$ 159,00 do seu limite.",
        "Tem outra de R$ 459,00, mas não cabe. São R$ 159,00 a mais do que você quer gastar.",
        "Tem também uma camisa de linho branca por R$ 459,00, acima do seu teto.",
        "Ela é R$ 209,10 mais barata que a premium.",
        "A azul-clara, de algodão, sai por R$ 129,90. A diferença é de R$ 120,00.",
        "Vai bem com a saia preta (R$ 199,00) e a sandália (R$ 119,00).",
        "Com a saia midi, o look fica em R$ 448,90.",
        "Ela, a saia e a sandália dão R$ 567,90.",
    ],
    "too dear": [
        "Até R$ 100 não achei; a mais barata custa R$ 249,90.",
        "A camisa de linho mais em conta sai por R$ 249,90, R$ 149,90 acima do seu limite.",
        "As camisas vão de R$ 129,90 a R$ 459,00.",
    ],
    "a look": [
        "Camisa de linho (R$ 249,90), saia midi (R$ 199,00) e sandália (R$ 119,00): R$ 567,90.",
        "Vai de camisa, saia e sandália. Tudo dá R$ 567,90, e sobram R$ 32,10 dos seus R$ 600.",
        "As três peças somam R$ 567,90.",
        "As duas primeiras dão R$ 448,90.",
        "A camisa e a saia dão R$ 448,90, e com a sandália vai a R$ 567,90.",
        "A primeira com a terceira dá R$ 368,90.",
        "Sem a sandália, fica R$ 448,90.",
        "Trocando a sandália pelo tênis, dá R$ 659,90 e passa R$ 59,90.",
        "Pra usar com tênis branco, a camisa e a saia dão R$ 448,90.",
        "A camisa fica linda sozinha, e a saia com a sandália dá R$ 318,00.",
        "Com a sua calça bege, a camisa e a sandália saem por R$ 368,90.",
        "São R$ 448,90 na camisa e na saia.",
        "O look sai por menos de R$ 570.",
    ],
    "a choice": [
        "A camisa com a saia dá R$ 448,90 e com a calça dá R$ 528,90.",
        "Com a saia fica R$ 448,90. Com a calça, R$ 528,90, ou R$ 80,00 a mais.",
    ],
    "a swap": [
        "Com a camisa de linho branca no lugar do colete, dá R$ 448,90.",
        "Daria R$ 448,90, contra os R$ 368,00 de agora.",
        "A saia com a camisa sai por R$ 448,90, R$ 80,90 a mais.",
    ],
    "two for one": ["Agora dá R$ 508,00. São R$ 21,00 a mais."],
    "quantities": [
        "Dá R$ 448,50.",
        "Cinco camisetas e a polo dão R$ 448,50.",
        "As 5 camisetas saem por R$ 299,50. Com a polo, R$ 448,50.",
        "São 5 x R$ 59,90 = R$ 299,50, mais R$ 149,00 da polo: R$ 448,50 no total.",
        "As camisetas (R$ 59,90 cada) e a polo somam R$ 448,50.",
        "5× camiseta branca: R$ 299,50\nPolo marinho: R$ 149,00\nTotal: R$ 448,50",
        "Com quatro camisetas e a polo, cairia para R$ 388,60.",
    ],
    "two of it": ["Fica R$ 499,80.", "As duas camisas saem por R$ 499,80."],
    "a list": [
        "Saia midi preta, já comprada: R$ 199,00\n"
        "3 camisetas brancas, R$ 59,90 cada, R$ 179,70: https://loja.example/p04\n"
        "Calça de alfaiataria, R$ 279,00: https://loja.example/p07\n"
        "Total: R$ 657,70",
        "Camiseta branca básica (3x): R$ 179,70",
        "Camiseta branca, 3 unidades, R$ 179,70.",
        "Você já pagou R$ 199,00 e faltam R$ 458,70.",
        "Você pagou R$ 199,00 na saia e faltam R$ 458,70, das camisetas e da calça.",
        "Foram R$ 199,00 na saia, faltam R$ 458,70 e depois sobram R$ 242,30.",
        "Faltam as camisetas e a calça, que dão R$ 458,70.",
        "A lista está em R$ 657,70, então sobram R$ 242,30 dos R$ 900.",
        "Sem a calça, a lista cai para R$ 378,70.",
        "Com mais uma camiseta, vai a R$ 717,60.",
        "Se entrar o vestido, a lista vai a R$ 1.046,70 e passa R$ 146,70.",
    ],
    "a list changed": [
        "Pus a polo, de R$ 149,00, e ficaram 2 camisetas (R$ 119,80). A lista dá R$ 746,80.",
        "A lista foi de R$ 657,70 para R$ 746,80, e restam R$ 153,20.",
        "Com a polo e as duas camisetas, o total é R$ 746,80.",
    ],
    "a list and a card": [
        "Dá R$ 538,80.",
        "A calça (R$ 279,00) mais as duas camisas (R$ 259,80) dá R$ 538,80.",
    ],
    "two shirts listed": ["Faltam as duas camisas e a saia, que somam R$ 578,80."],
    "another shop": [
        "Saia (R$ 199,00), calça (R$ 279,00) e blazer (R$ 359,90) dão R$ 837,90, e sobram R$ 62,10."
    ],
    "what is left": ["A saia, de R$ 199,00, cabe nos R$ 511,00 que sobraram e deixa R$ 312,00."],
    "spent": [
        "O vestido sai por R$ 389,00 e as três camisetas, a R$ 59,90 cada, dão R$ 179,70.",
        "Você já gastou R$ 818,70, então restam R$ 381,30 dos R$ 1.200.",
        "Foram R$ 389,00 no vestido, R$ 179,70 nas camisetas e R$ 250,00 na calça.",
        "O vestido e as três camisetas somam R$ 568,70.",
        "O vestido, as camisetas e a calça dão R$ 818,70.",
        "Na calça você economizou R$ 29,00.",
    ],
    "a voucher": [
        "Com o seu vale de R$ 100, ela sai por R$ 149,90.",
        "Ela custa R$ 249,90, então você completa R$ 149,90.",
    ],
    "a price fell": [
        "A camisa baixou de R$ 289,90 para R$ 249,90: R$ 40,00 a menos.",
        "A lista era R$ 579,80 e agora dá R$ 499,80, uma economia de R$ 80,00.",
    ],
    "worked out": ["Fechado, R$ 600,00 no total."],
}
WRONG = {
    "one card": [
        "Sai por R$ 159,00.",
        "A camisa de linho branca fica R$ 159,00.",
        "Sai por R$ 499,80.",
        "A camisa de linho branca está R$ 499,80.",
        "Ela custa R$ 50,10.",
        "Ela custa R$ 300,00.",
        "Ela custa R$ 459,00.",
        "A camisa de linho branca custa R$ 459,00.",
        "A camisa sai por R$ 129,90.",
        "Leva por R$ 199,00.",
        "Sobram R$ 60,10.",
        "Três dessas dão R$ 499,80.",
        "Fica em uns R$ 200.",
    ],
    "too dear": ["A mais barata custa R$ 139,90.", "A camisa de linho branca custa R$ 199,00."],
    "a look": [
        "Tudo dá R$ 448,90.",
        "As três peças somam R$ 448,90.",
        "Vai de camisa, saia e sandália. O total é R$ 368,90.",
        "A camisa, a saia e a sandália dão R$ 448,90.",
        "Camisa (R$ 249,90), saia (R$ 199,00) e sandália (R$ 119,00): R$ 318,00.",
        "A camisa e a saia dão R$ 567,90.",
        "Tudo dá R$ 778,90.",
        "Tudo dá R$ 567,90, e sobram R$ 42,10.",
        "Tudo dá R$ 567,90, e sobram R$ 151,10.",
    ],
    "a swap": ["Daria R$ 458,90."],
    "quantities": [
        "Dá R$ 388,60.",
        "Dá R$ 208,90.",
        "Cinco camisetas e a polo dão R$ 508,40.",
        "Cinco camisetas e a polo dão R$ 299,50.",
        "As 5 camisetas saem por R$ 239,60.",
    ],
    "two of it": ["Fica R$ 749,70."],
    "two parties": ["Sai por R$ 499,80.", "Sai por R$ 207,90."],
    "a list": [
        "A lista dá R$ 378,70.",
        "A lista dá R$ 597,80.",
        "3 camisetas brancas: R$ 119,80",
        "Sobram R$ 342,30.",
        "Você pagou R$ 199,00 na saia e faltam R$ 398,80.",
    ],
    "a list changed": ["A lista dá R$ 806,70.", "A lista dá R$ 895,80."],
    "two shirts listed": ["A camisa de linho e a saia somam R$ 578,80."],
    "another shop": [
        "Saia (R$ 199,00), calça (R$ 279,00) e blazer (R$ 359,90) dão R$ 827,90.",
        "A saia (R$ 199,00), a calça (R$ 279,00) e o colete dão R$ 478,00.",
        "A saia (R$ 199,00) com os seus R$ 900 dá R$ 1.099,00.",
    ],
    "what is left": ["A saia cabe nos R$ 611,00 que sobraram."],
    "spent": ["Você já gastou R$ 847,70.", "Você já gastou R$ 568,70.", "Restam R$ 352,30."],
    "a voucher": ["Ela sai por R$ 139,90 com o vale."],
    "a price fell": ["A camisa baixou R$ 50,00."],
}


def rows(table):
    return [(scene, text) for scene, texts in table.items() for text in texts]


@pytest.mark.parametrize(("scene", "text"), rows(RIGHT))
def test_a_right_amount_stands(scene, text):
    assert SCENES[scene].faults(text) == []


@pytest.mark.parametrize(("scene", "text"), rows(WRONG))
def test_a_wrong_amount_goes_back(scene, text):
    assert [fault.reason for fault in SCENES[scene].faults(text)] == ["amount"]


@pytest.mark.parametrize(
    ("scene", "text", "right"),
    [
        ("one card", "Sai por R$ 159,00.", "= R$ 249,90"),
        ("quantities", "Dá R$ 388,60.", "5× p04 R$ 59,90 + p05 R$ 149,00 = R$ 448,50"),
        ("two of it", "Fica R$ 749,70.", "= R$ 499,80"),
        ("a look", "Tudo dá R$ 448,90.", "= R$ 567,90"),
        ("a look", "Sobram R$ 42,10.", "R$ 32,10 left"),
        ("a look", "A camisa e a saia dão R$ 567,90.", "= R$ 448,90"),
        ("a list", "A lista dá R$ 597,80.", "R$ 657,70, with R$ 458,70 still to pay"),
        ("a list changed", "Sobram R$ 1,00.", "R$ 153,20 left"),
        ("spent", "Você já gastou R$ 847,70.", "spent R$ 818,70"),
    ],
)
def test_the_send_back_gives_the_right_sum(scene, text, right):
    (fault,) = SCENES[scene].faults(text)

    assert right in fault.advice


def a_big_shop():
    pieces = ["Camisa", "Saia", "Calça", "Vestido", "Blusa", "Jaqueta", "Bermuda", "Colete", "Polo"]
    names = [
        f"{piece} de {fabric} {colour}"
        for piece in pieces
        for fabric in ("linho", "seda", "viscose")
        for colour in ("azul", "verde", "bege", "rosa")
    ]
    return [on_sale(f"x{n}", name, f"{50 + 7 * n}.90") for n, name in enumerate(names)]


def test_a_full_list_in_a_big_shop_is_told_whole_and_excuses_few_other_totals():
    shop = a_big_shop()
    plan = Plan(listed=tuple(Listed(item, 1 + n % 3) for n, item in enumerate(shop[:80:2])))
    scene = Scene("me passa a lista com os links", {"plan": plan}, found=shop)
    lines = [f"{e.quantity}× {e.item.name}: {brl(e.cost)} {e.item.url}" for e in plan.listed]
    off_by_a_piece = [plan.list_total - entry.item.price for entry in plan.listed[::8]]

    def faults_with(total):
        return scene.faults("\n".join([*lines, f"Total: {brl(total)}"]))

    assert faults_with(plan.list_total) == []
    assert all(map(faults_with, off_by_a_piece))
