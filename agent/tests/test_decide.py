"""`decide`, as tables: a situation and a brief go in, and facts and limits come out."""

from dataclasses import replace
from decimal import Decimal

import pytest
from decisions import (
    BLUE_SHIRT,
    CHECKED_SHIRT,
    DEAR_COAT,
    DEAR_JACKET,
    HATES_YELLOW,
    PLACEHOLDERS,
    SHORT_SKIRT,
    SHORT_SLEEVES,
    USUAL_300,
    WHITE_SHIRT,
    YELLOW_SHIRT,
    allowed,
    decided,
    decided_next,
    earlier,
    product,
    remembered,
    showing,
)
from pydantic import ValidationError
from world import change, dislike

from doris_agent.catalog.money import Budget
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.plan import Listed, Plan
from doris_agent.policy.brief import Brief


@pytest.mark.parametrize(
    ("kind", "value", "stance", "stored"),
    [
        ("store", "Rua Aurora", "like", ["gosta da loja Rua Aurora"]),
        ("store", "Rua Aurora", "love", []),
        ("store", "Rua Aurora", "Dislike", ["não quer nada da loja Rua Aurora"]),
        ("ban", "camisa branca", "like", []),
        ("gone", "blazer", "like", []),
        ("bought", "blazer", "dislike", []),
        ("size", "M", "dislike", []),
        ("try_on_rule", "", "like", []),
        ("taste", "amarelo", "is", []),
    ],
)
def test_a_stance_is_never_stored_as_its_opposite(kind, value, stance, stored):
    decision = decided("falei isso", memory=[change(kind, value, "falei isso", stance)])

    assert remembered(decision) == stored
    assert decision.revision.mishaps == (set() if stored else {"unclear"})


def test_liking_a_store_ends_its_ban():
    ban = Fact(kind="store", value="Rua Aurora", stance="is", quote="")
    liking = change("store", "rua aurora", "adoro", "like")

    decision = decided("adoro a rua aurora", [ban], memory=[liking])

    assert allowed(decision, WHITE_SHIRT) == [WHITE_SHIRT]


@pytest.mark.parametrize(
    ("text", "about", "whose"),
    [
        *(("visto M", name, "") for name in ("usuária", "o Usuário", "user", "Ana")),
        *(("visto M", name, "") for name in ("ela mesma", "a própria usuária", "eu", "ana lima")),
        ("minha cliente veste M", "cliente", "cliente"),
        ("ela veste M", "Minha Mãe", "mãe"),
    ],
)
def test_a_fact_is_the_shoppers_unless_it_is_about_someone_else(text, about, whose):
    (fact,) = decided(text, memory=[change("size", "M", text, about=about)]).after.facts

    assert fact.about == whose


def test_one_entry_is_one_thing():
    decision = decided("odeio xadrez preto e branco", memory=[dislike("xadrez preto e branco")])

    assert allowed(decision, WHITE_SHIRT, CHECKED_SHIRT) == [WHITE_SHIRT]


@pytest.mark.parametrize(
    ("said", "stored"), [("Cor Amarela", "amarelo"), ("Saias", "saia"), ("Short", "short")]
)
def test_a_taste_has_one_spelling_in_a_word_that_they_would_know(said, stored):
    assert remembered(decided("odeio", memory=[dislike(said, "odeio")])) == [f"evita {stored}"]


def test_short_clothes_are_not_short_sleeves():
    decision = decided("nada de roupa curta", memory=[dislike("roupa curta")])

    assert remembered(decision) == ["evita roupa curta"]
    assert allowed(decision, SHORT_SKIRT, SHORT_SLEEVES) == [SHORT_SLEEVES]


@pytest.mark.parametrize(
    "avoid",
    [["branco", None], ["", "branco", 5], [["branco"]], [{"cor": "branco"}], '["branco", null]'],
)
def test_a_list_keeps_what_is_sound_in_it(avoid):
    assert allowed(decided("sem branco", avoid=avoid), WHITE_SHIRT, BLUE_SHIRT) == [BLUE_SHIRT]


