"""Whom a fact or a purchase is for. The speaker has the empty name."""

import re
from collections.abc import Iterable

from doris_agent.lenient import is_a_placeholder
from doris_agent.memory.facts import Fact
from doris_agent.message import Message
from doris_agent.text import contains, fold, one_line

_LEAD = re.compile(r"^(?:(?:pra|para|pro|for) )?(?:(?:a|o|the) )?(?:(?:meu|minha|my) )?")
_MYSELF = re.compile(r"(?:eu|mim|me|self|myself|speaker)(?: mesm[ao])?")
# What a model calls the one who speaks to it. The person may mean another by the same word.
_THE_USER = re.compile(
    r"(?:propri[ao] )?(?:usuari[ao]|user|cliente|client|customer|shopper|pessoa|person|falante)"
    r"|propri[ao]|el[ae] (?:mesm|propri)[ao]|si mesm[ao]|voce|you|(?:her|him|them)sel(?:f|ves)"
)
_OF_SOMEONE = re.compile(" d[aeo] ")  # "Mãe da Bia" is neither "mãe" nor "Bia".


def person_named(words: str, facts: Iterable[Fact], message: Message) -> str:
    """One name for each person: "Minha Mãe" is "mãe", and "Bia" is an earlier "namorada bia"."""
    name = _LEAD.sub("", one_line(words, 40).lower())
    if is_a_placeholder(name):
        return ""
    known = {fact.about for fact in facts if contains(fact.about, name)}
    if _is_the_speaker(name, message, is_known=name in known):
        return ""
    same = [other for other in known if not _OF_SOMEONE.search(other)]
    if len(same) == 1 and name not in known:
        return same[0]
    return name


def _is_the_speaker(name: str, message: Message, *, is_known: bool) -> bool:
    own_name = fold(message.profile.name)
    if _MYSELF.fullmatch(name) or fold(name) in (own_name, own_name.partition(" ")[0]):
        return True
    is_someone_of_theirs = is_known or any(
        contains(message.text, f"{my} {name}") for my in ("meu", "minha", "um", "uma")
    )
    return bool(_THE_USER.fullmatch(fold(name))) and not is_someone_of_theirs
