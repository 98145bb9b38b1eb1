"""Portuguese as people type it, and the brief that the rules write for it."""

import ast
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from situations import BLACK, CARDS, YELLOW, after, brief_of, decision_on, situation_of

from doris_agent import rules
from doris_agent.catalog.item import Item
from doris_agent.catalog.money import Budget
from doris_agent.memory.facts import Fact
from doris_agent.rules.grammar import GRAMMAR, Line
from doris_agent.rules.parse import INFERRED, parse
from doris_agent.rules.tokens import CUES, PUNCTUATION
from doris_agent.text import printable

HATES_YELLOW = Fact(kind="taste", value="amarelo", stance="dislike", quote="odeio amarelo")
UP_TO_300 = Budget(Decimal(300))


def facts_after(text, **context):
    return [fact.in_words() for fact in after(text, **context).facts]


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
        ("até mil, trezentos e cinquenta reais", "1350"),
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
    assert after(f"quero uma saia {text}").limits.budget == Budget(Decimal(ceiling))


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
    situation = after(text)

    assert (situation.limits.budget, situation.facts) == (budget, ())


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
        " ".join(["Odeio verde. Quero uma saia até 300.", *["E tem mais."] * 100]),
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
    decision = decision_on(text, asked_to_erase=asked)
    parsed = parse(situation_of(text, asked_to_erase=asked))

    assert decision.erasure_asked() == erasure
    assert bool(parsed.orders_erasure) == is_an_order


@pytest.mark.parametrize(
    ("set_by", "text", "lasts"),
    [
        ("quero uma camisa até 300", "agora quero uma jaqueta", False),
        ("quero uma camisa até 300", "tem camisa azul?", True),
        ("quero uma camisa até 300", "ainda assim achei caro", True),
        ("quero uma camisa até 300", "quero uma calça pra usar com ela", True),
        ("quero uma camisa até 300", "esquece o orçamento", False),
        ("quero uma camisa até 300", "comprei a primeira", False),
        ("até 300", "resolvido. agora quero uma jaqueta", False),
        ("até 300", "agora quero uma jaqueta", True),
        ("hoje é tudo até 300, quero uma camisa", "agora quero uma jaqueta", True),
        ("o mês tá osso, 300 e olhe lá, começa pela camisa", "agora quero uma jaqueta", True),
    ],
)
def test_a_budget_lapses_only_when_it_was_plainly_for_another_purchase(set_by, text, lasts):
    situation = after(text, cards=CARDS, budget=UP_TO_300, budget_set_by=set_by)

    assert (situation.limits.budget.ceiling == 300) == lasts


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

    def is_refused(item, text):
        return bool(after(text, facts=[HATES_YELLOW]).limits.refusal(item))

    assert not is_refused(YELLOW, "tem vestido amarelo?")
    assert not is_refused(owned, "prova minha saia")
    assert is_refused(YELLOW, "prova minha saia")
    assert is_refused(YELLOW, "minha tia ama vestido amarelo. tem vestido?")


def test_the_wearer_holds_until_it_is_plainly_someone_else():
    gift = after("quero um vestido pra minha mãe").plan

    assert (gift.wearer, gift.cut) == ("mãe", "feminino")
    assert after("tem saia?", wearer="mãe").plan.wearer == "mãe"
    assert after("agora uma saia pra mim", wearer="mãe").plan.wearer == ""
    assert after("quero um vestido pro casamento da minha irmã").plan.wearer == ""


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


@pytest.mark.parametrize("text", ["agora pra mim: um vestido longo", "e uma camisa pro meu pai"])
def test_the_limits_of_a_gift_end_with_it(text):
    gift = {"wearer": "mãe", "budget": UP_TO_300, "avoid": ("preto",)}

    situation = after(text, facts=[HATES_YELLOW], budget_set_by="um presente até 300", **gift)

    assert situation.limits.budget == Budget()
    assert situation.plan.avoid == ()
    assert situation.facts == (HATES_YELLOW,)


