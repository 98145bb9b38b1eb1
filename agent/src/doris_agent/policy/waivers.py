"""Loosening a limit takes words of the current message that say so, which a catalog cannot supply."""

from dataclasses import replace

from doris_agent.domain.reading import Budget, Reading
from doris_agent.language.money import amounts
from doris_agent.language.tokens import Tokens, has, quoted, says_more, scan, terms_in
from doris_agent.policy.limits import MOST_TRY_ONS, Limits, rejected


def waived(limits: Limits, quote: str, message: str, reading: Reading, *, has_withheld: bool) -> Limits:
    """The limits, less those that the quote speaks to. `has_withheld`: the last answer named a piece it left out."""
    words = quoted(quote, message)
    insists = has(words, "anyway") or (has_withheld and has(words, "yes") and reading.has("agrees"))
    makes_exception = insists or has(words, "exception")
    mentioned = terms_in(scan(message, typos=True) if makes_exception else words)
    named = {term for term in mentioned if not limits.dislikes.isdisjoint(term.and_broader)}
    excused = named or (limits.dislikes if makes_exception else set())
    lifts_budget = _corrects(words, reading) if reading.budget else _splurges(words) or (makes_exception and not named)
    lifts_cut = insists or says_more(words, "gift", "her", "him", "womens", "mens")
    return replace(
        limits,
        budget=Budget() if lifts_budget else limits.budget,
        exceptions=limits.exceptions | (excused - rejected(reading)),
        cut=None if lifts_cut else limits.cut,
        try_ons=max(limits.try_ons, _try_ons(words, reading)),
    )


def _corrects(words: Tokens, reading: Reading) -> bool:
    """This message's own amount gives way only if it was loosely put: "uns 300", but never "até 300"."""
    is_firm = reading.has("ceiling") or any(token.text in ("tenho", "por") for token in words)
    has_ceiling = reading.budget is not None and reading.budget.ceiling is not None
    is_misread = not has_ceiling or (not is_firm and says_more(words, "own", "past") and not reading.has("floor"))
    return has(words, "flexible") or (bool(amounts(words)) and is_misread)


def _splurges(words: Tokens) -> bool:
    """Speaks of spending, and is no complaint about it."""
    is_complaint = has(words, "too_dear", "cheapest")
    return has(words, "flexible", "dearest", "new_need") or (
        has(words, "money") and len(words) > 2 and not is_complaint
    )


def _try_ons(words: Tokens, reading: Reading) -> int:
    if not (reading.has("asks_try_on") and has(words, "try_on")) or has(words, "negation", "no_try_on"):
        return 0
    return MOST_TRY_ONS if has(words, "several", "and") else 1
