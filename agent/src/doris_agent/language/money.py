"""Amounts of money, as people write them and as Doris does."""

from decimal import Decimal

from doris_agent.domain.reading import Budget
from doris_agent.language.tokens import Tokens, at, clauses, has

_SMALLEST_BARE_PRICE = 20  # Under this, a number without "R$" or "reais" is a count, a day or an hour.
_LARGEST_SIZE = 60


def brl(amount: Decimal) -> str:
    return f"R$ {amount:,.2f}".translate(str.maketrans(",.", ".,"))


def is_marked(tokens: Tokens, index: int) -> bool:
    return at(tokens, index - 1).has("currency") or at(tokens, index + 1).has("currency")


def amounts(tokens: Tokens) -> dict[int, Decimal]:
    """The numbers that may be money, by position."""
    return {
        index: token.number
        for index, token in enumerate(tokens)
        if token.number is not None and (is_marked(tokens, index) or _is_bare_price(tokens, index, token.number))
    }


def _is_bare_price(tokens: Tokens, index: int, number: Decimal) -> bool:
    before, after = at(tokens, index - 1), at(tokens, index + 1)
    lead = at(tokens, index - 2) if before.has("filler") else before
    is_size = number <= _LARGEST_SIZE and (lead.has("size", "shoe_size") or before.is_piece)
    is_measure = after.has("unit") or before.text in ("dia", "as", "numero", "/")
    return number >= _SMALLEST_BARE_PRICE and not (is_size or is_measure)


def read_budget(tokens: Tokens) -> Budget | None:
    """The limit that a message sets; None if it has no amount, or several that are not a range."""
    match [(clause, index) for clause in clauses(tokens) for index in amounts(clause)]:
        case [(clause, index)] if not has(clause[:index], "past"):
            return _single_limit(clause, index, tokens)
        case [(clause, low), (same, high)] if clause is same and _is_range(clause, low, high):
            floor, ceiling = sorted(amounts(clause).values())
            if floor > _LARGEST_SIZE or is_marked(clause, low) or (ceiling > _LARGEST_SIZE and has(clause, "range")):
                return Budget(ceiling, floor)
            return Budget(ceiling) if ceiling > _LARGEST_SIZE or is_marked(clause, high) else None
    return None


def _is_range(clause: Tokens, low: int, high: int) -> bool:
    between = [token.text for token in clause[low + 1 : high] if not token.has("currency")]
    return between in (["a"], ["ate"]) or (between in (["e"], ["and"]) and has(clause[:low], "range"))


def _single_limit(clause: Tokens, index: int, message: Tokens) -> Budget | None:
    amount, before, after = clause[index].number, clause[:index], clause[index + 1 :]
    lead = [token for token in before if not token.has("currency")][-3:]
    is_denied = any(token.has("negation") and token.text != "sem" for token in before)
    if has(lead[-2:], "floor"):  # "Acima de 300 é caro" and "nada acima de 300" are ceilings.
        return Budget(ceiling=amount) if is_denied or has(after, "negation", "money") else Budget(floor=amount)
    if (is_denied and has(lead[-1:], "below")) or has(lead[-2:], "instalments"):
        return None
    if has([*lead, *after[:3]], "ceiling", "flexible"):
        return Budget(ceiling=amount)
    # "Tenho 300 reais" is a limit; "ela custa 300 reais?", "50 reais a mais" and "minha saia de 90 reais" are not.
    is_remark = has(lead[-1:], "costs") and not has(message, "seek", "browse")
    is_about_their_own = has(lead[-1:], "of") and has(before, "own") and not has(before, "seek", "browse")
    is_money = is_marked(clause, index) or at(lead, len(lead) - 1).text in ("tenho", "por")
    is_limit = is_money and not (is_remark or is_about_their_own or has(after[:2], "comparison"))
    return Budget(ceiling=amount) if is_limit else None
