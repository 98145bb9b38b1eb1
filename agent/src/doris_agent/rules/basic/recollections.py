"""Basic mode's answers from the memory: the facts, the favourites and earlier conversations."""

from collections.abc import Sequence

from doris_agent.catalog.item import Card, Item
from doris_agent.catalog.traits import traits
from doris_agent.catalog.wording import named
from doris_agent.memory.in_force import limits_in_force
from doris_agent.memory.kinds import Kind
from doris_agent.memory.past import PastTurn, Recap
from doris_agent.memory.relevance import most_relevant_first
from doris_agent.policy.situation import Situation
from doris_agent.rules.basic.lines import LINES
from doris_agent.rules.basic.picks import Picks
from doris_agent.rules.basic.shopping import show_these
from doris_agent.rules.parse import Parse

_MOST_RECITED = 20
_MOST_FAVOURITES = 3


def recital(situation: Situation) -> str:
    if not situation.is_memory_readable:
        return LINES["memory_outage"]
    plans = [LINES["has_plans"]] if situation.lasting_plans else []
    if not situation.facts:
        return " ".join([LINES["no_facts"], *plans])
    wearer = situation.plan.wearer
    order = most_relevant_first(situation.facts, situation.message.text[:300], wearer)
    lines = [f"{situation.facts[position].in_words()[:150]}." for position in order[:_MOST_RECITED]]
    if more := len(order) - len(lines):
        lines.append(f"Tenho mais {more} anotações além dessas.")
    return "\n".join(["O que sei de você:", *lines, *plans])


async def favourites(picks: Picks) -> str:
    notes = [fact for fact in reversed(picks.situation.facts) if fact.kind == Kind.NOTE]
    ids = list(dict.fromkeys(item.id for note in notes for item in note.items))
    if not ids:
        return LINES["no_favourites"]
    text = await _as_they_are_today(picks, ids[:_MOST_FAVOURITES])
    if len(ids) > _MOST_FAVOURITES:
        return f"{text} São os mais recentes dos {len(ids)} que você guardou."
    return text


async def recalled(picks: Picks) -> str:
    lookups = picks.lookups
    query = picks.situation.message.text[:300]
    found = lookups.found.recalled or await lookups.recall(picks.memory, query, *picks.guess.days)
    if not found:  # People misremember the day.
        found = await lookups.recall(picks.memory, query)
    settled = [card for earlier in found if (card := _settled_on(earlier, picks.parsed))]
    if not settled:
        return LINES["not_recalled"]
    return await _as_they_are_today(picks, [_tried_first(settled)[0].item.id])


def _settled_on(earlier: Recap, parsed: Parse) -> Card | None:
    """The last card of the kind that the matching turns showed, since it replaced the others."""
    matching = [turn for turn in earlier.turns if turn.id in earlier.matched]
    matched = [card for turn in reversed(matching) for card in _cards_meant(turn, parsed)]
    if not matched:
        return None
    slot = traits(_tried_first(matched)[0].item).slot

    candidates = []
    for turn in reversed(earlier.turns):
        for card in _cards_meant(turn, parsed):
            if traits(card.item).slot == slot and not _was_rejected(card.item, earlier):
                candidates.append(card)
    if parsed.line.first("i_tried"):
        candidates = _tried_first(candidates)
    return candidates[0] if candidates else None


def _cards_meant(turn: PastTurn, parsed: Parse) -> list[Card]:
    cards = [card for card in turn.pieces if card.item.kind != "look"]
    if parsed.wishes:
        cards = [card for card in cards if parsed.wishes[0].among([card.item])]
    return _tried_first(cards)


def _tried_first(cards: Sequence[Card]) -> list[Card]:
    return sorted(cards, key=lambda card: card.tryon_id is None)


def _was_rejected(item: Item, earlier: Recap) -> bool:
    refusal = limits_in_force((), earlier.plan, own_cut=None).refusal(item)
    return refusal is not None and refusal.reason in ("turned down", "avoided")


async def _as_they_are_today(picks: Picks, ids: list[str]) -> str:
    await picks.lookups.check(picks.rack.to_check(ids))
    rack = picks.rack
    gone = [rack.from_other_days[item_id] for item_id in ids if item_id not in rack.showable]
    parts = [f"Não achei mais {named(item)} na loja." for item in gone]
    if still_there := [rack.showable[item_id] for item_id in ids if item_id in rack.showable]:
        parts.append(show_these(picks, still_there))
    return " ".join(parts)
