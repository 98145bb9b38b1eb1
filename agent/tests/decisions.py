"""Products, situations and decisions for the tests of pure functions."""

from datetime import UTC, datetime, timedelta

from doris_agent.catalog.item import Card, Item
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.past import PastConversation, PastTurn
from doris_agent.message import Message, Profile
from doris_agent.policy.brief import Brief
from doris_agent.policy.decision import decide
from doris_agent.policy.rack import Rack
from doris_agent.policy.situation import Situation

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


def decided(text, facts=(), conversation=None, recent=(), in_the_shop=(), **brief):
    message = Message("u", "c", text, profile=Profile("Ana Lima"), at=NOW)
    situation = Situation(
        message, facts=tuple(facts), conversation=conversation or Conversation(), recent=recent
    )
    return decide(situation, Brief.model_validate({"budget": "same", **brief}), in_the_shop)


def remembered(decision):
    return [fact.in_words() for fact in decision.after.facts]


def allowed(decision, *items):
    return [item for item in items if not Rack(decision.after).refusal(item)]


def showing(*items, **state):
    return Conversation(**state).after_showing(items)


def earlier(state):
    cards = tuple(Card(item=item) for item in state.cards.values())
    return (PastConversation("old", (PastTurn(1, YESTERDAY, "oi", "Oi.", cards),), state),)
