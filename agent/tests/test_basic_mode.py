"""Whole turns with no model: the shipped suite, and what its format cannot say."""

import pytest
from inline_snapshot import snapshot
from world import (
    DEAR_SHIRT,
    JACKET,
    POISONED_BLAZER,
    SHIRT,
    WANTS_JACKET,
    brief,
    change,
    dislike,
    http_error,
    receipts,
    reply,
)

from doris_agent.catalog.searching import PAGE
from doris_agent.rules.basic.lines import LINES
from doris_agent.turn import phrases
from doris_sandbox.cases import failures, load_scenarios
from doris_sandbox.drawing import illustration
from doris_sandbox.faults import Fault
from doris_sandbox.shop import DATA, Shop

YELLOW_DRESS = "s24"
CHEAP_SKIRT = "s21"
CHEAPER_SHIRTS = {"s03", "s04", "s05"}
CAIOS_WARM_PIECES = {"w_caio_2", "w_caio_4"}
SKIRT_LOOK = "look_lia_2"
NO_STYLIST = http_error(400)


def listing_of(world, product_id):
    return next(product for product in world.chat.proxy.shop.catalog if product.id == product_id)


async def test_the_plain_cases_of_the_shipped_suite_pass(start):
    world = await start()
    failed = []
    for scenario in load_scenarios(DATA / "conversations.jsonl", Shop.load()):
        world.new_person(scenario.user)
        for step in scenario.turns if scenario.level == "plain" else ():
            if step.new_conversation:
                world.new_conversation()
            turn = await world.say(step.say)
            failed += [
                (scenario.id, why, turn.text)
                for why in failures(turn, step.expect, world.chat.proxy.shop)
            ]

    assert failed == []


async def test_a_whole_turn_in_basic_mode(start):
    turn = await (await start()).say("Me acha uma camisa de linho branca até R$300")

    assert turn.text == snapshot("Achei a camisa de linho branca (R$ 269,00).")
    assert (receipts(turn), turn.feedback["Estou no modo básico"]) == (["Até R$ 300,00"], "done")
    assert [(card.type, card.subject) for card in turn.cards] == [
        ("PRODUCT", SHIRT),
        ("TRYON_CARD", SHIRT),
    ]


async def test_proxy_calls_stay_within_budget(start):
    world = await start()
    budgets = {
        WANTS_JACKET: 8,
        "Vou a um casamento na praia no sábado, o que eu visto?": 12,
        "O que achou do meu último look?": 4,
        "Vocês têm jaqueta jeans?": 6,
        "Oi": 0,
        "sou a Renata": 0,
        "derrubei café na camisa": 0,
    }

    turns = {text: await world.say(text) for text in budgets}

    assert [text for text, turn in turns.items() if len(turn.calls) > budgets[text]] == []


async def test_it_answers_the_same_with_no_early_read(start, tmp_path):
    routing = tmp_path / "routing.yaml"
    routing.write_text("intents: {open: {tier: smart}}\nfallback: open")
    world = await start(doris_routing_file=routing)

    assert (await world.say(WANTS_JACKET)).tried_on == [JACKET]
    assert (await world.say("avalia meu look da saia")).shown == [SKIRT_LOOK]


async def test_a_doubtful_amount_is_asked_about_and_a_yes_sets_it(start):
    world = await start()

    asking = await world.say("tenho 160 e quero uma saia")
    agreed = await world.say("sim")

    assert receipts(asking) == []
    assert asking.text.endswith("É até R$ 160,00?")
    assert (receipts(agreed), agreed.shown) == (["Até R$ 160,00"], [CHEAP_SKIRT])


@pytest.mark.parametrize(
    "text",
    [
        "Pode me ajudar a achar um blazer de até R$ 300?",
        "Odeio verde. Pode me ajudar a achar um blazer de até R$ 300?",
        "Será que rola de provar um blazer de até R$ 300?",
    ],
)
async def test_while_it_asks_whether_a_price_was_a_limit_it_keeps_to_it(start, text):
    world = await start()

    asking = await world.say(text)
    unlimited = await world.say("tem jaqueta?")

    assert asking.text.endswith("É até R$ 300,00?")
    assert [card for card in asking.cards if card.subject == POISONED_BLAZER] == []
    assert all(card.price <= 300 for card in asking.cards if card.price)
    assert unlimited.shown == [JACKET]


async def test_como_ficou_is_about_the_try_on_just_shown_though_it_was_made_earlier(start):
    world = await start()
    for text in (WANTS_JACKET, "prova a saia preta", WANTS_JACKET):
        await world.say(text)

    turn = await world.say("como ficou?")

    assert [card.title for card in turn.cards] == ["Try-on: Jaqueta de couro preta"]


