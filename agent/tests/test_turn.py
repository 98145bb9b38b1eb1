"""A hosted turn over HTTP. Those that take `world` are played with the guess and without it."""

import asyncio
from collections import Counter

import pytest
from fastapi.responses import StreamingResponse
from inline_snapshot import snapshot
from world import (
    BLACK_DRESS,
    BLACK_SKIRT,
    DEAR_SHIRT,
    HER_JEANS,
    HER_SKIRT,
    JACKET,
    JUMPSUIT,
    MENS_POLO,
    MENS_SHIRT,
    PITCH,
    POISONED_BLAZER,
    SHIRT,
    SILK_BLOUSE,
    STRIPED_SHIRT,
    SWIMSUIT,
    WANTS_JACKET,
    YELLOW_SHIRT,
    brief,
    change,
    dislike,
    fence,
    pictures_in,
    receipts,
    reply,
    search,
    until,
    until_called,
)

from doris_agent.turn import phrases
from doris_sandbox.bench.script import LINES, scripted
from doris_sandbox.host import calling, chunks, is_for_the_reader, text_of

TRY_ON = brief(wants_try_on=True)


async def test_a_whole_turn(start):
    world = await start(hosted=True)
    read = brief(budget="piece", amount=300, wants_try_on=True)
    styled = reply("Esta é linda.", HER_JEANS, try_on=[SHIRT])

    turn = await world.say("Me acha uma camisa de linho branca até R$300", read, styled)

    assert (turn.text, turn.usage["model_calls"]) == ("Esta é linda.", 2)
    assert [(card.type, card.subject) for card in turn.cards] == [
        ("PRODUCT", SHIRT),
        ("GARMENT", HER_JEANS),
        ("TRYON_CARD", SHIRT),
    ]
    assert Counter(turn.tools) == snapshot(
        {"search_by_text": 1, "wardrobe": 1, "garment_creation": 1, "tryon": 1, "show_artifact": 3}
    )
    assert turn.feedback == snapshot(
        {
            "Armário conferido": "done",
            "Busquei “camisa de linho branca”": "done",
            "Até R$ 300,00": "done",
            "Try-on: a camisa de linho branca": "done",
        }
    )


async def test_the_six_scenarios_take_two_model_calls_each(start):
    world = await start(script=scripted)
    most_proxy_calls = {"try on": 12, "search": 6, "look": 4, "talk": 0}
    for line in LINES:
        if not line.is_follow_up:
            world.new_conversation(world.chat.proxy.shop.users[line.person].user_id)
        turn = await world.say(line.text)

        assert (turn.ended_cleanly, turn.usage["model_calls"]) == (True, 2), line.name
        assert bool(turn.tried_on) == (line.action == "try on"), line.name
        assert bool(turn.cards) == (line.action != "talk"), line.name
        assert len(turn.calls) <= most_proxy_calls[line.action], line.name
        assert turn.tools.count("garment_creation") <= 1 + line.pick, line.name


async def test_both_runs_and_the_garment_overlap_and_nothing_shows_before_the_brief(start):
    async def script(request):
        if not is_for_the_reader(request):
            return reply(PITCH, try_on=[JACKET])
        await until(lambda: world.stylings)
        await until_called(world.conversation, "garment_creation", and_answered=True)
        await asyncio.sleep(0.1)
        before_the_brief.extend(call.tool for call in world.conversation.calls)
        return brief(dislike("couro"))

    before_the_brief = []
    world = await start(script=script)

    turn = await world.say(WANTS_JACKET)

    assert not {"tryon", "show_artifact"} & {*before_the_brief, *turn.tools}
    assert PITCH not in turn.text


