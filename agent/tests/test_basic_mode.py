"""Whole turns with no model: the shipped suite, and what its format cannot say."""

from inline_snapshot import snapshot
from world import JACKET, SHIRT, WANTS_JACKET, brief, change, http_error, receipts

from doris_sandbox.cases import failures, load_scenarios
from doris_sandbox.drawing import illustration
from doris_sandbox.faults import Fault
from doris_sandbox.shop import DATA, Shop


async def test_the_plain_cases_of_the_shipped_suite_pass(start):
    world, failed = await start(), []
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

    assert [
        text for text, most in budgets.items() if len((await world.say(text)).calls) > most
    ] == []


async def test_it_answers_the_same_with_no_early_read(start, tmp_path):
    (routing := tmp_path / "routing.yaml").write_text(
        "intents: {open: {tier: smart}}\nfallback: open"
    )
    world = await start(doris_routing_file=routing)

    assert (await world.say(WANTS_JACKET)).tried_on == [JACKET]
    assert (await world.say("avalia meu look da saia")).shown == ["look_lia_2"]


async def test_a_doubtful_amount_is_asked_about_and_a_yes_sets_it(start):
    world = await start()
    asking, agreed = await world.say("tenho 160 e quero uma saia"), await world.say("sim")

    assert (receipts(asking), asking.text.endswith("É até R$ 160,00?")) == ([], True)
    assert (receipts(agreed), agreed.shown) == (["Até R$ 160,00"], ["s21"])


async def test_tenta_de_novo_repeats_a_failed_search_and_a_failed_try_on(start):
    world = await start(faults=["search_by_text:fatal"])
    outage = await world.say(WANTS_JACKET)
    world.conversation.faults = [Fault.parse("tryon:fatal")]
    half = await world.say("tenta de novo")
    world.conversation.faults = []
    whole = await world.say("tenta de novo")

    assert outage.text.startswith("A consulta falhou")
    assert (half.shown, half.tried_on) == ([JACKET], [])
    assert (whole.tried_on, "search_by_text" in whole.tools) == ([JACKET], False)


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
    outfit, cheaper = (
        await world.say("casamento na praia, o que eu visto?"),
        await world.say("e uma mais barata?"),
    )

    assert (outfit.tried_on, {"w_caio_2", "w_caio_4"} & set(outfit.shown)) == ([SHIRT], set())
    assert set(cheaper.shown) == {"s03", "s04", "s05"}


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

    assert (photo.text.startswith("No modo básico eu não consigo ver fotos"), photo.calls) == (
        True,
        [],
    )
    assert "não vejo a foto" in (await world.say("como ficou?")).text


async def test_a_new_dislike_ends_an_earlier_wish_and_gives_way_to_mesmo_assim(start):
    world = await start()
    await world.say("tem vestido amarelo?")
    await world.say("odeio amarelo e sou vegana")
    another, refused = await world.say("mostra outro"), await world.say("tem jaqueta?")

    assert another.shown
    assert "s24" not in another.shown
    assert (refused.cards, (await world.say("prova mesmo assim")).tried_on) == ([], [JACKET])


async def test_a_favourite_is_shown_at_todays_price_and_a_purchase_is_not_offered_again(start):
    world = await start()
    await world.say("tem jaqueta?")
    await world.say("salva essa nos favoritos")
    next(product for product in world.chat.proxy.shop.catalog if product.id == JACKET).price = 777
    world.new_conversation()
    favourites = await world.say("mostra meus favoritos")
    await world.say("comprei essa")

    assert (favourites.shown, "R$ 777,00" in favourites.text) == ([JACKET], True)
    assert JACKET not in (await world.say("tem jaqueta?")).shown


async def test_it_takes_a_models_brief_and_recites_what_a_model_stored(start):
    world = await start(hosted=True)
    notes = [change("note", f"lembrete {letter}", "guarda") for letter in "abcdefghijklmnopqrstuv"]
    await world.say("guarda", brief(*notes[:11]), http_error(400))
    await world.say("guarda. tem jaqueta?", brief(*notes[11:]), http_error(400))
    wanted = await world.say("joga por cima", brief(wants_try_on=True), http_error(400))
    recital = await world.say("o que você sabe de mim?", brief(), http_error(400))

    assert wanted.tried_on == [JACKET]
    assert (
        recital.text.count("lembrete"),
        recital.text.endswith("mais 2 anotações além dessas."),
    ) == (20, True)
