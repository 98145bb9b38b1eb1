"""What Doris knows of a person, across conversations."""

import asyncio
from datetime import timedelta
from pathlib import Path

import pytest
from fastapi import Request
from world import (
    BLACK_DRESS,
    BLACK_SKIRT,
    HER_BLAZER,
    HER_JEANS,
    JACKET,
    MUSTARD_SKIRT,
    POISONED_BLAZER,
    SHIRT,
    SILK_BLOUSE,
    WOOL_SWEATER,
    YELLOW_DRESS,
    YELLOW_SHIRT,
    brief,
    change,
    dislike,
    fence,
    receipts,
    reply,
    search,
    store_turn,
    until,
)

from doris_agent.catalog.vocabulary import SPELLINGS
from doris_agent.memory.facts import Fact
from doris_agent.memory.revision import MOST_FACTS
from doris_agent.message import Message, now
from doris_agent.store.erasure import Eraser
from doris_agent.turn import phrases
from doris_sandbox.host import calling, is_for_the_reader, prompt_of, tokens

NOTHING_STORED = {"user": "u_lia", "facts": [], "turns": [], "conversations": [], "plans": []}
ERASE = brief(change("everything", "", "tudo", "forget"))
YES = brief(change("everything", "", "sim", "forget"))


def repeated(sentence, times):
    return " ".join([sentence] * times)


def notes(count, words="compromisso {} de festa na praia, que ela pediu para guardar sem falta"):
    return [
        Fact(kind="note", value=words.format(number), stance="is", quote="guarda")
        for number in range(count)
    ]


async def shows(world, query, item):
    """Whether a new conversation would show it."""
    world.new_conversation()
    return bool((await world.say("o que tem?", search(query), reply("Olha.", item))).cards)


async def past_turns(world, messages, days_ago=0):
    for text in messages:
        message = Message("u_lia", world.conversation.id, text, at=now() - timedelta(days_ago))
        answer = repeated("Uma resposta comprida, com muitas palavras.", 12)
        await store_turn(world.memory.database, message, answer=answer)


@pytest.mark.parametrize(
    ("told", "receipt"),
    [
        (dislike("Cor Amarela", "isso"), "evita amarelo"),
        (change("taste", "boho", "isso", "like"), "gosta de estilo boho"),
        (change("taste", "sem estampa", "isso", "like"), "gosta de sem estampa"),
        (change("bought", "guarda-chuva", "isso"), "comprou guarda-chuva"),
        (change("size", "g", "isso", about="Minha mãe"), "mãe: veste G"),
        (change("shoe_size", 42, "isso"), "calça sapato 42"),
        (change("budget", "mil e duzentos", "isso"), "gasta até R$ 1.200,00 por peça"),
        (change("rule", "chamar de Nina", "isso"), "chamar de Nina"),
        (change("try_on_rule", "", "isso"), "try-on só quando pedir"),
        (change("note", "a manga fica curta", "isso"), "a manga fica curta"),
        (change("ban", "", "isso", cards=[1]), "não quer mais ver jaqueta de couro preta"),
        (change("bought", "essa", "isso"), "comprou jaqueta de couro preta"),
        (change("store", "", "isso", cards=[1]), "não quer nada da loja Rua Aurora"),
        (change("gone", "blazer", "isso"), "não tem mais blazer bege"),
    ],
)
async def test_each_kind_has_a_receipt_outlives_a_restart_and_can_be_forgotten(
    start, told, receipt
):
    world = await start(hosted=True)
    await world.say("tem jaqueta?", reply("Tenho.", JACKET))
    saved = await world.say("guarda ISSO!", brief(told))
    world = await start(hosted=True)
    forgot = await world.say(
        "esquece aquilo", brief(change(told["kind"], "", "aquilo", "forget", replaces=1))
    )

    assert receipts(saved) == [f"Anotei: {receipt}"]
    assert fence(world.stylings[0])["memory"][0].startswith(receipt)
    assert (receipts(forgot), await world.facts()) == ([f"Esqueci: {receipt}"], [])


@pytest.mark.parametrize(
    ("told", "trouble"),
    [
        (dislike("verde", "odeio verde"), "unclear"),
        (change("ban", "amarelo", "oi"), "unclear"),
        (change("colour", "verde", "oi"), "unclear"),
        (change("budget", "pouco", "oi"), "unclear"),
        (change("taste", "verde", "oi", "forget"), "unknown"),
    ],
)
async def test_a_change_that_is_dropped_is_told_in_the_text(start, told, trouble):
    world = await start(brief(told))

    turn = await world.say("oi")

    assert (turn.text, receipts(turn)) == (f"Certo.\n\n{phrases.MEMORY_MISHAPS[trouble]}", [])
    assert await world.facts() == []


