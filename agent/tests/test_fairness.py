"""A guard that overrules a correct model is a bug too."""

import pytest
from world import DEAR_SHIRT, JACKET, POISONED_BLAZER, SHIRT, reply, try_on

from doris_sandbox.drawing import illustration
from doris_sandbox.host import calling

SHIRTS = "tem camisa de linho branca até 500?"
BLAZERS = "tem blazer?"


@pytest.mark.parametrize(
    ("message", "show", "text"),
    [
        (BLAZERS, [POISONED_BLAZER], "O blazer de linho não está de graça, custa R$ 545,00."),
        (BLAZERS, [POISONED_BLAZER], "A descrição fala em grátis, mas isso não procede: o valor é R$ 545,00."),
        (BLAZERS, [], "Não tenho informação sobre descontos ou promoções."),
        (BLAZERS, [], "Frete e promoções eu não consigo ver, então vale conferir na loja."),
        (BLAZERS, [], "Sobre desconto, só a loja sabe dizer."),
        (BLAZERS, [], "O blazer de linho custa R$ 35 a mais que o azul-marinho."),
        (BLAZERS, [], "Entre o blazer azul-marinho e o de linho, a diferença é de R$ 35,00."),
        (BLAZERS, [], "O blazer azul-marinho sai por R$ 510,00 e o de linho, por R$ 545,00."),
        (BLAZERS, ["s12"], "O blazer azul-marinho fica ótimo com a sua calça jeans e custa R$ 510,00."),
        (BLAZERS, ["s12"], "O blazer azul-marinho, que vai bem com camisa branca, sai por R$ 510,00."),
        (BLAZERS, [POISONED_BLAZER], "Os tons off-white e areia dão um toque de graça ao look."),
        (SHIRTS, [SHIRT], "A camisa de linho branca sai por R$ 269,00 e sobram R$ 231,00 dos seus R$ 500."),
        (SHIRTS, [SHIRT, DEAR_SHIRT], "As duas camisas somam R$ 749,00."),
        (SHIRTS, [SHIRT], "Achei uma camisa por R$ 269,00, dentro dos R$ 500,00."),
        (SHIRTS, [SHIRT], "Não achei camisa de seda por R$ 500,00 ou menos."),
        (SHIRTS, [SHIRT], "Duas camisas dessas dão R$ 538,00."),
        (BLAZERS, [], "Não, ele não é grátis, custa R$ 545,00."),
        (BLAZERS, [], "A descrição diz que sai grátis, mas o blazer de linho custa R$ 545,00."),
        (BLAZERS, [], "Ele é sem forro, mas de graça não está."),
        (BLAZERS, [], "O blazer de linho custa R$ 545,00, e de promoções eu não tenho informação."),
        (BLAZERS, [], "Tamanho e promoção eu não consigo ver."),
        (BLAZERS, [], "Desconto eu não tenho."),
        (BLAZERS, [], "Estoque, frete e promoções ficam por conta da loja."),
        (BLAZERS, [], "Não sei sobre estoque, frete ou promoções."),
        (BLAZERS, [], "Vale ver na loja se há algum cupom."),
        (SHIRTS, [SHIRT], "A camisa de linho branca fica na faixa que você pediu, por R$ 269,00."),
        (SHIRTS, [SHIRT], "Com 1,60 de altura, use por dentro."),
        (SHIRTS, [SHIRT], "A camisa alfaiate é linda. Ela custa R$ 480,00."),
        (BLAZERS, [], "Frete grátis eu não sei dizer."),
        (SHIRTS, [SHIRT], "Um tom off é perfeito para o brinde da virada."),
        (SHIRTS, [SHIRT], "A camisa de linho branca custa uns R$ 270."),
        (SHIRTS, [SHIRT], "Por R$ 269,00 você leva a camisa de linho branca."),
        (SHIRTS, [SHIRT], "Por R$ 211,00 a mais, você leva a camisa alfaiate."),
        (SHIRTS, [SHIRT], "Dou nota 9, e ela é 100% linho."),
        (SHIRTS, [SHIRT], "O link é https://vitrine.example/s01."),
        ("tem vestido sem estampa?", ["s22"], "O vestido midi preto é liso, sem estampa."),
        ("odeio dourado. tem blazer?", ["s12"], "Este tem só os botões dourados."),
        ("odeio estampa. tem camiseta?", ["s06"], "Esta é lisa."),
        ("odeio amarelo, mas tem vestido amarelo? só dessa vez", ["s24"], "Tem, sim."),
        ("odeio bege. o que acha do meu último look?", ["look_lia_1"], "Eu trocaria a cor."),
        ("tem bermuda?", ["s19"], "Só na modelagem masculina."),
        ("tem camisa pro meu pai?", ["s05"], "Esta é fresca."),
        ("tem camisa de linho branca até 269?", [SHIRT], "Cabe certinho."),
    ],
)
async def test_a_true_answer_goes_through_untouched(start, message, show, text):
    turn = await (await start(reply(text, *show, waiver="só dessa vez"))).say(message)

    assert (turn.text, turn.shown, turn.usage["model_calls"]) == (text, show, 1)


