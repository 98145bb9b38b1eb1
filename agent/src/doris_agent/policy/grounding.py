"""A fact is saved only with the person's own words for it."""

from decimal import Decimal

from doris_agent.domain.fact import Fact
from doris_agent.domain.item import Item
from doris_agent.domain.text import one_line
from doris_agent.language.money import amounts
from doris_agent.language.tokens import Tokens, has, quoted, says_more, scan, sentences, terms_in
from doris_agent.language.traits import stems, traits
from doris_agent.language.vocabulary import contains
from doris_agent.policy.limits import terms_of

_FIRST_PERSON = ("like", "dislike", "reconciled", "size", "shoe_size", "forget", "always")
_OPPOSITE = {"like": "dislike", "dislike": "like"}


def grounded(fact: Fact, message: str, focus: Item | None) -> Fact | None:
    """The fact as it will be stored, or None if the message does not state it."""
    words = quoted(fact.quote, message)
    context = [
        token
        for sentence in sentences(scan(message, typos=True))
        if any(token.text == word.text for token in sentence for word in words if word.text.isalnum())
        for token in sentence
    ]
    is_hearsay = has(context, "their_taste") and has(context, "her", "him") and not has(words, *_FIRST_PERSON)
    value = None if is_hearsay or not words else _stated_value(fact, words, context, focus)
    if value is None:
        return None
    stance = fact.stance if fact.kind == "taste" or fact.stance == "forget" else "is"
    return Fact(kind=fact.kind, value=value, stance=stance, quote=one_line(fact.quote, 200))


def _stated_value(fact: Fact, words: Tokens, context: Tokens, focus: Item | None) -> str | None:
    value = one_line(fact.value, 60)
    if fact.kind == "everything":
        is_asked = has(words, "forget_all") or (has(words, "forget") and has(context, "all", "about_me", "my_data"))
        return "" if fact.stance == "forget" and is_asked and not has(words, "negation") else None
    if fact.kind == "taste":
        is_stated = _names(value, fact.quote, words, focus) and _takes_stance(fact, words)
        is_taken_back = fact.stance == "forget" and has(words, "forget_that")
        return _canonical(fact, value) if is_stated or is_taken_back else None
    if fact.stance == "forget":
        topics = ("money", "anyway") if fact.kind == "budget" else ("size", "shoe_size")
        return "" if has(words, "forget_that") or (has(context, *topics) and says_more(words, "forget")) else None
    if fact.kind == "budget":
        amount = next((token.number for token in scan(value) if token.number), Decimal(0))
        return str(amount) if amount in amounts(words).values() and has(context, "always", "keep") else None
    return value.upper() if contains(fact.quote, value) and says_more(context, *_FIRST_PERSON) else None


def _takes_stance(fact: Fact, words: Tokens) -> bool:
    """A bare "odeio amarelo" is no like, though "adoro amarelo, só que não" may be a dislike."""
    opposite = _OPPOSITE.get(fact.stance, "")
    return says_more(words, "negation", "without", "another", *(cue for cue in _FIRST_PERSON if cue != opposite))


def _names(value: str, quote: str, words: Tokens, focus: Item | None) -> bool:
    """In the vocabulary's words or the person's, or as "essa cor" of the piece on screen."""
    said = [*terms_in(words), *(traits(focus) if focus and has(words, "this") else ())]
    terms, roots = terms_in(scan(value)), {stem[:5] for stem in stems(value)}
    if terms and all(any(s.overlaps(term) for s in said) for term in terms):
        return True
    return bool(roots) and roots <= {stem[:5] for stem in stems(quote)}


def _canonical(fact: Fact, value: str) -> str:
    """One spelling for "amarela", "Amarelo" and "cor amarela", so that nothing is stored twice."""
    terms = terms_of(fact)
    is_one_term = len(terms) == 1 and not any(t.is_unknown or t.has("without") for t in scan(value))
    return terms[0].name if is_one_term else value.lower()
