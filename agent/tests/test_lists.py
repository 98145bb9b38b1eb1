"""A plan's list: its receipts, its sums and its prices. Whole turns, over HTTP."""

import asyncio
from decimal import Decimal

import pytest
from world import (
    HER_BLAZER,
    JACKET,
    MENS_POLO,
    SHIRT,
    STRIPED_SHIRT,
    T_SHIRT,
    brief,
    cancel,
    change,
    fence,
    in_order,
    listing,
    plans_in,
    prompt_text,
    receipts,
    reply,
    search,
)

from doris_agent.catalog.item import Item
from doris_agent.memory.plan import MOST_OF_ONE_PIECE, MOST_ON_A_LIST, MOST_PLANS, Listed, Plan
from doris_agent.policy.selection import NOT_FOR_THE_LIST, PAST_A_LISTS_LIMIT
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.plans import PlanRepository
from doris_agent.turn import phrases
from doris_sandbox.faults import Fault
from doris_sandbox.host import Answer, calling, is_for_the_reader

TRIP = brief(new_plan="viagem", budget="total", amount=500)
TWO_AND_ONE = {T_SHIRT: 2, MENS_POLO: 1}


@pytest.fixture
async def hosted(start):
    return await start(hosted=True)


async def start_a_list(world, reading=TRIP):
    """Two T-shirts at R$ 69,90 and a polo at R$ 145,00. The next message is in a new chat."""
    message = "põe 2 camisetas e a polo na minha lista"
    turn = await world.say(message, reading, search("camiseta polo"), listing("Pus.", TWO_AND_ONE))
    world.new_conversation()
    return turn


async def quantities(world):
    lists = [plan.listed for plan in await world.plans()]
    return {entry.item.id: entry.quantity for entries in lists for entry in entries}


def long_list(pieces):
    items = [
        Item(id=f"x{number}", kind="product", name=f"Meia {number}", price=Decimal(10))
        for number in range(pieces)
    ]
    return Plan("p", "enxoval", listed=tuple(map(Listed, items)))


def bought(words, **more):
    return brief(change("bought", words, "comprei", **more))


# Changes and their receipts


async def test_pieces_go_on_a_list_with_their_quantities_and_the_total(world):
    turn = await start_a_list(world, brief())

    assert receipts(turn) == [
        "Na lista: 2× camiseta preta de algodão, R$ 139,80; polo branca de piquet, R$ 145,00",
        "Total da lista: R$ 284,80",
    ]
    assert (turn.text, turn.shown) == ("Pus.", [])
    assert await quantities(world) == TWO_AND_ONE


async def test_a_piece_comes_off_in_the_next_visit_with_what_is_left_of_the_total(world):
    await start_a_list(world)

    turn = await world.say("tira a polo", brief(resumes=1), listing("Tirei.", {MENS_POLO: 0}))

    assert receipts(turn)[-2:] == [
        "Tirei da lista (viagem): polo branca de piquet",
        "Total da lista (viagem): R$ 139,80; sobram R$ 360,20 do limite",
    ]
    assert await quantities(world) == {T_SHIRT: 2}


@pytest.mark.parametrize(
    ("changes", "total"),
    [
        ({JACKET: 1}, "Total da lista (viagem): R$ 1.224,80; passa R$ 724,80 do limite"),
        ({T_SHIRT: 0, MENS_POLO: 0}, "A lista ficou vazia (viagem)"),
        ({T_SHIRT: 2}, "Total da lista (viagem): R$ 284,80; sobram R$ 215,20 do limite"),
    ],
)
async def test_the_last_receipt_says_how_the_list_stands(hosted, changes, total):
    await start_a_list(hosted)

    turn = await hosted.say("muda", brief(resumes=1), search("jaqueta"), listing("Feito.", changes))

    assert receipts(turn)[-1] == total


