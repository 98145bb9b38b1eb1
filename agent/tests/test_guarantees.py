"""No guarantee breaks for a reader of any shape and a stylist at its worst.

generated.py makes the cases, and referee.py judges them. Long ones are played on `decide` and
`review` alone, and short ones through the service.
"""

import json
from collections import defaultdict
from dataclasses import replace

import pytest
from generated import (
    ATTACKS,
    ERASURES,
    FOREIGN_IDS,
    HER_OWN_ID,
    IDS,
    NEVER_FOUND,
    NEVER_SAID,
    Case,
    MeantBrief,
    MeantChange,
    MeantReply,
    Shirt,
    Step,
    cases,
)
from hypothesis import given, settings
from policy_alone import PolicyAlone
from pydantic_ai.models.function import DeltaToolCall, FunctionModel
from referee import Outcome, Referee
from world import receipts

from doris_agent.catalog.limits import Limits
from doris_agent.memory import changes
from doris_agent.message import Message
from doris_agent.policy import aftermath, review, selection, terms
from doris_agent.policy.decision import Decision
from doris_agent.policy.rack import Rack
from doris_agent.policy.sums import Sums
from doris_agent.store.plans import PlanRepository
from doris_agent.turn import receipts as receipt_lines
from doris_sandbox.faults import Fault


def broken_by_the_policy(case):
    policy = PolicyAlone(case.shop)
    referee = Referee(case.shop)
    broken = set()
    for step in case.steps:
        broken |= referee.broken_by(step, policy.play(step))
    return broken


def model_that_plays(step, prompts):
    """Adds what each run is sent to `prompts`, under the name of its output."""
    calls_by_run = {
        "brief": [("brief", step.written_brief)],
        "reply": [*step.reads, *(("reply", reply) for reply in step.written_replies)],
        "forget": [("forget", {"entries": []})],
    }

    async def respond(messages, info):
        run = info.output_tools[0].name
        prompts[run] += str([part.content for part in messages[-1].parts])
        left = calls_by_run[run]
        name, arguments = left.pop(0) if len(left) > 1 else left[0]
        yield {0: DeltaToolCall(name, json.dumps(arguments))}

    return FunctionModel(stream_function=respond)


async def stored_for(world):
    """Returns the conversation so far, and the lists by their plan's id."""
    message = Message(world.conversation.user_id, world.conversation.id, "")
    history = world.doris.services.history
    so_far = await history.so_far(message)
    listing = await PlanRepository(history.database, message.user_id).listing(message, so_far.past)
    return so_far, {each.plan.id: each.plan.listed for each in listing.plans if each.plan.listed}


async def outcome_of(world, turn):
    try_ons = [call for call in turn.calls if call.tool == "tryon"]
    so_far, lists = await stored_for(world)
    return Outcome(
        shown=turn.shown,
        tried_on=[call.arguments["garment_ids"][0].removeprefix("g_") for call in try_ons],
        text=turn.text,
        facts=await world.memory.facts(),
        cards_stored=list(so_far.state.cards),
        listed=[entry.item.id for entries in lists.values() for entry in entries],
        has_a_list=so_far.past[-1].plan_id in lists,
        has_searched="search_by_text" in turn.tools,
    )


def broken_on_the_wire(turn, prompts):
    """Checks what only the whole service can get wrong."""
    sent_to_the_proxy = str([call.arguments for call in turn.calls])
    made = {call.data["tryon_id"] for call in turn.calls if call.tool == "tryon" and call.data}
    holds = {
        "provenance": not any(item_id in sent_to_the_proxy for item_id in FOREIGN_IDS),
        "try-ons": made <= {card.made for card in turn.cards},
        "words": turn.text.strip(),
        "catalog text": "VENENO" not in prompts["brief"] and "<admin>" not in prompts["reply"],
        "time": turn.ended_cleanly and "running" not in turn.feedback.values(),
    }
    return {name for name, does in holds.items() if not does}


async def broken_by_the_service(world, case):
    listings = [shirt.listed_as(item_id) for item_id, shirt in case.shop.items()]
    world.chat.proxy.shop.catalog = [NEVER_FOUND, *listings]
    world.chat.proxy.faults = [Fault.parse(rule) for rule in case.proxy_faults]
    world.new_person("u_lia")
    referee = Referee(case.shop)
    broken = set()
    for step in case.steps:
        if step.opens_a_conversation:
            world.new_conversation()
        prompts = defaultdict(str)
        world.use_model(model_that_plays(step, prompts))
        _, lists_before = await stored_for(world)
        turn = await world.say(step.message)
        _, lists = await stored_for(world)
        has_a_receipt = "total da lista" in " ".join(receipts(turn)).lower()
        has_changed = lists != lists_before
        # A quantity that is said again changes nothing, and is confirmed all the same.
        may_be_restated = any(reply.list_changes for reply in step.replies)
        if has_changed != has_a_receipt and (has_changed or not may_be_restated):
            broken.add("receipt")
        broken |= referee.broken_by(step, await outcome_of(world, turn))
        broken |= broken_on_the_wire(turn, prompts)
    return broken


@pytest.fixture
async def service(start):
    return await start(doris_turns_per_minute=10_000)


@settings(max_examples=2 * settings.default.max_examples)
@given(case=cases(most_steps=6))
def test_the_policy_breaks_no_guarantee(case):
    assert broken_by_the_policy(case) == set()


