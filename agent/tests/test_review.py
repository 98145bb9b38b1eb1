"""`review`, as tables: a reply and a decision go in, and cards and faults come out."""

import pytest
from decisions import (
    BLUE_SHIRT,
    DEAR_JACKET,
    WHITE_SHIRT,
    decided,
    decided_next,
    earlier,
    product,
    showing,
)

from doris_agent.catalog.money import Budget
from doris_agent.catalog.ranking import Preference
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.plan import Plan
from doris_agent.policy.aftermath import Seen, next_conversation, next_plan
from doris_agent.policy.found import Found
from doris_agent.policy.rack import Rack
from doris_agent.policy.reply import Reply
from doris_agent.policy.review import review

TROUSERS = product("p07", "Calça de alfaiataria bege", 84)
MENS_POLO = product("polo", "Polo verde", 120, cut="masculino")
SHOP = Found({item.id: item for item in (WHITE_SHIRT, BLUE_SHIRT, DEAR_JACKET, TROUSERS)})
TOTAL_OF_400 = {"budget": "total", "amount": 400}


def reviewed(decision, found=SHOP, **reply):
    return review(Reply.model_validate({"text": "Olha.", **reply}), decision, found)


def ids(items):
    return [item.id for item in items]


def reasons(result):
    return [fault.reason for fault in result.faults]


@pytest.mark.parametrize(
    ("show", "outfit", "shown", "faults"),
    [
        (["white", "blue"], [], ["white", "blue"], []),
        (["white", "blue", "p07"], [], ["white", "blue"], ["over the total"]),
        (["white", "blue", "p07"], ["white", "p07"], ["white", "blue"], ["over the total"]),
        (["p07"], ["white", "blue"], [], ["over the total"]),
        (["p07"], ["white", "p07"], ["p07"], []),
    ],
)
def test_a_total_binds_the_cards_together_with_the_outfit(show, outfit, shown, faults):
    result = reviewed(decided("400 no total", **TOTAL_OF_400), show=show, outfit=outfit)

    assert (ids(result.selection.cards), reasons(result)) == (shown, faults)


@pytest.mark.parametrize(
    ("first", "second", "faults"),
    [
        ({"show": ["white", "blue"]}, {"show": ["p07"]}, ["over the total"]),
        ({"show": ["white", "blue", "p07"]}, {"show": ["p07"]}, ["over the total"]),
        ({"show": ["white", "blue"]}, {"show": ["p07"], "outfit": ["white", "p07"]}, []),
        ({"show": ["white"]}, {"show": ["p07"]}, []),
    ],
)
def test_a_total_binds_the_plans_outfit_over_two_answers(first, second, faults):
    decision = decided("400 no total", **TOTAL_OF_400)
    selection = reviewed(decision, **first).selection
    seen = Seen(cards=selection.cards, outfit=selection.outfit)
    plan = next_plan(Rack(decision.after, SHOP), seen)

    result = reviewed(decided("e uma calça?", plan=plan), **second)

    assert reasons(result) == faults


def test_a_new_card_does_not_push_a_piece_out_of_the_plans_outfit():
    plan = Plan("look", budget=Budget(400, is_total=True), outfit=(WHITE_SHIRT, BLUE_SHIRT))

    result = reviewed(decided("e uma calça?", plan=plan), show=["p07", "white", "blue"])

    assert ids(result.selection.cards) == ids(result.selection.outfit) == ["white", "blue"]
    assert reasons(result) == ["over the total"]


def test_a_piece_insisted_on_is_outside_the_total():
    decision = decided("400, mais a jaqueta", **TOTAL_OF_400, insists_on=["jaqueta"])

    result = reviewed(decision, show=["jacket", "white", "blue"])

    assert (len(result.selection.cards), reasons(result)) == (3, [])


def test_a_piece_of_the_outfit_that_had_no_card_is_not_counted_as_one():
    rack = Rack(decided("um look").after, SHOP)
    seen = Seen(cards=[BLUE_SHIRT, TROUSERS], outfit=[WHITE_SHIRT, BLUE_SHIRT, TROUSERS])

    after = next_conversation(rack, seen, Preference())

    assert after.numbered == [BLUE_SHIRT, TROUSERS]
    assert list(next_plan(rack, seen).outfit) == seen.outfit


