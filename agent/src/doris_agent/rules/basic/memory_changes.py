"""The changes to the memory that a message plainly asks for."""

from functools import partial
from typing import Literal

from doris_agent.memory.changes import Change
from doris_agent.memory.kinds import Kind
from doris_agent.policy.situation import Situation
from doris_agent.rules.clauses import ERASURES, Clause
from doris_agent.rules.grammar import Line
from doris_agent.rules.guess import Guess
from doris_agent.rules.parse import Parse
from doris_agent.rules.tokens import as_typed, numbers
from doris_agent.rules.wishes import items_in
from doris_agent.text import contains

_LEAST_SIZE = 30


def memory_changes(situation: Situation, parsed: Parse, guess: Guess) -> list[Change]:
    changes = [*_erasure(situation, parsed), *_taking_back(situation, parsed)]
    for clause in parsed.clauses:
        changes += _stated_in(clause)
        changes += _said_of_a_card(clause, situation, guess)
    return changes


def _erasure(situation: Situation, parsed: Parse) -> list[Change]:
    """Once Doris has asked, this same change erases, so then the message may say nothing else."""
    if parsed.of_kind("forget_subject"):
        return []
    forget = partial(Change, stance="forget", quote=situation.message.text)
    asked = situation.conversation.asked_to_erase
    is_firm = parsed.is_only("yes", *ERASURES) and not parsed.has("question")
    kinds = [clause.kind for clause in parsed.clauses if clause.kind != "aside"]
    ends_in_an_erasure = bool(kinds) and kinds[-1] in ERASURES

    if ends_in_an_erasure and (is_firm or not asked):
        return [forget(kind="conversation" if "erase_conversation" in kinds else "everything")]
    if asked and is_firm and parsed.line.first("firm_yes"):
        return [forget(kind=asked)]
    return []


def _taking_back(situation: Situation, parsed: Parse) -> list[Change]:
    """A bare "esquece isso" undoes the facts of the last message, unless it could mean a card."""
    if not (parsed.is_only("forget_last") and situation.past) or situation.past[-1].cards:
        return []
    return [
        Change(kind=fact.kind, stance="forget", quote=situation.message.text, replaces=number)
        for number, fact in enumerate(situation.facts, 1)
        if contains(situation.past[-1].message, fact.quote)
    ]


def _stated_in(clause: Clause) -> list[Change]:
    line = clause.line
    change = partial(Change, quote=clause.sentence)
    match clause.kind:
        case "like" | "dislike":
            return _tastes(clause, clause.kind)
        case "forget_taste":
            return _tastes(clause, "forget")
        case "vegan":
            return [change(kind=Kind.TASTE, value="origem animal", stance="dislike")]
        case "size" | "trouser_size" | "shoe_size" if _is_an_adults_size(line):
            size = "".join(token.text for token in line.first("measurement"))
            return [change(kind=Kind[clause.kind.upper()], value=size)]
        case "usual_budget":
            amount = str(numbers(line.tokens)[0]).replace(".", ",")
            return [change(kind=Kind.BUDGET, value=amount)]
        case "try_on_rule" if _is_for_good(clause):
            return [change(kind=Kind.TRY_ON_RULE)]
        case "forget_size" | "forget_shoe_size" | "forget_budget":
            return [change(kind=Kind[clause.kind.removeprefix("forget_").upper()], stance="forget")]
        case "forget_subject":
            return [change(kind="subject", value=_subject_of(clause), stance="forget")]
    return []


def _tastes(clause: Clause, stance: Literal["like", "dislike", "forget"]) -> list[Change]:
    after_the_verb = clause.line.reach("{<lead>} <love>", 0)  # "Curto" is no length here.
    things = items_in(Line(clause.line.tokens[after_the_verb:]))
    return [Change(kind=Kind.TASTE, value=v, stance=stance, quote=clause.sentence) for v in things]


def _is_an_adults_size(line: Line) -> bool:
    return bool(line.first("letter")) or numbers(line.tokens)[0] >= _LEAST_SIZE


def _is_for_good(clause: Clause) -> bool:
    return contains(clause.sentence, "nunca") or contains(clause.sentence, "sempre")


def _subject_of(clause: Clause) -> str:
    start = clause.line.reach("{<lead>} (<forget_about> | <forget_verb>)", 0)
    return as_typed(clause.line.tokens[start:], clause.sentence)


def _said_of_a_card(clause: Clause, situation: Situation, guess: Guess) -> list[Change]:
    """A purchase, a ban or a favourite counts only where there is no doubt about the card."""
    if clause.kind not in ("bought", "ban", "favourite") or len(guess.pointed) != 1:
        return []
    (item,) = guess.pointed
    conversation = situation.conversation
    stands_out = len(conversation.on_screen) == 1 or item.id in conversation.try_ons
    is_certain = stands_out or clause.line.first("place")
    if not (is_certain and item.kind == "product" and item in situation.in_sight):
        return []
    change = partial(Change, quote=clause.sentence, cards=[situation.in_sight.index(item) + 1])
    if clause.kind == "favourite":
        return [change(kind=Kind.NOTE, value="favorito")]
    return [change(kind=Kind[clause.kind.upper()])]
