"""What is settled belongs to a plan, and a plan belongs to the person. Whole turns, over HTTP."""

import asyncio
import re
from datetime import timedelta
from decimal import Decimal

import pytest
from world import (
    BLACK_DRESS,
    BLACK_TROUSERS,
    DEAR_SHIRT,
    MENS_POLO,
    SHIRT,
    STRIPED_SHIRT,
    WHITE_DRESS,
    brief,
    cancel,
    change,
    fence,
    listing,
    plans_in,
    prompt_text,
    receipts,
    reply,
    search,
    until_called,
)

from doris_agent.catalog.money import Budget
from doris_agent.memory.plan import MOST_AVOIDED, MOST_NOTES, MOST_PLANS, Plan
from doris_agent.message import day_of, now
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.erasure import Eraser
from doris_agent.store.plans import PlanRepository
from doris_agent.turn import phrases
from doris_sandbox.host import calling
from doris_sandbox.servers import serving

WEDDING = brief(
    new_plan="casamento da Bia", plan_day="2099-03-14", budget="piece", amount=400, avoid=["branco"]
)
UP_TO_400 = Budget(Decimal(400))


@pytest.fixture
async def hosted(start):
    return await start(hosted=True)


async def plan_the_wedding(world):
    message = "vestido pro casamento da Bia, até 400, sem branco"
    return await world.say(message, WEDDING, search("vestido midi"), reply("Este.", BLACK_DRESS))


async def visit(world, text, *answers):
    world.new_conversation()
    return await world.say(text, *answers)


async def limits_by_name(world):
    return {plan.name: (plan.budget, plan.avoid) for plan in await world.plans()}


# Starting, leaving and resuming


async def test_a_new_plan_gets_one_line_for_its_name_and_one_for_its_limits(world):
    turn = await plan_the_wedding(world)

    assert receipts(turn) == [
        "Novo plano: casamento da Bia, em 14/03/2099",
        "Até R$ 400,00; sem branco (casamento da Bia)",
    ]


async def test_a_plan_holds_after_any_number_of_visits(world):
    await plan_the_wedding(world)
    for _ in range(5):
        await visit(world, "oi", brief(), reply("Oi."))

    both = reply("Estes.", WHITE_DRESS, BLACK_DRESS)
    turn = await visit(world, "e o casamento?", brief(resumes=1), search("vestido midi"), both)

    assert turn.shown == [BLACK_DRESS]
    assert receipts(turn) == [
        "Retomando o plano: casamento da Bia",
        "Ainda valendo: até R$ 400,00; sem branco",
    ]
    assert len(await world.plans()) == 1


async def test_a_new_chat_is_free_of_a_plan_that_it_does_not_resume(hosted):
    await plan_the_wedding(hosted)

    turn = await visit(hosted, "camisa?", brief(), search("camisa"), reply("Esta.", DEAR_SHIRT))

    assert (turn.shown, receipts(turn)) == ([DEAR_SHIRT], [])


async def test_one_message_changes_the_limits_of_two_plans(hosted):
    await plan_the_wedding(hosted)
    await visit(hosted, "vou viajar", brief(new_plan="viagem", budget="total", amount=900))
    wedding = {"number": 2, "budget": "piece", "amount": 300, "avoid": ["rosa"]}

    both = brief(resumes=1, budget="total", amount=1000, other_plans=[wedding])
    turn = await visit(hosted, "viagem sobe pra mil; casamento cai pra 300, sem rosa", both)

    assert await limits_by_name(hosted) == {
        "casamento da Bia": (Budget(Decimal(300)), ("branco", "rosa")),
        "viagem": (Budget(Decimal(1000), is_total=True), ()),
    }
    assert receipts(turn) == [
        "Retomando o plano: viagem",
        "Até R$ 1.000,00 no total (viagem)",
        "Até R$ 300,00; sem rosa (casamento da Bia)",
    ]


@pytest.mark.parametrize(
    "other", [{"number": 7, "budget": "lifted"}, {"number": 1, "budget": "total"}]
)
async def test_a_change_to_another_plan_that_cannot_be_made_is_told(hosted, other):
    await plan_the_wedding(hosted)

    turn = await visit(hosted, "muda o limite daquele", brief(other_plans=[other]))

    assert await limits_by_name(hosted) == {"casamento da Bia": (UP_TO_400, ("branco",))}
    assert "Não consegui anotar" in turn.text


