"""`decide`, as tables: a situation and a brief go in, and facts and limits come out."""

from decimal import Decimal

import pytest
from decisions import (
    BLUE_SHIRT,
    CHECKED_SHIRT,
    DEAR_COAT,
    DEAR_JACKET,
    HATES_YELLOW,
    NOW,
    PLACEHOLDERS,
    SHORT_SKIRT,
    SHORT_SLEEVES,
    USUAL_300,
    WHITE_SHIRT,
    YELLOW_SHIRT,
    allowed,
    decided,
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
        *(("visto M", name, "") for name in ("usuária", "o Usuário", "user", "cliente", "Ana")),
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
        ("algo acima de 500", {"budget": "piece", "amount": 300, "floor": 500}, Budget(floor=500)),
        ("acima de 100", {"floor": 100}, Budget(300, 100)),
        ("de 500 a 700", {"budget": "piece", "amount": 700, "floor": 500}, Budget(700, 500)),
        ("até 200, era 500", {"budget": "piece", "amount": 200, "floor": 500}, Budget(200)),
        ("tanto faz", {"budget": "piece", "amount": 0}, Budget(300)),
    ],
)
def test_a_floor_lifts_a_ceiling_that_they_did_not_just_state(text, brief, budget):
    assert decided(text, [USUAL_300], **brief).after.limits.budget == budget


@pytest.mark.parametrize("insists_on", [["1"], [1], ["jaqueta de couro"]])
def test_insisting_frees_that_piece_and_no_other(insists_on):
    before = Conversation(budget=Budget(300), left_out=(DEAR_JACKET, DEAR_COAT))

    decision = decided("quero essa mesmo", conversation=before, insists_on=insists_on)

    assert allowed(decision, DEAR_JACKET, DEAR_COAT) == [DEAR_JACKET]
    assert decision.after.limits.budget == Budget(300)


@pytest.mark.parametrize(
    ("brief", "is_back"),
    [
        ({}, False),
        ({"allow": ["amarelo"]}, False),
        ({"insists_on": ["1"]}, True),
        ({"allow": ["camisa branca"]}, True),
    ],
)
def test_a_card_turned_down_stays_out_unless_asked_for(brief, is_back):
    first = decided("outra", conversation=showing(WHITE_SHIRT, BLUE_SHIRT), turned_down=[1, 9])

    second = decided("e agora?", conversation=first.after.conversation, **brief)

    assert allowed(first, WHITE_SHIRT, BLUE_SHIRT) == [BLUE_SHIRT]
    assert allowed(second, WHITE_SHIRT) == ([WHITE_SHIRT] if is_back else [])


@pytest.mark.parametrize(("resumes", "left"), [(1, []), (0, [WHITE_SHIRT]), (7, [WHITE_SHIRT])])
def test_a_ban_holds_again_only_in_a_conversation_that_resumes_it(resumes, left):
    recent = earlier(showing(BLUE_SHIRT, avoid=("branco",)))

    assert allowed(decided("e a camisa?", recent=recent, resumes=resumes), WHITE_SHIRT) == left


def test_resuming_again_does_not_bring_back_a_limit_that_was_lifted():
    recent = earlier(showing(BLUE_SHIRT, avoid=("branco",)))
    lifted = decided("pode branco", recent=recent, resumes=1, allow=["branco"])

    again = decided("e então?", conversation=lifted.after.conversation, recent=recent, resumes=1)

    assert again.after.conversation.avoid == ()


def test_a_fact_outranks_old_talk():
    likes = Fact(kind="taste", value="branco", stance="like", quote="", updated_at=NOW)
    recent = earlier(Conversation(avoid=("branco", "linho")))

    assert decided("voltei", [likes], recent=recent, resumes=1).after.conversation.avoid == (
        "linho",
    )


@pytest.mark.parametrize(
    ("words", "where", "linked"),
    [
        ("trench coat bege", {"recent": earlier(showing(DEAR_COAT, BLUE_SHIRT))}, [DEAR_COAT.id]),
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
def test_a_conversations_note_can_be_withdrawn(which):
    before = Conversation(notes=("tem um vale de 100", "traje esporte fino"))
    withdrawal = {"kind": "note", "stance": "forget", "quote": "gastei", **which}

    decision = decided("gastei o vale", [USUAL_300], before, memory=[withdrawal])

    assert decision.after.conversation.notes == ("traje esporte fino",)
    assert (decision.after.facts, decision.revision.mishaps) == ((USUAL_300,), set())


@pytest.mark.parametrize(
    ("text", "day", "told"),
    [
        ("caso em março", "2027-03", "festa, em março de 2027"),
        ("caso em marco", "2027-03-01", "festa, em março de 2027"),
        ("caso em março, dia 14", "2027-03-14", "festa, em 14/03/2027"),
        ("caso no primeiro sábado de março", "2027-03-06", "festa, em 06/03/2027"),
        ("caso sábado", "2027-01-02", "festa, em 02/01/2027"),
        ("caso um dia", "em breve", "festa"),
    ],
)
def test_a_plan_keeps_the_precision_that_was_given(text, day, told):
    assert remembered(decided(text, memory=[change("note", "festa", "caso", day=day)])) == [told]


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

    assert (decision.after.facts, decision.after.conversation.notes) == ((), ())
    assert (decision.after.limits.budget, decision.try_ons_allowed) == (Budget(), 0)


@pytest.mark.parametrize(
    "told",
    [
        dislike("amarelo", about="mãe"),
        change("taste", "amarelo", "amarelo", "like", about="mãe"),
        change("taste", "amarelo", "nunca dito", "forget"),
    ],
)
def test_only_the_wearers_own_taste_lifts_what_is_avoided(told):
    avoiding = Conversation(avoid=("amarelo",))

    decision = decided("minha mãe e o amarelo", conversation=avoiding, memory=[told])

    assert allowed(decision, YELLOW_SHIRT) == []


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_a_placeholder_is_no_new_wearer(placeholder):
    decision = decided("tem camisa?", [HATES_YELLOW], wearer=placeholder)

    assert allowed(decision, YELLOW_SHIRT) == []


@pytest.mark.parametrize("placeholder", PLACEHOLDERS)
def test_a_fact_about_a_placeholder_is_the_shoppers(placeholder):
    decision = decided("odeio amarelo", memory=[dislike("amarelo", about=placeholder)])

    assert remembered(decision) == ["evita amarelo"]


def test_resuming_restores_the_try_on_rule():
    recent = earlier(Conversation(try_on_only_when_asked=True))

    assert decided("voltei", recent=recent, resumes=1).try_ons_allowed == 0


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
    on_screen = showing(WHITE_SHIRT, budget=Budget(100))

    decision = decided("quero a camisa mesmo", conversation=on_screen, insists_on=["camisa"])

    assert allowed(decision, WHITE_SHIRT, silk_shirt) == [WHITE_SHIRT]
