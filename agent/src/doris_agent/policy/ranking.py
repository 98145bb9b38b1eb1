"""Best first: what was asked, then what suits the occasion, then what the person likes."""

from collections.abc import Iterable

from doris_agent.domain.fact import Fact
from doris_agent.domain.item import Item
from doris_agent.domain.ledger import Need
from doris_agent.domain.reading import Term
from doris_agent.language.dress_codes import suits
from doris_agent.language.traits import is_same_piece, matches, shared_words, traits
from doris_agent.policy.limits import terms_of


def liked(facts: list[Fact], need: Need) -> list[Term]:
    """Oldest first. The person's likes say nothing about a gift."""
    return [] if need.gift else [term for fact in facts if fact.stance == "like" for term in terms_of(fact)]


def ranked(items: Iterable[Item], need: Need, facts: list[Fact], weather: str) -> list[Item]:
    """Ties keep the order of the search."""
    wishes = need.sought
    words = [word for wish in wishes for word in wish.words]
    occasions = [term.name for term in need.occasions]
    likes = set(liked(facts, need))

    def merit(item: Item) -> tuple[int, ...]:
        return (
            any(matches(wish, item) for wish in wishes),
            any(is_same_piece(wish, item) for wish in wishes),
            suits(item, occasions),
            shared_words(words, item.name),
            sum(term.covers_any(traits(item)) for wish in wishes for term in wish.terms),
            not occasions or suits(item, [weather]),
            sum(not likes.isdisjoint(trait.and_broader) for trait in traits(item)),
        )

    return sorted(items, key=merit, reverse=True)