def test_an_unreadable_ceiling_on_try_ons_is_asked_for_again():
    with pytest.raises(ValidationError):
        Brief.model_validate({"budget": "same", "try_ons": "nenhum"})


@pytest.mark.parametrize(
    ("text", "brief", "budget"),
    [
        ("algo acima de 500", {"floor": 500}, Budget(floor=500)),
        ("algo acima de 500", {"budget": "usual", "floor": 500}, Budget(floor=500)),
        ("uns 300", {"budget": "piece", "amount": 300, "floor": 500}, Budget(300)),
        ("acima de 100", {"floor": 100}, Budget(300, 100)),
        ("e acima de 300?", {"floor": 300}, Budget(floor=300)),
        ("de 500 a 700", {"budget": "piece", "amount": 700, "floor": 500}, Budget(700, 500)),
        ("até 200, era 500", {"budget": "piece", "amount": 200, "floor": 500}, Budget(200)),
        ("tanto faz", {"budget": "piece", "amount": 0}, Budget(300)),
    ],
)
def test_a_floor_lifts_a_ceiling_that_they_did_not_just_state(text, brief, budget):
    assert decided(text, [USUAL_300], **brief).after.limits.budget == budget


@pytest.mark.parametrize(("amount", "floor"), [(400, 200), (200, None), (100, None)])
def test_an_older_floor_stays_only_below_a_new_ceiling(amount, floor):
    plan = Plan("festa", budget=Budget(floor=200))

    decision = decided(f"até {amount}", plan=plan, budget="piece", amount=amount)

    assert decision.after.limits.budget == Budget(amount, floor)


@pytest.mark.parametrize("insists_on", [["1"], [1], ["jaqueta de couro"]])
def test_insisting_frees_that_piece_and_no_other(insists_on):
    before = Conversation(left_out=(DEAR_JACKET, DEAR_COAT))

    decision = decided("essa mesmo", [], before, Plan(budget=Budget(300)), insists_on=insists_on)

    assert allowed(decision, DEAR_JACKET, DEAR_COAT) == [DEAR_JACKET]
    assert decision.after.limits.budget == Budget(300)


@pytest.mark.parametrize(
    ("brief", "is_back"),
    [
        ({}, False),
        ({"allow": ["amarelo"]}, False),
        ({"insists_on": ["1"]}, True),
        ({"insists_on": ["camisa branca"]}, True),
    ],
)
def test_a_card_turned_down_stays_out_unless_asked_for(brief, is_back):
    first = decided("outra", conversation=showing(WHITE_SHIRT, BLUE_SHIRT), turned_down=[1, 9])

    second = decided_next(first, "e agora?", **brief)

    assert allowed(first, WHITE_SHIRT, BLUE_SHIRT) == [BLUE_SHIRT]
    assert allowed(second, WHITE_SHIRT) == ([WHITE_SHIRT] if is_back else [])


@pytest.mark.parametrize(("resumes", "left"), [(1, []), (0, [WHITE_SHIRT]), (7, [WHITE_SHIRT])])
def test_a_plans_limit_holds_only_in_a_conversation_that_resumes_it(resumes, left):
    old = earlier(BLUE_SHIRT, avoid=("branco",))

    assert allowed(decided("e a camisa?", other_plans=[old], resumes=resumes), WHITE_SHIRT) == left


def test_resuming_again_does_not_bring_back_a_limit_that_was_lifted():
    old = earlier(BLUE_SHIRT, avoid=("branco",))
    lifted = decided("pode branco", other_plans=[old], resumes=1, allow=["branco"])

    again = decided_next(lifted, "e então?", resumes=1)

    assert (again.after.plan.id, again.after.plan.avoid) == (old.plan.id, ())