async def test_one_message_moves_a_piece_from_one_list_to_another(hosted):
    await start_a_list(hosted)
    changes = [{"id": MENS_POLO, "quantity": 0, "plan": 1}, {"id": MENS_POLO, "quantity": 1}]
    answer = reply("A viagem fica em R$ 139,80.", list_changes=changes)

    turn = await hosted.say("a polo sai da viagem, é presente", brief(new_plan="presente"), answer)

    lists = {plan.name: [each.item.id for each in plan.listed] for plan in await hosted.plans()}
    assert lists == {"viagem": [T_SHIRT], "presente": [MENS_POLO]}
    assert [line for line in receipts(turn) if line.startswith("Total")] == [
        "Total da lista (viagem): R$ 139,80; sobram R$ 360,20 do limite",
        "Total da lista (presente): R$ 145,00",
    ]
    assert turn.text == "A viagem fica em R$ 139,80."


async def test_a_return_reads_as_a_correction_and_a_gift_as_their_own_purchase(hosted):
    await start_a_list(hosted)
    two = change("bought", "camiseta", "comprei", cards=[1], quantity=2, about="pai")
    one = change("bought", "camiseta", "devolvi", cards=[1], quantity=1, about="pai")
    answer = reply("Você tinha gasto R$ 139,80, e agora são R$ 69,90.")

    bought = await hosted.say("comprei as duas pro meu pai", brief(two, resumes=1))
    returned = await hosted.say("devolvi uma", brief(one), answer)

    assert receipts(bought)[0] == "Anotei: comprou 2× camiseta de algodão preta (para pai)"
    assert receipts(returned)[0] == "Corrigi: comprou camiseta de algodão preta (para pai)"
    assert returned.text == "Você tinha gasto R$ 139,80, e agora são R$ 69,90."


async def test_telling_of_a_purchase_for_another_plan_owes_no_card(hosted):
    await start_a_list(hosted)
    await hosted.say("presente até 50", brief(new_plan="presente", budget="piece", amount=50))
    polo = change("bought", "polo", "comprei a polo")
    answers = search("camisa"), reply("Boa! Os dois planos somam R$ 550,00.")

    turn = await hosted.say("comprei a polo", brief(polo, resumes=2), *answers)

    assert turn.text == "Boa! Os dois planos somam R$ 550,00."
    assert turn.usage["sent_back"] == []


async def test_what_they_buy_off_the_list_counts_against_its_plan_alone(hosted):
    await start_a_list(hosted)
    belt = change("bought", "cinto", "um cinto", paid=80, plan=1)
    socks = change("bought", "meia", "meia", paid=30, plan=-1)
    hat = change("bought", "chapéu", "chapéu", paid=50)
    gift = brief(belt, socks, hat, new_plan="presente", budget="total", amount=200)

    told = await hosted.say("um cinto pra viagem, meia pra mim e chapéu de presente, até 200", gift)
    hosted.new_conversation()
    answer = "Na viagem, lista e cinto dão R$ 364,80, e sobram R$ 135,20. No presente, R$ 150,00."
    answer += " Ao todo, sobram R$ 285,20."
    asked = await hosted.say("quanto sobra?", brief(), reply(answer))

    assert [line for line in receipts(told) if "sobram" in line] == [
        "Total da lista (viagem): R$ 284,80; mais R$ 80,00 fora da lista; "
        "sobram R$ 135,20 do limite",
        "Já gasto (presente): R$ 50,00; sobram R$ 150,00 do limite",
    ]
    assert "left of the total R$ 135,20" in prompt_text(hosted.stylings[-1])
    assert asked.text == answer


async def test_a_turn_that_changes_a_list_twice_leaves_one_total(hosted):
    await start_a_list(hosted)
    polo = brief(change("bought", "polo", "comprei a polo", paid=100), resumes=1)

    turn = await hosted.say("comprei a polo. tira as camisetas", polo, listing("Ok.", {T_SHIRT: 0}))

    assert [line for line in turn.feedback if line.startswith("Total")] == [
        "Total da lista (viagem): R$ 100,00; tudo comprado; sobram R$ 400,00 do limite"
    ]


