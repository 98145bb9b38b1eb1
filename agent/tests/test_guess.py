"""What the rules guess that a message asks for: pieces, cards, searches and days."""

from datetime import date

import pytest
from situations import BLACK, CARDS, GREEN, JUMPSUIT, YELLOW, guess_of, past_turn, product

from doris_agent.catalog.item import Item
from doris_agent.catalog.searching import Search
from doris_agent.catalog.wording import describe
from doris_agent.rules.parse import parse_text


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
    assert [describe(wish.traits) for wish in parse_text(text).wishes] == wishes


@pytest.mark.parametrize(
    ("text", "pointed"),
    [
        ("prova a 2", [BLACK]),
        ("prova o nº 3", [JUMPSUIT]),
        ("prova a n° 3", [JUMPSUIT]),
        ("prova a opção #3", [JUMPSUIT]),
        ("prova o número três", [JUMPSUIT]),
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
    guess = guess_of(text, cards=CARDS, answer="Achei estes. Quer provar o primeiro?")

    assert list(guess.pointed) == pointed


@pytest.mark.parametrize(
    ("when", "first", "last"),
    [("ontem", 24, 24), ("anteontem", 23, 23), ("semana passada", 16, 22), ("no dia 22", 22, 22)],
)
def test_days_are_counted_from_the_message(when, first, last):
    assert guess_of(f"o que eu provei {when}?").days == (date(2026, 3, first), date(2026, 3, last))


def test_a_place_is_counted_in_the_last_list_of_that_kind_of_piece():
    dresses = past_turn("tem vestido?", cards=[YELLOW, BLACK, GREEN])
    shirts = past_turn("e camisa?", cards=[product("Camisa azul", 99), product("Camisa rosa", 89)])

    guess = guess_of("prova o segundo vestido", past=[dresses, shirts])

    assert guess.pointed == (BLACK,)


def test_a_stopped_turn_leaves_the_offer_before_it_open():
    offer = past_turn("tem vestido?", "Achei este. Quer provar?", [GREEN])
    stopped = past_turn("e uma saia?", "Deixa eu", outcome="abandoned")

    guess = guess_of("sim", past=[offer, stopped])

    assert guess.pointed == (GREEN,)
    assert guess.expects_try_on


@pytest.mark.parametrize(
    ("before", "query"),
    [
        (past_turn("quero um vestido midi branco"), "vestido midi preto"),
        (past_turn("aquilo de uma peça só, sabe?", cards=[JUMPSUIT]), "macacão preto"),
    ],
)
def test_a_follow_up_searches_for_what_came_before_whoever_understood_it(before, query):
    assert guess_of("e em preto?", past=[before]).searches == (Search(query),)


@pytest.mark.parametrize(
    ("text", "search"),
    [
        ("me mostra o tênis mais barato", Search("tênis", "cheapest")),
        ("qual a camisa de linho mais cara?", Search("camisa de linho", "dearest")),
        ("tem uma saia barata?", Search("saia")),
        ("tudo da Maré Alta até 200", Search("Maré Alta", store="Maré Alta")),
        ("o que a Lã & Ponto tem?", Search("Lã & Ponto", store="Lã & Ponto")),
        ("tem calça da loja Aurora?", Search("calça", store="Aurora")),
        ("tem calça na loja online?", Search("calça")),
        ("tem camisa do flamengo?", Search("camisa do flamengo")),
    ],
)
def test_a_search_carries_an_extreme_of_price_and_a_store_that_is_plainly_named(text, search):
    assert guess_of(text).searches == (search,)


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("me acha uma camisa térmica", ["camisa térmica"]),
        ("queria ver aquela camiseta dry fit preta", ["camiseta dry fit preta"]),
        ("quero uma jaqueta com capuz pra amanhã", ["jaqueta capuz"]),
        ("quero um sapatênis, branco", ["sapatênis branco", "tênis branco"]),
        ("tem vestdo vermelho?", ["vestido vermelho"]),
        ("tem calça sem bolso?", ["calça"]),
    ],
)
def test_a_search_keeps_their_words_for_the_piece(text, queries):
    assert [search.query for search in guess_of(text).searches] == queries


def test_their_words_lose_what_they_have_ruled_out_since():
    before = past_turn("quero um vestidinho amarelo")

    searches = guess_of("outro, sem amarelo", past=[before]).searches

    assert [search.query for search in searches] == ["vestidinho", "vestido"]


def test_a_look_is_meant_by_its_garment_or_its_place():
    names = ("Blazer bege", "Vestido de poá", "Saia verde")
    looks = [Item(id=name, kind="look", name=name) for name in names]
    _, dress, skirt = looks

    assert guess_of("avalia meu look da saia").looks_meant(looks) == [skirt]
    assert guess_of("e o penúltimo look?").looks_meant(looks) == [dress]
    assert guess_of("avalia meu último look").looks_meant(looks) == []
