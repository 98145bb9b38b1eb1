"""What Doris may say. A sentence is checked before it is sent, because a stream cannot take it back."""

import re
from collections.abc import Collection
from itertools import takewhile

from doris_agent.domain.evidence import Evidence
from doris_agent.domain.text import printable
from doris_agent.language.tokens import NOTHING, Token, Tokens, at, has, scan
from doris_agent.policy.limits import Refusal
from doris_agent.policy.prices import wrong_amount

_SENTENCE_END = re.compile(r"(?<=[.!?…])(?<!\b\d\.)(?=\s)|(?<=\S)(?=[ \t]*\n)")
_LINK = re.compile(r"(?i:[a-z]+://|www\.)\S+|\b[\w-]{2,}\.(?:[a-z]{2,}|COM)\b\S*")
_MARKDOWN_LINK = re.compile(r"!?\[([^\]]*)\]\(([^)]*)\)")
_MARKDOWN = re.compile(r"[*`]+|~~|(?<!\w)_+|_+(?!\w)|^\s*(?:#+|[->•]|\d\.)\s+")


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


def fault(sentence: str, evidence: Evidence, earlier: str = "") -> Refusal | None:
    """`earlier` is the sentence before it."""
    links = {item.url for item in evidence.items}
    if any(link.rstrip(".,;:!?)") not in links for link in _LINK.findall(sentence)):
        return Refusal("link", "no tool returned it")
    tokens = scan(_LINK.sub("", sentence))
    if any(_is_bargain(tokens, index) for index in range(len(tokens))):
        return Refusal("bargain", "nothing is free or discounted")
    if has(tokens, "absent") and _source_meant(tokens) in evidence.failed:
        return Refusal("outage", "the lookup failed, so you do not know what is missing; say that it failed")
    if "memory" in evidence.failed and claims(tokens, "noted"):
        return Refusal("memory", "it is unavailable, so nothing was saved or erased")
    if "try-on" in evidence.failed and claims(tokens, "tried"):
        return Refusal("try-on", "it failed, so there is nothing to comment on")
    return wrong_amount(tokens, scan(earlier), evidence)


def claims(tokens: Tokens, cue: str) -> bool:
    return any(token.has(cue) and not _is_denied(tokens[:index]) for index, token in enumerate(tokens))


def _is_denied(lead: Tokens) -> bool:
    """Only linking words may stand between a denial and its object: "não está de graça", but not "sem forro"."""
    return _next_word(lead[::-1]).has("negation", "absent", "unknowing")


def _next_word(tokens: Tokens) -> Token:
    return next((token for token in tokens if not token.has("linking", "bargain", "logistics")), NOTHING)


def _is_bargain(tokens: Tokens, index: int) -> bool:
    lead, rest = tokens[:index], tokens[index + 1 :]
    if tokens[index].text == "%":
        is_a_comparison = any(token.text.endswith("que") for token in rest)
        return (has(rest[:1], "cheapest") or at(rest, 0).text == "off") and not is_a_comparison
    if not tokens[index].has("bargain") or _is_denied(lead):
        return False
    is_refuted = has(tokens, "refuted") or (has(lead, "shops_text") and any(token.text == "mas" for token in rest))
    is_fronted = at(rest, 0).text == "nao" and _next_word(rest[1:]).has("stop", "pause")  # "De graça não está."
    return not (is_refuted or is_fronted or (_is_topic(lead) and has(tokens, "unknowing", "absent")))


def _is_topic(lead: Tokens) -> bool:
    """As in "promoções eu não sei". "Está em promoção, não sei até quando" is a claim."""
    clause = list(takewhile(lambda token: not token.has("pause"), reversed(lead)))
    is_of_a_piece = any(token.is_piece or token.has("this") for token in clause)
    opens_a_phrase = at(clause, 0).text in ("", "e", "ou", "de", "sobre", "a") or at(clause, 0).has("logistics")
    return opens_a_phrase and not is_of_a_piece


def _source_meant(tokens: Tokens) -> str:
    if any(token.has("wardrobe") or token.text.startswith("voce ") for token in tokens):
        return "wardrobe"
    return "looks" if any("look" in token.text for token in tokens) else "catalog"