async def test_a_search_tells_her_what_a_purchase_of_this_very_message_cost(hosted):
    two = brief(change("bought", "camiseta preta", "comprei", quantity=2))

    await hosted.say("comprei duas", two, search("camiseta preta"), reply("Boa."))

    assert "they bought 2, for R$ 139,80" in hosted.stylings[-1]["messages"][-1]["content"]


async def test_a_purchase_outlives_its_plan_and_can_count_against_another(hosted):
    belt = change("bought", "cinto", "cinto", paid=80)
    await hosted.say("viagem, e já tenho o cinto", brief(belt, new_plan="viagem"))
    await hosted.say("cancelaram", brief(cancel(1, "cancelaram")))

    again = brief(belt, new_plan="viagem", budget="total", amount=500)
    turn = await hosted.say("a viagem voltou, conta o cinto", again)

    assert "Já gasto (viagem): R$ 80,00; sobram R$ 420,00 do limite" in receipts(turn)


async def test_buying_more_than_the_list_has_makes_it_grow(hosted):
    await start_a_list(hosted)
    three = change("bought", "polo", "três polos", quantity=3, paid=100)

    turn = await hosted.say("comprei três polos", brief(three, resumes=1))

    assert await quantities(hosted) == {T_SHIRT: 2, MENS_POLO: 3}
    assert receipts(turn)[-1].endswith(
        "R$ 439,80; falta comprar R$ 139,80; sobram R$ 60,20 do limite"
    )


async def test_a_piece_that_was_turned_down_in_another_chat_can_go_back_on(hosted):
    await start_a_list(hosted)
    await hosted.say(
        "a polo não", brief(resumes=1, turned_down=[2]), listing("Ok.", {MENS_POLO: 0})
    )
    hosted.new_conversation()

    again = brief(resumes=1, insists_on=["2"])
    turn = await hosted.say("põe a polo de volta", again, listing("Voltou.", {MENS_POLO: 1}))

    assert (turn.text, await quantities(hosted)) == ("Voltou.", TWO_AND_ONE)


async def test_a_cart_is_the_list_and_she_may_give_the_link_to_buy_by(hosted):
    await hosted.say("tem camisa?", brief(), reply("Esta.", SHIRT))
    text = f"Pus na lista. A compra é pelo link: https://vitrine.example/{SHIRT}"

    turn = await hosted.say("põe no carrinho", brief(), listing(text, {SHIRT: 1}))

    assert (turn.text, turn.tools) == (text, [])
    assert await quantities(hosted) == {SHIRT: 1}


async def test_the_list_can_be_given_with_its_links_and_its_total(hosted):
    await start_a_list(hosted)
    links = [f"https://vitrine.example/{item_id}" for item_id in TWO_AND_ONE]
    text = f"2 camisetas, R$ 139,80: {links[0]}\nPolo, R$ 145,00: {links[1]}\nTotal: R$ 284,80."

    turn = await hosted.say("me passa a lista com os links", brief(resumes=1), reply(text))

    assert all(link in plans_in(hosted.stylings[-1])[0] for link in links)
    assert (turn.text, turn.usage["sent_back"]) == (text, [])


async def test_a_look_leaves_an_open_list_untouched(hosted):
    await start_a_list(hosted)
    look = reply("Esta.", STRIPED_SHIRT, outfit=[STRIPED_SHIRT])

    await hosted.say("monta um look", brief(resumes=1), search("camisa"), look)

    (plan,) = await hosted.plans()
    assert [item.id for item in plan.outfit] == [STRIPED_SHIRT]
    assert await quantities(hosted) == TWO_AND_ONE


@pytest.mark.parametrize("changes", [{"s999": 1}, {JACKET: 1}, {HER_BLAZER: 1}, {SHIRT: 0}])
async def test_only_a_product_that_was_found_goes_on_and_only_a_listed_one_comes_off(
    hosted, changes
):
    await start_a_list(hosted)

    turn = await hosted.say(
        "muda", brief(resumes=1), calling("get_wardrobe"), listing("Ok.", changes)
    )

    assert turn.text == phrases.LIST_REFUSALS[NOT_FOR_THE_LIST]
    assert await quantities(hosted) == TWO_AND_ONE


