"""The amounts that a sentence may give, and to which product."""

import re
from collections.abc import Collection
from decimal import Decimal
from itertools import combinations, pairwise, takewhile

from doris_agent.domain.evidence import Evidence
from doris_agent.domain.item import Item
from doris_agent.language.money import brl, is_marked
from doris_agent.language.tokens import Tokens, at, has
from doris_agent.language.traits import best_matches, is_same_piece, piece_of
from doris_agent.language.wishes import read_wishes
from doris_agent.policy.limits import Refusal


def wrong_amount(tokens: Tokens, earlier: Tokens, evidence: Evidence) -> Refusal | None:
    """`earlier` is the sentence before, which an opening "ela" refers to."""
    said = {i: token.number for i, token in enumerate(tokens) if token.number is not None and _is_money(tokens, i)}
    if not said:
        return None
    possible = _possible_amounts(evidence, _products_in(tokens, evidence), said.values())
    for previous, index in pairwise([-1, *said]):
        amount, trail = said[index], tokens[index + 1 :]
        lead = [token for token in tokens[previous + 1 : index] if not token.has("currency", "only")]
        leeway = amount / 20 if has(lead[-1:], "flexible") else 0  # "Uns R$ 250".
        if not any(abs(amount - known) <= leeway for known in possible):
            return Refusal("amount", f"{brl(amount)} is no known price, budget, sum or difference")
        if len(lead) == 2 and lead[0].text in ("ele", "ela"):
            lead = [*earlier, lead[1]]
        elif [token.text for token in lead] == ["por"] and amount not in evidence.figures:  # "Por R$ 90, leva a saia."
            lead = [*takewhile(lambda token: token.number is None and not token.has("stop"), trail), *lead]
        prices = [product.price or 0 for product in _products_in(lead, evidence)]
        if prices and all(abs(amount - price) > leeway for price in prices) and _is_price_tag(lead, trail):
            return Refusal("amount", f"{brl(amount)} is not that product's price")
    return None


def _is_money(tokens: Tokens, index: int) -> bool:
    verb = at(tokens, index - 2) if at(tokens, index - 1).has("only") else at(tokens, index - 1)
    has_cents = re.search(r"\d\d[.,]\d\d$", tokens[index].text)  # 1,60 is a height.
    return bool(is_marked(tokens, index) or has_cents or verb.text in ("custa", "sai por", "sai a"))


def _products_in(tokens: Tokens, evidence: Evidence) -> list[Item]:
    products = [item for item in evidence.items if item.price is not None]
    return [
        item
        for wish in read_wishes(tokens)
        if wish.piece and not wish.owned
        for item in best_matches(wish, products) or [p for p in products if is_same_piece(wish, p)]
    ]


def _possible_amounts(evidence: Evidence, named: list[Item], said: Collection[Decimal]) -> set[Decimal]:
    prices = {item.price for item in evidence.items if item.price is not None}
    at_hand = [item.price for item in {*evidence.discussed, *named} if item.price is not None]
    at_hand += prices.intersection(said).difference(at_hand)
    totals = {sum(group, Decimal(0)) for size in (1, 2, 3, 4) for group in combinations(at_hand[:12], size)}
    totals |= {2 * price for price in at_hand}
    rivals = [(a.price, b.price) for a in named for b in evidence.items if piece_of(a) == piece_of(b)]
    gaps = {abs(a - b) for a, b in [*combinations([*at_hand, *evidence.figures], 2), *rivals] if a and b}
    left_over = {abs(figure - total) for figure in evidence.figures for total in totals}
    return (prices | totals | gaps | left_over | set(evidence.figures)) - {Decimal(0)}


def _is_price_tag(lead: Tokens, trail: Tokens) -> bool:
    """Whether the amount is given as the price of the garment before it, not as a gap, total or limit."""
    since_piece = takewhile(lambda token: not token.is_piece, reversed(lead))
    clause = takewhile(lambda token: not token.has("stop", "pause"), reversed(lead))
    introduces = has(lead[-2:], "costs") or lead[-1].has("pause") or bool(lead[-1].terms)
    is_sum = has(lead, "total") or sum(not wish.owned for wish in read_wishes(lead)) > 1
    is_about_another = has(since_piece, "this", "another", "cheapest", "dearest")
    is_denied = any(token.has("negation", "absent") and token.text != "sem" for token in clause)
    is_gap = has([token for token in trail[:2] if not token.has("currency")][:1], "comparison")
    return introduces and not (is_sum or is_about_another or is_denied or is_gap)