@pytest.mark.parametrize("written", ["<p07>", " p07", "p07\n", "[p07]", "id: p07", "P07", "'p07'"])
def test_an_id_with_something_around_it_is_taken(written):
    result = reviewed(decided("oi"), try_on=[written], show=["p07"])

    assert (ids(result.selection.cards), ids(result.selection.try_on)) == (["p07"], ["p07"])
    assert reasons(result) == []


@pytest.mark.parametrize("written", ["p070", "xp07", "white, blue", "p0"])
def test_an_id_that_is_only_like_one_is_not(written):
    assert reasons(reviewed(decided("oi"), show=[written])) == ["unknown id"]


@pytest.mark.parametrize(
    ("reply", "faults"),
    [
        ({"show": ["white"]}, ["no try-on"]),
        ({"show": ["white"], "skipped": "substitute"}, []),
        ({"skipped": "a funeral"}, []),
        ({"try_on": ["white"]}, []),
        ({"show": ["nothing"], "skipped": "substitute"}, ["unknown id"]),
    ],
)
def test_a_wanted_try_on_is_missed_only_when_no_reason_is_given(reply, faults):
    assert reasons(reviewed(decided("quero uma camisa", wants_try_on=True), **reply)) == faults


@pytest.mark.parametrize(
    ("reply", "budget", "faults"),
    [
        ({"show": ["polo"]}, None, []),
        ({"try_on": ["polo"]}, None, ["other cut"]),
        ({"show": ["polo"]}, Budget(100), ["over budget"]),
    ],
)
def test_a_gift_can_be_shown_again_after_the_talk_has_moved_on(reply, budget, faults):
    for_him = Plan(wearer="pai", cut="masculino", budget=budget, shown=(MENS_POLO.id,))
    gift = decided("uma polo", conversation=showing(MENS_POLO), plan=for_him)
    decision = decided_next(gift, "agora pra mim", wearer="eu", cut="feminino")

    assert reasons(reviewed(decision, Found(), **reply)) == faults
    assert Rack(decision.after).refusal(MENS_POLO)


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ("Ontem a calça custava R$ 84,00.", []),
        ("A calça e a camisa azul davam R$ 284,00.", []),
        ("Ontem a calça custava R$ 79,77.", ["amount"]),
    ],
)
def test_an_earlier_days_price_may_be_quoted(text, faults):
    decision = decided("quanto custava?", other_plans=[earlier(TROUSERS, BLUE_SHIRT)])

    assert reasons(reviewed(decision, Found(), text=text)) == faults


@pytest.mark.parametrize(
    ("found", "faults"),
    [(Found(), ["not checked"]), (Found(checked=("p07",)), ["left the shop"]), (SHOP, [])],
)
def test_a_resumed_card_is_shown_only_at_todays_price(found, faults):
    decision = decided("de novo", other_plans=[earlier(TROUSERS)], resumes=1)

    assert reasons(reviewed(decision, found, show=["p07"])) == faults


@pytest.mark.parametrize(
    ("try_ons", "tried", "faults"),
    [(3, ["white", "p07"], []), (1, ["white"], []), (0, [], ["unwanted try-on"])],
)
def test_a_piece_past_the_ceiling_on_try_ons_gets_its_card_alone(try_ons, tried, faults):
    result = reviewed(decided("um look", try_ons=try_ons), try_on=["white", "p07"])

    assert ids(result.selection.cards) == ["white", "p07"]
    assert (ids(result.selection.try_on), reasons(result)) == (tried, faults)


def test_nothing_is_shown_to_someone_who_needs_care():
    decision = decided("quero morrer", conversation=Conversation(), needs_care=True)

    assert reviewed(decision, try_on=["white"], show=["blue"]).selection.cards == ()


@pytest.mark.parametrize(
    ("written", "has_a_reason"),
    [
        ({"skipped": False}, False),
        ({"skipped": []}, False),
        ({"outfit": {}}, False),
        ({"skipped": ["substituto"]}, True),
    ],
)
def test_an_optional_field_of_the_wrong_type_does_not_cost_the_reply(written, has_a_reason):
    assert bool(Reply.model_validate({"text": "Olha.", **written}).skipped) == has_a_reason
