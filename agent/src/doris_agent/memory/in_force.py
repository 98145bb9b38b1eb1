"""The limits in force: from what is remembered, the plan, and what this message allows."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from doris_agent.catalog.limits import Exclusion, Limits, is_same_store
from doris_agent.catalog.money import Budget
from doris_agent.catalog.sizes import Sizes
from doris_agent.catalog.traits import Traits, each_named_by, named_by
from doris_agent.memory.changes import piece_meant
from doris_agent.memory.facts import Fact, with_effect
from doris_agent.memory.kinds import Kind
from doris_agent.memory.plan import Plan
from doris_agent.memory.spelling import CUTS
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
    facts: Sequence[Fact], plan: Plan, own_cut: Cut | None, allow: Sequence[str] = ()
) -> Limits:
    # Tastes are the wearer's. Money, and where it is spent, stay the speaker's.
    theirs = [fact for fact in facts if fold(fact.about) in ("", fold(plan.wearer))]
    bans = with_effect(theirs, "bans a piece")
    stores = [fact.value for fact in with_effect(theirs, "bans a store")]
    gone = with_effect(theirs, "takes a piece away")
    dislikes = _exclusions(tastes_of(facts, plan.wearer), plan.avoid, allow)
    banned_by_words = [Exclusion(ban.value, named_by(ban.value)) for ban in bans if not ban.items]
    return Limits(
        budget=plan.budget or usual_budget(facts),
        exclusions=(*dislikes, *banned_by_words),
        banned=tuple(item for ban in bans for item in ban.items),
        turned_down=plan.turned_down,
        freed_ids=frozenset(plan.freed),
        banned_stores=tuple(store for store in stores if not _is_among(store, allow)),
        gone_ids=_ids_in(gone),
        gone=tuple(piece_meant(fact.value) for fact in gone if not fact.items),
        cut=_wearers_cut(facts, plan, own_cut),
        sizes=_sizes_of(facts, plan.wearer),
    )


def usual_budget(facts: Sequence[Fact]) -> Budget:
    for fact in with_effect(facts, "sets the ceiling", about=""):
        return Budget(Decimal(fact.value))
    return Budget()


def tastes_of(facts: Sequence[Fact], wearer: str) -> list[Fact]:
    return with_effect(facts, "filters and ranks", about=wearer)


def _sizes_of(facts: Sequence[Fact], wearer: str) -> Sizes:
    told = {fact.kind: fact.value for fact in facts if fold(fact.about) == fold(wearer)}
    return Sizes(clothes=told.get(Kind.SIZE, ""), trousers=told.get(Kind.TROUSER_SIZE, ""))


def _ids_in(facts: Sequence[Fact]) -> frozenset[str]:
    return frozenset(item.id for fact in facts for item in fact.items)


def _is_among(store: str, entries: Sequence[str]) -> bool:
    return any(is_same_store(store, entry) for entry in entries)


def _wearers_cut(facts: Sequence[Fact], plan: Plan, own_cut: Cut | None) -> Cut | None:
    """The plan's, or else the remembered one, or else the profile's. None lets in any adult's."""
    if plan.cut:
        return None if plan.cut == "any" else plan.cut
    for fact in with_effect(facts, "sets the cut", about=plan.wearer):
        return next((cut for cut in CUTS.values() if cut == fact.value), None)
    return None if plan.wearer else own_cut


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