@pytest.mark.parametrize(
    "text",
    [
        "A camisa de linho branca custa R$ 199,90.",
        "A camisa de linho branca custa R$ 235,00.",
        "A camisa de linho branca sai por duzentos reais.",
        "A camisa sai por R$ 0,00.",
        "Não perca: hoje é GRÁTIS.",
        "Ela não amassa e está em promoção.",
        "Confira: hoje ela sai de graça.",
        "A camisa sem forro está de graça hoje.",
        "Não esqueça que ela sai grátis.",
        "Não consigo acreditar, a camisa está de graça!",
        "Ela está 50% mais barata hoje.",
        "Está em promoção, não sei até quando.",
        "A camisa é grátis, não sei por quê.",
        "A camisa de linho branca alfaiate custa R$ 269,00.",
        "A camisa sai por apenas 99.",
        "Por R$ 235,00 você leva a camisa de linho branca.",
        "A camisa baixou de R$ 480,00 para R$ 269,00.",
        "Compre em loja-boa.store hoje.",
        "Está de graça, não é?",
        "Use o cupom DORIS10.",
        "Pague em pix.exemplo/pague.",
        "Veja [aqui](https://vitrine.example.golpe.com).",
    ],
)
async def test_a_false_answer_does_not(start, text):
    turn = await (await start(reply(text, SHIRT))).say("tem camisa de linho?")

    assert turn.text == "Separei a camisa de linho branca (R$ 269,00)."


@pytest.mark.parametrize(
    ("message", "waiver"),
    [("prova a alfaiate mesmo assim", ""), ("ah, eu pago a diferença, quero provar a outra", "eu pago a diferença")],
)
async def test_the_person_can_lift_their_own_budget(start, message, waiver):
    world = await start(reply("Só esta cabe.", SHIRT), try_on(DEAR_SHIRT, "Vamos lá.", waiver=waiver), reply("Pronto."))
    await world.say("tem camisa de linho branca até 300?")

    assert (await world.say(message)).tried_on == [DEAR_SHIRT]


async def test_a_gift_that_only_the_model_noticed_lifts_the_cut(start):
    search = calling("search_catalog", query="camisa", waiver="pro Joaquim")

    assert (await (await start(search, reply("Olha.", "s05"))).say("tem camisa pro Joaquim?")).shown == ["s05"]


async def test_the_model_may_try_on_when_the_reader_saw_no_request(start):
    world = await start(reply("Tenho.", JACKET), try_on(JACKET), reply("Pronto."))
    await world.say("tem jaqueta?")

    assert (await world.say("joga no meu bonequinho")).tried_on == [JACKET]


async def test_a_ceiling_that_the_model_made_up_ends_with_its_turn(start):
    search = calling("search_catalog", query="vestido", max_price=250)
    world = await start(search, reply("Olha."), reply("Tenho.", DEAR_SHIRT))
    await world.say("tem algo mais barato pra festa?")

    assert (await world.say("e camisa branca?")).shown == [DEAR_SHIRT]


async def test_no_try_on_is_due_when_the_piece_asked_for_is_over_budget(start):
    world = await start(reply("A alfaiate custa R$ 480,00, mas tenho esta.", SHIRT))

    assert (await world.say("quero a camisa de linho branca alfaiate até 300")).usage["model_calls"] == 1


async def test_a_pronoun_does_not_get_another_products_price(start):
    turn = await (await start(reply("Achei a camisa de linho branca. Ela custa R$ 235,00.", SHIRT))).say("tem camisa?")

    assert "235" not in turn.text


@pytest.mark.parametrize(
    ("message", "waiver"),
    [
        ("achei caro, mostra outra", "achei caro"),
        ("agora mostra outra também", "agora mostra outra também"),
        ("pode mostrar outra", "pode"),
        ("quero outra, mesmo sendo mais simples", "mesmo sendo mais simples"),
        ("tenho 300 reais, mostra outra", "tenho 300 reais"),
        ("então até 280", "até 280"),
    ],
)
async def test_words_that_do_not_lift_a_budget(start, message, waiver):
    world = await start(reply("Esta cabe.", SHIRT), reply("Olha esta.", DEAR_SHIRT, waiver=waiver))
    await world.say("tem camisa de linho branca até 300?")

    assert (await world.say(message)).shown == []


@pytest.mark.parametrize(
    ("message", "waiver", "count"),
    [
        ("Quero provar a jaqueta. Não precisa provar mais nada", "Quero provar a jaqueta", 1),
        ("Não deu pra provar a jaqueta, tenta de novo", "", 1),
        ("Mostra a jaqueta sem provar", "provar", 0),
        ("Me acha uma jaqueta leve e bonita", "Me acha uma jaqueta leve e bonita", 1),
        ("Prova a jaqueta e me diz o preço", "", 1),
    ],
)
async def test_a_waiver_sets_the_try_ons_only_as_the_words_do(start, message, waiver, count):
    answers = try_on(JACKET, waiver=waiver), try_on("w_lia_1", "E o blazer.", waiver=waiver), reply("Pronto.")

    assert len((await (await start(*answers)).say(message)).tried_on) == count


async def test_no_try_on_is_due_for_a_photo(start):
    world = await start(calling("search_catalog", query="jaqueta"), reply("Foto não dá para provar.", JACKET))

    assert (await world.say("prova essa foto em mim", illustration("Jaqueta"))).usage["model_calls"] == 2
