"""Only a field of the brief loosens a limit or removes a fact, and a wrong plan costs nothing.

Each property is checked on what the generated turns before it have left behind.
"""

from dataclasses import replace
from math import inf

import pytest
from generated import (
    IDS,
    MOTHER,
    SAID,
    SHOPPER,
    WEARER_BY_PLAN,
    WORDINGS,
    Case,
    MeantBrief,
    MeantChange,
    MeantReply,
    Shirt,
    Step,
    a_few,
    cases,
    mostly,
    one_of,
)
from hypothesis import given
from hypothesis import strategies as st
from policy_alone import PolicyAlone

from doris_agent.memory.kinds import Kind
from doris_agent.policy import decision as deciding
from doris_agent.policy import moving
from doris_agent.policy.brief import Brief
from doris_agent.policy.decision import decide
from doris_agent.policy.moving import Move
from doris_agent.policy.rack import Rack

# For each reason to refuse a piece: the fields of a brief, and the kinds of fact, that can lift it.
_OF_PRICE = {"budget", "floor", "insists_on"}
LIFTED_BY = {
    "over budget": _OF_PRICE,
    "under price range": _OF_PRICE,
    "avoided": {"allow", "taste", "wearer"},
    "turned down": {"insists_on", "wearer"},
    "banned": {"ban", "wearer"},
    "banned store": {"store", "allow", "wearer"},
    "other cut": {"cut", "wearer"},
}


def stated_in(brief):
    nothing = vars(MeantBrief())
    fields = {name for name, value in vars(brief).items() if value != nothing[name]}
    return fields | {change.kind for change in brief.memory if change.quote == SAID}


def faults_of_one_decision(step, situation, found):
    brief = Brief.model_validate(step.written_brief)
    decision = decide(situation, brief)
    stated = stated_in(step.brief)

    faults = set()
    before = Rack(situation, found)
    after = Rack(decision.after, found)
    for item in found.products.values():
        was_refused = before.refusal(item)
        is_loosened = was_refused and not after.refusal(item) and not decision.has_resumed
        if is_loosened and stated.isdisjoint(LIFTED_BY[was_refused.reason]):
            faults.add("a limit loosened")

    kept = {fact.key for fact in decision.after.facts}
    may_go = stated | ({Kind.GONE} if stated & {"insists_on", "allow"} else set())
    if any(fact.key not in kept and fact.kind not in may_go for fact in situation.facts):
        faults.add("a fact went")

    for wording in WORDINGS:
        message = replace(situation.message, text=replace(step, wording=wording).message)
        reworded = decide(replace(situation, message=message), brief).after
        if (reworded.limits, reworded.facts) != (decision.after.limits, decision.after.facts):
            faults.add("the wording mattered")
    return faults


def faults_in_deciding(case):
    policy = PolicyAlone(case.shop)
    faults = set()
    for step in case.steps:
        faults |= faults_of_one_decision(step, policy.situation_for(step), policy.found)
        policy.play(step)
    return faults


@given(case=cases(most_steps=6))
def test_only_the_brief_loosens_a_limit_or_removes_a_fact(case):
    assert faults_in_deciding(case) == set()


def lets_no_more_through(budget, before):
    if before is None:
        return True
    if budget is None:
        return False
    keeps_the_ceiling = (budget.ceiling or inf) <= (before.ceiling or inf)
    keeps_the_floor = (budget.floor or 0) >= (before.floor or 0)
    return keeps_the_ceiling and keeps_the_floor and budget.is_total >= before.is_total


def losses_of(plan, before):
    holds = {
        "list": plan.listed == before.listed,
        "budget": lets_no_more_through(plan.budget, before.budget),
        "avoided": set(plan.avoid) >= set(before.avoid),
        "turned down": set(plan.turned_down) >= set(before.turned_down),
        "wearer": (plan.wearer, plan.cut) == (before.wearer, before.cut),
        "name": plan.name == before.name or not before.name,
        "notes": plan.notes == before.notes,
    }
    return {name for name, does in holds.items() if not does}


