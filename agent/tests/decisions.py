"""Products, situations and decisions for the tests of pure functions."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from doris_agent.catalog.item import Card, Item
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.past import PastTurn, Recap
from doris_agent.memory.plan import Plan
from doris_agent.message import Message, Profile
from doris_agent.policy.brief import Brief
from doris_agent.policy.decision import decide
from doris_agent.policy.rack import Rack
from doris_agent.policy.situation import Situation
from doris_agent.proxy.products import Product
from doris_sandbox.shop import Shop

NOW = datetime(2026, 12, 28, 15, tzinfo=UTC)
YESTERDAY = NOW - timedelta(days=1)


def product(item_id, name, price=200, **fields):
    return Item(id=item_id, kind="product", name=name, price=price, **fields)


WHITE_SHIRT = product("white", "Camisa de linho branca", store="Rua Aurora")
BLUE_SHIRT = product("blue", "Camisa azul-clara")
CHECKED_SHIRT = product("checked", "Camisa xadrez preta e branca")
DEAR_JACKET = product("jacket", "Jaqueta de couro preta", 900)
DEAR_COAT = product("coat", "Trench coat bege", 800, store="Lã & Linha")
SHORT_SKIRT = product("skirt", "Saia curta jeans")
SHORT_SLEEVES = product("sleeves", "Blusa de manga curta")
YELLOW_SHIRT = product("yellow", "Camisa amarela")
HATES_YELLOW = Fact(kind="taste", value="amarelo", stance="dislike", quote="")
PLACEHOLDERS = [0, "-", "n/a", " same ", "nenhum"]
USUAL_300 = Fact(kind="budget", value="300", stance="is", quote="")
SANDBOX_SHOP = {
    listing.id: Product(search_item_id=listing.id, **listing.model_dump()).item()
    for listing in Shop.load().catalog
}


def situation(text, facts=(), conversation=None, plan=None, other_plans=()):
    """`plan` is the one that this chat is on, and is number 1. `other_plans` follow it."""
    conversation = conversation or Conversation()
    this_plan = [] if plan is None else [Recap(replace(plan, id=plan.id or "this"))]
    return Situation(
        Message("u", "c", text, profile=Profile("Ana Lima"), at=NOW),
        facts=tuple(facts),
        conversation=conversation,
        plans=(*this_plan, *other_plans),
        plan_id=this_plan[0].plan.id if this_plan else None,
    )


def brief_with(**fields):
    return Brief.model_validate({"budget": "same", **fields})


def decided(text, facts=(), conversation=None, plan=None, other_plans=(), in_the_shop=(), **brief):
    before = situation(text, facts, conversation, plan, other_plans)
    return decide(before, brief_with(**brief), in_the_shop)


def decided_next(decision, text, **brief):
    """On the next message of the same chat, with nothing shown in between."""
    after = decision.after
    said = after.message
    turn = PastTurn(len(after.past) + 1, said.at, said.text, "Certo.", conversation_id="c")
    before = replace(
        after,
        message=replace(said, text=text, at=said.at + timedelta(minutes=1)),
        past=(*after.past, replace(turn, plan_id=after.plan_id)),
        allowed=(),
        insisted_on=(),
    )
    return decide(before, brief_with(**brief))


def remembered(decision):
    return [fact.in_words() for fact in decision.after.facts]


def allowed(decision, *items):
    return [item for item in items if not Rack(decision.after).refusal(item)]


def showing(*items, **state):
    return Conversation(**state).after_showing(items)


def earlier(*cards, **terms):
    """A plan from another chat, yesterday, with the cards that were shown for it."""
    plan = Plan(**{"id": "old", "shown": tuple(item.id for item in cards), **terms})
    shown = tuple(Card(item=item) for item in cards)
    turn = PastTurn(1, YESTERDAY, "oi", "Oi.", shown, conversation_id="old", plan_id=plan.id)
    return Recap(plan, (turn,))