@pytest.mark.parametrize(
    ("stored", "just_set", "in_force"),
    [
        (Budget(400), 300, Budget(300)),
        (Budget(400), 500, Budget(400)),
        (Budget(700, floor=200), 300, Budget(300, floor=200)),
        (Budget(700, floor=500), 300, Budget(700, floor=500)),
        (Budget(900, is_total=True), 300, Budget(900, is_total=True)),
        (None, 300, Budget(300)),
    ],
)
def test_limits_just_set_join_the_plan_that_is_then_resumed(stored, just_set, in_force):
    wedding = earlier(name="casamento", budget=stored, avoid=("branco",))
    first = decided("oi", other_plans=[wedding], budget="piece", amount=just_set, avoid=["preto"])

    plan = decided_next(first, "é pro casamento", resumes=1).after.plan

    assert (plan.name, plan.budget, plan.avoid) == ("casamento", in_force, ("branco", "preto"))


@pytest.mark.parametrize(
    ("current", "brief", "stays"),
    [
        (Plan(), {"new_plan": "viagem"}, True),
        (Plan(name="casamento"), {"new_plan": "viagem"}, False),
        (Plan(name="Viagem"), {"new_plan": "viagem"}, True),
        (Plan(listed=(Listed(BLUE_SHIRT),)), {"new_plan": "viagem"}, False),
        (Plan(), {"new_plan": "presente", "wearer": "mãe"}, False),
        (Plan(), {"budget": "usual"}, False),
        (Plan(name="casamento"), {"new_plan": "viagem", "resumes": 1}, True),
    ],
)
def test_moving_on_names_the_plan_or_starts_another_with_its_limits(current, brief, stays):
    decision = decided("e agora", plan=replace(current, avoid=("branco",)), **brief)

    assert (decision.after.plan.id == decision.before.plan.id) == stays
    assert allowed(decision, WHITE_SHIRT) == []


def test_a_wearer_who_returns_in_the_same_chat_returns_to_their_plan():
    for_her = decided("pra minha mãe", wearer="mãe", budget="piece", amount=150)
    for_me = decided_next(for_her, "e pra mim?", wearer="eu", budget="usual")

    again = decided_next(for_me, "volta no dela", wearer="mãe")

    assert (for_me.after.limits.budget, again.after.plan) == (Budget(), for_her.after.plan)


def test_allowing_a_disliked_kind_of_piece_brings_back_none_that_is_gone():
    hates_skirts = Fact(kind="taste", value="saia", stance="dislike", quote="")
    gone = Fact(kind="gone", value="saia verde", stance="is", quote="")

    decision = decided("hoje pode saia", [hates_skirts, gone], allow=["saia"])

    assert decision.after.facts == (hates_skirts, gone)
    assert allowed(decision, SHORT_SKIRT) == [SHORT_SKIRT]


@pytest.mark.parametrize(
    ("words", "where", "linked"),
    [
        ("trench coat bege", {"other_plans": [earlier(DEAR_COAT, BLUE_SHIRT)]}, [DEAR_COAT.id]),
        ("trench bege da Lã & Linha", {"in_the_shop": [DEAR_COAT]}, [DEAR_COAT.id]),
        ("trench bege da Outra Loja", {"in_the_shop": [DEAR_COAT]}, []),
        ("trench coat preto", {"in_the_shop": [DEAR_COAT]}, []),
        ("camisa", {"in_the_shop": [WHITE_SHIRT, BLUE_SHIRT]}, []),
    ],
)
def test_a_purchase_is_linked_only_when_one_product_fits(words, where, linked):
    (fact,) = decided("comprei", memory=[change("bought", words, "comprei")], **where).after.facts

    assert [item.id for item in fact.items] == linked
    assert fact.value == words


def test_the_reader_can_name_the_purchase_that_is_given_away():
    bought = Fact(kind="bought", value="", stance="is", quote="", items=(DEAR_COAT,))

    decision = decided(
        "doei", [bought], memory=[change("gone", "casaco caramelo", "doei", replaces=1)]
    )

    assert decision.after.bought == {}
    assert [fact.kind for fact in decision.after.facts] == ["gone"]


