"""Portuguese as people type it, and what the rules make of it."""

import ast
import re
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doris_agent import rules
from doris_agent.catalog.item import Card, Item
from doris_agent.catalog.money import Budget
from doris_agent.catalog.searching import Search
from doris_agent.catalog.wording import describe
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.past import PastTurn
from doris_agent.message import Message
from doris_agent.policy.decision import decide
from doris_agent.policy.situation import Situation
from doris_agent.rules.brief import brief_by_rules
from doris_agent.rules.grammar import CUES, GRAMMAR, PUNCTUATION, Line
from doris_agent.rules.guess import guess_for
from doris_agent.rules.reading import INFERRED, read
from doris_agent.text import printable

WEDNESDAY = datetime(2026, 3, 25, 15, tzinfo=UTC)
PRICES = {
    "Vestido midi amarelo": 299,
    "Vestido preto minimalista": 389,
    "Macacão preto": 349,
    "Vestido verde": 259,
}
YELLOW, BLACK, JUMPSUIT, GREEN = CARDS = [
    Item(id=name, kind="product", name=name, price=Decimal(price)) for name, price in PRICES.items()
]
HATES_YELLOW = Fact(kind="taste", value="amarelo", stance="dislike", quote="odeio amarelo")


def turn_of(text, facts=(), cards=(), said="", answer="", **state):
    past = PastTurn(
        id=1,
        at=WEDNESDAY,
        message=said,
        answer=answer,
        cards=tuple(Card(item=card) for card in cards),
    )
    return Situation(
        Message("u", "c", text, at=WEDNESDAY),
        facts=tuple(facts),
        conversation=Conversation(**state).after_showing(cards),
        past=(past,) if said or answer or cards else (),
    )


def brief_of(text, **context):
    turn = turn_of(text, **context)
    return brief_by_rules(turn, read(turn))


def guess_of(text, **context):
    turn = turn_of(text, **context)
    return guess_for(turn, read(turn))


def bound(text, **context):
    """The turn once its brief has been applied."""
    turn = turn_of(text, **context)
    decision = decide(turn, brief_by_rules(turn, read(turn)))
    assert decision.revision.troubles == set()
    return decision.after


def facts_after(text, **context):
    return [fact.in_words() for fact in bound(text, **context).facts]


@pytest.mark.parametrize(
    ("text", "ceiling"),
    [
        ("até R$300", "300"),
        ("ATE r$ 300,00", "300"),
        ("até\u00a0R$\u00a0300", "300"),
        (", tenho 300 conto", "300"),
        ("no máximo trezentos", "300"),
        ("ate duzentos e cinquenta reais", "250"),
        ("ate tres mil", "3000"),
        ("até mil e duzentos", "1200"),
        ("até 1 200,00?", "1200"),
        ("até 1,2k", "1200"),
        ("menos de 299.90", "299.90"),
        ("300 pila no max", "300"),
        ("até 45 reais", "45"),
        ("mas acima de 300 é caro", "300"),
        ("mas mais de 300 eu não pago", "300"),
        ("que não passe de 300", "300"),
        ("tamanho 42 até 300", "300"),
        ("soltinha pra trabalhar, uns 200 reais", "200"),
    ],
)
def test_a_ceiling_is_read_however_it_is_written(text, ceiling):
    assert bound(f"quero uma saia {text}").limits.budget == Budget(Decimal(ceiling))


@pytest.mark.parametrize(
    ("text", "budget"),
    [
        ("saia entre 200 e 300", Budget(300, 200)),
        ("saia de R$ 200 a R$ 300", Budget(300, 200)),
        ("saia 200-300 reais", Budget(300, 200)),
        ("tem saia a partir de 200?", Budget(floor=200)),
        ("monta um look pra praia, 400 no total", Budget(400, is_total=True)),
        ("nunca sei o que vestir, tenho até 150", Budget(150)),
    ],
)
def test_a_budget_for_this_purchase_is_not_remembered(text, budget):
    turn = bound(text)

    assert (turn.limits.budget, turn.facts) == (budget, ())


