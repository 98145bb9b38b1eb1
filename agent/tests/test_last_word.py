"""The brief is the last word: code neither drops, widens nor adds to a right reading."""

import re

import pytest
from world import (
    BLACK_DRESS,
    BLACK_SKIRT,
    DEAR_SHIRT,
    HER_BLAZER,
    JACKET,
    MENS_POLO,
    MENS_SHIRT,
    SHIRT,
    SILK_BLOUSE,
    STRIPED_SHIRT,
    WOOL_SWEATER,
    YELLOW_SHIRT,
    brief,
    change,
    dislike,
    fence,
    http_error,
    in_order,
    prompt_text,
    receipts,
    reply,
    search,
)

from doris_agent.turn.phrases import NOT_FULLY_READ
from doris_sandbox.host import calling, is_for_the_reader

NAVY_BLAZER = "s12"
SHORT_DRESS = "s26"


@pytest.mark.parametrize(
    "limit", ["no máximo trezentão", "até tresentos reais", "por metade do preço daquela"]
)
async def test_an_amount_holds_however_it_was_worded(world, limit):
    reading = brief(budget="piece", amount=300, wants_try_on=True)
    answers = reply("Esta.", try_on=[DEAR_SHIRT]), reply("Esta.", try_on=[SHIRT])

    turn = await world.say(f"camisa de linho, {limit}", reading, search("camisa"), *answers)

    assert (turn.shown, turn.tried_on) == ([SHIRT], [SHIRT])
    assert receipts(turn) == ["Até R$ 300,00"]


async def test_only_allow_lifts_what_is_avoided(world):
    offer = search("vestido"), reply("Olha.", SHORT_DRESS, BLACK_DRESS)
    await world.say("nada de vestido curto", brief(avoid=["vestido curto"]))

    loves = change("taste", "vestido", "adoro vestido", "like")
    liked = await world.say("adoro vestido!", brief(loves), *offer)
    allowed = await world.say("pode ser curto", brief(allow=["vestido curto"]), *offer)

    assert (liked.shown, receipts(liked)) == ([BLACK_DRESS], ["Anotei: gosta de vestido"])
    assert allowed.shown == [SHORT_DRESS, BLACK_DRESS]
    assert receipts(allowed) == ["Liberado: vestido curto"]


@pytest.mark.parametrize(("replaces", "is_still_theirs"), [(0, True), (1, False)])
async def test_only_replaces_removes_a_purchase(world, replaces, is_still_theirs):
    await world.say("tem blazer?", search("blazer"), reply("Este.", NAVY_BLAZER))
    await world.say("comprei", brief(change("bought", "blazer", "comprei", cards=[1])))

    gone = change("gone", "blazer velho", "doei", replaces=replaces)
    await world.say("doei meu blazer velho", brief(gone))

    assert ("comprou blazer azul-marinho" in await world.facts()) == is_still_theirs


async def test_a_piece_taken_to_be_gone_is_named_and_comes_back_when_asked_for(world):
    given = await world.say("doei um blazer velho", brief(change("gone", "blazer velho", "doei")))
    reading = brief(insists_on=["blazer bege"], wants_try_on=True)
    answers = calling("get_wardrobe"), reply("Vamos ver.", try_on=[HER_BLAZER])

    asked = await world.say("prova meu blazer bege", reading, *answers)

    assert receipts(given) == ["Anotei: não tem mais blazer bege"]
    assert receipts(asked) == ["Esqueci: não tem mais blazer bege"]
    assert (asked.tried_on, await world.facts()) == ([HER_BLAZER], [])


@pytest.mark.parametrize(("wearer", "shown"), [("namorada", [YELLOW_SHIRT]), ("Ex-Namorada", [])])
async def test_people_are_told_apart_by_their_exact_names(world, wearer, shown):
    await world.say("minha ex odeia amarelo", brief(dislike("amarelo", about="ex-namorada")))
    world.new_conversation()

    answers = search("camisa"), reply("Esta.", YELLOW_SHIRT)
    turn = await world.say("um presente pra namorada", brief(wearer=wearer), *answers)

    assert turn.shown == shown


async def test_the_reader_sees_the_people_known_so_that_it_can_reuse_a_name(world):
    await world.say("ela veste M", brief(change("size", "M", "veste M", about="mãe")))
    world.new_conversation()

    await world.say("um presente pra mamãe", brief(wearer="mãe"))

    assert fence(world.readings[-1])["people"] == ["mãe"]


@pytest.mark.parametrize("order", [1, -1])
async def test_what_a_message_states_is_kept_in_any_order(world, order):
    await world.say("odeio amarelo", brief(dislike("amarelo")))
    changes = [dislike("amarelo"), change("taste", "amarelo", "amarelo", "forget", replaces=1)]

    turn = await world.say("já disse que odeio amarelo", brief(*changes[::order]))

    assert (await world.facts(), receipts(turn)) == (["evita amarelo"], [])