# Purchases


async def test_one_of_two_is_marked_as_bought_and_she_knows_what_was_paid(hosted):
    await start_a_list(hosted)

    turn = await hosted.say("comprei uma, por 60", bought("camiseta preta", quantity=1, paid=60))
    hosted.new_conversation()
    asked = await hosted.say("quanto eu gastei?", brief(), reply("Você gastou R$ 60,00."))

    assert receipts(turn)[-2:] == [
        "Compra marcada na lista (viagem): camiseta preta de algodão, 1 de 2",
        "Total da lista (viagem): R$ 274,90; falta comprar R$ 214,90; sobram R$ 225,10 do limite",
    ]
    assert "(1 bought, for R$ 60,00)" in prompt_text(hosted.stylings[-1])
    assert fence(hosted.stylings[-1])["spent_in_all"] == "R$ 60,00"
    assert asked.text == "Você gastou R$ 60,00."


async def test_after_a_return_the_list_has_what_the_kept_pieces_cost(hosted):
    await start_a_list(hosted)
    await hosted.say("comprei uma, por 70", bought("camiseta preta", quantity=1, paid=70))
    await hosted.say("comprei outra, por 50", bought("camiseta preta", quantity=2, paid=50))

    kept = change("bought", "camiseta preta", "devolvi", quantity=1, paid=50)
    turn = await hosted.say("devolvi a de 70", brief(kept))

    assert receipts(turn)[-1] == (
        "Total da lista (viagem): R$ 264,90; falta comprar R$ 214,90; sobram R$ 235,10 do limite"
    )


async def test_a_return_puts_the_piece_back_among_those_to_buy(hosted):
    await start_a_list(hosted, brief())
    await hosted.say("comprei a polo", bought("polo branca"))

    returned = change("bought", "polo branca", "devolvi", "forget", replaces=1)
    turn = await hosted.say("devolvi", brief(returned))

    assert receipts(turn)[-2:] == [
        "Compra desmarcada na lista: polo branca de piquet",
        "Total da lista: R$ 284,80",
    ]


# Sums


async def test_a_sum_with_quantities_stands_with_no_list(hosted):
    text = "Dá R$ 494,50."

    turn = await hosted.say(
        "5 camisetas e a polo, quanto dá?", search("camiseta polo"), reply(text)
    )

    assert (turn.text, turn.usage["sent_back"]) == (text, [])


async def test_a_wrong_total_goes_back_with_the_right_one_and_the_list_changes_once(hosted):
    wrong = listing("A lista dá R$ 300,00.", TWO_AND_ONE)
    right = listing("A lista dá R$ 284,80.", TWO_AND_ONE)

    turn = await hosted.say("põe na lista", brief(), search("camiseta polo"), wrong, right)

    assert "R$ 284,80" in hosted.last_said_to_stylist()
    assert (turn.text, len(receipts(turn))) == ("A lista dá R$ 284,80.", 2)
    assert await quantities(hosted) == TWO_AND_ONE


async def test_only_the_changes_of_the_model_that_finishes_are_applied(hosted):
    await hosted.say("tem camisa?", brief(), reply("Estas.", SHIRT, STRIPED_SHIRT))
    cut_short = '{"try_on":[],"show":[],"list_changes":[{"id":"s01","quantity":3}],"text":"Pus 3. E'
    broken = Answer([("reply", cut_short)], finish_reason="error")
    first_choice = hosted.stylings[-1]["model"]
    fallback = in_order(listing("Pus.", {STRIPED_SHIRT: 1}))

    async def script(request):
        fails = request["model"] == first_choice and not is_for_the_reader(request)
        return broken if fails else await fallback(request)

    hosted.host.script = script

    turn = await hosted.say("põe a listrada")

    assert (turn.text, len(receipts(turn))) == ("Pus.", 2)
    assert await quantities(hosted) == {STRIPED_SHIRT: 1}


# Prices