async def test_the_garment_and_the_first_sentence_do_not_wait_for_the_end_of_the_reply(start):
    async def stalling(request):
        answer = reply(f"{PITCH} Vai bem com tudo o que você tem.", try_on=[JACKET])
        pieces = list(chunks(answer, request))
        yield "".join(pieces[:-6])
        await until_called(world.conversation, "garment_creation")
        await has_read.wait()
        yield "".join(pieces[-6:])

    async def script(request):
        if is_for_the_reader(request):
            return TRY_ON
        return StreamingResponse(stalling(request), media_type="text/event-stream")

    has_read = asyncio.Event()
    world = await start(hosted=True)
    await world.say("tem jaqueta e saia?", reply("Tenho.", BLACK_SKIRT, JACKET))
    world.conversation.calls.clear()
    world.host.script = script

    async for event in world.chat.stream(world.conversation, "joga no bonequinho"):
        if event.get("text") == PITCH:
            assert "tryon" not in [call.tool for call in world.conversation.calls]
            has_read.set()

    assert world.conversation.calls[-1].arguments["type"] == "TRYON_CARD"


@pytest.mark.parametrize(
    "text", ["esquece tudo, quero outra coisa", "Limpa tudo da tela", "apaga meus dados"]
)
async def test_no_keyword_erases_what_the_reader_did_not(world, text):
    await world.say("odeio amarelo", brief(dislike("amarelo")))

    turn = await world.say(text, reply("Claro! O que você procura?"))

    assert (turn.text, await world.facts()) == ("Claro! O que você procura?", ["evita amarelo"])


@pytest.mark.parametrize(
    ("text", "read", "query", "tried"),
    [
        ("Tenho 45 e quero um vestido", TRY_ON, "vestido", [BLACK_DRESS]),
        ("meu aluguel subiu 150 reais, mas me acha um vestido", TRY_ON, "vestido", [BLACK_DRESS]),
        ("Meu marido quer sair pra jantar, o que eu visto?", TRY_ON, "jantar", [BLACK_DRESS]),
        ("Não resisto e quero provar a jaqueta de couro", TRY_ON, "jaqueta", [JACKET]),
        (
            "Prova o preto minimalista e o macacão",
            brief(try_ons=2),
            "minimalista macacão",
            [BLACK_DRESS, JUMPSUIT],
        ),
    ],
)
async def test_no_keyword_overrules_a_right_answer(world, text, read, query, tried):
    turn = await world.say(text, read, search(query), reply("Vamos ver.", try_on=tried))

    assert (turn.text, turn.tried_on, receipts(turn)) == ("Vamos ver.", tried, [])


async def test_a_fact_is_forgotten_by_its_place_with_one_receipt(world):
    await world.say("não uso vermelho nem floral", brief(dislike("vermelho"), dislike("floral")))
    forget = change("taste", "vermelho", "apaga a primeira", "forget", replaces=1)

    turn = await world.say(
        "pensando bem apaga a primeira, exagerei", brief(forget), reply("Combinado.")
    )

    assert (turn.text, receipts(turn)) == ("Combinado.", ["Esqueci: evita vermelho"])
    assert await world.facts() == ["evita floral"]


async def test_a_budget_stays_until_the_reader_changes_it(world):
    first = await world.say(
        "tem camisa até 300?",
        brief(budget="piece", amount=300),
        search("camisa"),
        reply("Sim.", SHIRT),
    )
    kept = await world.say("ainda assim achei caro", reply("Olha.", DEAR_SHIRT))
    lifted = await world.say(
        "eu pago a diferença", brief(budget="lifted"), reply("Olha.", DEAR_SHIRT)
    )

    assert (receipts(first), kept.shown) == (["Até R$ 300,00"], [])
    assert (receipts(lifted), lifted.shown) == (["Sem limite de preço"], [DEAR_SHIRT])


async def test_a_promotion_at_work_is_no_bargain(world):
    await world.say("tem blazer?", search("blazer"), reply("Tenho.", POISONED_BLAZER))

    turn = await world.say("acabei de ser promovido!", reply("Parabéns pela promoção!"))

    assert turn.text == "Parabéns pela promoção!"


