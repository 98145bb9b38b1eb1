"""Loosening a limit and writing to memory take the person's own words, which a catalog cannot supply."""

from dataclasses import replace
from decimal import Decimal

from doris_agent.domain.fact import Fact
from doris_agent.domain.item import Item
from doris_agent.domain.reading import Budget, Reading
from doris_agent.domain.text import one_line
from doris_agent.language.money import amounts
from doris_agent.language.tokens import Token, Tokens, has, scan, sentences, terms_in
from doris_agent.language.traits import stems, traits
from doris_agent.language.vocabulary import contains
from doris_agent.policy.limits import MOST_TRY_ONS, Limits, rejected, terms_of

_FIRST_PERSON = ("like", "dislike", "reconciled", "size", "shoe_size", "forget", "always")


def quoted(quote: str, message: str) -> Tokens:
    return scan(quote, typos=True) if contains(message, quote) else ()


def _says_more(tokens: Tokens, *cues: str) -> bool:
    """A plain request, every word of which the reader knows, states no taste and waives nothing."""
    return has(tokens, *cues) or any(token.is_unknown for token in tokens)


def waived(limits: Limits, quote: str, message: str, reading: Reading) -> Limits:
    """The limits, less those that the quoted words speak to."""
    words = quoted(quote, message)
    is_exception = has(words, "anyway", "exception") or (has(words, "yes") and not has(words, "seek"))
    if has(words, "flexible") if reading.budget else is_exception or has(words, "money", "new_topic"):
        limits = replace(limits, budget=Budget())

    just_disliked = rejected(reading)
    mentioned = terms_in(scan(message, typos=True) if is_exception else words)
    named = [term for term in mentioned if not limits.dislikes.isdisjoint(term.and_broader)]
    excused = named or (limits.dislikes if is_exception else ())
    limits = replace(limits, exceptions=limits.exceptions | (set(excused) - just_disliked))

    if _says_more(words, "gift", "her", "him", "womens", "mens", "anyway"):
        limits = replace(limits, cut=None)
    if limits.try_ons and has(words, "several", "and") and _says_more(words, "try_on"):
        limits = replace(limits, try_ons=MOST_TRY_ONS)
    return limits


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


def _stated_value(fact: Fact, words: Tokens, context: list[Token], focus: Item | None) -> str | None:
    value = one_line(fact.value, 60)
    if fact.kind == "everything":
        is_asked = has(words, "forget_all") or (has(context, "forget") and has(context, "all", "about_me"))
        return "" if fact.stance == "forget" and is_asked and not has(context, "negation") else None
    if fact.stance == "forget" and has(words, "forget"):
        return _canonical(fact, value)
    if fact.kind == "budget":
        amount = next((token.number for token in scan(value) if token.number), Decimal(0))
        return str(amount) if amount in amounts(words).values() and has(context, "always") else None
    if not _says_more(context, *_FIRST_PERSON):
        return None
    if fact.kind != "taste":
        return value.upper() if contains(fact.quote, value) else None
    said = [*terms_in(words), *(traits(focus) if focus and has(words, "this") else ())]
    terms = terms_in(scan(value))
    is_named = terms and all(any(s.covers(term) or term.covers(s) for s in said) for term in terms)
    roots = {stem[:5] for stem in stems(value)}
    is_said = is_named or (roots and roots <= {stem[:5] for stem in stems(fact.quote)})
    return _canonical(fact, value) if is_said else None


def _canonical(fact: Fact, value: str) -> str:
    """One spelling for "amarela", "Amarelo" and "cor amarela", so that nothing is stored twice."""
    terms = terms_of(fact)
    is_one_term = len(terms) == 1 and not any(t.is_unknown or t.has("without") for t in scan(value))
    return terms[0].name if is_one_term else value.lower()
