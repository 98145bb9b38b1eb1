"""A stored conversation as a case, with what happened as its draft expectations."""

from datetime import datetime

from doris_agent.catalog.item import Card
from doris_agent.memory.facts import Fact
from doris_agent.store.database import Database
from doris_agent.store.history import History
from doris_agent.store.memory import MemoryRepository
from doris_sandbox.cases import Expectation, Scenario, Step
from doris_sandbox.tools import Json


async def case_from(database_url: str, conversation_id: str, user: str | None) -> Scenario:
    async with Database.open_existing(database_url) as database:
        memory = MemoryRepository(database, await History(database).owner(conversation_id) or "")
        facts, stored = (
            await memory.facts(),
            sorted((await memory.export())["turns"], key=lambda turn: turn["id"]),
        )
        if not (turns := [turn for turn in stored if turn["conversation_id"] == conversation_id]):
            raise ValueError(f"{database.place} has no conversation {conversation_id}")
    since = [turn for turn in stored if turn["id"] >= turns[0]["id"]]
    facts += [Fact.model_validate(fact) for turn in since for fact in turn["displaced_facts"] or ()]
    start = datetime.fromisoformat(turns[0]["created_at"])
    return Scenario(
        id=conversation_id,
        kind="regression",
        level="plain" if all(turn["outcome"] == "offline" for turn in turns) else "subtle",
        user=user or memory.user_id.partition("__")[0],
        facts=_known_at(start, facts),
        turns=[Step(say=turn["message"], expect=_what_happened(turn)) for turn in turns],
    )


def _known_at(start: datetime, facts: list[Fact]) -> list[Fact]:
    earlier = {
        fact: fact.updated_at for fact in facts if fact.updated_at and fact.updated_at < start
    }
    return [
        fact.model_copy(update={"updated_at": None})
        for fact in sorted(earlier, key=earlier.__getitem__)
    ]


def _what_happened(turn: Json) -> Expectation:
    cards, brief = [Card.model_validate(card) for card in turn["cards"]], turn["brief"] or {}
    tried = {card.item.id for card in cards if card.tryon_id}
    saved_looks = [
        c.item.id for c in cards if c.item.kind == "look" and not c.item.name.startswith("Try-on")
    ]
    return Expectation(
        tryon_one_of=tried,
        shows_one_of={card.item.id for card in cards if card.item.kind != "look"} - tried,
        look=next(iter(saved_looks), None),
        no_tryon=not tried,
        no_cards=not cards,
        max_price=brief.get("amount") if brief.get("budget") == "piece" else None,
        max_total=brief.get("amount") if brief.get("budget") == "total" else None,
    )