@pytest.mark.parametrize(
    "text",
    [
        "Tenho 45 e quero um vestido",
        "tenho 165 e quero um vestido longo",
        "tem calça até o 46?",
        "calça entre 40 e 42",
        "quero uma calça cintura até 80",
        "peso uns 70",
        "uns 80 amigos",
        "vai muita gente, no máximo 100",
        "frete de 30 reais",
        "meu aluguel subiu 150 reais",
        "ela custa 300 reais?",
        "chega até dia 25?",
        "em até 10x de 50 reais",
        "tenho uma camisa de 100 reais, quero uma calça",
        "quero camisa até 200 e calça até 250",
        "te amo",
        "amo ser negra",
        "meu cabelo é liso",
        "tamanho P não me serve",
        "uso 38",
        "minha irmã vive repetindo: odeio verde",
        "odeio verde, disse ela",
        "odeio chocolate",
        "amo rock",
        "amo a Rosa",
        "odeio a saia",
        "amo azul, o time",
        "até 2026",
        "liga no 883-4600",
        "odeio rosa?",
        "odeio preto, só que não",
        "adoro amarelo 🙄",
        "amo verde, mas só nos outros",
        "odeio amarelo e verde juntos",
        "gosto da camisa azul",
        "quero algo sem chocolate",
        "não vivo sem preto, mostra um vestido",
        "Meu marido quer sair pra jantar, o que eu visto?",
        "Deixa pra lá, esquece tudo",
        "Esquece tudo que você mostrou",
        "Limpa tudo da tela",
        "não apaga tudo",
        "pensando bem apaga a primeira, exagerei",
        "Odeio verde. Quero uma saia até 300. " + "E tem mais. " * 100,
    ],
    ids=lambda text: text[:50],
)
def test_what_is_not_plainly_a_fact_or_a_limit_sets_nothing(text):
    brief = brief_of(text).model_dump(exclude_defaults=True, exclude={"wants_try_on"})

    assert brief == {"budget": "same"}


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (
            "Odeio amarelo, visto M e curto estilo minimalista.",
            "evita amarelo; veste M; gosta de estilo minimalista",
        ),
        ("não gosto de rosa, lilás nem de lã", "evita rosa; evita lilás; evita lã"),
        ("odeio a cor chocolate", "evita chocolate"),
        ("amarelo eu não uso", "evita amarelo"),
        ("detesto vestido curto, me aperta", "evita vestido curto"),
        ("minha cor favorita é verde 💚", "gosta de verde"),
        ("uso 38 no pé", "calça sapato 38"),
        ("meu tamanho é gg e uso 44 de calça", "veste GG; veste 44 em calças"),
        ("nunca me mostra peça acima de 300", "gasta até R$ 300,00 por peça"),
        ("nunca gasto mais de R$ 1.299,90 numa peça", "gasta até R$ 1.299,90 por peça"),
        ("nunca prova nada sem eu pedir", "try-on só quando pedir"),
    ],
)
def test_a_plain_fact_is_remembered(text, facts):
    assert "; ".join(facts_after(text)) == facts


@pytest.mark.parametrize(
    "text", ["não odeio mais amarelo", "esquece que eu odeio amarelo", "esquece isso"]
)
def test_a_fact_can_be_taken_back(text):
    assert facts_after(text, facts=[HATES_YELLOW], said="odeio amarelo") == []


def test_a_purchase_is_remembered_only_when_the_card_is_certain():
    assert facts_after("comprei a quarta", cards=CARDS) == ["comprou vestido verde"]
    assert facts_after("comprei essa", cards=CARDS) == []


@pytest.mark.parametrize(
    ("text", "asked", "erasure", "is_an_order"),
    [
        ("apaga tudo que você sabe sobre mim", None, "everything", True),
        ("Por favor, exclua meus dados.", None, "everything", True),
        ("pode apagar meus dados?", None, "everything", False),
        ("apaga meus dados se eu sumir por um ano", None, None, False),
        ("apaga tudo", None, "everything", False),
        ("apaga essa conversa", None, "conversation", False),
        ("sim", "conversation", "conversation", False),
        ("Sim, pode apagar", "everything", "everything", False),
        ("sim", None, None, False),
        ("sim?", "everything", None, False),
        ("sim, mas só o tamanho", "everything", None, False),
        ("apaga tudo não", "everything", None, False),
        ("apaga tudo, menos meu tamanho", "everything", None, False),
        ("ok, obrigada", "everything", None, False),
    ],
)
def test_erasing_takes_a_plain_order_or_a_plain_yes(text, asked, erasure, is_an_order):
    turn = turn_of(text, asked_to_erase=asked)
    reading = read(turn)

    assert decide(turn, brief_by_rules(turn, reading)).erasure_asked() == erasure
    assert bool(reading.orders_erasure) == is_an_order