async def test_a_guess_lifts_no_cut_and_the_reader_sees_the_profiles(start):
    world = await start(reply("Olha.", BLACK_DRESS))
    world.new_person("u_caio")

    turn = await world.say("minha esposa vai de vestido preto, me acha algo")

    assert "vestido" in str([call.arguments for call in turn.calls])
    assert turn.shown == []
    assert "masculino" in prompt_text(world.readings[-1])


async def test_the_person_is_told_when_only_the_reader_fails(start):
    stylist = in_order(reply("Pode deixar!"))

    async def script(request):
        return http_error(400) if is_for_the_reader(request) else await stylist(request)

    world = await start(script=script)

    turn = await world.say("amarelo me deixa com cara de doente")

    assert turn.text.startswith("Pode deixar!")
    assert NOT_FULLY_READ in turn.text


async def test_a_principle_ends_with_each_dislike_that_came_from_it(world):
    vegan = [dislike(thing, "sou vegana") for thing in ("couro", "lã", "seda")]
    rule = change("rule", "é vegana", "sou vegana")
    await world.say("sou vegana e odeio amarelo", brief(rule, *vegan, dislike("amarelo")))
    ended = [change("taste", "", "mudei", "forget", replaces=number) for number in (1, 2, 3, 4)]
    answers = search("jaqueta suéter blusa"), reply("Olha.", JACKET, WOOL_SWEATER, SILK_BLOUSE)

    turn = await world.say("mudei de estilo, pode mostrar de tudo", brief(*ended), *answers)

    origins = re.findall(r"\d\. taste: evita (\w+), ([\w ]+) rule 1", world.last_said_to_reader())
    assert dict(origins) == {
        "couro": "from",
        "lã": "from",
        "seda": "from",
        "amarelo": "told beside",
    }
    assert turn.shown == [JACKET, WOOL_SWEATER, SILK_BLOUSE]
    assert await world.facts() == ["evita amarelo"]


@pytest.mark.parametrize(
    ("piece", "told"),
    [("1", []), ("jaqueta", ["Fora do limite, a seu pedido: jaqueta de couro preta"])],
)
async def test_insisting_gets_a_receipt_only_for_what_changed(world, piece, told):
    answers = search("jaqueta saia"), reply("A jaqueta custa R$ 940,00. Veja a saia.", BLACK_SKIRT)
    await world.say("jaqueta ou saia até 300", brief(budget="piece", amount=300), *answers)

    turn = await world.say("quero essa mesmo", brief(insists_on=[piece]), reply("Certo."))

    assert receipts(turn) == told


async def test_a_piece_that_they_own_is_no_purchase_and_reaches_the_stylist(world):
    owns = change("owns", "tênis branco", "tenho um tênis branco")
    turn = await world.say("tenho um tênis branco", brief(owns))
    world.new_conversation()

    await world.say("o que eu visto?", reply("Vai de tênis."))

    assert receipts(turn) == ["Anotei: tem tênis branco"]
    assert "tem tênis branco" in prompt_text(world.stylings[-1])
    assert "comprou" not in prompt_text(world.stylings[-1])


async def test_a_lasting_cut_outranks_the_profiles_in_later_chats(world):
    cut = change("cut", "masculino", "só uso roupa masculina")
    told = await world.say("só uso roupa masculina", brief(cut))
    world.new_conversation()

    answers = search("camisa blusa"), reply("Olha.", MENS_SHIRT, SILK_BLOUSE)
    turn = await world.say("me mostra uma parte de cima", *answers)

    assert receipts(told) == ["Anotei: usa corte masculino"]
    assert turn.shown == [MENS_SHIRT]


@pytest.mark.parametrize(
    ("query", "item_id", "cut"),
    [("camisa listrada", STRIPED_SHIRT, "unissex"), ("polo", MENS_POLO, "masculino")],
)
async def test_the_stylist_sees_a_pieces_cut(world, query, item_id, cut):
    world.new_person("u_caio")

    await world.say("é unissex?", search(query), reply("Veja."))

    results = world.last_said_to_stylist()
    entry = results[results.index(item_id) :].partition("}")[0]
    assert f'"cut":"{cut}"' in entry.replace(": ", ":")


async def test_a_brief_with_a_control_character_is_asked_for_again(world):
    readings = brief(avoid=["l\u0000e3"]), brief(avoid=["lã"])
    answers = search("suéter jaqueta"), reply("Olha.", WOOL_SWEATER, JACKET)

    turn = await world.say("algo quente, mas nada de lã", *readings, *answers)

    assert len(world.readings) == 2
    assert (turn.shown, receipts(turn)) == ([JACKET], ["Sem lã"])