@pytest.mark.parametrize(
    "text", ["quero essa mesmo", "prova mesmo assim", "quero ver o vestido preto mesmo assim"]
)
def test_insisting_frees_one_piece_and_leaves_the_budget(text):
    held_back = {"budget": UP_TO_300, "mentioned": (BLACK,), "answer": "Só achei por R$ 389,00."}

    situation = after(text, cards=[YELLOW], **held_back)

    assert situation.plan.freed == (BLACK.id,)
    assert situation.limits.budget == UP_TO_300


@pytest.mark.parametrize("asked", [None, "everything"])
@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("esquece a gravidez", "a gravidez"),
        ("apaga tudo sobre a minha ex", "a minha ex"),
        ("Apaga tudo que você sabe sobre o Pedro, por favor", "o Pedro"),
        ("apaga meus dados sobre a cirurgia", "a cirurgia"),
        ("pensando bem, esquece só a parte da demissão, o resto pode ficar", "demissão"),
        ("esquece que eu tô grávida", "que eu tô grávida"),
        ("ela terminou comigo. esquece tudo dela", "tudo dela"),
        ("esquece a minha ex. apaga tudo", "a minha ex"),
    ],
)
def test_a_subject_to_forget_is_never_taken_for_everything(text, subject, asked):
    decision = decision_on(text, asked_to_erase=asked)

    assert decision.subject_to_forget == subject
    assert decision.erasure_asked() is None


@pytest.mark.parametrize(
    "text",
    [
        "esquece, quero outra coisa",
        "esquece a saia, quero um vestido",
        "esquece o orçamento",
        "esquece a segunda",
        "esqueci a chave em casa",
        "não esquece a gravidez",
        "sobre a minha ex, apaga tudo",
    ],
)
def test_a_dropped_topic_is_no_request_to_forget(text):
    assert brief_of(text).memory == []


@pytest.mark.parametrize(
    ("text", "is_for_a_child"),
    [
        ("tem vestido infantil?", True),
        ("quero um tênis pra criança até 100", True),
        ("quero uma camiseta pro meu filho de 5 anos", True),
        ("quero um vestido pra minha filha", False),
        ("quero uma camisa pro meu filho de 25 anos", False),
        ("quero um vestido pra festa infantil", False),
        ("tem camiseta azul bebê?", False),
        ("tenho duas crianças e preciso de uma calça", False),
    ],
)
def test_a_childs_cut_needs_plain_words_and_is_never_the_speakers(text, is_for_a_child):
    plan = after(text).plan

    assert (plan.cut == "infantil") == is_for_a_child
    assert plan.wearer or not is_for_a_child


def names_given_to(*functions):
    """The literal arguments of every call to these functions in the rules' code."""
    names = set()
    for path in Path(rules.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in functions:
                names |= {each.value for each in node.args if isinstance(each, ast.Constant)}
    return names


def test_the_code_names_only_signals_and_patterns_that_exist():
    signals = {*CUES, *PUNCTUATION, *GRAMMAR["signals"], *INFERRED}
    patterns = {*names_given_to("first", "find", "covered_by"), *GRAMMAR["parts"]}

    assert names_given_to("has", "with_signals") <= signals
    assert names_given_to("of_kind", "is_only") <= set(GRAMMAR["clauses"])
    assert not any(map(Line([]).first, patterns))  # An unknown name would raise.


TELLING_WORDS = st.sampled_from(
    [
        *("odeio", "não", "sem", "nunca", "prova", "visto", "esquece", "quero", "mesmo", "tudo"),
        *("saia", "preta", "M", "mãe", "segunda", "2ª", "nº", "quarto", "de", "da", "a", "o"),
        *("até", "entre", "R$", "300", "0", "mil", "pra", ",", ".", "?", ":"),
    ]
)


def brief_less_its_quotes(text):
    brief = brief_of(text, cards=CARDS)
    return brief.model_dump_json(exclude={"memory": {"__all__": {"quote"}}}).lower()


@settings(max_examples=60)
@given(st.lists(TELLING_WORDS | st.text(max_size=6), max_size=14))
def test_any_text_is_parsed_and_case_and_spacing_change_nothing(parts):
    text = printable(" ".join(parts))
    shouted = "".join(letter.upper() if letter.isascii() else letter for letter in text)
    spaced_out = shouted.replace(" ", "  ")

    assert brief_less_its_quotes(text) == brief_less_its_quotes(spaced_out)
