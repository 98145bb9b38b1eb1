"""The reader's prompt: the person's side. Pieces are labelled from our own vocabulary."""

from doris_agent.agent.context import common, recap
from doris_agent.agent.context.fences import fenced, fenced_lines
from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.wording import label
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.policy.situation import Situation
from doris_agent.text import excerpt, unfenced


def prompt(situation: Situation) -> str:
    conversation = situation.conversation
    notes = enumerate(conversation.notes, len(situation.facts) + 1)
    cards = enumerate(situation.numbered, 1)
    context = {
        "today": common.today(situation),
        **common.memory(situation, _fact),
        "limits": common.limits(situation) | {"budget_set_by": conversation.budget_set_by},
        "notes": [f"{number}. {note}" for number, note in notes],
        "earlier_messages": [excerpt(turn.message, 400) for turn in situation.past],
        "cards": [f"{number}. {_card(item, conversation)}" for number, item in cards],
        "doris_asked_whether_to_erase": conversation.asked_to_erase,
        "photo": bool(situation.photos),
    }
    blocks = [
        fenced_lines("recent", recap.recent(situation.recent, "reader")),
        fenced("context", context),
        _last_answer(situation),
    ]
    return f"{''.join(blocks)}\n{unfenced(situation.message.text)}"


def _fact(number: int, fact: Fact) -> str:
    parts = [f"{number}. {fact.kind}: {fact.in_words(without_shop_text=True)}"]
    if fact.kind != "store":
        parts += [brl(item.price) for item in fact.items if item.price]
    return ", ".join(parts)


def _card(item: Item, conversation: Conversation) -> str:
    parts = [label(item), brl(item.price) if item.price else "theirs"]
    if item.id in conversation.try_ons:
        parts.append("tried on")
    if item.id in conversation.turned_down:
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
