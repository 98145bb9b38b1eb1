"""Writes the brief when no model can. What is not plainly said changes nothing."""

from collections.abc import Sequence
from typing import Literal

from doris_agent.catalog.money import Budget
from doris_agent.catalog.traits import named_by
from doris_agent.catalog.vocabulary import Term
from doris_agent.catalog.wording import describe, label
from doris_agent.memory.changes import Change
from doris_agent.memory.facts import with_effect
from doris_agent.memory.spelling import as_taste
from doris_agent.policy.brief import Brief, PassingBrief
from doris_agent.policy.rack import Rack
from doris_agent.policy.situation import Situation
from doris_agent.rules.basic.memory_changes import memory_changes
from doris_agent.rules.basic.try_ons import plainly_wants_try_on, try_ons_allowed
from doris_agent.rules.clauses import REQUESTS, is_about_fashion
from doris_agent.rules.grammar import Line
from doris_agent.rules.guess import Guess, guess_for
from doris_agent.rules.parse import Parse, parse_text
from doris_agent.rules.tokens import as_typed
from doris_agent.rules.wishes import Wish, excluded_in, items_in
from doris_agent.text import fold


def brief_by_rules(situation: Situation, parsed: Parse) -> Brief:
    if parsed.has("care"):
        return Brief(budget="same", try_ons=0, needs_care=True)

    guess = guess_for(situation, parsed)
    budget = parsed.budgets[0] if len(parsed.budgets) == 1 else Budget()
    changes = memory_changes(situation, parsed, guess)
    brief = Brief(
        budget=_budget_decision(situation, parsed),
        amount=budget.ceiling,
        floor=budget.floor,
        insists_on=_insisted_on(situation, parsed, guess),
        wearer=_wearer_named(situation, parsed),
        cut=_cut_asked(situation, parsed),
        avoid=_avoided(situation, parsed),
        allow=[
            *_asked_for_anyway(situation, parsed, guess),
            *_no_longer_disliked(situation, changes),
            *_lapsed_bans(situation, parsed),
        ],
        try_ons=try_ons_allowed(parsed, guess),
        wants_try_on=plainly_wants_try_on(situation, parsed, guess),
        try_on_rule="only_when_asked" if parsed.of_kind("try_on_rule") else "same",
        memory=changes,
    )
    return PassingBrief(**dict(brief)) if _may_replace_a_term(brief, situation) else brief


def _may_replace_a_term(brief: Brief, situation: Situation) -> bool:
    """Another word to avoid takes nothing away from a plan. These changes could."""
    frees_a_word = brief.allow and any(plan.avoid for plan in situation.plans_of_this_chat)
    has_another_cut = brief.cut not in ("same", situation.plan.cut)
    return bool(brief.budget != "same" or brief.floor or frees_a_word or has_another_cut)


def _budget_decision(
    situation: Situation, parsed: Parse
) -> Literal["same", "piece", "total", "lifted", "usual"]:
    if len(parsed.budgets) == 1:
        return "total" if parsed.budgets[0].is_total else "piece"
    if parsed.of_kind("lift", "forget_budget"):
        return "lifted"
    if situation.plan.budget:
        return "usual" if _budget_has_lapsed(situation, parsed) else "same"
    return "usual" if _purchase_is_over(situation, parsed) else "same"


def _budget_has_lapsed(situation: Situation, parsed: Parse) -> bool:
    """Whether the budget was for one purchase, and they have plainly moved on from it."""
    setting = parse_text(situation.plan.budget_set_by)
    if setting.has("lasting") or parsed.has("pairing"):
        return False
    if _purchase_is_over(situation, parsed):
        return True

    before = _pieces_plainly_asked(setting)
    is_for_a_piece = before and setting.budgets and not setting.budgets[0].is_total
    if not is_for_a_piece:
        return False
    now = _pieces_plainly_asked(parsed) if parsed.has("seek", "browse") else []
    is_another_piece = now and not any(one.overlaps(other) for one in before for other in now)
    return bool(is_another_piece or parsed.of_kind("drop", "bought"))


def _pieces_plainly_asked(parsed: Parse) -> list[Term]:
    return [wish.traits.piece for wish in parsed.wishes if wish.traits.piece and wish.is_plain]


def _purchase_is_over(situation: Situation, parsed: Parse) -> bool:
    """They say so, or they turn from a gift to someone else."""
    before = situation.plan.wearer
    now = _wearer_named(situation, parsed)
    leaves_a_gift = before and now and fold(now) != fold(before)
    return bool(leaves_a_gift or parsed.of_kind("done"))