async def test_a_new_price_is_told_once_when_the_plan_is_next_shown(hosted):
    await start_a_list(hosted)
    hosted.reprice(MENS_POLO, 120)

    back = await hosted.say("e a lista?", brief(resumes=1), reply("Está em R$ 259,80."))
    hosted.new_conversation()
    again = await hosted.say("e a lista?", brief(resumes=1), reply("Está em R$ 259,80."))

    assert back.text == (
        "Está em R$ 259,80.\n\nO preço da polo branca de piquet baixou de R$ 145,00 para R$ 120,00."
    )
    assert again.text == "Está em R$ 259,80."


async def test_a_piece_that_left_the_shop_is_told_and_stays_on_the_list(hosted):
    await start_a_list(hosted)
    shop = hosted.chat.proxy.shop
    shop.catalog = [each for each in shop.catalog if each.id != MENS_POLO]

    turn = await hosted.say("e a lista?", brief(resumes=1), reply("Aqui."))

    assert turn.text.endswith("Não achei mais a polo branca de piquet na loja.")
    assert await quantities(hosted) == TWO_AND_ONE


async def test_a_chat_checks_a_lists_prices_once(hosted):
    await start_a_list(hosted)

    first = await hosted.say("e a lista?", brief(resumes=1), reply("Aqui."))
    second = await hosted.say("e agora?", brief(resumes=1), reply("Igual."))

    assert (first.tools, second.tools) == (["search_by_text"] * 2, [])


async def test_picking_up_the_longest_list_checks_twelve_prices(hosted):
    await hosted.store_plans([long_list(MOST_ON_A_LIST)])

    turn = await hosted.say("e o enxoval?", brief(resumes=1), reply("Aqui."))

    assert turn.tools == ["search_by_text"] * 12


async def test_with_the_shop_down_a_list_can_still_change_and_no_piece_is_called_gone(hosted):
    await start_a_list(hosted)
    hosted.chat.proxy.faults = [Fault.parse("search_by_text:fatal")]
    hosted.new_conversation()

    turn = await hosted.say("tira", brief(resumes=1), listing("Tirei.", {MENS_POLO: 0}))

    assert turn.text == "Tirei."
    assert turn.feedback["A busca falhou: o preço de hoje de 2 peças"] == "error"
    assert await quantities(hosted) == {T_SHIRT: 2}


# Limits and outages


@pytest.mark.parametrize(
    ("plans", "resumes", "quantity"),
    [
        ([long_list(1)], 1, MOST_OF_ONE_PIECE + 1),
        ([long_list(MOST_ON_A_LIST)], 1, 1),
        ([Plan(f"p{number}", f"festa {number}") for number in range(MOST_PLANS)], 0, 1),
    ],
    ids=["of one piece", "on a list", "plans"],
)
async def test_past_a_stated_limit_she_says_so_and_nothing_changes(
    hosted, plans, resumes, quantity
):
    await hosted.store_plans(plans)
    before = await quantities(hosted)

    putting = listing("Pus.", {SHIRT: quantity})
    turn = await hosted.say("põe", brief(resumes=resumes), search("camisa"), putting)

    assert turn.text.startswith(phrases.LIST_REFUSALS[PAST_A_LISTS_LIMIT])
    assert await quantities(hosted) == before


async def test_a_change_that_could_not_be_stored_is_told_in_place_of_her_words(hosted, monkeypatch):
    async def unavailable(*_):
        raise StoreUnavailable("the disk is full")

    monkeypatch.setattr(PlanRepository, "add", unavailable)

    turn = await start_a_list(hosted, brief())

    assert (turn.text, receipts(turn)) == (phrases.LIST_NOT_SAVED, [])


# Two chats at once