async def test_two_purchases_in_one_chat_are_two_plans_each_with_its_own_limits(hosted):
    await plan_the_wedding(hosted)

    trip = brief(new_plan="viagem", budget="total", amount=900, allow=["branco"])
    turn = await hosted.say("agora a viagem", trip, search("camisa"), reply("Esta.", DEAR_SHIRT))

    assert turn.shown == [DEAR_SHIRT]
    assert await limits_by_name(hosted) == {
        "casamento da Bia": (UP_TO_400, ("branco",)),
        "viagem": (Budget(Decimal(900), is_total=True), ()),
    }


async def test_purchases_opened_together_are_a_plan_each_and_refuse_no_piece_of_the_other(hosted):
    gift = {
        "name": "presente",
        "wearer": "meu pai",
        "cut": "masculino",
        "budget": "piece",
        "amount": 150,
    }
    trip = {"name": "viagem", "plan_day": "2099-03", "avoid": ["preto"]}
    both = search("camisa listrada calça preta"), reply("Estas.", STRIPED_SHIRT, BLACK_TROUSERS)

    first = await hosted.say("tenho dois", brief(other_plans=[gift, trip]), *both)
    later = await visit(hosted, "e a viagem?", brief(new_plan="viagem"), *both)

    assert first.shown == [STRIPED_SHIRT, BLACK_TROUSERS]
    assert receipts(first) == [
        "Novo plano: presente",
        "Até R$ 150,00; para: pai (presente)",
        "Novo plano: viagem, em março de 2099",
        "Sem preto (viagem)",
    ]
    assert later.shown == [STRIPED_SHIRT]


async def test_a_plan_that_is_renamed_keeps_its_limits(hosted):
    await plan_the_wedding(hosted)

    turn = await hosted.say("chama de festa", brief(other_plans=[{"number": 1, "name": "festa"}]))

    assert await limits_by_name(hosted) == {"festa": (UP_TO_400, ("branco",))}
    assert receipts(turn) == ["Novo nome de casamento da Bia: festa, em 14/03/2099"]


async def test_no_further_plan_is_started_in_a_chat_that_needed_care(hosted):
    await hosted.say("não aguento mais viver", brief(needs_care=True))

    turn = await hosted.say("tenho a consulta", brief(other_plans=[{"name": "psiquiatra"}]))

    assert await hosted.plans() == []
    assert phrases.MEMORY_MISHAPS["kept apart"] in turn.text


async def test_a_name_goes_to_the_current_plan_if_that_has_none(hosted):
    await hosted.say("nada de preto", brief(avoid=["preto"]))

    await hosted.say("é pra formatura", brief(new_plan="formatura"))

    assert await limits_by_name(hosted) == {"formatura": (None, ("preto",))}


@pytest.mark.parametrize(
    ("moving_on", "budget", "standing"),
    [
        ({"new_plan": "viagem"}, UP_TO_400, "Ainda valendo: até R$ 400,00; sem branco"),
        ({"wearer": "mãe"}, UP_TO_400, "Ainda valendo: até R$ 400,00; sem branco"),
        ({"budget": "usual"}, None, "Ainda valendo: sem branco"),
    ],
)
async def test_the_next_plan_takes_over_the_limits_and_harms_none(
    hosted, moving_on, budget, standing
):
    await plan_the_wedding(hosted)
    (wedding,) = await hosted.plans()

    turn = await hosted.say("outra coisa", brief(**moving_on))

    left, started = await hosted.plans()
    assert left == wedding
    assert (started.budget, started.avoid) == (budget, ("branco",))
    assert receipts(turn)[-1] == standing


async def test_a_wearer_who_returns_in_the_same_chat_returns_to_their_plan(hosted):
    await hosted.say("pro meu pai, até 150", brief(wearer="pai", budget="piece", amount=150))
    await hosted.say("agora pra mim, sem limite", brief(wearer="eu", budget="lifted"))

    shirts = reply("Estas.", SHIRT, MENS_POLO)
    turn = await hosted.say(
        "e pro meu pai?", brief(wearer="pai", cut="any"), search("branca"), shirts
    )

    assert turn.shown == [MENS_POLO]
    assert len(await hosted.plans()) == 2


@pytest.mark.parametrize(
    "reading", [{"resumes": 1, "new_plan": "festa"}, {"new_plan": "Casamento da Bia"}]
)
async def test_a_listed_number_or_name_resumes_and_starts_nothing(hosted, reading):
    await plan_the_wedding(hosted)

    turn = await visit(hosted, "voltei", brief(**reading))

    assert receipts(turn)[0] == "Retomando o plano: casamento da Bia"
    assert await limits_by_name(hosted) == {"casamento da Bia": (UP_TO_400, ("branco",))}