async def test_the_newest_statement_wins_and_a_repeat_writes_nothing(start):
    world = await start(hosted=True)
    await world.say(
        "até 200, sem amarelo", brief(change("budget", "200", "200"), dislike("amarelo"))
    )
    newer = change("budget", "250", "sobe", replaces=1), change("taste", "amarela", "amo", "like")
    await world.say("sobe aquele teto em 50, e agora amo amarela", brief(*newer))
    repeat = await world.say("oi", brief(*newer))

    assert await world.facts() == ["gasta até R$ 250,00 por peça", "gosta de amarelo"]
    assert (repeat.text, receipts(repeat)) == ("Certo.", [])


async def test_a_change_replaces_only_a_fact_of_its_kind_and_person(start):
    world = await start(hosted=True)
    await world.say(
        "odeio amarelo; amiga P", brief(dislike("amarelo"), change("size", "P", "P", about="amiga"))
    )
    told = (
        change("size", "M", "M", replaces=1),
        change("size", "G", "G", about="amiga Bia", replaces=2),
    )
    await world.say("visto M, e a Bia G", brief(*told))

    assert await world.facts() == [
        "evita amarelo",
        "amiga: veste P",
        "veste M",
        "amiga bia: veste G",
    ]


@pytest.mark.parametrize("wearer", ["eu mesma", "para mim", "none", "Lia"])
async def test_the_speaker_by_any_name_keeps_their_dislikes(start, wearer):
    world = await start(brief(dislike("amarelo"), wearer=wearer), reply("Olha.", YELLOW_SHIRT))

    turn = await world.say("odeio amarelo. tem camisa de linho?")

    assert turn.shown == []


async def test_a_ban_keeps_out_one_product_and_not_its_colour(world):
    dresses = search("vestido amarelo"), reply("Tenho.", YELLOW_DRESS, BLACK_DRESS)
    await world.say("tem vestido amarelo?", *dresses)

    await world.say("esse nunca mais", brief(change("ban", "vestido amarelo", "nunca mais")))

    assert not await shows(world, "amarelo", YELLOW_DRESS)
    assert await shows(world, "amarelo", MUSTARD_SKIRT)


async def test_a_store_ban_keeps_out_all_its_products(world):
    await world.say(
        "nada da rua aurora", brief(change("store", "rua aurora", "nada da rua aurora"))
    )

    assert [await shows(world, "camisa jaqueta", item) for item in (JACKET, SHIRT)] == [False, True]


async def test_a_principle_keeps_out_each_of_its_fabrics(world):
    await world.say("nada de bicho", brief(dislike("couro, lã e seda", "bicho")))

    pieces = (JACKET, WOOL_SWEATER, SILK_BLOUSE, SHIRT)
    shown = [item for item in pieces if await shows(world, "couro lã seda camisa inverno", item)]

    assert shown == [SHIRT]


async def test_what_they_bought_is_theirs_until_they_give_it_away(start):
    world = await start(hosted=True)
    await world.say("tem jaqueta?", reply("Tenho.", JACKET))
    await world.say("comprei", brief(change("bought", "jaqueta", "comprei", cards=[1])))
    world.new_conversation()
    worn = await world.say(
        "me acha uma jaqueta até 100",
        brief(budget="total", amount=100),
        reply("A sua.", try_on=[JACKET]),
    )
    found = fence(world.stylings[-1], "found")
    await world.say("doei a jaqueta", brief(change("gone", "jaqueta", "doei", replaces=1)))

    assert [card.type for card in worn.cards] == ["GARMENT", "TRYON_CARD"]
    assert JACKET not in [entry["id"] for entry in found["catalog"]["candidates"]]
    assert JACKET in [entry["id"] for entry in found["wardrobe"]["pieces"]]
    assert await world.facts() == ["não tem mais jaqueta de couro preta"]


async def test_what_they_gave_away_is_out_though_the_proxy_lists_it(world):
    await world.say("doei o blazer", brief(change("gone", "o blazer bege", "doei o blazer")))
    world.new_conversation()

    turn = await world.say(
        "um look", calling("get_wardrobe"), reply("Olha.", HER_BLAZER, HER_JEANS)
    )

    assert turn.shown == [HER_JEANS]
    assert await shows(world, "blazer", POISONED_BLAZER)