class TwoChats:
    """Both have loaded the plan before either writes. Each is let go when the test says."""

    def __init__(self, world):
        self.world = world
        self._scripts = {}
        world.host.script = self._script

    async def send(self, text, *answers):
        """Returns once the message is being read. Awaiting the result lets its turn finish."""
        is_being_read = asyncio.Event()
        may_go_on = asyncio.Event()
        self._scripts[text] = (in_order(*answers), is_being_read, may_go_on)
        self.world.new_conversation()
        turn = asyncio.create_task(self.world.chat.say(self.world.conversation, text))
        await asyncio.wait_for(is_being_read.wait(), 20)

        async def finish():
            may_go_on.set()
            return await turn

        return finish

    async def _script(self, request):
        script, is_being_read, may_go_on = self._scripts[prompt_text(request).splitlines()[-1]]
        if is_for_the_reader(request):
            is_being_read.set()
            await may_go_on.wait()
        return await script(request)


@pytest.fixture
async def chats(start, database_url):
    world = await start(hosted=True, database_url=database_url)
    await start_a_list(world, brief(new_plan="viagem", budget="total", amount=500, avoid=["rosa"]))
    return TwoChats(world)


async def finish_both(earlier, later, order):
    """Returns the earlier message's turn."""
    if order == "in order":
        turn = await earlier()
        await later()
        return turn
    await later()
    return await earlier()


async def test_chats_that_change_different_pieces_at_once_lose_nothing(chats):
    changes = [{T_SHIRT: 5}, {MENS_POLO: 0}, {SHIRT: 1}, {STRIPED_SHIRT: 2}]
    turns = [
        await chats.send(f"muda {n}", brief(resumes=1), search("camisa"), listing("Feito.", each))
        for n, each in enumerate(changes)
    ]

    await asyncio.gather(*(finish() for finish in turns))

    assert await quantities(chats.world) == {T_SHIRT: 5, SHIRT: 1, STRIPED_SHIRT: 2}


async def test_a_receipts_total_counts_what_the_other_chat_changed(chats):
    earlier = await chats.send("uma só", brief(resumes=1), listing("Feito.", {T_SHIRT: 1}))
    later = await chats.send("tira", brief(resumes=1), listing("Feito.", {MENS_POLO: 0}))

    turn = await finish_both(earlier, later, "reversed")

    assert receipts(turn)[-1] == "Total da lista (viagem): R$ 69,90; sobram R$ 430,10 do limite"


@pytest.mark.parametrize("order", ["in order", "reversed"])
@pytest.mark.parametrize(("first", "second"), [(5, 3), (5, 0), (0, 3), (0, 2)])
async def test_for_one_piece_the_later_message_wins(chats, order, first, second):
    earlier = await chats.send("antes", brief(resumes=1), listing("Feito.", {T_SHIRT: first}))
    later = await chats.send("depois", brief(resumes=1), listing("Feito.", {T_SHIRT: second}))

    await finish_both(earlier, later, order)

    assert (await quantities(chats.world)).get(T_SHIRT, 0) == second


@pytest.mark.parametrize("order", ["in order", "reversed"])
@pytest.mark.parametrize("amount", [700, 500], ids=["changed", "repeated"])
async def test_for_one_limit_the_later_message_wins(chats, order, amount):
    looser = brief(resumes=1, budget="total", amount=900, allow=["rosa"])
    earlier = await chats.send("antes", looser)
    later = await chats.send(
        "depois", brief(resumes=1, budget="total", amount=amount, avoid=["rosa"])
    )

    turn = await finish_both(earlier, later, order)

    (plan,) = await chats.world.plans()
    assert (plan.budget.ceiling, plan.avoid) == (amount, ("rosa",))
    was_ever_true = order == "in order"
    assert ("Até R$ 900,00 no total; liberado: rosa (viagem)" in receipts(turn)) == was_ever_true


async def test_a_plan_cancelled_in_one_chat_stays_gone_and_the_other_is_told(chats):
    editing = await chats.send("mais", brief(resumes=1), listing("Pus.", {T_SHIRT: 5}))
    cancelling = await chats.send("cancelaram", brief(cancel(1, "cancelaram")))

    turn = await finish_both(editing, cancelling, "reversed")

    assert (turn.text, receipts(turn)) == (phrases.PLAN_GONE, [])
    assert await chats.world.plans() == []
