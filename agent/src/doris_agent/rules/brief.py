"""The brief that the rules write when no model can. What is not plainly said changes nothing."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from doris_agent.catalog.wording import describe, label
from doris_agent.memory.changes import Change
from doris_agent.policy.brief import Brief
from doris_agent.policy.rack import Rack
from doris_agent.policy.situation import Situation
from doris_agent.rules.clauses import REQUESTS, Clause, is_about_fashion
from doris_agent.rules.grammar import Line
from doris_agent.rules.guess import Guess, guess_for
from doris_agent.rules.reading import Reading, excluded_in, items_in, numbers, read_text
from doris_agent.text import contains, fold

_ERASURES = ("erase_data", "erase_everything", "erase_conversation")


def brief_by_rules(situation: Situation, reading: Reading) -> Brief:
    guess = guess_for(situation, reading)
    asked = Line([token for clause in reading.of_kind(*REQUESTS) for token in clause.line.tokens])
    asked_for = len(guess.pointed) or sum(wish.role == "wanted" for wish in reading.wishes)
    several = 3 if reading.has("several") and not guess.pointed else max(asked_for, 1)
    return Brief(
        **_budget(situation, reading, guess),
        **_wearer(situation, reading, asked),
        avoid=list(_avoided(situation, reading)),
        allow=list(_allowed(situation, reading, guess)),
        try_ons=0
        if reading.has("refuses_try_on")
        else several
        if reading.has("asks_try_on")
        else 1,
        wants_try_on=guess.expects_try_on,
        try_on_rule="only_when_asked" if reading.of_kind("try_on_rule") else "same",
        memory=[
            *_undoing(situation, reading),
            *(c for clause in reading.clauses for c in _changes(clause, situation, guess)),
        ],
    )


def _budget(situation: Situation, reading: Reading, guess: Guess) -> dict[str, Any]:
    if len(reading.budgets) == 1:
        budget = reading.budgets[0]
        return {
            "budget": "total" if budget.is_total else "piece",
            "amount": budget.ceiling,
            "floor": budget.floor,
        }
    is_too_dear = any(
        item.price and item.price > (situation.limits.budget.ceiling or item.price)
        for item in guess.pointed
    )
    if reading.of_kind("lift", "forget_budget") or (reading.of_kind("insist") and is_too_dear):
        return {"budget": "lifted"}
    return {
        "budget": "usual"
        if situation.conversation.budget and _has_moved_on(situation, reading)
        else "same"
    }


def _has_moved_on(situation: Situation, reading: Reading) -> bool:
    """Whether the budget was plainly for one kind of piece, and they now plainly ask for another."""
    setting = read_text(situation.conversation.budget_set_by)
    before, now = (
        [w.traits.piece for w in r.wishes if w.traits.piece and w.is_plain]
        for r in (setting, reading)
    )
    was_for_a_piece = (
        before and setting.budgets and not (setting.budgets[0].is_total or setting.has("lasting"))
    )
    is_another = (
        now
        and reading.has("seek", "browse")
        and not any(a.overlaps(b) for a in before for b in now)
    )
    return bool(
        was_for_a_piece and (is_another or reading.of_kind("drop")) and not reading.has("pairing")
    )


def _wearer(situation: Situation, reading: Reading, asked: Line) -> dict[str, Any]:
    cuts = [cut for cut in ("feminino", "masculino") if asked.first(cut)]
    if recipient := asked.first("recipient"):
        typed = (
            word
            for word in re.findall(r"\w+", situation.message.text)
            if fold(word) == recipient[-1].text
        )
        return {
            "wearer": next(typed, recipient[-1].text),
            "cut": cuts[0] if len(cuts) == 1 else "any",
        }
    is_back = situation.conversation.wearer and asked.first("for_me") and not reading.has("gift")
    return {"wearer": "eu" if is_back else "", "cut": cuts[0] if len(cuts) == 1 else "same"}


def _avoided(situation: Situation, reading: Reading) -> Iterator[str]:
    for clause in reading.clauses:
        is_the_wearers = clause.kind == "their_dislike" and (
            situation.conversation.wearer or reading.has("gift")
        )
        if clause.kind == "refusal" or is_the_wearers:
            yield from items_in(clause.line)
        elif clause.kind in REQUESTS and is_about_fashion(clause.line):
            yield from excluded_in(clause.line)


def _allowed(situation: Situation, reading: Reading, guess: Guess) -> Iterator[str]:
    """What is ruled out, and yet asked for by name. It is worded narrowly, so that it frees nothing else."""
    yield from (
        label(item)
        for item in guess.pointed
        if (why := Rack(situation).refusal(item)) and why.reason == "avoided"
    )
    for wish in reading.wishes:
        for exclusion in (
            situation.limits.exclusions if wish.is_plain or reading.has("asks_try_on") else ()
        ):
            if exclusion.hits(wish.traits):
                yield describe(wish.traits)
            elif wish.is_owned and wish.traits.piece and not exclusion.traits.piece:
                yield " ".join(
                    [describe(wish.traits), *(term.name for term in exclusion.traits.terms)]
                )


def _undoing(situation: Situation, reading: Reading) -> Iterator[Change]:
    """Once Doris has asked, the same change erases, so then the message may say nothing else."""
    forget, asked = (
        partial(Change, stance="forget", quote=situation.message.text),
        situation.conversation.asked_to_erase,
    )
    is_firm = reading.is_only("yes", *_ERASURES) and not reading.has("question")
    last = [clause.kind for clause in reading.clauses if clause.kind != "aside"][-1:]
    if last and last[0] in _ERASURES and (is_firm or not asked):
        yield forget(kind="conversation" if reading.of_kind("erase_conversation") else "everything")
    elif asked and is_firm and reading.line.first("firm_yes"):
        yield forget(kind=asked)
    elif reading.is_only("forget_last") and situation.past and not situation.past[-1].cards:
        just_told = (
            n
            for n, fact in enumerate(situation.facts, 1)
            if contains(situation.past[-1].message, fact.quote)
        )
        yield from (
            forget(kind=situation.facts[number - 1].kind, replaces=number) for number in just_told
        )


def _changes(clause: Clause, situation: Situation, guess: Guess) -> Iterator[Change]:
    line, conversation, change = (
        clause.line,
        situation.conversation,
        partial(Change, stance="is", quote=clause.sentence),
    )
    match clause.kind:
        case "like" | "dislike" | "forget_taste":
            stance = "forget" if clause.kind == "forget_taste" else clause.kind
            listed = Line(
                line.tokens[line.reach("{<lead>} <love>", 0) :]
            )  # "Curto" is a verb here.
            yield from (
                change(kind="taste", value=words, stance=stance) for words in items_in(listed)
            )
        case "vegan":
            yield change(kind="taste", value="origem animal", stance="dislike")
        case "size" | "trouser_size" | "shoe_size" if (
            line.first("letter") or numbers(line.tokens)[0] >= 30
        ):
            yield change(
                kind=clause.kind, value="".join(token.text for token in line.first("measurement"))
            )
        case "usual_budget":
            yield change(kind="budget", value=str(numbers(line.tokens)[0]).replace(".", ","))
        case "forget_size" | "forget_shoe_size" | "forget_budget":
            yield change(kind=clause.kind.removeprefix("forget_"), stance="forget")
        case "try_on_rule" if contains(clause.sentence, "nunca") or contains(
            clause.sentence, "sempre"
        ):
            yield change(kind="try_on_rule")
        case "bought" | "ban" | "favourite" if (
            len(guess.pointed) == 1 and guess.pointed[0].kind == "product"
        ):
            if (
                line.first("place")
                or len(conversation.on_screen) == 1
                or guess.pointed[0].id in conversation.try_ons
            ):
                kind, value = (
                    ("note", "favorito") if clause.kind == "favourite" else (clause.kind, "")
                )
                yield change(
                    kind=kind,
                    value=value,
                    cards=[conversation.numbered.index(guess.pointed[0]) + 1],
                )