@pytest.mark.parametrize(
    ("set_by", "text", "lasts"),
    [
        ("quero uma camisa até 300", "agora quero uma jaqueta", False),
        ("quero uma camisa até 300", "tem camisa azul?", True),
        ("quero uma camisa até 300", "ainda assim achei caro", True),
        ("quero uma camisa até 300", "quero uma calça pra usar com ela", True),
        ("quero uma camisa até 300", "esquece o orçamento", False),
        ("até 300", "agora quero uma jaqueta", True),
        ("hoje é tudo até 300, quero uma camisa", "agora quero uma jaqueta", True),
        ("o mês tá osso, 300 e olhe lá, começa pela camisa", "agora quero uma jaqueta", True),
    ],
)
def test_a_budget_lapses_only_when_it_was_plainly_for_another_purchase(set_by, text, lasts):
    turn = bound(text, budget=Budget(Decimal(300)), budget_set_by=set_by)

    assert (turn.limits.budget.ceiling == 300) == lasts


@pytest.mark.parametrize(
    ("text", "avoid"),
    [
        ("quero um vestido que não seja estampado nem amarelo", ["estampado", "amarelo"]),
        ("tem vestido sem alça amarelo?", ["alça"]),
        ("quero uma camisa lisa", ["estampado"]),
        ("não quero nada de linho", ["linho"]),
        ("tem vestido pra minha mãe? ela odeia preto", ["preto"]),
    ],
)
def test_what_a_request_rules_out(text, avoid):
    assert brief_of(text).avoid == avoid


def test_a_dislike_gives_way_only_to_what_is_asked_for_by_name():
    owned = Item(id="w", kind="owned", name="saia amarela")

    assert not bound("tem vestido amarelo?", facts=[HATES_YELLOW]).limits.refusal(YELLOW)
    assert not bound("prova minha saia", facts=[HATES_YELLOW]).limits.refusal(owned)
    assert bound("prova minha saia", facts=[HATES_YELLOW]).limits.refusal(YELLOW)
    assert bound(
        "minha tia ama vestido amarelo. tem vestido?", facts=[HATES_YELLOW]
    ).limits.refusal(YELLOW)


def test_the_wearer_holds_until_it_is_plainly_someone_else():
    gift = bound("quero um vestido pra minha mãe").conversation

    assert (gift.wearer, gift.cut) == ("mãe", "feminino")
    assert bound("tem saia?", wearer="mãe").conversation.wearer == "mãe"
    assert bound("agora uma saia pra mim", wearer="mãe").conversation.wearer == ""
    assert bound("quero um vestido pro casamento da minha irmã").conversation.wearer == ""


@pytest.mark.parametrize(
    ("text", "wants", "allowed"),
    [
        ("me acha uma saia", True, 1),
        ("festa hoje, o que devo vestir?", True, 1),
        ("Não resisto e quero provar a jaqueta de couro", True, 1),
        ("não prova a azul, prova a branca", True, 1),
        ("Prova o preto minimalista e o macacão", True, 2),
        ("tem saia?", False, 1),
        ("quero uma saia pra minha irmã", False, 1),
        ("quero saber quanto custa a saia", False, 1),
        ("acha uma saia, mas nao precisa provar", False, 0),
        ("acha um vestido, dispenso o try-on", False, 0),
        ("não quero ver o vestido em mim", False, 0),
        ("só me mostra as saias", False, 0),
    ],
)
def test_whether_a_try_on_is_wanted_and_how_many(text, wants, allowed):
    brief = brief_of(text)

    assert (brief.wants_try_on, brief.try_ons) == (wants, allowed)


def test_under_a_try_on_rule_only_asking_counts():
    assert not guess_of("me acha uma saia", try_on_only_when_asked=True).expects_try_on
    assert guess_of("prova a saia", try_on_only_when_asked=True).expects_try_on