@pytest.mark.parametrize("which", [{"value": "", "replaces": 2}, {"value": "vale"}])
def test_a_plans_note_can_be_withdrawn(which):
    plan = Plan(notes=("tem um vale de 100", "traje esporte fino"))
    withdrawal = {"kind": "note", "stance": "forget", "quote": "gastei", **which}

    decision = decided("gastei o vale", [USUAL_300], plan=plan, memory=[withdrawal])

    assert decision.after.plan.notes == ("traje esporte fino",)
    assert (decision.after.facts, decision.revision.mishaps) == ((USUAL_300,), set())


@pytest.mark.parametrize(
    ("day", "told"),
    [("2027-03", "março de 2027"), ("2027-03-14", "14/03/2027"), ("em breve", ""), ("2027-13", "")],
)
def test_a_plan_keeps_the_precision_that_was_given(day, told):
    plan = decided("vou casar", new_plan="festa", plan_day=day).after.plan

    assert (plan.name, plan.day_in_words) == ("festa", told)


def test_a_long_note_keeps_whole_words_and_its_ending():
    note = "Viagem longa pela serra com a família inteira. " * 15 + "Não pode ser nada de lã."

    (fact,) = decided("anota", memory=[change("note", note, "anota")]).after.facts

    assert len(fact.value) < 420
    assert fact.value.endswith("Não pode ser nada de lã.")
    assert set(fact.value.split()) <= {*note.split(), "[…]"}


def test_a_message_that_needs_care_changes_nothing():
    decision = decided(
        "quero morrer, odeio vestido de 200",
        needs_care=True,
        budget="piece",
        amount=Decimal(200),
        notes=["está triste"],
        memory=[dislike("vestido")],
    )

    assert (decision.after.facts, decision.after.plan.notes) == ((), ())
    assert (decision.after.limits.budget, decision.try_ons_allowed) == (Budget(), 0)


@pytest.mark.parametrize(
    "told",
    [
        dislike("amarelo", about="mãe"),
        change("taste", "amarelo", "amarelo", "like", about="mãe"),
        change("taste", "amarelo", "amarelo", "like"),
        change("taste", "amarelo", "amarelo", "forget"),
    ],
)
def test_no_taste_lifts_what_the_plan_avoids(told):
    avoiding = Plan(avoid=("amarelo",))

    decision = decided("minha mãe e o amarelo", plan=avoiding, memory=[told])

    assert allowed(decision, YELLOW_SHIRT) == []


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_a_placeholder_is_no_new_wearer(placeholder):
    decision = decided("tem camisa?", [HATES_YELLOW], wearer=placeholder)

    assert allowed(decision, YELLOW_SHIRT) == []


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_a_fact_about_a_placeholder_is_the_shoppers(placeholder):
    decision = decided("odeio amarelo", memory=[dislike("amarelo", about=placeholder)])

    assert remembered(decision) == ["evita amarelo"]


@pytest.mark.parametrize("written", ["sim", [True]])
def test_an_unreadable_need_for_care_is_asked_for_again(written):
    with pytest.raises(ValidationError):
        Brief.model_validate({"budget": "same", "needs_care": written})


@pytest.mark.parametrize("written", ["1, 2", [[1], "2"], "[1, null, 2]"])
def test_cards_are_turned_down_however_their_numbers_are_written(written):
    on_screen = showing(WHITE_SHIRT, BLUE_SHIRT, CHECKED_SHIRT)

    decision = decided("só a xadrez", conversation=on_screen, turned_down=written)

    assert allowed(decision, WHITE_SHIRT, BLUE_SHIRT, CHECKED_SHIRT) == [CHECKED_SHIRT]


def test_insisting_by_words_frees_the_piece_in_sight_and_not_its_whole_kind():
    silk_shirt = product("silk", "Camisa de seda", 5000)
    on_screen = showing(WHITE_SHIRT)

    decision = decided("essa mesmo", [], on_screen, Plan(budget=Budget(100)), insists_on=["camisa"])

    assert allowed(decision, WHITE_SHIRT, silk_shirt) == [WHITE_SHIRT]