def _lapsed_bans(situation: Situation, parsed: Parse) -> list[str]:
    """What a finished purchase ruled out. To allow a remembered dislike would lift that too."""
    stays_on_the_plan = _budget_decision(situation, parsed) != "usual"
    if not _purchase_is_over(situation, parsed) or (
        stays_on_the_plan and situation.plan.is_lasting
    ):
        return []
    dislikes = [named_by(fact.value) for fact in situation.facts if fact.stance == "dislike"]
    wearer = _wearer_named(situation, parsed)
    for plan in situation.plans_of_this_chat:
        if wearer and fold(plan.wearer or "eu") == fold(wearer):  # They return to this one.
            dislikes += map(named_by, plan.avoid)

    def is_disliked(words: str) -> bool:
        banned = named_by(words)
        return any(banned.describes(each) or each.describes(banned) for each in dislikes)

    return [words for words in situation.plan.avoid if not is_disliked(words)]


def _no_longer_disliked(situation: Situation, changes: Sequence[Change]) -> list[str]:
    forgotten = [as_taste(change.value) for change in changes if change.stance == "forget"]
    return [words for words in forgotten if words in situation.plan.avoid]


def _insisted_on(situation: Situation, parsed: Parse, guess: Guess) -> list[str]:
    """The numbers of the pieces that they want though over the budget, which stays as it is."""
    ceiling = situation.limits.budget.ceiling
    if not (ceiling and parsed.of_kind("insist")):
        return []
    too_dear = {item.id for item in guess.pointed if item.price and item.price > ceiling}
    return [str(number) for number, item in enumerate(situation.in_sight, 1) if item.id in too_dear]


def _avoided(situation: Situation, parsed: Parse) -> list[str]:
    is_for_another = situation.plan.wearer or parsed.has("gift")
    avoided = []
    for clause in parsed.clauses:
        is_the_wearers_dislike = clause.kind == "their_dislike" and is_for_another
        if clause.kind == "refusal" or is_the_wearers_dislike:
            avoided += items_in(clause.line)
        elif clause.kind in REQUESTS and is_about_fashion(clause.line):
            avoided += excluded_in(clause.line)
    return avoided


def _asked_for_anyway(situation: Situation, parsed: Parse, guess: Guess) -> list[str]:
    """What is ruled out and yet asked for by name, worded so that it frees nothing else."""
    allowed = []
    for item in guess.pointed:
        refusal = Rack(situation).refusal(item)
        if refusal and refusal.reason == "avoided":
            allowed.append(label(item))
    for wish in parsed.wishes:
        if wish.is_plain or parsed.has("asks_try_on"):
            allowed += _words_that_free(wish, situation)
        if wish.is_owned and parsed.has("asks_try_on") and _was_given_away(wish, situation):
            allowed.append(describe(wish.traits))
    return allowed


def _was_given_away(wish: Wish, situation: Situation) -> bool:
    gone = with_effect(situation.facts, "takes a piece away")
    return any(wish.among(list(fact.items)) for fact in gone)


def _words_that_free(wish: Wish, situation: Situation) -> list[str]:
    """Their own skirt is freed in any colour, since "prova minha saia" names none."""
    garment = describe(wish.traits)
    is_their_own_piece = wish.is_owned and wish.traits.piece
    words = []
    for exclusion in situation.limits.exclusions:
        if exclusion.hits(wish.traits):
            words.append(garment)
        elif is_their_own_piece and not exclusion.traits.piece:
            qualities = [term.name for term in exclusion.traits.terms]
            words.append(" ".join([garment, *qualities]))
    return words


def _wearer_named(situation: Situation, parsed: Parse) -> str:
    """Returns "eu" for a return to the speaker, and nothing if the wearer stays."""
    requests = _requests(parsed)
    if recipient := requests.first("recipient"):
        return as_typed(recipient[-1:], situation.message.text)
    wearer = situation.plan.wearer
    if requests.first("child"):
        return "" if situation.plan.cut == "infantil" else "criança"
    is_back = wearer and requests.first("for_me") and not parsed.has("gift")
    return "eu" if is_back else ""


def _cut_asked(
    situation: Situation, parsed: Parse
) -> Literal["same", "feminino", "masculino", "infantil", "any"]:
    requests = _requests(parsed)
    if requests.first("child"):
        return "infantil"
    is_the_same_wearer = fold(_wearer_named(situation, parsed)) in ("", fold(situation.plan.wearer))
    if situation.plan.cut == "infantil" and is_the_same_wearer:
        return "same"

    is_hers = bool(requests.first("feminino"))
    is_his = bool(requests.first("masculino"))
    if is_hers != is_his:
        return "feminino" if is_hers else "masculino"
    return "any" if requests.first("recipient") else "same"


def _requests(parsed: Parse) -> Line:
    return Line([token for clause in parsed.of_kind(*REQUESTS) for token in clause.line.tokens])
