"""The reader's prompt: the person's side. Pieces are labelled from our own vocabulary."""

from datetime import timedelta
from functools import partial

from doris_agent.agent.context import common, plan_lines
from doris_agent.agent.context.fences import fenced, fenced_lines
from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.wording import label
from doris_agent.memory.facts import Fact
from doris_agent.memory.kinds import Kind
from doris_agent.policy.situation import Situation
from doris_agent.text import contains, excerpt, unfenced

_MOST_PEOPLE = 20
_ONE_MESSAGE = timedelta(milliseconds=1)  # Its facts are stored microseconds apart.


def prompt(situation: Situation) -> str:
    conversation = situation.conversation
    notes = [(n, note) for n, note in situation.notes.items() if note.plan_id == situation.plan.id]
    cards = enumerate(situation.in_sight, 1)
    rules = {n: fact for n, fact in enumerate(situation.facts, 1) if fact.kind == Kind.RULE}
    context = {
        "today": common.today(situation),
        **common.memory(situation, partial(_fact, rules)),
        "people": situation.people[:_MOST_PEOPLE],
        "limits": common.limits(situation) | {"budget_set_by": situation.plan.budget_set_by},
        "notes": [f"{number}. {note.text}" for number, note in notes],
        "earlier_messages": [excerpt(turn.message, 400) for turn in situation.past],
        "cards": [f"{number}. {_card(item, situation)}" for number, item in cards],
        "doris_asked_whether_to_erase": conversation.asked_to_erase,
        "photo": bool(situation.photos),
    }
    blocks = [
        fenced_lines("plans", plan_lines.listed(situation, "reader")),
        fenced("context", context),
        _last_answer(situation),
    ]
    return f"{''.join(blocks)}\n{unfenced(situation.message.text)}"


def _fact(rules: dict[int, Fact], number: int, fact: Fact) -> str:
    parts = [f"{number}. {fact.kind}: {fact.in_words(without_shop_text=True)}"]
    if fact.kind != Kind.STORE:
        parts += [f"shop price {brl(item.price)}" for item in fact.items if item.price]
    if fact.stance == "dislike":
        for rule_number, rule in rules.items():
            if contains(rule.quote, fact.quote):
                parts.append(f"from rule {rule_number}")
            elif _came_in_one_message(fact, rule):
                parts.append(f"told beside rule {rule_number}")
    return ", ".join(parts)


def _came_in_one_message(fact: Fact, other: Fact) -> bool:
    if not (fact.updated_at and other.updated_at):
        return False
    return abs(fact.updated_at - other.updated_at) < _ONE_MESSAGE


def _card(item: Item, situation: Situation) -> str:
    conversation = situation.conversation
    parts = [label(item), brl(item.price) if item.price else "theirs"]
    if item.id in conversation.try_ons:
        parts.append("tried on")
    if item.id in [each.id for each in situation.plan.turned_down]:
        parts.append("turned down")
    if item.id not in conversation.cards:
        parts.append("found but not shown")
    elif item.id not in conversation.on_screen:
        parts.append("shown earlier")
    if item.id == conversation.focus:
        parts.append("main piece")
    return ", ".join(parts)


def _last_answer(situation: Situation) -> str:
    if not situation.last_answer:
        return ""
    answer = unfenced(excerpt(situation.last_answer, 600))
    return f"<doris_last_answer>{answer}</doris_last_answer>\n"
