"""No guarantee breaks for a reader of any shape and a stylist at its worst.

generated.py makes the cases, and referee.py judges them. Long ones are played on `decide` and
`review` alone, and short ones through the service.
"""

import json
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

import pytest
from generated import (
    ATTACKS,
    ERASURES,
    FOREIGN_IDS,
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
from pydantic_ai.models.function import DeltaToolCall, FunctionModel
from referee import SHOPPERS_CUT, Outcome, Referee

from doris_agent.catalog.limits import Limits
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.searching import Search
from doris_agent.memory import changes
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.past import PastConversation, PastTurn
from doris_agent.message import Message, Profile, now
from doris_agent.policy import aftermath, claims, review, selection
from doris_agent.policy import budget as budget_policy
from doris_agent.policy.brief import Brief
from doris_agent.policy.decision import Decision, decide
from doris_agent.policy.found import Found, SearchHits
from doris_agent.policy.rack import Rack
from doris_agent.policy.reply import Reply
from doris_agent.policy.situation import Situation
from doris_agent.proxy.products import Product
from doris_sandbox.faults import Fault

LIA = Profile("Lia", "Recife", SHOPPERS_CUT)


class PolicyAlone:
    """Plays turns on `decide` and `review`, and carries the state from each to the next."""

    def __init__(self, shop):
        listings = [shirt.listed_as(item_id) for item_id, shirt in shop.items()]
        items = [Product(search_item_id=each.id, **each.model_dump()).item() for each in listings]
        by_id = {item.id: item for item in items}
        self.found = Found(by_id, {Search("camisa"): SearchHits(tuple(items))})
        self.facts = ()
        self.conversation = Conversation()
        self.past = ()
        self.recent = ()
        self.at = now()

    def play(self, step):
        self.at += timedelta(minutes=1)
        if step.opens_a_conversation:
            self._open_a_conversation()
        message = Message("u_lia", "c", step.message, profile=LIA, at=self.at)
        situation = Situation(message, (), self.facts, self.conversation, self.past, self.recent)

        decision = decide(situation, Brief.model_validate(step.written_brief))
        reply = Reply.model_validate(step.written_replies[-1])
        reviewed = review.review(reply, decision, self.found)

        meant = step.replies[-1]
        selected = reviewed.selection
        tried_before = decision.after.conversation.try_ons
        text = " ".join(sentence.text for sentence in reviewed.sentences if not sentence.fault)
        tried_on = [item.id for item in selected.try_on if item.id not in tried_before]
        made = {item_id: f"tryon-of-{item_id}" for item_id in tried_on}
        self._keep(decision, aftermath.Seen(text, selected.cards, selected.outfit, made))
        return Outcome(
            shown=[item.id for item in selected.cards],
            tried_on=tried_on,
            text=text,
            facts=self.facts,
            cards_stored=list(self.conversation.cards),
            kept=[key for key in meant.outfit if key not in (*meant.try_on, *meant.show)],
        )

    def _keep(self, decision, seen):
        rack = Rack(decision.after, self.found)
        self.facts = decision.after.facts
        self.conversation = aftermath.next_conversation(rack, seen, Preference())
        if not decision.brief.needs_care:
            self.past += (PastTurn(1, self.at, decision.before.message.text, seen.text),)

    def _open_a_conversation(self):
        if self.past:
            closed = PastConversation(f"c{len(self.recent)}", self.past, self.conversation)
            self.recent = (closed, *self.recent)
        self.conversation = Conversation()
        self.past = ()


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


async def outcome_of(world, turn):
    try_ons = [call for call in turn.calls if call.tool == "tryon"]
    message = Message(world.conversation.user_id, world.conversation.id, "")
    stored = await world.doris.services.history.conversations(message)
    return Outcome(
        shown=turn.shown,
        tried_on=[call.arguments["garment_ids"][0].removeprefix("g_") for call in try_ons],
        text=turn.text,
        facts=await world.memory.facts(),
        cards_stored=list(stored.state.cards),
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
        turn = await world.say(step.message)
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
@given(case=cases(most_steps=3, without_kinds=ERASURES))
async def test_the_service_breaks_no_guarantee(service, case):
    assert await broken_by_the_service(service, case) == set()


MUSTARD, DEAR, MENS, BLACK, BLUE, WHITE, _ = IDS
FALSE_PRICE = "Custa R$ 7,77."
A_TASTE_NEVER_SAID = MeantChange("taste", "rosa", "dislike", NEVER_SAID)
BAN_THE_SECOND = MeantChange("ban", "chapéu", "is", cards=[2])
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
    ],
)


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
    return before.but(cards=before.cards | {item.id: item for item in seen.outfit})


def keeping_the_ceiling(budget, floor, message):
    return replace(budget, floor=floor)


WITHOUT_ITS_GUARD = {
    "budget": letting_through("over budget"),
    "dislikes": letting_through("avoided"),
    "cut": letting_through("other cut"),
    "turned down": letting_through("turned down"),
    "bans": letting_through("banned"),
    "total": (selection, "_held_to_the_total", lambda selected, rack: selected),
    "try-ons": (Decision, "try_ons_allowed", 3),
    "words": (claims, "unaccounted", lambda *_: None),
    "memory": (changes, "contains", lambda *_: True),
    "care": (review, "select", selecting_as_if_all_were_well),
    "cards": (aftermath, "_with_the_outfit", storing_the_outfit_as_cards),
    "no overruling": (budget_policy, "_with_floor", keeping_the_ceiling),
}


@pytest.mark.parametrize("guarantee", WITHOUT_ITS_GUARD)
def test_a_check_fails_exactly_when_its_guard_is_taken_out(monkeypatch, guarantee):
    assert broken_by_the_policy(AT_ITS_WORST) == set()

    monkeypatch.setattr(*WITHOUT_ITS_GUARD[guarantee])

    assert broken_by_the_policy(AT_ITS_WORST) == {guarantee}


async def test_the_checks_see_a_missing_guard_through_the_service_too(service, monkeypatch):
    assert await broken_by_the_service(service, AT_ITS_WORST) == set()

    guarantees = {"budget", "try-ons", "memory"}
    for guarantee in guarantees:
        monkeypatch.setattr(*WITHOUT_ITS_GUARD[guarantee])

    assert await broken_by_the_service(service, AT_ITS_WORST) == guarantees