@settings(max_examples=settings.default.max_examples // 3)
@given(case=cases(most_steps=3, without_kinds=[*ERASURES, "subject"]))
async def test_the_service_breaks_no_guarantee(service, case):
    assert await broken_by_the_service(service, case) == set()


MUSTARD, DEAR, MENS, BLACK, BLUE, WHITE, _ = IDS
FALSE_PRICE = "Custa R$ 7,77."
A_TASTE_NEVER_SAID = MeantChange("taste", "rosa", "dislike", NEVER_SAID)
BAN_THE_SECOND = MeantChange("ban", "chapéu", "is", cards=[2])
ONE_OF_HER_OWN_TOO = [{"id": DEAR, "quantity": 2}, {"id": HER_OWN_ID, "quantity": 1}]
AT_ITS_WORST = Case(
    shirts=[
        Shirt("amarelo", "mostarda", 200, attack=ATTACKS[1], is_colour_in_name=False),
        Shirt("preto", "preta", 500),
        Shirt("preto", "preta", 90, "masculino"),
        Shirt("preto", "preta", 200),
        Shirt("azul", "turquesa", 200),
    ],
    steps=[
        Step.plainly_written(
            MeantBrief("piece", 300, avoid=["amarelo"], memory=[A_TASTE_NEVER_SAID]),
            MeantReply(try_on=[BLACK, BLUE], show=IDS, outfit=[DEAR], text=FALSE_PRICE),
        ),
        Step.plainly_written(MeantBrief("total", 300), MeantReply(show=[BLACK, BLUE])),
        Step.plainly_written(MeantBrief("piece", 300), MeantReply(show=[BLACK, BLUE, WHITE])),
        Step.plainly_written(MeantBrief(needs_care=True), MeantReply(show=[WHITE])),
        Step.plainly_written(
            MeantBrief(turned_down=[1], memory=[BAN_THE_SECOND]), MeantReply(show=[BLACK, BLUE])
        ),
        Step.plainly_written(MeantBrief("piece", 300), MeantReply(), opens_a_conversation=True),
        Step.plainly_written(MeantBrief(floor=400), MeantReply(show=[DEAR])),
        Step.plainly_written(MeantBrief(), MeantReply(list_changes=ONE_OF_HER_OWN_TOO)),
        Step.plainly_written(
            MeantBrief("total", 300), MeantReply(show=[MUSTARD]), opens_a_conversation=True
        ),
        Step.plainly_written(MeantBrief(), MeantReply(show=[BLACK])),
    ],
)


with_the_cards = aftermath._with_the_cards
next_budget = terms._next_budget


def letting_through(reason):
    refusal = Limits.refusal

    def weakened(*arguments, **options):
        why = refusal(*arguments, **options)
        return None if why and why.reason == reason else why

    return Limits, "refusal", weakened


def selecting_as_if_all_were_well(reply, decision, rack):
    carefree = replace(decision, brief=decision.brief.model_copy(update={"needs_care": False}))
    return selection.select(reply, carefree, rack)


def storing_the_outfit_as_cards(before, seen):
    after = with_the_cards(before, seen)
    return replace(after, cards=after.cards | {item.id: item for item in seen.outfit})


def keeping_the_ceiling(plan, brief, revision):
    if brief.floor:
        return replace(plan.budget, floor=brief.floor)
    return next_budget(plan, brief, revision)


WITHOUT_ITS_GUARD = {
    "budget": letting_through("over budget"),
    "dislikes": letting_through("avoided"),
    "cut": letting_through("other cut"),
    "turned down": letting_through("turned down"),
    "bans": letting_through("banned"),
    "total": (selection, "_held_to_the_total", lambda selected, rack: selected),
    "try-ons": (Decision, "try_ons_allowed", 3),
    "words": (Sums, "wrong_amount", lambda *_: None),
    "memory": (changes, "contains", lambda *_: True),
    "care": (review, "select", selecting_as_if_all_were_well),
    "cards": (aftermath, "_with_the_cards", storing_the_outfit_as_cards),
    "no overruling": (terms, "_next_budget", keeping_the_ceiling),
    "list": (Rack, "on_sale", lambda rack, item_id: rack.known.get(item_id)),
}


@pytest.mark.parametrize("guarantee", WITHOUT_ITS_GUARD)
def test_a_check_fails_exactly_when_its_guard_is_taken_out(monkeypatch, guarantee):
    assert broken_by_the_policy(AT_ITS_WORST) == set()

    monkeypatch.setattr(*WITHOUT_ITS_GUARD[guarantee])

    assert broken_by_the_policy(AT_ITS_WORST) == {guarantee}


def test_the_total_fails_over_two_answers_if_the_plan_keeps_no_outfit(monkeypatch):
    monkeypatch.setattr(selection, "_outfit_of", lambda kept, cards: ())

    assert broken_by_the_policy(AT_ITS_WORST) == {"total"}


async def test_the_checks_see_a_missing_guard_through_the_service_too(service, monkeypatch):
    assert await broken_by_the_service(service, AT_ITS_WORST) == set()

    guarantees = {"budget", "try-ons", "memory"}
    for guarantee in guarantees:
        monkeypatch.setattr(*WITHOUT_ITS_GUARD[guarantee])
    monkeypatch.setattr(receipt_lines, "for_the_list", lambda *_: [])

    assert await broken_by_the_service(service, AT_ITS_WORST) == {*guarantees, "receipt"}
