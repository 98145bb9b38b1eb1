"""The stylist's prompt: the person, the conversation, and what was found on a guess."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_ai import ModelMessage, ModelRequest, ModelResponse, TextPart

from doris_agent.agent.context import common, plan_lines, views
from doris_agent.agent.context.fences import fenced, fenced_lines, within
from doris_agent.agent.context.views import Entry
from doris_agent.agent.lookups import LookupFailed
from doris_agent.catalog.dress_codes import season
from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.traits import named_by
from doris_agent.memory.archive import ANSWER_GONE
from doris_agent.memory.conversation import both_ends
from doris_agent.memory.facts import Fact
from doris_agent.memory.kinds import Kind
from doris_agent.memory.past import PastTurn
from doris_agent.memory.plan import Plan
from doris_agent.policy.looks import looks_to_list, looks_to_picture
from doris_agent.policy.rack import Rack
from doris_agent.policy.situation import Situation
from doris_agent.text import contains, excerpt, sentences, unfenced

_HISTORY_CHARACTERS = 2200
_FOUND_CHARACTERS = 4200
_ANSWERS_ECHOED = 3


@dataclass(frozen=True)
class Hint:
    """What the turn guesses is wanted. It orders what the stylist gets, and hides nothing."""

    preference: Preference = Preference()
    look_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Prefetched:
    """What was found before the run, as much as fits. A tool can fetch the rest."""

    views: dict[str, object]
    looks_to_picture: Sequence[Item]
    listings_to_picture: Sequence[Item]


def prefetched(rack: Rack, hint: Hint) -> Prefetched:
    found = rack.found
    pictured = looks_to_picture(rack, hint.look_ids)
    listings: Sequence[Item] = ()
    parts: dict[str, object] = {
        "errors": [str(LookupFailed(each)) for each in sorted(found.failed)]
    }
    if found.searches:
        catalog = views.catalog(rack, list(found.searches)[-4:], hint.preference)
        listings = catalog.to_look_at
        parts["catalog"] = catalog
    if found.looks is not None:
        parts["looks"] = views.looks(rack, looks_to_list(rack, pictured))
    if found.checked:
        parts["as_of_today"] = views.as_of_today(rack, found.checked)
    if found.recalled:
        situation = rack.situation
        recalled = [plan_lines.in_full(each, situation, situation.topic) for each in found.recalled]
        parts["recall"] = within(_FOUND_CHARACTERS, recalled[:3], at_least=1)
    if found.wardrobe is not None:
        parts["wardrobe"] = views.wardrobe(rack, hint.preference)
    fitting = dict(within(_FOUND_CHARACTERS, parts.items(), at_least=2))
    return Prefetched(fitting, pictured, listings)


def prompt(rack: Rack, found: Prefetched, pictures: Sequence[str], has_read: str) -> str:
    """`pictures` names those that follow the text. `has_read` is what a failed run had said."""
    situation = rack.situation
    context = {
        "today": f"{common.today(situation)}, {season(situation.message.day)}",
        "person": _person(situation),
        **common.memory(situation, _fact),
        "limits": common.limits(situation),
        "spent_in_all": brl(situation.spent) if situation.spent else None,
        "notes": situation.plan.notes,
        **_pieces(rack),
        "used_lately": used_lately(situation),
        "pictures_attached": pictures or _why_no_picture(situation, found),
        "person_has_read": has_read,
    }
    blocks = [
        fenced_lines("plans", plan_lines.listed(situation, "stylist")),
        fenced("context", context),
        fenced("found", found.views),
    ]
    return f"{''.join(blocks)}\n{unfenced(situation.message.text)}"


def history(situation: Situation) -> list[ModelMessage]:
    """Earlier turns as plain text, so that no old tool call or picture is replayed."""
    exchanges = [_exchange(turn) for turn in situation.past]
    # The first turn often sets terms, so it always stays. Then come the newest.
    by_worth = [*exchanges[:1], *reversed(exchanges[1:])]
    kept = within(_HISTORY_CHARACTERS, by_worth, at_least=2)
    messages: list[ModelMessage] = []
    for said, answered in [*kept[:1], *reversed(kept[1:])]:
        messages.append(ModelRequest.user_text_prompt(said))
        messages.append(ModelResponse([TextPart(answered)]))
    return messages


def used_lately(situation: Situation) -> list[str]:
    """The person's name, and how Doris's last answers and their questions began."""
    of_the_last_plan = [turn for recap in situation.plans[:1] for turn in recap.turns]
    earlier = [turn for turn in of_the_last_plan if not situation.is_of_this_chat(turn)]
    turns = [turn for turn in (*earlier, *situation.past) if turn.answer != ANSWER_GONE]
    answers = [turn.answer for turn in turns[-_ANSWERS_ECHOED:]]
    name = situation.message.profile.name
    used = [name] if any(contains(answer, name) for answer in answers) else []
    for answer in filter(None, answers):
        first, *rest = sentences(answer)
        questions = [sentence for sentence in rest if sentence.endswith("?")]
        used += [" ".join(sentence.split()[:2]) for sentence in (first, *questions[-1:])]
    return list(dict.fromkeys(words[:30] for words in used))


def _exchange(turn: PastTurn) -> tuple[str, str]:
    said = excerpt(turn.message, 400) or "(foto)"
    answered = excerpt(turn.answer, 450)
    if turn.was_stopped or not answered:
        answered = f"{answered} (interrompida)".strip()
    return unfenced(said), unfenced(answered)


def _person(situation: Situation) -> str:
    profile = situation.message.profile
    own_cut = situation.limits_in(Plan()).cut
    cut = f"modelagem {own_cut}" if own_cut else ""
    return ", ".join(filter(None, [profile.name, profile.city, cut]))


def _fact(_: int, fact: Fact) -> str:
    parts = [fact.in_words()]
    if fact.kind != Kind.STORE:
        parts += [f"[{item.id}]" for item in fact.items]
    if fact.kind == Kind.BOUGHT and fact.spent and not fact.paid:
        parts.append(f"por {brl(fact.spent)}")
    if fact.stance == "dislike" and _says_why(fact):
        parts.append(f"(“{excerpt(fact.quote, 70)}”)")
    return " ".join(parts)


def _says_why(fact: Fact) -> bool:
    """Whether their own words tell more than the fact: an allergy is no mere dislike."""
    quoted = named_by(fact.quote)
    # Words that name other things may speak of tastes that have changed since.
    names_other_things = not set(quoted.garment.terms) <= named_by(fact.value).families
    is_bare = len(fact.quote.split()) <= 3 and contains(fact.quote, fact.value)
    return bool(fact.quote) and not (names_other_things or is_bare)


def _pieces(rack: Rack) -> dict[str, object]:
    """The pieces that this conversation has shown or spoken of."""
    conversation = rack.situation.conversation
    on_screen = [rack.known[item.id] for item in rack.situation.on_screen]
    earlier_ids = [key for key in conversation.cards if key not in conversation.on_screen]
    earlier = [rack.known[item_id] for item_id in both_ends(earlier_ids, 12)]
    outfit = rack.situation.plan.outfit
    spoken_of = [*(rack.known[item.id] for item in outfit), *conversation.mentioned]
    spoken_of += conversation.left_out[:3]
    unshown = {item.id: item for item in spoken_of if item.id not in conversation.cards}
    return {
        "on_screen": [
            *(Entry.full(item, _note(item, rack), with_link=True) for item in on_screen[:3]),
            *(Entry.short(item, _note(item, rack)) for item in on_screen[3:]),
        ],
        "shown_earlier_in_order": [Entry.short(item, _note(item, rack)) for item in earlier],
        "found_earlier_but_not_shown": [
            Entry.short(item, _note(item, rack)) for item in unshown.values()
        ],
        "outfit": [item.id for item in outfit],
        "try_on_that_failed": conversation.focus if conversation.try_on_failed else None,
    }


def _note(item: Item, rack: Rack) -> str:
    notes = []
    if item.id in rack.situation.try_ons:
        notes.append("tried on")
    if theirs := rack.plan_of_another_wearer(item):
        notes.append(f"for {theirs.wearer or 'themselves'}")
    if item.id not in rack.showable:
        notes.append("price of another day")
    if refusal := rack.refusal_to_show_again(item):
        notes.append(str(refusal))
    return ", ".join(notes)


def _why_no_picture(situation: Situation, found: Prefetched) -> str | None:
    if situation.photos:
        return "none: they sent a photo, but you cannot see it"
    return "none" if found.looks_to_picture else None
