"""The changes to the memory that a brief asks for, and the pieces that they can be about."""

from collections.abc import Iterator, Sequence

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import traits
from doris_agent.memory.changes import Change, Pieces, piece_meant
from doris_agent.memory.facts import Fact
from doris_agent.memory.in_force import tastes_of
from doris_agent.memory.kinds import Kind
from doris_agent.memory.people import person_named
from doris_agent.memory.revision import MOST_CHANGES, Mishap
from doris_agent.policy.brief import Brief
from doris_agent.policy.situation import Situation

_IN_THEIR_OWN_WORDS = (Kind.NOTE, Kind.RULE)


def changes_in(brief: Brief, situation: Situation) -> tuple[list[Change], set[Mishap]]:
    """Returns those that may be made, and why any others may not."""
    changes = []
    why_not: set[Mishap] = {"unclear"} if len(brief.memory) > MOST_CHANGES else set()
    for change in brief.memory[:MOST_CHANGES]:
        is_stated = change.stance != "forget"
        only_names_the_plan = is_stated and change.kind == "plan" and brief.new_plan
        if is_stated and change.kind in _IN_THEIR_OWN_WORDS and situation.is_kept_apart:
            why_not.add("kept apart")
        elif not only_names_the_plan:
            about = person_named(change.about, situation.people, situation.message.profile)
            changes.append(change.model_copy(update={"about": about}))
    return [*changes, *_bringing_back(brief, situation)], why_not


def _bringing_back(brief: Brief, situation: Situation) -> Iterator[Change]:
    """Whoever asks for a piece that was taken to be gone still has it."""
    tastes = [taste.value for taste in tastes_of(situation.facts, situation.plan.wearer)]
    # To allow skirts again says nothing of the one that they gave away.
    of_no_limit = [
        words for words in brief.allowed if words not in (*situation.plan.avoid, *tastes)
    ]
    asked_for = [*brief.insists_on, *of_no_limit]
    if not asked_for:
        return
    ids = {item.id for number, item in enumerate(situation.numbered, 1) if str(number) in asked_for}
    for number, fact in enumerate(situation.facts, 1):
        if fact.kind == Kind.GONE and _is_asked_for(fact, asked_for, ids):
            quote = situation.message.text
            yield Change(kind=Kind.GONE, stance="forget", quote=quote, replaces=number)


def _is_asked_for(gone: Fact, phrases: Sequence[str], ids: set[str]) -> bool:
    garments = [garment for garment in map(piece_meant, phrases) if garment.piece]
    if not gone.items:
        return any(piece_meant(gone.value).describes(garment) for garment in garments)
    for item in gone.items:
        is_described = any(garment.describes(traits(item)) for garment in garments)
        if item.kind == "owned" and (item.id in ids or is_described):
            return True
    return False


def pieces_within_reach(before: Situation, after: Situation, sought: Sequence[Item]) -> Pieces:
    on_this_list = [entry.item for entry in after.plan.listed]
    on_any_list = [entry.item for recap in after.plans for entry in recap.plan.listed]
    in_this_chat = list(before.conversation.items.values())
    bought = [item for purchase in before.purchases for item in purchase.items]
    return Pieces(
        numbered=before.numbered,
        in_sight=list(dict.fromkeys([*before.in_sight, *after.recap.items.values()])),
        on_screen=after.on_screen,
        elsewhere=(on_this_list, in_this_chat, on_any_list, before.numbered, bought, sought),
        wardrobe=[item for item in sought if item.kind == "owned"],
        plans=dict(enumerate([after.plan, *(recap.plan for recap in after.plans)])),
    )