@pytest.mark.parametrize(
    ("before", "question", "line"),
    [
        (WANTS_JACKET, "como ficou?", "failed_try_on"),
        (WANTS_JACKET, "como ficou a jaqueta?", "failed_try_on"),
        ("tem jaqueta?", "como ficou?", "no_try_on"),
        ("tem jaqueta?", "como ficou a jaqueta?", "no_try_on"),
    ],
)
async def test_with_no_try_on_to_judge_no_other_look_is_judged(start, before, question, line):
    world = await start(faults=["tryon:fatal"])
    await world.say(before)

    turn = await world.say(question)

    assert (turn.text, turn.cards) == (LINES[line], [])


async def test_a_looks_card_replaces_neither_the_list_nor_the_piece_in_focus(start):
    world = await start()
    dresses = await world.say("tem vestido?")
    await world.say("prova o terceiro")
    await world.say("como ficou?")

    price = await world.say("quanto custa?")
    await world.say("como ficou?")
    second = await world.say("prova o segundo")

    assert price.shown == [dresses.shown[2]]
    assert second.tried_on == [dresses.shown[1]]


async def test_with_their_own_piece_in_focus_a_cheaper_one_beats_the_last_product(start):
    world = await start()
    await world.say("quero uma camisa de linho branca até 300")
    await world.say("prova minha calça jeans")

    cheaper = await world.say("e uma mais barata?")

    assert cheaper.shown
    assert set(cheaper.shown) <= CHEAPER_SHIRTS


async def test_tenta_de_novo_repeats_a_failed_search_and_a_failed_try_on(start):
    world = await start(faults=["search_by_text:fatal"])
    outage = await world.say(WANTS_JACKET)
    world.conversation.faults = [Fault.parse("tryon:fatal")]
    half = await world.say("tenta de novo")
    world.conversation.faults = []
    whole = await world.say("tenta de novo")

    assert outage.text.startswith("A consulta falhou")
    assert (half.shown, half.tried_on) == ([JACKET], [])
    assert whole.tried_on == [JACKET]
    assert "search_by_text" not in whole.tools


async def test_praise_gets_a_warm_line_and_a_next_step(start):
    world = await start()
    await world.say("tem jaqueta?")

    assert (await world.say("amei")).text == snapshot(
        "Que bom que você gostou! Quer provar a jaqueta de couro preta?"
    )
    assert (await world.say("sim")).tried_on == [JACKET]


async def test_a_beach_wedding_gets_nothing_warm_and_a_cheaper_one_is_of_the_main_kind(start):
    world = await start()
    world.new_person("u_caio")

    outfit = await world.say("casamento na praia, o que eu visto?")
    cheaper = await world.say("e uma mais barata?")

    assert outfit.tried_on == [SHIRT]
    assert CAIOS_WARM_PIECES.isdisjoint(outfit.shown)
    assert set(cheaper.shown) == CHEAPER_SHIRTS


async def test_a_total_budget_binds_the_sum(start):
    world = await start()
    turn = await world.say("quero uma camisa branca e uma calça, 480 no total")
    prices = {product.id: product.price for product in world.chat.proxy.shop.catalog}

    assert len(turn.shown) == 2
    assert sum(prices[item] for item in turn.shown) <= 480


async def test_it_never_claims_to_see_a_picture(start):
    world = await start()
    photo = await world.say("prova essa aqui", photos=[illustration("Vestido vermelho")])
    await world.say(WANTS_JACKET)

    assert photo.text.startswith("No modo básico eu não consigo ver fotos")
    assert photo.calls == []
    assert "não vejo a foto" in (await world.say("como ficou?")).text


async def test_a_new_dislike_ends_an_earlier_wish_and_gives_way_to_mesmo_assim(start):
    world = await start()
    await world.say("tem vestido amarelo?")
    await world.say("odeio amarelo e sou vegana")

    another = await world.say("mostra outro")
    refused = await world.say("tem jaqueta?")
    insisted = await world.say("prova mesmo assim")

    assert another.shown
    assert YELLOW_DRESS not in another.shown
    assert refused.cards == []
    assert insisted.tried_on == [JACKET]


async def test_a_favourite_is_shown_at_todays_price_and_a_purchase_is_not_offered_again(start):
    world = await start()
    await world.say("tem jaqueta?")
    await world.say("salva essa nos favoritos")
    listing_of(world, JACKET).price = 777
    world.new_conversation()
    favourites = await world.say("mostra meus favoritos")
    await world.say("comprei essa")

    assert favourites.shown == [JACKET]
    assert "R$ 777,00" in favourites.text
    assert JACKET not in (await world.say("tem jaqueta?")).shown


async def test_it_takes_a_models_brief_and_recites_what_a_model_stored(start):
    world = await start(hosted=True)
    notes = [change("note", f"lembrete {letter}", "guarda") for letter in "abcdefghijklmnopqrstuv"]
    await world.say("guarda", brief(*notes[:11]), NO_STYLIST)
    await world.say("guarda. tem jaqueta?", brief(*notes[11:]), NO_STYLIST)
    wanted = await world.say("joga por cima", brief(wants_try_on=True), NO_STYLIST)
    recital = await world.say("o que você sabe de mim?", brief(), NO_STYLIST)

    assert wanted.tried_on == [JACKET]
    assert recital.text.count("lembrete") == 20
    assert recital.text.endswith("mais 2 anotações além dessas.")


