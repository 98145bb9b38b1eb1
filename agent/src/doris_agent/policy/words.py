"""What Doris may say. A sentence is checked before it is sent, because a stream cannot take it back."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, pairwise, takewhile

from doris_agent.domain.item import Item
from doris_agent.domain.text import printable
from doris_agent.language.money import brl, is_marked
from doris_agent.language.tokens import Tokens, at, has, scan
from doris_agent.language.traits import is_same_piece, matches, piece_of
from doris_agent.language.wishes import read_wishes
from doris_agent.policy.limits import Refusal

_SENTENCE_END = re.compile(r"(?<=[.!?…])(?<!\b\d\.)(?=\s)|(?<=\S)(?=[ \t]*\n)")
_LINK = re.compile(r"(?i)(?:[a-z]+://|www\.)\S+|\b[\w-]+\.(?:[a-z]{2,}/\S*|(?:com|net|org|br|io|shop|app)\b\S*)")
_MARKDOWN_LINK = re.compile(r"!?\[([^\]]*)\]\(([^)]*)\)")
_MARKDOWN = re.compile(r"[*`]+|~~|(?<!\w)_+|_+(?!\w)|^\s*(?:#+|[->•]|\d\.)\s+")


@dataclass(frozen=True)
class Evidence:
    """All that a sentence may rest on."""

    items: Collection[Item]
    discussed: Collection[Item] = ()
    figures: Collection[Decimal] = ()
    shop_is_down: bool = False
    memory_is_down: bool = False


def split_sentences(text: str) -> list[str]:
    """Each keeps the space or line break before it. The last may be unfinished."""
    return _SENTENCE_END.split(text)


def stripped(sentence: str, ids: Collection[str]) -> str:
    """Without Markdown or ids. An id that could be a word or a number is left alone."""
    text = _MARKDOWN.sub("", _MARKDOWN_LINK.sub(r"\1 \2", printable(sentence)))
    for item_id in ids:
        if item_id.lower() in text.lower() and not (item_id.isalpha() or (item_id.isdigit() and len(item_id) < 5)):
            name = rf"(?:id:? |#)?(?<![\w/-]){re.escape(item_id)}(?![\w-])"
            text = re.sub(rf"(?i) ?(?:[(\[]{name}[)\]]|{name})", "", text)
    return text.strip()


def fault(sentence: str, evidence: Evidence) -> Refusal | None:
    links = {item.url for item in evidence.items}
    if any(link.rstrip(".,;:!?)") not in links for link in _LINK.findall(sentence)):
        return Refusal("link", "no tool returned it")
    tokens = scan(_LINK.sub("", sentence))
    if _claims(tokens, "bargain") and not has(tokens, "doubt"):
        return Refusal("bargain", "nothing is free or discounted")
    if evidence.shop_is_down and has(tokens, "absent"):
        return Refusal("outage", "the lookup failed, so you do not know what is missing; say that it failed")
    if evidence.memory_is_down and _claims(tokens, "noted"):
        return Refusal("memory", "it is unavailable, so nothing was saved or erased")
    return _wrong_amount(tokens, evidence)


def _claims(tokens: Tokens, cue: str) -> bool:
    return any(token.has(cue) and not _is_denied(tokens[:index]) for index, token in enumerate(tokens))


def _is_denied(lead: Tokens) -> bool:
    """A negation reaches to the next pause or "e"."""
    in_reach = takewhile(lambda token: not token.has("stop", "pause") and token.text != "e", reversed(lead))
    return has(in_reach, "negation", "absent")


def _is_money(tokens: Tokens, index: int) -> bool:
    has_cents = re.search(r"[.,]\d\d$", tokens[index].text)
    return bool(is_marked(tokens, index) or has_cents or at(tokens, index - 1).text in ("custa", "sai por", "sai a"))


def _wrong_amount(tokens: Tokens, evidence: Evidence) -> Refusal | None:
    said = {i: token.number for i, token in enumerate(tokens) if token.number is not None and _is_money(tokens, i)}
    for previous, index in pairwise([-1, *said]):
        named = _products_in(tokens[:index], evidence)
        if said[index] not in _possible_amounts(evidence, named, said.values()):
            return Refusal("amount", f"{brl(said[index])} is no known price, budget, sum or difference")
        owners = _products_in(tokens[previous + 1 : index], evidence)
        if owners and _is_price_tag(tokens, previous, index) and said[index] not in {o.price for o in owners}:
            return Refusal("amount", f"{brl(said[index])} is not that product's price")
    return None


def _products_in(tokens: Tokens, evidence: Evidence) -> list[Item]:
    products = [item for item in evidence.items if item.price is not None]
    return [
        item
        for wish in read_wishes(tokens)
        if wish.piece and not wish.owned
        for item in [p for p in products if matches(wish, p)] or [p for p in products if is_same_piece(wish, p)]
    ]


def _possible_amounts(evidence: Evidence, named: list[Item], said: Collection[Decimal]) -> set[Decimal]:
    prices = {item.price for item in evidence.items if item.price is not None}
    at_hand = [item.price for item in {*evidence.discussed, *named} if item.price is not None]
    at_hand += prices.intersection(said).difference(at_hand)
    totals = {sum(group, Decimal(0)) for size in (1, 2, 3, 4) for group in combinations(at_hand[:12], size)}
    gaps = {abs(a - b) for a, b in combinations([*at_hand, *evidence.figures], 2)}
    rivals = [(a, b) for a in named for b in evidence.items if piece_of(a) == piece_of(b)]
    gaps |= {abs(a.price - b.price) for a, b in rivals if a.price and b.price}
    totals |= {2 * price for price in at_hand}
    left_over = {abs(figure - total) for figure in evidence.figures for total in totals}
    return (prices | totals | gaps | left_over | set(evidence.figures)) - {Decimal(0)}


def _is_price_tag(tokens: Tokens, previous: int, index: int) -> bool:
    """Whether the amount is given as the price of the garment before it, not as a gap, total or limit."""
    lead = [token for token in tokens[previous + 1 : index] if not token.has("currency")]
    trail = [token for token in tokens[index + 1 : index + 3] if not token.has("currency")]
    last_piece = max((i for i, token in enumerate(lead) if token.is_piece), default=0)
    is_sum = has(lead, "total") or sum(not wish.owned for wish in read_wishes(lead)) > 1
    introduces = has(lead[-2:], "costs") or lead[-1].has("pause") or bool(lead[-1].terms)
    is_about_another = has(lead[last_piece + 1 :], "this", "another", "cheapest", "dearest")
    return introduces and not (is_sum or is_about_another or _is_denied(lead) or has(trail[:1], "comparison"))