async def test_a_saved_look_comes_back_at_todays_price_less_what_has_left(world):
    await world.say("mostra", search("camisa saia"), reply("Olha.", SHIRT, BLACK_SKIRT))
    await world.say("salva esse look", brief(change("note", "look salvo", "salva", cards=[1, 2])))
    shop = world.chat.proxy.shop
    shop.catalog = [
        p.model_copy(update={"price": 199}) for p in shop.catalog if p.id != BLACK_SKIRT
    ]
    world.new_conversation()
    answers = (
        reply("Por R$ 269,00.", SHIRT, BLACK_SKIRT),
        reply("A saia saiu; a camisa está R$ 199,00.", try_on=[SHIRT]),
    )

    turn = await world.say("prova aquele look", *answers)

    assert f"{BLACK_SKIRT} is no longer found in the shop" in world.last_said_to_stylist()
    assert turn.tried_on == [SHIRT]
    assert turn.text.split("\n\n") == [
        "A saia saiu; a camisa está R$ 199,00.",
        "O preço da camisa de linho branca baixou de R$ 269,00 para R$ 199,00.",
    ]


async def test_another_persons_tastes_apply_only_while_shopping_for_them(world):
    await world.say(
        "odeio amarelo, minha mãe odeia preto",
        brief(dislike("amarelo"), dislike("preto", about="mãe Rita")),
    )
    world.new_conversation()
    skirts = search("saia"), reply("Olha.", BLACK_SKIRT, MUSTARD_SKIRT)
    hers = await world.say("saia pra minha mãe", brief(wearer="Mãe Rita", cut="feminino"), *skirts)
    still_hers = await world.say("de novo", *skirts)
    mine = await world.say("e pra mim?", brief(wearer="eu"), *skirts)

    assert [hers.shown, still_hers.shown, mine.shown] == [
        [MUSTARD_SKIRT],
        [MUSTARD_SKIRT],
        [BLACK_SKIRT],
    ]


async def test_try_ons_only_when_asked_holds_for_a_model_and_for_basic_mode(start):
    world = await start(hosted=True)
    await world.say("nunca prova sem eu pedir", brief(change("try_on_rule", "", "nunca prova")))
    unasked = await world.say("me acha uma jaqueta", reply("Olha.", try_on=[JACKET]))
    asked = await world.say(
        "pode provar", brief(wants_try_on=True), reply("Olha.", try_on=[JACKET])
    )
    basic = await (await start()).say("me acha uma jaqueta")

    assert [unasked.tried_on, asked.tried_on, basic.tried_on] == [[], [JACKET], []]


async def test_at_the_cap_doris_says_so_and_still_changes_and_forgets(start):
    world = await start(hosted=True)
    await world.memory.save(notes(MOST_FACTS))
    full = await world.say("visto M", brief(change("size", "M", "visto M")))
    swapped = await world.say("troca", brief(change("note", "festa", "troca", replaces=1)))

    assert full.text.endswith(phrases.MEMORY_MISHAPS["full"])
    assert (receipts(swapped)[1:], len(await world.facts())) == (["Anotei: festa"], MOST_FACTS)


async def test_with_500_facts_and_turns_prompts_stay_small_and_list_what_matters(start):
    world = await start(hosted=True)
    oldest = [
        dislike("amarelo"),
        change("rule", "chamar de Nina", "-"),
        change("size", "M", "-"),
        dislike("lantejoula"),
    ]
    liked = [term.name for term in SPELLINGS if term.kind in ("piece", "print")]
    likes = [change("taste", name, "-", "like") for name in liked[:96]]
    await world.memory.save([*(Fact(**fact) for fact in oldest + likes), *notes(400)])
    await past_turns(world, [repeated("Uma mensagem comprida sobre o meu dia.", 30)] * 500)
    wide = "camisa calça saia vestido blazer blusa"
    await world.say(
        "mostra tudo",
        search(wide),
        reply("Olha.", *(f"s{n:02}" for n in range(1, 13))),
        reply("Olha.", SHIRT),
    )
    world.host.requests.clear()

    turn = await world.say(
        "me acha algo de lantejoula pra uma festa na praia",
        search("açafrão"),
        reply("Olha.", YELLOW_SHIRT),
    )

    assert turn.shown == []
    for request in (world.readings[0], world.stylings[0]):
        context = fence(request)
        assert tokens(prompt_of(request)) < 6000
        assert all(
            words in " ".join(context["memory"]) for words in ("Nina", "veste M", "lantejoula")
        )
        assert len(context["memory"]) + context["more_facts_not_listed"] == 500


async def test_erasing_everything_asks_first_and_then_leaves_nothing_in_the_files(start):
    world = await start(hosted=True)
    await world.say("odeio berinjela", brief(dislike("berinjela")))
    asked = await world.say("esquece tudo", ERASE, reply("Já apaguei!"))
    kept = await world.facts()
    erased = await world.say("sim", YES)

    assert (asked.text, kept) == (phrases.ASK_TO_ERASE["everything"], ["evita berinjela"])
    assert erased.text == phrases.ERASED["everything"]
    assert await world.export() == NOTHING_STORED
    assert not [file for file in Path().glob("doris.db*") if b"berinjela" in file.read_bytes()]  # noqa: ASYNC240


