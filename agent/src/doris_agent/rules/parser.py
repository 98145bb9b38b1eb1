"""Makes a `Parse` of a message: by itself, or as an answer to Doris's last words."""

import re
from dataclasses import replace

from doris_agent.catalog.money import NUMBER, Budget, amount_of
from doris_agent.catalog.vocabulary import Token, terms_in
from doris_agent.policy.situation import Situation
from doris_agent.rules.budgets import budgets_in
from doris_agent.rules.care import needs_care
from doris_agent.rules.clauses import NO_KIND, REQUESTS, Clause, clauses_of
from doris_agent.rules.grammar import GRAMMAR, Line
from doris_agent.rules.parse import Parse
from doris_agent.rules.signals import inferred_from
from doris_agent.rules.tokens import Tokens, as_typed, has, tokens_of
from doris_agent.rules.wishes import wishes_in
from doris_agent.text import sentences

# The question that basic/answer.py asks of a doubtful amount.
_ASKS_ABOUT_A_CEILING = re.compile(rf"É até R\$ ({NUMBER})\?")


def parse(situation: Situation) -> Parse:
    """Parses the message, with what "sim" and "tenta de novo" mean after Doris's last answer."""
    parsed = parse_text(situation.message.text)
    if needs_care(situation.message.text):
        return parsed.with_signals("care")
    has_its_own_object = situation.conversation.try_on_failed or parsed.wishes
    if parsed.has("retry") and not has_its_own_object:
        return _as_the_request_before(parsed, situation)
    if parsed.has("agrees"):
        return _as_a_yes(parsed, situation)
    return parsed


def parse_text(text: str) -> Parse:
    clauses, line = clauses_of(text)
    store = _store_in(line)
    unasked = _unasked(clauses, line).union(store)
    asked = line.without(unasked).tokens
    cues = {cue for token in line.tokens for cue in token.cues}
    patterns = {name for name in GRAMMAR["signals"] if line.first(name)}
    parsed = Parse(
        line=line,
        clauses=clauses,
        signals=frozenset(cues | patterns),
        wishes=wishes_in(clauses, line.tokens, unasked),
        occasions=tuple(term.name for term in terms_in(asked, "occasion")),
        styles=terms_in(asked, "style"),
        budgets=budgets_in(clauses, line),
        store=as_typed(store, text),
    )
    return parsed.with_signals(*inferred_from(parsed))


def warm_up() -> None:
    """Compiles the grammar, which the first person would otherwise wait for."""
    parse_text("Oi, quero uma saia")
    needs_care("Oi")


def _unasked(clauses: list[Clause], line: Line) -> set[Token]:
    """The words of what is ruled out, or told as a fact: "odeio saia" asks for no skirt."""
    unasked = line.covered_by("exclusion") | line.covered_by("unwanted")
    for clause in clauses:
        if clause.kind not in (NO_KIND, *REQUESTS):
            unasked.update(clause.line.tokens)
    return unasked


def _store_in(line: Line) -> Tokens:
    """The name of a store, if one is plainly named. "Tudo da cor preta" names none."""
    if has(line.tokens, "forget", "forget_all"):
        return ()
    name = Line(line.first("store")).first("store_name")
    return name if any(token.is_unknown for token in name) else ()


def _as_the_request_before(retry: Parse, situation: Situation) -> Parse:
    """Only its requests are repeated: its facts have been stored already."""
    for turn in reversed(situation.past[-3:]):
        earlier = parse_text(turn.message)
        if not earlier.has("retry"):
            requests = earlier.of_kind(*REQUESTS)
            return replace(earlier, clauses=requests, signals=earlier.signals - {"taste"})
    return retry


def _as_a_yes(parsed: Parse, situation: Situation) -> Parse:
    questions = [each for each in sentences(situation.last_answer[-300:]) if each.endswith("?")]
    if not questions:
        return parsed
    question = questions[-1].strip()
    if asked := _ASKS_ABOUT_A_CEILING.fullmatch(question):
        return replace(parsed, budgets=(Budget(amount_of(asked[1])),))
    if situation.conversation.focus and has(tokens_of(question), "try_on", "offer"):
        return parsed.with_signals("accepts", "asks_try_on")
    return parsed