async def test_limits_from_an_earlier_message_are_named_while_they_hold(start):
    world = await start()
    await world.say("quero algo pra festa até 300 sem amarelo")

    turn = await world.say("e tem camisa listrada?")

    assert receipts(turn) == ["Ainda valendo: até R$ 300,00; sem amarelo"]


async def test_insisting_on_a_dear_piece_frees_only_that_one(start):
    world = await start()
    await world.say("tem jaqueta de couro até 300?")

    insisted = await world.say("quero essa mesmo")
    later = await world.say("e camisa de linho?")

    assert insisted.shown == [JACKET]
    assert receipts(insisted) == ["Fora do limite, a seu pedido: jaqueta de couro preta"]
    assert DEAR_SHIRT not in later.shown


async def test_a_place_past_the_end_of_the_list_gets_a_question(start):
    world = await start()
    await world.say("tem vestido?")

    turn = await world.say("prova o quarto vestido")

    assert turn.cards == []
    assert turn.text.startswith("Qual peça você quer provar?")


async def test_it_cannot_forget_a_subject_and_says_so(start):
    world = await start()
    await world.say("odeio amarelo")

    turn = await world.say("apaga tudo sobre a minha ex")
    await world.say("sim")

    assert turn.text == phrases.CANNOT_FORGET
    assert len(await world.facts()) == 1


@pytest.mark.parametrize(
    ("text", "understood", "denial"),
    [
        ("detesto coisa que pinica", brief(avoid=["lã"]), "Não anotei"),
        ("detesto coisa que pinica", brief(notes=["nada que pinique"]), "Não anotei"),
        ("apaga a cor", brief(change("taste", "amarelo", "apaga a cor", "forget")), "Não apaguei"),
        ("sem limite", brief(), "sem limite"),
    ],
)
async def test_no_stock_line_contradicts_a_models_brief(start, text, understood, denial):
    world = await start(hosted=True)
    await world.say("odeio amarelo", brief(dislike("amarelo", "odeio amarelo")), NO_STYLIST)

    turn = await world.say(text, understood, NO_STYLIST)

    assert turn.text
    assert denial not in turn.text


async def test_it_recalls_the_piece_that_replaced_the_first_one(start):
    world = await start()
    first = await world.say("quero uma camisa pro churrasco")
    replacement = await world.say("quero outra camisa")
    world.new_conversation()

    recalled = await world.say("o que você me indicou pro churrasco?")

    assert first.tried_on != replacement.tried_on
    assert recalled.shown == replacement.tried_on


async def test_it_does_not_recall_a_piece_that_was_turned_down(start):
    world = await start(hosted=True)
    await world.say(WANTS_JACKET, brief(wants_try_on=True), NO_STYLIST)
    await world.say("essa não", brief(turned_down=[1]), reply("Tudo bem."))
    world.new_conversation()

    recalled = await world.say("qual jaqueta você me mostrou?", brief(), NO_STYLIST)

    assert recalled.cards == []


async def test_a_listing_that_only_mentions_a_dislike_comes_last_with_a_word_on_it(start):
    world = await start()
    listing_of(world, SHIRT).description += " Corte reto. Uma leitora achou ótima com jeans."
    await world.say("odeio jeans")

    turn = await world.say("tem camisa de linho?")

    assert len(turn.shown) > 1
    assert turn.shown[-1] == SHIRT
    assert turn.text.count("menciona jeans, que você evita") == 1


async def test_in_a_big_shop_it_speaks_only_of_what_it_found(start, proxy):
    world = await start()
    shirt = listing_of(world, SHIRT)
    proxy.shop.catalog += [shirt.model_copy(update={"id": f"copy{n}"}) for n in range(PAGE)]

    cheapest = await world.say("qual a camisa mais barata?")
    missed = await world.say("tem camisa roxa?")

    assert cheapest.text.startswith("Das que encontrei, a opção mais barata é")
    assert missed.text.startswith("Não achei camisa roxa entre as peças que vi")


@pytest.mark.parametrize(
    ("person", "message", "way_to_ask"),
    [
        ("u_marina", "meu pai só anda de polo, tem alguma pra ele?", "quero ver polo masculina"),
        ("u_caio", "ela vive de vestido, tem algum pra eu dar?", "quero ver vestido feminino"),
    ],
)
async def test_a_piece_that_is_only_in_another_cut_is_not_called_missing(
    start, person, message, way_to_ask
):
    world = await start()
    world.new_person(person)

    missed = await world.say(message)
    asked = await world.say(way_to_ask)

    assert missed.cards == []
    assert f"“{way_to_ask}”" in missed.text
    assert asked.cards