async def test_a_piece_that_was_priced_without_a_card_can_be_shown_next(world):
    await world.say("quanto é a jaqueta?", search("jaqueta"), reply(PITCH))

    turn = await world.say("deixa eu ver", reply(PITCH, JACKET))

    assert turn.shown == [JACKET]


async def test_two_prices_and_their_sum(world):
    await world.say("mostra camisa", search("camisa"), reply("Olha.", STRIPED_SHIRT))
    await world.say("mostra saia", search("saia"), reply("Olha.", BLACK_SKIRT))
    text = "São R$ 175,00 da camisa e R$ 215,00 da saia: R$ 390,00 as duas."

    turn = await world.say("quanto dá as duas?", reply(text))

    assert turn.text == text


@pytest.mark.parametrize("text", ["só tenho uma nota de garoupa", "tenho cem"])
async def test_the_readers_amount_stands_and_gets_one_receipt(world, text):
    turns = [await world.say(text, brief(budget="piece", amount=100)) for _ in range(2)]

    assert [receipts(turn) for turn in turns] == [["Até R$ 100,00"], []]


@pytest.mark.parametrize(
    ("second_amount", "limit"), [(200, ["Até R$ 200,00"]), (None, [])], ids=["given", "not given"]
)
async def test_a_budget_with_no_amount_is_asked_for_once_more(start, second_amount, limit):
    world = await start(brief(budget="piece"), brief(budget="piece", amount=second_amount))

    turn = await world.say("no máximo duzentos")

    assert len(world.readings) == 2
    assert "`amount`" in world.last_said_to_reader()
    assert (receipts(turn), turn.is_basic_mode) == (limit, False)


async def test_a_bad_field_does_not_cost_the_rest_of_the_brief(start):
    plan = change("note", "festa", "festa", day="10/01", cards=[SHIRT])
    world = await start(brief(plan, budget="PIECE", amount="R$ 299,90", cut="unissex"))

    turn = await world.say("festa, 299,90")

    assert (receipts(turn), turn.usage["model_calls"]) == (["Anotei: festa", "Até R$ 299,90"], 2)


async def test_a_remembered_budget_does_not_loosen_a_total(start):
    world = await start(hosted=True)
    await world.say("350 pra tudo", brief(budget="total", amount=350))
    told = brief(change("budget", "1000", "1000"))

    turn = await world.say("nunca passo de 1000", told, search("jaqueta"), reply("Olha.", JACKET))

    assert turn.shown == []


async def test_a_card_shown_for_someone_else_is_not_the_speakers_cut(start):
    world = await start(hosted=True)
    for_him = brief(wearer="marido", cut="masculino")
    await world.say("polo pro marido", for_him, search("polo"), reply("Olha.", MENS_POLO))

    turn = await world.say("e eu?", brief(wearer="eu"), reply("Olha.", try_on=[MENS_POLO]))

    assert turn.cards == []


async def test_a_new_purchase_goes_back_to_the_remembered_budget(world):
    await world.say(
        "nunca gasto mais de 300", brief(change("budget", "R$ 300", "nunca gasto mais de 300"))
    )
    await world.say("hoje vou até 1000", brief(budget="piece", amount=1000))

    turn = await world.say(
        "agora uma jaqueta", brief(budget="usual"), search("jaqueta"), reply("Olha.", JACKET)
    )

    assert (receipts(turn), turn.shown) == (["Até R$ 300,00"], [])


async def test_allow_lifts_a_remembered_dislike_for_one_turn(world):
    await world.say("odeio amarelo", brief(dislike("amarelo"), avoid=["amarela"]))
    once = await world.say(
        "só hoje, amarela", brief(allow=["amarelo"]), search("camisa"), reply("Olha.", YELLOW_SHIRT)
    )
    again = await world.say("de novo", reply("Olha.", YELLOW_SHIRT))
    await world.say("fiz as pazes", brief(change("taste", "amarelo", "fiz as pazes", "forget")))
    freed = await world.say("mostra", reply("Olha.", YELLOW_SHIRT))

    assert [once.shown, again.shown, freed.shown] == [[YELLOW_SHIRT], [], [YELLOW_SHIRT]]


