"""The limits in force: from what is remembered, what this conversation set and what this message allows."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from doris_agent.catalog.limits import Exclusion, Limits, is_same_store
from doris_agent.catalog.money import Budget
from doris_agent.catalog.traits import Traits, each_named_by, named_by
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.message import Cut
from doris_agent.text import fold


def limits_in_force(
    facts: Sequence[Fact],
    conversation: Conversation,
    own_cut: Cut | None,
    allow: Sequence[str] = (),
) -> Limits:
    # Tastes are the wearer's. Money, and where it is spent, stay the speaker's.
    theirs = [fact for fact in facts if fold(fact.about) in ("", fold(conversation.wearer))]
    bans, gone = ([fact for fact in theirs if fact.kind == kind] for kind in ("ban", "gone"))
    stores = [fact.value for fact in theirs if fact.kind == "store"]
    cut = conversation.cut or (None if conversation.wearer else own_cut)
    return Limits(
        budget=conversation.budget or usual_budget(facts),
        exclusions=(
            *_exclusions(tastes_of(facts, conversation.wearer), conversation.avoid, allow),
            *(Exclusion(ban.value, named_by(ban.value)) for ban in bans if not ban.items),
        ),
        banned_ids=frozenset(item.id for ban in bans for item in ban.items),
        turned_down_ids=frozenset(conversation.turned_down),
        freed_ids=frozenset(conversation.freed),
        banned_stores=tuple(
            store for store in stores if not any(is_same_store(store, word) for word in allow)
        ),
        gone_ids=frozenset(item.id for fact in gone for item in fact.items),
        gone=tuple(piece_meant(fact.value) for fact in gone if not fact.items),
        cut=None if cut == "any" else cut,
    )


def usual_budget(facts: Sequence[Fact]) -> Budget:
    return Budget(
        next(
            (Decimal(fact.value) for fact in facts if fact.kind == "budget" and not fact.about),
            None,
        )
    )


def tastes_of(facts: Sequence[Fact], wearer: str) -> list[Fact]:
    return [fact for fact in facts if fact.kind == "taste" and fold(fact.about) == fold(wearer)]


def piece_meant(words: str) -> Traits:
    """A wardrobe has only a few tags, so "blazer preto velho" is looked for as a black blazer."""
    meant = named_by(words)
    return meant.garment if meant.piece else meant


def _exclusions(
    tastes: Sequence[Fact], avoid: Sequence[str], allow: Sequence[str]
) -> Iterator[Exclusion]:
    allowed = [each for words in allow for each in each_named_by(words)]

    def ruling_out(words: str, liked_since: Sequence[Traits] = ()) -> Iterator[Exclusion]:
        for ruled_out in each_named_by(words):
            if not any(each.describes(ruled_out) for each in allowed):
                yield Exclusion(
                    words, ruled_out, tuple(filter(ruled_out.describes, [*allowed, *liked_since]))
                )

    for words in avoid:
        yield from ruling_out(words)
    likes: list[Traits] = []
    for taste in reversed(tastes):
        if taste.stance == "like":
            likes.append(named_by(taste.value))
        else:
            yield from ruling_out(taste.value, likes)
