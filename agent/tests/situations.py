"""Situations for the rules to parse, with no service running."""

from dataclasses import fields
from datetime import UTC, datetime
from decimal import Decimal

from doris_agent.catalog.item import Card, Item
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.past import PastTurn, Recap
from doris_agent.memory.plan import Plan
from doris_agent.message import Message
from doris_agent.policy.decision import decide
from doris_agent.policy.situation import Situation
from doris_agent.rules.basic.briefing import brief_by_rules
from doris_agent.rules.guess import guess_for
from doris_agent.rules.parse import parse

WEDNESDAY = datetime(2026, 3, 25, 15, tzinfo=UTC)


def product(name, price):
    return Item(id=name, kind="product", name=name, price=Decimal(price))


YELLOW = product("Vestido midi amarelo", 299)
BLACK = product("Vestido preto minimalista", 389)
JUMPSUIT = product("Macacão preto", 349)
GREEN = product("Vestido verde", 259)
CARDS = [YELLOW, BLACK, JUMPSUIT, GREEN]


def past_turn(said="", answer="", cards=(), **more):
    cards = tuple(Card(item=item) for item in cards)
    return PastTurn(id=1, at=WEDNESDAY, message=said, answer=answer, cards=cards, **more)


def situation_of(text, facts=(), cards=(), said="", answer="", past=(), **state):
    """`said`, `answer` and `cards` make up the turn before this message.

    `state` has fields of the conversation, and of the plan that it is on.
    """
    if said or answer or cards:
        past = (*past, past_turn(said, answer, cards))
    terms = {field.name: state.pop(field.name) for field in fields(Plan) if field.name in state}
    plans = (Recap(Plan("this", **terms)),) if terms else ()
    conversation = Conversation(**state)
    for turn in past:
        conversation = conversation.after_showing([card.item for card in turn.cards])
    return Situation(
        Message("u", "c", text, at=WEDNESDAY),
        facts=tuple(facts),
        conversation=conversation,
        past=tuple(past),
        plans=plans,
        plan_id="this" if plans else None,
    )


def guess_of(text, **context):
    situation = situation_of(text, **context)
    return guess_for(situation, parse(situation))


def brief_of(text, **context):
    situation = situation_of(text, **context)
    return brief_by_rules(situation, parse(situation))


def decision_on(text, **context):
    return decide(situation_of(text, **context), brief_of(text, **context))


def after(text, **context):
    """The situation once the rules' brief has been applied."""
    decision = decision_on(text, **context)
    assert decision.mishaps == set()
    return decision.after
