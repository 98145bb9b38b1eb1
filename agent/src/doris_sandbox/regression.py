"""A stored conversation as a case, with what happened as its draft expectations."""

from datetime import datetime

from pydantic import TypeAdapter

from doris_agent.catalog.item import Card
from doris_agent.policy.brief import Brief
from doris_agent.store.database import Database
from doris_agent.store.export import Export
from doris_agent.store.history import History
from doris_agent.store.memory import MemoryRepository
from doris_agent.store.rows import CARDS, in_utc
from doris_agent.store.tables import TurnRow
from doris_sandbox.cases import Expectation, Scenario, StartingFact, Step

_FACTS = TypeAdapter(list[StartingFact])


async def case_from(database_url: str, conversation_id: str, user: str | None) -> Scenario:
    """Builds the case, to be played as `user` or else as the conversation's own person."""
    async with Database.open_existing(database_url) as database:
        owner = await History(database).owner(conversation_id)
        if owner is None:
            raise ValueError(f"{database.place} has no conversation {conversation_id}")
        current_facts = await MemoryRepository(database, owner).facts()
        export = await Export.of(database, owner)

    all_turns = sorted(export.turns, key=lambda turn: turn.created_at)
    turns = [turn for turn in all_turns if turn.conversation_id == conversation_id]
    if not turns:
        raise ValueError(f"conversation {conversation_id} has no stored turn")
    facts = [StartingFact(**dict(fact)) for fact in current_facts]
    facts += _facts_displaced_since(turns[0], all_turns)
    began_at = in_utc(turns[0].created_at)
    was_all_basic_mode = all(turn.outcome == "offline" for turn in turns)
    return Scenario(
        id=conversation_id,
        kind="regression",
        level="plain" if was_all_basic_mode else "subtle",
        user=user or owner.partition("__")[0],
        facts=_known_at(began_at, facts),
        turns=[Step(say=turn.message, expect=_what_happened(turn)) for turn in turns],
    )


def _facts_displaced_since(first: TurnRow, turns: list[TurnRow]) -> list[StartingFact]:
    """Recovers the facts that were replaced or forgotten from the first turn on."""
    facts: list[StartingFact] = []
    for turn in turns:
        if turn.created_at >= first.created_at:
            facts += _FACTS.validate_json(turn.displaced_facts or "[]")
    return facts


def _known_at(moment: datetime, facts: list[StartingFact]) -> list[StartingFact]:
    """Keeps the facts that were stored before the moment, oldest first and without their dates."""
    stored_at = {fact: fact.updated_at for fact in facts if fact.updated_at}
    earlier = [fact for fact in stored_at if stored_at[fact] < moment]
    earlier.sort(key=lambda fact: stored_at[fact])
    return [fact.model_copy(update={"updated_at": None}) for fact in earlier]


def _what_happened(turn: TurnRow) -> Expectation:
    cards = CARDS.validate_json(turn.cards)
    tried_on = {card.item.id for card in cards if card.tryon_id}
    pieces = {card.item.id for card in cards if card.item.kind != "look"}
    saved_looks = (card.item.id for card in cards if _is_a_saved_look(card))
    brief = Brief.model_validate_json(turn.brief) if turn.brief else Brief(budget="same")
    amount = float(brief.amount) if brief.amount else None
    return Expectation(
        tryon_one_of=tried_on,
        shows_one_of=pieces - tried_on,
        look=next(saved_looks, None),
        no_tryon=not tried_on,
        no_cards=not cards,
        max_price=amount if brief.budget == "piece" else None,
        max_total=amount if brief.budget == "total" else None,
    )


def _is_a_saved_look(card: Card) -> bool:
    """A look that a try-on made does not count, since it gets a new id in every run."""
    return card.item.kind == "look" and not card.item.name.startswith("Try-on")