async def test_limits_just_set_on_no_name_are_added_to_the_plan_that_is_resumed(hosted):
    await plan_the_wedding(hosted)
    await visit(hosted, "nada de preto", brief(avoid=["preto"]))

    turn = await hosted.say("é pro casamento", brief(resumes=2))

    assert (await limits_by_name(hosted))["casamento da Bia"] == (UP_TO_400, ("branco", "preto"))
    assert "Sem preto (casamento da Bia)" in receipts(turn)


async def test_an_empty_screen_gets_the_plans_last_cards(hosted):
    await plan_the_wedding(hosted)
    await visit(hosted, "voltei pro casamento", brief(resumes=1))

    turn = await hosted.say("prova ele", brief(), reply("Vamos.", try_on=[BLACK_DRESS]))

    assert [entry["id"] for entry in fence(hosted.stylings[-1])["on_screen"]] == [BLACK_DRESS]
    assert turn.tried_on == [BLACK_DRESS]


async def test_a_change_in_one_chat_is_the_truth_in_another(hosted):
    await plan_the_wedding(hosted)
    first_chat = hosted.conversation
    await visit(hosted, "o casamento caiu pra 300", brief(resumes=1, budget="piece", amount=300))
    hosted.conversation = first_chat

    turn = await hosted.say("mostra de novo", brief(), reply("Este.", BLACK_DRESS))

    assert turn.shown == []


async def test_the_plans_outfit_binds_a_total_when_the_reply_gives_none(hosted):
    total = brief(budget="total", amount=500)
    await hosted.say("look, 500", total, search("camisa"), reply("Esta.", SHIRT, outfit=[SHIRT]))

    turn = await hosted.say("e a calça?", brief(), search("calça"), reply("Esta.", BLACK_TROUSERS))

    assert (turn.shown, turn.usage["sent_back"]) == ([], ["over the total"])


# Asking about plans, and taking them back


async def test_both_runs_get_the_plans_newest_first_with_their_days_and_last_messages(hosted):
    await plan_the_wedding(hosted)
    await visit(hosted, "viajo em julho", brief(new_plan="viagem", plan_day="2099-07"))

    await visit(hosted, "quais planos eu tenho?", brief(), reply("Dois."))

    for request in (hosted.readings[-1], hosted.stylings[-1]):
        trip, wedding = plans_in(request)
        assert re.fullmatch(r"1\. viagem; 2099-07 .*“viajo em julho”.*", trip)
        assert wedding.startswith("2. casamento da Bia; 2099-03-14; até R$ 400,00; avoid branco")


async def test_a_plan_is_upcoming_until_its_day_is_past(hosted):
    today = day_of(now())
    yesterday = today - timedelta(days=1)
    await hosted.store_plans([Plan("a", "show", str(yesterday)), Plan("b", "festa", str(today))])

    await hosted.say("o que eu tenho marcado?", reply("A festa."))

    assert plans_in(hosted.stylings[-1]) == [f"1. festa; {today}", f"2. show; {yesterday} (past)"]


async def test_the_reader_gets_labels_and_the_stylist_ids_names_and_prices(hosted):
    pitch = listing("O Fio da Serra arrasou.", {BLACK_DRESS: 1}, BLACK_DRESS)
    await hosted.say("um vestido", WEDDING, search("vestido midi"), pitch)

    await visit(hosted, "oi", brief(), reply("Oi."))

    (for_the_stylist,) = plans_in(hosted.stylings[-1])
    (for_the_reader,) = plans_in(hosted.readings[-1])
    assert f"[{BLACK_DRESS}] Vestido midi preto de crepe R$ 375,00" in for_the_stylist
    assert "card 1 vestido" in for_the_reader
    assert not re.search(f"Vestido midi|Fio da Serra|http|{BLACK_DRESS}", for_the_reader)


async def test_of_plans_with_no_name_the_last_three_are_listed(hosted):
    for amount in (101, 102, 103, 104):
        await visit(hosted, "barato", brief(budget="piece", amount=amount))

    await visit(hosted, "oi", brief())

    assert re.findall(r"R\$ (\d+)", " ".join(plans_in(hosted.readings[-1]))) == [
        "104",
        "103",
        "102",
    ]


async def test_a_plan_that_is_called_off_goes_and_the_others_stay(hosted):
    await plan_the_wedding(hosted)
    await visit(hosted, "vou viajar", brief(new_plan="viagem"))

    turn = await visit(hosted, "cancelaram a viagem", brief(cancel(1, "cancelaram a viagem")))

    assert receipts(turn) == ["Plano apagado: viagem"]
    assert [*await limits_by_name(hosted)] == ["casamento da Bia"]


