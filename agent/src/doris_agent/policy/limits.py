"""Budget, dislikes, cut and the number of try-ons: what may be shown this turn."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from doris_agent.domain.fact import Fact
from doris_agent.domain.item import Cut, Item
from doris_agent.domain.ledger import Need
from doris_agent.domain.reading import Budget, Reading, Term, Wish
from doris_agent.language.money import brl
from doris_agent.language.tokens import scan, terms_in
from doris_agent.language.traits import matches, traits

MOST_TRY_ONS = 3


@dataclass(frozen=True)
class Limits:
    budget: Budget
    dislikes: frozenset[Term]
    exceptions: frozenset[Term]  # Asked for, or liked since: these escape a dislike.
    cut: Cut | None
    try_ons: int
    wishes: tuple[Wish, ...]
    browsing_wardrobe: bool


@dataclass(frozen=True)
class Refusal:
    rule: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.rule}: {self.detail}" if self.detail else self.rule


def limits_for(reading: Reading, need: Need, facts: list[Fact], own_cut: Cut | None) -> Limits:
    dislikes: set[Term] = set()
    exceptions: set[Term] = set()
    for fact in facts:
        for term in terms_of(fact):
            if fact.stance == "dislike":
                dislikes.add(term)
            elif not dislikes.isdisjoint(term.and_broader):
                exceptions.add(term)
    asked = [term for wish in need.sought for term in wish.terms]
    just_disliked = rejected(reading)
    standing = next((fact.amount for fact in facts if fact.kind == "budget"), None)
    return Limits(
        budget=need.budget or Budget(None if reading.has("anyway") else standing),
        dislikes=frozenset({*dislikes, *need.avoid}),
        exceptions=frozenset({*exceptions, *(t for t in asked if just_disliked.isdisjoint(t.and_broader))}),
        cut=need.cut or (None if need.gift else own_cut),
        try_ons=_try_ons(reading),
        wishes=need.wishes,
        browsing_wardrobe=reading.has("wardrobe") and not reading.occasions,
    )


def terms_of(fact: Fact) -> tuple[Term, ...]:
    return _single_kind(fact.value) if fact.kind == "taste" else ()


@lru_cache(maxsize=4096)
def _single_kind(taste: str) -> tuple[Term, ...]:
    """A taste about a combination, such as "saia amarela", is left to the model."""
    terms = terms_in(scan(taste))
    return terms if len({term.kind for term in terms}) == 1 else ()


def rejected(reading: Reading) -> set[Term]:
    """What this very message rules out, which it therefore cannot also be asking for."""
    dislikes = [] if reading.has("exception") else [fact for fact in reading.facts if fact.stance == "dislike"]
    return {*reading.avoid, *(term for fact in dislikes for term in terms_of(fact))}


def _try_ons(reading: Reading) -> int:
    if reading.try_on == "refused":
        return 0
    pieces = [wish for wish in reading.wishes if wish.role == "wanted"]
    colours = [term for wish in pieces for term in wish.terms if term.kind == "colour"]
    names_several = reading.has("several") or max(len(pieces), len(colours), len(reading.positions)) > 1
    return MOST_TRY_ONS if reading.try_on == "asked" and names_several else 1


def refusal(item: Item, limits: Limits, others: Collection[Item] = ()) -> Refusal | None:
    """Why the item may not be shown or tried on. `others` are the products found beside it."""
    is_asked_for = any(wish.piece and matches(wish, item) for wish in limits.wishes)
    if item.kind == "look" or (item.kind == "owned" and (limits.browsing_wardrobe or is_asked_for)):
        return None
    if disliked := _disliked(item, limits):
        return Refusal("dislike", disliked.name)
    if not _is_own_cut(item, limits) and not _only_comes_in_other_cut(item, limits, others):
        return Refusal("cut", item.cut)
    ceiling, floor = limits.budget.ceiling, limits.budget.floor
    if item.price is not None and ceiling is not None and item.price > ceiling:
        return Refusal("over budget", brl(ceiling))
    if item.price is not None and floor is not None and item.price < floor:
        return Refusal("under price range", brl(floor))
    return None


def _disliked(item: Item, limits: Limits) -> Term | None:
    """The narrowest word decides: "adoro mostarda" escapes "odeio amarelo"."""
    for trait in traits(item):
        for term in takewhile(lambda term: term not in limits.exceptions, trait.and_broader):
            if term in limits.dislikes:
                return term
    return None


def _is_own_cut(item: Item, limits: Limits) -> bool:
    return limits.cut is None or item.cut in (limits.cut, "unissex")


def _only_comes_in_other_cut(item: Item, limits: Limits, others: Collection[Item]) -> bool:
    """A man who asks for a skirt gets skirts: the cut is a default, never a refusal."""
    return any(
        matches(wish, item) and not any(matches(wish, other) and _is_own_cut(other, limits) for other in others)
        for wish in limits.wishes
        if wish.piece and wish.role != "companion"
    )