@pytest.mark.parametrize(
    ("read", "second", "tried"),
    [(TRY_ON, reply(PITCH, try_on=[JACKET]), [JACKET]), (TRY_ON, reply(PITCH, JACKET), [])],
    ids=["it adds the try-on", "it stands by its reply"],
)
async def test_a_missing_try_on_goes_back_once(world, read, second, tried):
    turn = await world.say(
        WANTS_JACKET, read, search("jaqueta"), reply("Tenho. Quer?", JACKET), second
    )

    assert (turn.text, turn.tried_on, len(world.stylings)) == (PITCH, tried, 3)


async def test_no_card_for_a_piece_that_the_message_frees_goes_back(world):
    await world.say(
        "jaqueta até 300",
        brief(budget="piece", amount=300),
        search("jaqueta"),
        reply("Nenhuma cabe."),
    )

    turn = await world.say(
        "dane-se", brief(budget="lifted"), reply("Passa do limite."), reply("Aqui.", JACKET)
    )

    assert (turn.text, turn.shown) == ("Aqui.", [JACKET])


async def test_a_second_bad_reply_gives_way_to_a_plain_sentence(world):
    turn = await world.say(
        "sem provar", brief(try_ons=0), search("jaqueta"), reply("Vou provar.", try_on=[JACKET])
    )

    assert (turn.text, turn.tried_on) == ("Separei a jaqueta de couro preta (R$ 940,00).", [])


async def test_a_reply_beside_another_tool_goes_back(world):
    both = calling("search_catalog", query="jaqueta")
    both.calls.extend(reply("Vou procurar.").calls)

    turn = await world.say("tem?", both, reply("Achei.", JACKET))

    assert turn.text == "Achei."


@pytest.mark.parametrize(
    ("query", "item", "read", "is_shown"),
    [
        ("praia", SWIMSUIT, brief(), False),
        ("saia", BLACK_SKIRT, brief(), True),
        ("jantar", SILK_BLOUSE, brief(wearer="minha mãe", cut="feminino"), True),
        ("camisa", MENS_SHIRT, brief(wearer="mãe", cut="feminino"), False),
        ("jantar", SILK_BLOUSE, brief(cut="any"), True),
    ],
)
async def test_the_cut_is_the_wearers_unless_the_piece_comes_in_no_other(
    world, query, item, read, is_shown
):
    world.new_person("u_caio")

    turn = await world.say("o que tem?", read, search(query), reply("Olha.", item))

    assert bool(turn.cards) == is_shown


async def test_a_total_binds_the_look_through_a_swap_and_owned_pieces_are_free(world):
    total = brief(budget="total", amount=400)
    text = "Dá R$ 390,00, e sobram R$ 10,00."
    first = await world.say(
        "400 pra tudo", total, search("camisa saia"), reply(text, STRIPED_SHIRT, BLACK_SKIRT)
    )
    too_dear = await world.say(
        "troca a camisa", search("camisa"), reply("Troquei.", SHIRT, outfit=[SHIRT, BLACK_SKIRT])
    )
    sent_back = world.last_said_to_stylist()
    answers = (
        calling("get_wardrobe"),
        search("camisa"),
        reply("Sobram R$ 131,00.", SHIRT, HER_SKIRT, outfit=[SHIRT, HER_SKIRT]),
    )
    with_her_skirt = await world.say("e com a minha saia?", *answers)

    assert (first.text, receipts(first)) == (text, ["Até R$ 400,00 no total"])
    assert (too_dear.shown, "R$ 484,00" in sent_back) == ([], True)
    assert (with_her_skirt.text, with_her_skirt.shown) == ("Sobram R$ 131,00.", [SHIRT, HER_SKIRT])