async def test_the_limits_of_a_cancelled_plan_leave_the_chat_that_was_on_it(hosted):
    await plan_the_wedding(hosted)
    await hosted.say("cancelaram", brief(cancel(1, "cancelaram")))

    turn = await hosted.say("camisa?", brief(), search("camisa"), reply("Esta.", DEAR_SHIRT))

    assert turn.shown == [DEAR_SHIRT]


async def test_a_new_day_gets_a_receipt(hosted):
    await plan_the_wedding(hosted)

    turn = await hosted.say("adiaram pra maio", brief(plan_day="2099-05"))

    assert receipts(turn) == ["Data (casamento da Bia): maio de 2099"]


async def test_a_note_that_no_longer_holds_is_withdrawn(hosted):
    await hosted.say("quero ir de saia", brief(new_plan="batizado", notes=["vai de saia"]))

    withdrawal = change("note", "vai de saia", "saia não", "forget", replaces=1)
    turn = await hosted.say("saia não, vou de calça", brief(withdrawal, notes=["vai de calça"]))

    (plan,) = await hosted.plans()
    assert plan.notes == ("vai de calça",)
    assert receipts(turn) == ["Esqueci (batizado): vai de saia"]


async def test_a_day_by_day_plan_comes_back_as_it_was_written(hosted):
    days = [
        f"Dia {day}: algo leve de manhã, e à noite a opção número {day}." for day in range(1, 15)
    ]
    await hosted.say("monta a mala", brief(new_plan="viagem"), reply("\n".join(days)))
    for _ in range(5):
        await visit(hosted, "oi", brief(), reply("Oi."))

    recall = calling("recall", query="mala")
    await visit(hosted, "e o dia a dia da mala?", brief(resumes=1), recall, reply("Aqui."))

    assert [day for day in days if day not in hosted.last_said_to_stylist()] == []


async def test_erasing_a_conversation_deletes_the_plans_that_only_it_used(hosted):
    await plan_the_wedding(hosted)
    await hosted.say("e tem a viagem", brief(new_plan="viagem"))
    first_chat = hosted.conversation
    await visit(hosted, "o casamento", brief(resumes=2))

    await Eraser(hosted.memory.database, first_chat.user_id).conversation(first_chat.id)

    assert [*await limits_by_name(hosted)] == ["casamento da Bia"]


# What plans cost


async def test_a_greeting_settles_nothing_and_calls_no_tool(hosted):
    await hosted.say("anota", WEDDING, search("vestido"), listing("Feito.", {BLACK_DRESS: 1}))
    before = await hosted.plans()

    turn = await visit(hosted, "oi", brief(), reply("Oi."))

    assert (turn.tools, turn.usage["model_calls"], receipts(turn)) == ([], 2, [])
    assert await hosted.plans() == before


async def test_an_ordinary_turn_on_a_plan_makes_the_calls_of_one_on_none(hosted):
    answer = reply("Esta.", STRIPED_SHIRT)
    on_none = await hosted.say("tem camisa listrada?", brief(), answer)
    hosted.new_person()
    await hosted.say(
        "anota", brief(new_plan="festa"), search("vestido"), listing("Ok.", {BLACK_DRESS: 1})
    )

    on_a_plan = await hosted.say("tem camisa listrada?", brief(resumes=1), answer)

    assert on_a_plan.shown == on_none.shown == [STRIPED_SHIRT]
    assert (on_a_plan.tools, on_a_plan.usage["model_calls"]) == (on_none.tools, 2)


async def test_of_200_plans_the_upcoming_and_the_one_named_are_listed_in_2500_characters(hosted):
    notes = tuple(f"observação {number}, " + "bem comprida " * 8 for number in range(10))
    others = [Plan(f"p{number}", f"festa {number}", notes=notes) for number in range(198)]
    await hosted.store_plans([Plan("a", "formatura"), Plan("b", "batizado", "2099-01"), *others])

    await hosted.say("e a formatura?", brief(), reply("Vamos."))

    for request in (hosted.readings[-1], hosted.stylings[-1]):
        lines = "\n".join(plans_in(request))
        assert len(lines) < 2600
        assert all(name in lines for name in ("formatura", "batizado", "festa 197", "188 older"))


async def test_long_talk_does_not_lengthen_the_plans(hosted):
    for number in range(6):
        hosted.new_conversation()
        for _ in range(3):
            await hosted.say(
                "Uma frase bem comprida sobre roupas. " * 20,
                brief(new_plan=f"festa {number}"),
                search("camisa"),
                listing("Olha que boas. " * 20, {SHIRT: 1, DEAR_SHIRT: 2}, SHIRT, STRIPED_SHIRT),
            )

    await visit(hosted, "oi", brief(), reply("Oi."))

    for request in (hosted.readings[-1], hosted.stylings[-1]):
        assert len(plans_in(request)) == 6
        assert len("\n".join(plans_in(request))) < 2600


