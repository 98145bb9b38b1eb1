"""Portuguese as people type it."""

import ast
import re
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import doris_agent
from doris_agent.domain.item import Item
from doris_agent.domain.reading import Budget
from doris_agent.domain.text import fold, printable
from doris_agent.language.dress_codes import search_words
from doris_agent.language.reader import INFERRED_CUES, read
from doris_agent.language.traits import traits
from doris_agent.language.vocabulary import CUE_NAMES, SPELLINGS, load, sound
from doris_agent.language.wording import describe


@pytest.mark.parametrize(
    ("text", "ceiling"),
    [
        ("até R$300", "300"),
        ("ATE r$ 300,00", "300"),
        ("tenho 300 conto", "300"),
        ("no máximo trezentos", "300"),
        ("ate duzentos e cinquenta reais", "250"),
        ("até mil e duzentos", "1200"),
        ("até R$ 1.200,00", "1200"),
        ("até 1,2k", "1200"),
        ("menos de 299.90", "299.90"),
        ("300 pila no max", "300"),
        ("mas acima de 300 é caro", "300"),
        ("mas mais de 300 eu não pago", "300"),
        ("40 ou 42 até 300", "300"),
        ("que não passe de 300", "300"),
        ("tamanho 42 até 300", "300"),
        ("até\u00a0R$\u00a0300", "300"),
    ],
)
def test_a_ceiling(text, ceiling):
    assert read(f"quero uma saia {text}").budget == Budget(Decimal(ceiling))


@pytest.mark.parametrize("text", ["entre 200 e 300", "de R$ 200 a R$ 300", "200-300 reais"])
def test_a_range(text):
    assert read(f"saia {text}").budget == Budget(Decimal(300), Decimal(200))


@pytest.mark.parametrize(
    "text",
    [
        "ela custa 300 reais?",
        "paguei 600 reais nela",
        "tenho 400 mas 150 vão pro sapato",
        "chega até dia 25?",
        "nada abaixo de 300",
        "calça entre 40 e 42",
        "tenho uma camisa de 100 reais, quero uma calça",
        "em até 10x de 50 reais",
    ],
)
def test_an_unclear_amount_is_left_to_the_model(text):
    assert read(text).budget is None


@pytest.mark.parametrize(
    ("text", "wishes"),
    [
        ("CAMISA   DE LINHO BRANCA", ["camisa de linho branca"]),
        ("quero uma camiza amarella", ["camisa amarela"]),
        ("tem jaquetinha jeans?", ["jaqueta jeans"]),
        ("vestdo vermelho", ["vestido vermelho"]),
        ("calca de alfaitaria", ["calça alfaiataria"]),
        ("tenis branco e um biquini", ["tênis branco", "biquíni"]),
        ("uma bolsinha caramelo", ["bolsa caramelo"]),
        ("camisa do flamengo", ["camisa de flamengo"]),
        ("vestido sem estampa", ["vestido"]),
        ("tô sem vestido pro casamento", ["vestido"]),
        ("vestido sem alça amarelo", ["vestido amarelo"]),
        ("minha irmã ama saia amarela. me acha um vestido", ["vestido"]),
        ("moro perto da linha do trem", []),
    ],
)
def test_wishes(text, wishes):
    assert [describe(wish) for wish in read(text).wishes] == wishes


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("me acha uma saia", "welcome"),
        ("festa hoje, o que devo vestir?", "welcome"),
        ("tem saia?", "unasked"),
        ("quero uma saia pra minha irmã", "unasked"),
        ("quero saber quanto custa a saia", "unasked"),
        ("experimenta a saia", "asked"),
        ("não prova a azul, prova a branca", "asked"),
        ("acha uma saia, mas nao precisa provar", "refused"),
        ("acha um vestido, dispenso o try-on", "refused"),
        ("não quero ver o vestido em mim", "refused"),
        ("acha um vestido, try-on não precisa", "refused"),
        ("nao prova nada ta?", "refused"),
        ("não pode provar pra mim?", "asked"),
        ("só me mostra as saias", "refused"),
    ],
)
def test_whether_a_try_on_is_wanted(text, stance):
    assert read(text).try_on == stance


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
    ],
)
def test_the_name_decides_and_the_description_speaks_where_it_is_silent(name, description, found):
    assert [term.name for term in traits(Item(id="x", kind="product", name=name, description=description))] == found


def test_a_double_negative_rules_nothing_out():
    assert read("não vivo sem preto, mostra um vestido").avoid == ()


def test_no_two_cue_words_share_a_spelling_by_accident():
    words = {fold(text.strip()) for phrases in load("cues.yaml").values() for text in phrases.split(",")}
    spellings = Counter(sound(word) for word in words if word.isalpha() and len(word) > 3)

    assert [spelling for spelling, count in spellings.items() if count > 1] == []


def test_the_code_names_only_cues_that_exist():
    sources = (path.read_text("utf-8") for path in Path(doris_agent.__file__).parent.rglob("*.py"))
    calls = [node for source in sources for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    cue_calls = [call for call in calls if ast.unparse(call.func).rpartition(".")[2] in ("has", "says_more", "claims")]
    named = {argument.value for call in cue_calls for argument in call.args if isinstance(argument, ast.Constant)}

    assert len(named) > 50
    assert named - CUE_NAMES - INFERRED_CUES == set()


def test_every_occasion_has_a_dress_code():
    assert all(search_words(term.name) for term in SPELLINGS if term.kind == "occasion")


WORDS = st.sampled_from(re.findall(r"\S+", "odeio não sem saia preta até R$ 300 , . ? de prova visto M mãe entre mil"))


@given(st.lists(WORDS | st.text(max_size=6), max_size=14))
def test_case_and_spacing_change_nothing(parts):
    text = printable(" ".join(parts))
    shouted = "".join(letter.upper() if letter.isascii() else letter for letter in text).replace(" ", "  ")

    assert read(printable(shouted)) == read(text)