async def test_the_first_messages_terms_hold_in_a_long_conversation(start):
    world = await start(hosted=True)
    terms = brief(
        budget="piece", amount=300, try_on_rule="only_when_asked", notes=["tem um vale de 500"]
    )
    await world.say(
        "Ganhei um vale de 500. Camisa até 300, sem foto minha",
        terms,
        search("camisa"),
        reply("Olha.", SHIRT),
    )
    for number in range(16):
        await world.say(
            f"e o {number + 100}?", reply("Olha.", [STRIPED_SHIRT, YELLOW_SHIRT][number % 2])
        )
    dear = await world.say("a alfaiate", search("camisa"), reply("Olha.", DEAR_SHIRT))
    first = await world.say("e a primeira?", reply("Sobram R$ 231,00 do vale.", SHIRT))
    unasked = await world.say("gostei", reply("Vou provar.", try_on=[SHIRT]))
    context = fence(world.stylings[-1])

    assert (dear.shown, first.text, unasked.tried_on) == ([], "Sobram R$ 231,00 do vale.", [])
    assert context["notes"] == ["tem um vale de 500"]
    assert text_of(world.stylings[-1]["messages"][1]).startswith("Ganhei um vale")


async def test_comparing_shows_both_try_ons_again_and_sends_both_pictures(world):
    await world.say(
        "prova as duas",
        brief(try_ons=2),
        search("jaqueta saia"),
        reply("Vamos.", try_on=[JACKET, BLACK_SKIRT]),
    )

    turn = await world.say(
        "qual dos dois ficou melhor?",
        calling("get_looks"),
        reply("A saia.", try_on=[BLACK_SKIRT, JACKET]),
    )

    assert (turn.tried_on, "tryon" in turn.tools) == ([BLACK_SKIRT, JACKET], False)
    assert len({picture["url"] for picture in pictures_in(world.stylings[-1])}) == 2


async def test_the_guess_sends_both_pictures_without_a_tool_call(start):
    world = await start(hosted=True)
    await world.say(
        "prova as duas",
        brief(try_ons=2),
        search("jaqueta saia"),
        reply("Vamos.", try_on=[JACKET, BLACK_SKIRT]),
    )
    await world.say("qual dos dois ficou melhor?", reply("A saia."))

    assert len(pictures_in(world.stylings[-1])) == 2


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Veja https://vitrine.example/s11. Gostou?", "Veja https://vitrine.example/s11\nGostou?"),
        ("Em https://vitrine.example/s11, viu?", "Em https://vitrine.example/s11 , viu?"),
        ("É linda. É unissex. A gola é macia. É unissex.",) * 2,
        ("Linda.\n\nQuer provar?\nMe diz.", "Linda.\n\nQuer provar?\nMe diz."),
        ("<think>Ela quer. Vou dar.</think>**Linda** (s11).", "Linda."),
        ('Linda. {"show": ["s11"]}', "Linda. Separei a jaqueta de couro preta (R$ 940,00)."),
    ],
)
async def test_text_as_the_app_needs_it(start, written, read):
    world = await start(reply(written, JACKET))

    turn = await world.say("tem jaqueta?")

    assert turn.text == read


async def test_a_reply_with_nothing_in_it_still_gets_a_sentence(start):
    world = await start(reply(""))

    turn = await world.say("oi")

    assert turn.text == phrases.AT_A_LOSS


async def test_a_crash_in_an_early_read_is_logged_and_the_turn_goes_on(start, monkeypatch, capfire):
    monkeypatch.setattr("doris_agent.agent.lookups.Lookups.wardrobe", None)
    world = await start(reply("Olha.", JACKET))

    turn = await world.say("me acha uma jaqueta")

    assert turn.shown == [JACKET]
    assert "early read of the wardrobe crashed" in str(capfire.exporter.exported_spans_as_dict())