async def test_a_plan_past_the_most_is_refused_kindly_and_its_limits_still_hold(hosted):
    await hosted.store_plans([Plan(f"p{n}", f"festa {n}") for n in range(MOST_PLANS)])

    turn = await plan_the_wedding(hosted)

    assert phrases.MEMORY_MISHAPS["too many plans"] in turn.text
    assert receipts(turn)[-2:] == ["Até R$ 400,00", "Sem branco"]
    assert "casamento da Bia" not in await limits_by_name(hosted)


@pytest.mark.parametrize(("field", "most"), [("notes", MOST_NOTES), ("avoid", MOST_AVOIDED)])
async def test_a_full_plan_says_so_and_keeps_what_it_had(hosted, field, most):
    full = Plan("p", "festa", **{field: tuple(f"coisa {number}" for number in range(most))})
    await hosted.store_plans([full])

    turn = await hosted.say("na festa, sem roxo", brief(resumes=1, **{field: ["roxo"]}))

    assert phrases.MEMORY_MISHAPS["plan full"] in turn.text
    assert await hosted.plans() == [full]


# When something fails


async def unavailable(*_):
    raise StoreUnavailable("the disk is full")


async def test_a_plan_that_could_not_be_stored_is_not_announced(hosted, monkeypatch):
    monkeypatch.setattr(PlanRepository, "add", unavailable)

    turn = await plan_the_wedding(hosted)

    assert receipts(turn) == ["Até R$ 400,00", "Sem branco"]
    assert turn.shown == [BLACK_DRESS]
    assert turn.text.endswith(phrases.PLAN_NOT_SAVED)


async def test_a_limit_that_could_not_be_stored_is_told_on_a_plan_with_no_name(hosted, monkeypatch):
    monkeypatch.setattr(PlanRepository, "add", unavailable)

    turn = await hosted.say("até 200", brief(budget="piece", amount=200))

    assert turn.text.endswith(phrases.PLAN_NOT_SAVED)


@pytest.mark.parametrize(
    "reading",
    [
        brief(cancel(1, "mudou")),
        brief(change("note", "", "mudou", "forget", replaces=1)),
        brief(plan_day="2099-05"),
    ],
)
async def test_a_change_that_could_not_be_stored_gets_no_receipt(hosted, monkeypatch, reading):
    await hosted.say("de saia", brief(new_plan="batizado", notes=["vai de saia"]))
    before = await hosted.plans()
    monkeypatch.setattr(PlanRepository, "edit", unavailable)
    monkeypatch.setattr(PlanRepository, "remove", unavailable)

    turn = await hosted.say("mudou", reading)

    assert receipts(turn) == []
    assert turn.text.endswith(phrases.PLAN_NOT_SAVED)
    assert await hosted.plans() == before


async def test_plans_that_cannot_be_read_are_not_taken_for_none(hosted, monkeypatch):
    await plan_the_wedding(hosted)
    monkeypatch.setattr(PlanRepository, "listing", unavailable)

    turn = await visit(hosted, "quais planos eu tenho?", brief(), reply("Não consigo ver."))

    assert "DOWN" in prompt_text(hosted.stylings[-1])
    assert turn.feedback["Memória indisponível"] == "error"


@pytest.mark.processes
async def test_a_kill_after_the_brief_keeps_the_plan(spawn, start, stack, proxy):
    hosted = await start(WEDDING, reply("Este.", try_on=[BLACK_DRESS]))
    host_url = await stack.enter_async_context(serving(hosted.host.app))
    process, chat = await spawn(OPENROUTER_API_KEY="local", OPENROUTER_BASE_URL=host_url)
    restarted = await start(hosted=True, database_url="sqlite:///doris.db", faults=["tryon:hang"])
    conversation = restarted.conversation
    killed_turn = asyncio.create_task(chat.say(conversation, "me acha um vestido midi preto"))
    await until_called(conversation, "tryon")

    process.kill()
    await killed_turn
    both = reply("Estes.", WHITE_DRESS, BLACK_DRESS)
    turn = await restarted.say("mais algum?", brief(), search("vestido midi"), both)

    assert turn.shown == [BLACK_DRESS]
    assert await limits_by_name(restarted) == {"casamento da Bia": (UP_TO_400, ("branco",))}
