"""What a message asks for, given what came before it."""

from dataclasses import replace

from doris_agent.domain.fact import Fact
from doris_agent.domain.item import Item
from doris_agent.domain.ledger import Ledger, Need
from doris_agent.domain.reading import Reading, Term, Wish
from doris_agent.language.traits import matches, piece_of, shared_words
from doris_agent.policy.limits import rejected

_NOT_A_PLAIN_YES = ("negation", "another", "decline", "browse", "price", "question", "cheapest", "forget", "look")


def next_need(reading: Reading, ledger: Ledger) -> Need:
    if reading.has("off_topic") and not reading.has("clothes"):
        return ledger.need
    need = Need() if _is_new(reading, ledger) else ledger.need
    ruled_out = rejected(reading)
    need = need.model_copy(update={"wishes": tuple(_without(ruled_out, wish) for wish in need.wishes)})
    wishes = tuple(_completed(wish, need, ledger) for wish in reading.wishes)
    # An amount that the reader could not make sense of still replaces the old limit.
    drops_budget = reading.has("anyway") or (reading.figures and reading.has("ceiling", "floor"))
    return Need(
        wishes=wishes or need.wishes,
        occasions=reading.occasions or need.occasions,
        avoid=tuple(dict.fromkeys([*need.avoid, *reading.avoid])),
        budget=reading.budget or (None if drops_budget else need.budget),
        cut=reading.cut or need.cut,
        gift=reading.has("gift") or need.gift,
        seen=need.seen,
    )


def _without(terms: set[Term], wish: Wish) -> Wish:
    """After "odeio amarelo", an earlier wish for a yellow dress is a wish for a dress."""
    kept = tuple(term for term in wish.terms if term == wish.piece or not any(t.covers(term) for t in terms))
    return wish if kept == wish.terms else replace(wish, terms=kept, words=())


def _is_new(reading: Reading, ledger: Ledger) -> bool:
    need = ledger.need
    before = [wish.piece for wish in need.wishes if wish.piece]
    now = [wish.piece for wish in reading.wishes if wish.piece and wish.role == "wanted"]
    listed = [ledger.items[item_id] for item_id in ledger.listed]
    if any(matches(wish, item) for wish in reading.wishes for item in listed):
        return False
    if before and now:
        return not any(a.overlaps(b) for a in before for b in now)
    is_other_occasion = bool(reading.occasions) and set(reading.occasions).isdisjoint(need.occasions)
    return is_other_occasion and bool(need.occasions or (before and reading.has("seek")))


def _completed(wish: Wish, need: Need, ledger: Ledger) -> Wish:
    """After a white midi dress, "e em preto?" is a black midi dress and "e de seda?" any silk dress."""
    if wish.piece:
        return wish
    focus = ledger.items.get(ledger.focus or "")
    earlier = next((w for w in need.sought if w.piece), None)
    if earlier is None and focus and (piece := piece_of(focus)):
        earlier = Wish((piece,))
    if earlier is None:
        return wish
    changed = {term.kind for term in wish.terms}
    kept = [term for term in earlier.terms if term.kind not in changed]
    picks_a_card = any(matches(wish, ledger.items[item_id]) for item_id in ledger.listed)
    if picks_a_card or changed != {"colour"}:
        kept = [term for term in kept if term.kind == "piece"]
    return replace(wish, terms=(*kept, *wish.terms))


def pointed_at(reading: Reading, ledger: Ledger, text: str) -> list[Item]:
    """The earlier cards that "a segunda", "a mais barata", "sim" or "prova ela" mean."""
    listed = [ledger.items[item_id] for item_id in ledger.listed]
    if reading.has("look", "another"):
        return []
    if reading.wishes:
        listed = [item for item in listed if any(matches(wish, item) for wish in reading.wishes)]
    if places := [place for place in reading.positions if -len(listed) <= place < len(listed)]:
        return [listed[place] for place in places]
    priced = sorted((item for item in listed if item.price), key=lambda item: item.price or 0)
    if len(priced) > 1 and reading.has("cheapest", "dearest") and not reading.has("browse"):
        return [priced[0] if reading.has("cheapest") else priced[-1]]
    if reading.wishes or reading.positions or reading.occasions:
        return []
    if reading.has("try_on", "price", "anyway") and (named := _named(text, ledger)):
        return [named]
    if reading.has("anyway") and ledger.withheld:
        return [ledger.items[ledger.withheld]]
    if reading.has("try_on", "price") and reading.has("several"):
        return listed
    if accepts_offer(reading, ledger) or reading.has("try_on", "price"):
        return [ledger.items[item_id] for item_id in [ledger.offer or ledger.focus] if item_id]
    return []


def _named(text: str, ledger: Ledger) -> Item | None:
    """The one known item that has a word of the message in its name: "a premium"."""
    named = [item for item in ledger.items.values() if item.kind != "look" and shared_words([text], item.name)]
    return named[0] if len(named) == 1 else None


def accepts_offer(reading: Reading, ledger: Ledger) -> bool:
    says_more = reading.wishes or reading.occasions or reading.facts or reading.budget
    return bool(ledger.offer) and reading.has("agrees") and not (says_more or reading.has(*_NOT_A_PLAIN_YES))


def forgotten(reading: Reading, ledger: Ledger) -> list[Fact]:
    """What "esquece isso" takes back: the facts that the previous message stated."""
    if reading.has("forget_that") and not (reading.facts or reading.wishes or reading.occasions):
        return [fact.model_copy(update={"stance": "forget"}) for fact in ledger.last_facts]
    return []
