"""The limits in force: from what is remembered, this conversation, and what this message allows."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from doris_agent.catalog.limits import Exclusion, Limits, is_same_store
from doris_agent.catalog.money import Budget
from doris_agent.catalog.sizes import Sizes
from doris_agent.catalog.traits import Traits, each_named_by, named_by
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.message import Cut
from doris_agent.text import fold, stems

_SHORT = named_by("curto")
_SHORT_HEMS = (
    named_by("parte de baixo curta"),
    named_by("peça única curta"),
    named_by("macaquinho"),
    Traits(named_by("short").terms, stems("short")),  # By its word, since a bermuda is longer.
)


def limits_in_force(
    facts: Sequence[Fact],
    conversation: Conversation,
    own_cut: Cut | None,
    allow: Sequence[str] = (),
) -> Limits:
    # Tastes are the wearer's. Money, and where it is spent, stay the speaker's.
    theirs = [fact for fact in facts if fold(fact.about) in ("", fold(conversation.wearer))]
    bans = [fact for fact in theirs if fact.kind == "ban"]
    gone = [fact for fact in theirs if fact.kind == "gone"]
    stores = [fact.value for fact in theirs if fact.kind == "store"]
    dislikes = _exclusions(tastes_of(facts, conversation.wearer), conversation.avoid, allow)
    banned_by_words = [Exclusion(ban.value, named_by(ban.value)) for ban in bans if not ban.items]
    return Limits(
        budget=conversation.budget or usual_budget(facts),
        exclusions=(*dislikes, *banned_by_words),
        banned=tuple(item for ban in bans for item in ban.items),
        turned_down=tuple(
            item for item in conversation.items.values() if item.id in conversation.turned_down
        ),
        freed_ids=frozenset(conversation.freed),
        banned_stores=tuple(store for store in stores if not _is_among(store, allow)),
        gone_ids=_ids_in(gone),
        gone=tuple(piece_meant(fact.value) for fact in gone if not fact.items),
        cut=_wearers_cut(conversation, own_cut),
        sizes=_sizes_of(facts, conversation.wearer),
    )


def usual_budget(facts: Sequence[Fact]) -> Budget:
    for fact in facts:
        if fact.kind == "budget" and not fact.about:
            return Budget(Decimal(fact.value))
    return Budget()


def tastes_of(facts: Sequence[Fact], wearer: str) -> list[Fact]:
    return [fact for fact in facts if fact.kind == "taste" and fold(fact.about) == fold(wearer)]


def piece_meant(words: str) -> Traits:
    """A wardrobe has only a few tags, so "blazer preto velho" is looked for as a black blazer."""
    meant = named_by(words)
    return meant.garment if meant.piece else meant


def _sizes_of(facts: Sequence[Fact], wearer: str) -> Sizes:
    told = {fact.kind: fact.value for fact in facts if fold(fact.about) == fold(wearer)}
    return Sizes(clothes=told.get("size", ""), trousers=told.get("trouser_size", ""))


def _ids_in(facts: Sequence[Fact]) -> frozenset[str]:
    return frozenset(item.id for fact in facts for item in fact.items)


def _is_among(store: str, entries: Sequence[str]) -> bool:
    return any(is_same_store(store, entry) for entry in entries)


def _wearers_cut(conversation: Conversation, own_cut: Cut | None) -> Cut | None:
    if conversation.cut == "any":
        return None
    if conversation.cut:
        return conversation.cut
    return None if conversation.wearer else own_cut


def _exclusions(
    tastes: Sequence[Fact], avoid: Sequence[str], allow: Sequence[str]
) -> Iterator[Exclusion]:
    """What is avoided or disliked, less what is allowed now. A newer like escapes a dislike."""
    allowed = [thing for words in allow for thing in _things_in(words)]
    for words in avoid:
        yield from _ruling_out(words, allowed, liked_since=[])
    likes: list[Traits] = []
    for taste in reversed(tastes):
        if taste.stance == "like":
            likes.append(named_by(taste.value))
        else:
            yield from _ruling_out(taste.value, allowed, liked_since=likes)


def _ruling_out(
    words: str, allowed: Sequence[Traits], liked_since: Sequence[Traits]
) -> Iterator[Exclusion]:
    for ruled_out in _things_in(words):
        is_lifted = any(thing.describes(ruled_out) for thing in allowed)
        if not is_lifted:
            escapes = filter(ruled_out.describes, [*allowed, *liked_since])
            yield Exclusion(words, ruled_out, tuple(escapes))


def _things_in(words: str) -> Iterator[Traits]:
    """The things that an entry names. A bare "curto" is about hems, not sleeves or coats."""
    for thing in each_named_by(words):
        if thing == _SHORT:
            yield from _SHORT_HEMS
        else:
            yield thing
