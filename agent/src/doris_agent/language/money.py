"""Amounts of money, as people write them and as Doris does."""

from decimal import Decimal

from doris_agent.domain.reading import Budget
from doris_agent.language.tokens import Tokens, at, clauses, has

_LARGEST_SIZE = 60
_SMALLEST_BARE_PRICE = 20  # Under this, a number without "R$" or "reais" is a count, a day or an hour.


def brl(amount: Decimal) -> str:
    return f"R$ {amount:,.2f}".translate(str.maketrans(",.", ".,"))


def is_marked(tokens: Tokens, index: int) -> bool:
    return at(tokens, index - 1).has("currency") or at(tokens, index + 1).has("currency")


def amounts(tokens: Tokens) -> dict[int, Decimal]:
    """The numbers that may be money, by position."""
    return {
        index: token.number
        for index, token in enumerate(tokens)
        if token.number is not None
        and (is_marked(tokens, index) or (token.number >= _SMALLEST_BARE_PRICE and not _measures(tokens, index)))
    }


def _measures(tokens: Tokens, index: int) -> bool:
    before, after = at(tokens, index - 1), at(tokens, index + 1)
    lead = at(tokens, index - 2) if before.has("filler") else before
    is_size = lead.has("size", "shoe_size") or (before.is_piece and (tokens[index].number or 0) <= _LARGEST_SIZE)
    return is_size or after.has("unit") or before.text in ("dia", "as", "numero", "/")


def read_budget(tokens: Tokens) -> Budget | None:
    """The limit that a message sets; None if it has no amount, or several that are not a range."""
    match [(clause, index) for clause in clauses(tokens) for index in amounts(clause)]:
        case [(clause, index)] if not has(clause[:index], "past"):
            return _single_limit(clause, index, tokens)
        case [(clause, low), (same, high)] if clause is same and _is_range(clause, low, high):
            floor, ceiling = sorted(amounts(clause).values())
            return Budget(ceiling, floor)
    return None


def _is_range(clause: Tokens, low: int, high: int) -> bool:
    between = [token.text for token in clause[low + 1 : high] if not token.has("currency")]
    return between in (["a"], ["ate"]) or (between in (["e"], ["and"]) and has(clause[:low], "range"))


def _single_limit(clause: Tokens, index: int, message: Tokens) -> Budget | None:
    amount = clause[index].number
    lead = [token for token in clause[:index] if not token.has("currency")][-3:]
    if has(lead[-2:], "floor"):
        return Budget(ceiling=amount) if has(clause[:index], "negation") else Budget(floor=amount)
    if has([*lead, *clause[index + 1 : index + 4]], "ceiling", "flexible"):
        return Budget(ceiling=amount)
    # "Tenho 300 reais" is a limit; "ela custa 300 reais?" and "50 reais a mais" are not.
    is_remark = has(lead[-1:], "costs") and not has(message, "seek", "browse")
    is_relative = has(clause[index + 1 : index + 3], "comparison")
    is_money = is_marked(clause, index) or at(lead, len(lead) - 1).text in ("tenho", "por")
    return Budget(ceiling=amount) if is_money and not (is_remark or is_relative) else None