@pytest.mark.parametrize(
    ("text", "wishes"),
    [
        ("CAMISA   DE LINHO BRANCA", ["camisa de linho branca"]),
        ("quero uma camiza, amarella", ["camisa amarela"]),
        ("tem vestdo vermelho?", ["vestido vermelho"]),
        ("prova a calça chino cáqui", ["calça chino cáqui"]),
        ("tenis branco e um biquini", ["tênis branco", "biquíni"]),
        ("tem vestido sem estampa?", ["vestido"]),
        ("minha irmã ama saia amarela. me acha um vestido", ["vestido"]),
        ("sou a Renata e quero te pedir uma coisa", []),
    ],
)
def test_the_garments_that_a_message_asks_for(text, wishes):
    assert [describe(wish.traits) for wish in read(turn_of(text)).wishes] == wishes


@pytest.mark.parametrize(
    ("text", "pointed"),
    [
        ("prova a 2", [BLACK]),
        ("prova a quarta", [GREEN]),
        ("prova o último", [GREEN]),
        ("prova a de 259", [GREEN]),
        ("prova o vestido de R$ 389,00", [BLACK]),
        ("prova o mais barato", [GREEN]),
        ("prova o preto minimalista e o macacão", [BLACK, JUMPSUIT]),
        ("prova o terceiro vestido", [GREEN]),
        ("quanto custa?", [YELLOW]),
        ("sim, amei", [YELLOW]),
        ("prova a sétima", []),
        ("prova a de 777", []),
        ("quanto custa o dólar?", []),
        ("a segunda guerra acabou quando?", []),
        ("ok, vou pensar", []),
        ("manda a nota fiscal", []),
    ],
)
def test_the_card_that_a_message_points_at(text, pointed):
    assert (
        list(guess_of(text, cards=CARDS, answer="Achei estes. Quer provar o primeiro?").pointed)
        == pointed
    )


def test_a_follow_up_searches_for_what_came_before_even_if_only_a_model_understood_it():
    assert guess_of("e em preto?", said="quero um vestido midi branco").searches == (
        Search("vestido midi preto"),
    )
    assert guess_of(
        "e em preto?", said="aquilo de uma peça só, sabe?", cards=[JUMPSUIT]
    ).searches == (Search("macacão preto"),)


@pytest.mark.parametrize(
    ("when", "first", "last"),
    [("ontem", 24, 24), ("anteontem", 23, 23), ("semana passada", 16, 22), ("no dia 22", 22, 22)],
)
def test_days_are_counted_from_the_message(when, first, last):
    assert guess_of(f"o que eu provei {when}?").days == (date(2026, 3, first), date(2026, 3, last))


def test_a_look_is_meant_by_its_garment_or_its_place():
    looks = [
        Item(id=name, kind="look", name=name)
        for name in ("Blazer bege", "Vestido de poá", "Saia verde")
    ]

    def meant(text):
        turn = turn_of(text)
        return guess_for(turn, read(turn)).looks_meant(looks)

    assert meant("avalia meu look da saia") == looks[2:]
    assert meant("e o penúltimo look?") == looks[1:2]
    assert meant("avalia meu último look") == []


def test_the_code_names_only_signals_and_patterns_that_exist():
    sources = [path.read_text("utf-8") for path in Path(rules.__file__).parent.glob("*.py")]
    calls = [
        node
        for source in sources
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call)
    ]

    def names_given_to(*functions):
        chosen = [call for call in calls if ast.unparse(call.func).rpartition(".")[2] in functions]
        return {
            argument.value
            for call in chosen
            for argument in call.args
            if isinstance(argument, ast.Constant)
        }

    assert names_given_to("has", "cued") <= {*CUES, *PUNCTUATION, *GRAMMAR["signals"], *INFERRED}
    assert names_given_to("of_kind", "is_only") <= set(GRAMMAR["clauses"])
    assert not any(
        Line([]).first(name) for name in {*names_given_to("first", "find"), *GRAMMAR["parts"]}
    )


WORDS = "odeio não sem saia preta até R$ 300 0 , . ? : de a o prova visto M mãe pra entre mil segunda 2ª quarto nunca"


@settings(max_examples=60)
@given(st.lists(st.sampled_from(re.findall(r"\S+", WORDS)) | st.text(max_size=6), max_size=14))
def test_any_text_is_read_and_case_and_spacing_change_nothing(parts):
    text = printable(" ".join(parts))
    shouted = "".join(letter.upper() if letter.isascii() else letter for letter in text).replace(
        " ", "  "
    )
    briefs = [
        brief_of(each, cards=CARDS).model_dump_json(exclude={"memory": {"__all__": {"quote"}}})
        for each in (text, shouted)
    ]

    assert briefs[0].lower() == briefs[1].lower()