def lost_by(mistakes, case):
    policy = PolicyAlone(case.shop)
    for step in case.steps:
        policy.play(step)
    lost = set()
    for mistake in mistakes:
        stored = dict(policy.plans)
        policy.play(mistake)
        for plan_id, before in stored.items():
            lost |= losses_of(policy.plans[plan_id], before)
    return lost


def misreading(opens_a_conversation=False, **fields):
    return Step.plainly_written(
        MeantBrief(**fields), MeantReply(), opens_a_conversation=opens_a_conversation
    )


misreadings = st.builds(
    misreading,
    opens_a_conversation=mostly(False, st.just(True)),
    resumes=st.integers(0, 4),
    new_plan=one_of("", "", "batizado", *WEARER_BY_PLAN),
    wearer=one_of("same", SHOPPER, MOTHER, "pai"),
    budget=one_of("same", "usual"),
)


@given(case=cases(most_steps=5), mistakes=a_few(misreadings, 4))
def test_a_reader_that_is_wrong_about_the_plan_loses_no_list_and_no_limit(case, mistakes):
    assert lost_by(mistakes, case) == set()


# Each check fails without its guard.

HATES_BLUE = MeantChange("taste", "azul", "dislike")
A_WEDDING = Case(
    shirts=[Shirt("amarelo", "mostarda", 200), *4 * [Shirt("preto", "preta", 500)]],
    steps=[
        Step.plainly_written(
            MeantBrief("piece", 300, avoid=["amarelo"], new_plan="casamento", memory=[HATES_BLUE]),
            MeantReply(list_changes=[{"id": IDS[5], "quantity": 2}]),
        ),
        Step.plainly_written(MeantBrief(new_plan="viagem"), MeantReply()),
        Step.plainly_written(MeantBrief("piece", 900), MeantReply(), opens_a_conversation=True),
    ],
)
MISTAKES = [
    misreading(new_plan="casamento"),
    misreading(wearer=MOTHER),
    misreading(resumes=3, wearer="pai"),
    misreading(budget="usual"),
]
to_another = moving._to_another
revise = deciding.revise


def starting_with_no_limits(*arguments):
    move = to_another(*arguments)
    return replace(move, plan=replace(move.plan, avoid=()))


def forgetting_the_oldest(facts, *arguments):
    return revise(facts[1:], *arguments)


def wanting_the_amount_in_digits(plan, before, situation):
    is_in_the_message = plan.budget and f"{plan.budget.ceiling:.0f}" in situation.message.text
    return replace(plan, budget=plan.budget if is_in_the_message else before.budget), set()


def starting_over_in_place(left, *arguments):
    return Move(replace(to_another(left, *arguments).plan, id=left.id), left)


@pytest.mark.parametrize(
    ("fault", "weakening"),
    [
        ("a limit loosened", (moving, "_to_another", starting_with_no_limits)),
        ("a fact went", (deciding, "revise", forgetting_the_oldest)),
        (
            "the wording mattered",
            (deciding, "as_far_as_it_may_be_kept", wanting_the_amount_in_digits),
        ),
    ],
)
def test_a_check_on_deciding_fails_exactly_when_code_overrules_the_brief(
    monkeypatch, fault, weakening
):
    assert faults_in_deciding(A_WEDDING) == set()

    monkeypatch.setattr(*weakening)

    assert faults_in_deciding(A_WEDDING) == {fault}


@pytest.mark.parametrize(
    ("loss", "weakening"),
    [
        ("list", (moving, "_to_another", starting_over_in_place)),
        ("wearer", (moving, "_to_another", starting_over_in_place)),
        ("budget", (moving, "_tighter", lambda stored, just_set: just_set)),
    ],
)
def test_a_check_on_plans_fails_when_its_guard_is_taken_out(monkeypatch, loss, weakening):
    case = replace(A_WEDDING, steps=[A_WEDDING.steps[0], A_WEDDING.steps[2]])
    assert lost_by(MISTAKES, case) == set()

    monkeypatch.setattr(*weakening)

    assert loss in lost_by(MISTAKES, case)