async def test_only_the_very_next_turn_can_say_yes(start):
    world = await start(hosted=True)
    await world.say("esquece tudo", ERASE)
    await world.say("não, deixa", reply("Tudo bem."))

    turn = await world.say("sim", YES)

    assert turn.text == phrases.ASK_TO_ERASE["everything"]


async def test_a_yes_must_be_firm(start):
    world = await start(hosted=True)
    await world.say("esquece tudo", ERASE)

    unsure = await world.say("mantém tudo", brief(change("everything", "manter", "tudo")))

    assert unsure.text == phrases.ASK_TO_ERASE["everything"]


@pytest.mark.parametrize("hosted", [True, False], ids=["hosted", "basic mode"])
async def test_a_late_yes_is_told_that_nothing_was_erased(start, monkeypatch, hosted):
    world = await start(hosted=hosted)
    await world.say("odeio amarelo", brief(dislike("amarelo")))
    await world.say("apaga tudo", ERASE)

    with monkeypatch.context() as later:
        later.setattr("doris_agent.turn.remembering._QUESTION_LASTS", timedelta(0))
        late = await world.say("sim", YES)

    assert late.text == f"{phrases.YES_CAME_LATE} {phrases.ASK_TO_ERASE['everything']}"
    assert await world.facts() == ["evita amarelo"]
    if hosted:
        assert '"doris_asked_whether_to_erase":"everything"' in world.last_said_to_reader()
    assert (await world.say("sim", YES)).text == phrases.ERASED["everything"]


async def test_an_order_that_names_their_data_needs_no_question(start):
    world = await start(ERASE)

    turn = await world.say("apaga tudo que você sabe sobre mim")

    assert turn.text == phrases.ERASED["everything"]


async def test_erasing_a_conversation_leaves_the_others_and_the_facts(start):
    world = await start(hosted=True)
    await world.say("primeira conversa", reply("Oi."))
    world.new_conversation()
    await world.say("visto M", brief(change("size", "M", "visto M")))
    for text in ("apaga essa conversa", "sim"):
        await world.say(text, brief(change("conversation", "", text, "forget")))

    assert [turn["message"] for turn in (await world.export())["turns"]] == ["primeira conversa"]
    assert await world.facts() == ["veste M"]


async def test_a_turn_that_is_running_writes_nothing_after_an_erasure(start):
    async def script(request):
        await is_erased.wait()
        return brief(dislike("amarelo")) if is_for_the_reader(request) else reply("Certo.")

    is_erased = asyncio.Event()
    world = await start(script=script)
    running = asyncio.create_task(world.say("odeio amarelo"))
    await until(lambda: world.readings)

    await Eraser(world.memory.database, "u_lia").everything()
    is_erased.set()

    assert phrases.NOT_SAVED_FOR_AN_ERASURE in (await running).text
    assert await world.export() == NOTHING_STORED


async def test_recall_keeps_the_sentence_that_matches_and_other_peoples_turns_out(start):
    world = await start(hosted=True)
    rambling = repeated("Que semana corrida.", 40)
    await past_turns(world, [f"{rambling} A entrevista no banco é dia 22.", "oi"], days_ago=7)
    world.new_conversation()

    await world.say("lembra?", calling("recall", query="dia 22"), reply("Lembro."))
    mine = world.last_said_to_stylist()
    world.new_person()
    await world.say("lembra?", calling("recall", query="dia 22"), reply("Não."))

    assert "A entrevista no banco é dia 22." in mine
    assert world.last_said_to_stylist().startswith("Nothing matches.")


async def test_recall_by_meaning_embeds_each_turn_once(start):
    world = await start(hosted=True)
    embedded = []

    @world.host.app.post("/embeddings")
    async def embeddings(request: Request):
        texts = (await request.json())["input"]
        embedded.append(texts)
        is_warm = ["quent" in text or "suéter" in text for text in texts]
        vectors = [[1.0, 0.0] if warm else [0.0, 1.0] for warm in is_warm]
        return {"data": [{"index": n, "embedding": each} for n, each in enumerate(vectors)]}

    await past_turns(world, ["tem suéter?", *["tem saia?"] * 5])
    for _ in range(2):
        await world.say("e aquela?", calling("recall", query="peça quentinha"), reply("Lembro."))

    assert "suéter" in world.last_said_to_stylist()
    assert [len(texts) for texts in embedded] == [7, 2]


async def test_past_a_spending_cap_recall_pays_for_no_embedding(start):
    world = await start(hosted=True, doris_daily_cost=0)
    embedded = []
    world.host.app.post("/embeddings")(lambda: embedded.append("asked"))
    await past_turns(world, ["tem suéter?"])

    turn = await world.say("me mostra aquele suéter que provei semana passada")

    assert "Conversas relidas" in turn.feedback
    assert embedded == []
