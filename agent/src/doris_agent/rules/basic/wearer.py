"""Whom a request is plainly for, and in which cut."""

from typing import Literal

from doris_agent.policy.situation import Situation
from doris_agent.rules.clauses import REQUESTS
from doris_agent.rules.grammar import Line
from doris_agent.rules.parse import Parse
from doris_agent.rules.tokens import as_typed
from doris_agent.text import fold


def wearer_named(situation: Situation, parsed: Parse) -> str:
    """Returns "eu" for a return to the speaker, and nothing if the wearer stays."""
    requests = _requests(parsed)
    if recipient := requests.first("recipient"):
        return as_typed(recipient[-1:], situation.message.text)
    wearer = situation.conversation.wearer
    if requests.first("child"):
        return "" if situation.conversation.cut == "infantil" else "criança"
    is_back = wearer and requests.first("for_me") and not parsed.has("gift")
    return "eu" if is_back else ""


def cut_asked(
    situation: Situation, parsed: Parse
) -> Literal["same", "feminino", "masculino", "infantil", "any"]:
    requests = _requests(parsed)
    if requests.first("child"):
        return "infantil"
    conversation = situation.conversation
    is_the_same_wearer = fold(wearer_named(situation, parsed)) in ("", fold(conversation.wearer))
    if conversation.cut == "infantil" and is_the_same_wearer:
        return "same"

    is_hers = bool(requests.first("feminino"))
    is_his = bool(requests.first("masculino"))
    if is_hers != is_his:
        return "feminino" if is_hers else "masculino"
    return "any" if requests.first("recipient") else "same"


def _requests(parsed: Parse) -> Line:
    return Line([token for clause in parsed.of_kind(*REQUESTS) for token in clause.line.tokens])
