"""What people say about themselves in so many words. Hints and hearsay are left to the model."""

import re
from collections.abc import Iterator
from itertools import pairwise

from doris_agent.domain.fact import Fact, FactKind, Stance
from doris_agent.language.money import read_budget
from doris_agent.language.tokens import (
    Token,
    Tokens,
    at,
    clauses,
    has,
    is_another_kind,
    listed_after,
    listed_before,
    sentences,
    terms_in,
)

_STANCES: dict[str, Stance] = {"dislike": "dislike", "like": "like", "reconciled": "forget"}
_SIZE = re.compile(r"pp|p|m|g|gg|xg|xgg|eg|egg|xs|xl|xxl|[3-5]\d")


def read_facts(tokens: Tokens) -> tuple[list[Fact], set[Token]]:
    """The facts stated, and the tokens that name a taste and so are not a request."""
    facts: list[Fact] = []
    spent: set[Token] = set()
    for sentence in sentences(tokens):
        stated = [*_sizes(sentence, tokens), *_permanent_budget(sentence), *_forgetting(sentence, tokens)]
        for stance, listed, is_general in _opinions(sentence):
            if is_general:
                stated += [_fact("taste", term.name, stance, sentence) for term in terms_in(listed)]
            if is_general or stance == "dislike":
                spent.update(listed, (token for token in sentence if token.has("like")))
        if not has(sentence, "quote", "reported"):
            facts += stated
    return list({fact.subject: fact for fact in facts}.values()), spent


def _fact(kind: FactKind, value: str, stance: Stance, sentence: Tokens) -> Fact:
    return Fact(kind=kind, value=value, stance=stance, quote=" ".join(t.text for t in sentence)[:200].strip())


def _statements(sentence: Tokens) -> Iterator[tuple[Tokens, int]]:
    """Each position in the clauses that assert something."""
    for clause in clauses(sentence):
        if not (has(clause, "question", "about_me") and not has(clause, "seek", "browse", "reconciled")):
            yield from ((clause, i) for i in range(len(clause)) if not _is_denied(clause, i))


def _is_denied(clause: Tokens, index: int) -> bool:
    lead = [token for token in clause[:index] if token.text not in ("eu", "me")]
    return bool(lead) and (lead[-1].has("negation") or lead[-1].text == "nao e que")


def _opinions(sentence: Tokens) -> Iterator[tuple[Stance, list[Token], bool]]:
    for clause, index in _statements(sentence):
        cue = clause[index]
        stance = next((stance for name, stance in _STANCES.items() if cue.has(name)), None)
        if stance is None or _is_adjective(clause, index):
            continue
        if listed := listed_after(sentence, sentence.index(cue)) or listed_before(clause, index):
            stance = "forget" if has(clause[:index], "forget") else stance
            yield stance, listed, _is_general(listed, sentence) and not has(clause, "exception")


def _is_adjective(clause: Tokens, index: int) -> bool:
    """Tells "vestido curto" from "eu curto"."""
    return clause[index].text == "curto" and at(clause, index - 1).text not in ("", "eu", "e", "tambem", "que")


def _is_general(listed: list[Token], sentence: Tokens) -> bool:
    """Not so for "odeio couro preto", "odeio calça justa", "prefiro a preta" or "não uso preto no verão"."""
    first, last = sentence.index(listed[0]), sentence.index(listed[-1])
    before, after = at(sentence, first - 1), at(sentence, last + 1)
    next_word = next((token for token in sentence[last + 1 :] if not token.has("filler")), None)
    is_qualified = bool(next_word and not next_word.has("stop", "pause", "courtesy", "like", "dislike", "size"))
    is_combination = any(is_another_kind(a, b) for a, b in pairwise(sentence[first : last + 1]))
    is_combination |= len({token.is_piece for token in listed}) > 1 or (listed[-1].is_piece and is_qualified)
    is_that_one = before.text in ("a", "o", "a de", "o de", "da") and has(sentence, "like")
    is_that_one |= listed[0].is_piece and before.text in ("a", "o", "da", "do")
    return not (is_combination or is_that_one or after.has("qualifier") or terms_in(listed, "occasion"))


def _sizes(sentence: Tokens, message: Tokens) -> Iterator[Fact]:
    for clause, index in _statements(sentence):
        if not clause[index].has("size", "shoe_size") or has(clause[:index], "her", "him", "seek", "browse"):
            continue
        # A bare "tamanho P" beside a garment or another person may be theirs.
        is_mine = has(clause[: index + 1], "i_wear") or at(clause, index - 1).has("own")
        if not is_mine and any(token.is_piece or token.has("her", "him", "this") for token in message):
            continue
        rest = [t for t in clause[index + 1 :] if not (t.has("filler", "size", "new_topic") or t.is_piece)]
        if rest and _SIZE.fullmatch(rest[0].text) and not at(rest, 1).has("unit"):
            end = clause.index(rest[0])
            following = at(clause, end + 1)
            nearby = clause[max(index - 1, 0) : end + (3 if following.has("of") else 0)]
            if not (rest[0].has("for") and (following.terms or following.is_unknown)):  # "Uso p trabalhar".
                yield _fact(_size_kind(clause[index], nearby), rest[0].text.upper(), "is", sentence)


def _size_kind(cue: Token, nearby: Tokens) -> FactKind:
    slots = {term.lineage[0] for term in terms_in(nearby, "piece")}
    if cue.has("shoe_size") or "calçado" in slots:
        return "shoe_size"
    return "trouser_size" if "parte de baixo" in slots else "size"


def _permanent_budget(sentence: Tokens) -> Iterator[Fact]:
    if not (has(sentence, "always") and has(sentence, "ceiling", "floor")) or terms_in(sentence, "piece", "occasion"):
        return
    budget = read_budget(sentence)
    if budget and budget.ceiling and not has(sentence, "question", "their_taste", "today", "exception"):
        yield _fact("budget", str(budget.ceiling), "is", sentence)


def _forgetting(sentence: Tokens, message: Tokens) -> Iterator[Fact]:
    for clause, index in _statements(sentence):
        rest = clause[index + 1 :]
        if clause[index].has("forget_all") and _orders_erasure(clause[:index], message):
            yield _fact("everything", "", "forget", sentence)
        elif clause[index].has("forget") and has(rest, "own"):
            if has(rest, "size"):
                yield _fact("size", "", "forget", sentence)
            if has(rest, "ceiling"):
                yield _fact("budget", "", "forget", sentence)


def _orders_erasure(lead: Tokens, message: Tokens) -> bool:
    """It cannot be undone, so the message must be an order to Doris and nothing else."""
    is_an_order = all(token.has("courtesy", "filler", "seek", "yes", "new_topic", "greeting") for token in lead)
    asides = [token for clause in clauses(message) if not has(clause, "forget_all") for token in clause]
    asks_more = terms_in(message) or has(message, "without", "browse", "something", "her", "him")
    return is_an_order and not (asks_more or any(token.is_unknown for token in asides))
