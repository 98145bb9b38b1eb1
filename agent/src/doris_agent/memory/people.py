"""Whom a fact or a plan is for. The speaker has the empty name."""

import re
from collections.abc import Iterable

from doris_agent.lenient import is_a_placeholder
from doris_agent.message import Profile
from doris_agent.text import fold, one_line

_LEAD = re.compile(r"^(?:(?:pra|para|pro|for) )?(?:(?:a|o|the) )?(?:(?:meu|minha|my) )?")
# What a model calls the one who speaks to it.
_THE_SPEAKER = re.compile(
    r"(?:eu|mim|me|self|myself|speaker)(?: mesm[ao])?"
    r"|(?:propri[ao] )?(?:usuari[ao]|user|client|customer|shopper|person|falante)"
    r"|propri[ao](?: cliente| pessoa)?|el[ae] (?:mesm|propri)[ao]|si mesm[ao]"
    r"|voce|you|(?:her|him|them)sel(?:f|ves)"
)


def person_named(words: str, known: Iterable[str], profile: Profile) -> str:
    """Names are compared exactly, case and accents aside: it is the reader who reuses one."""
    name = _LEAD.sub("", one_line(words, 40).lower())
    own_name = fold(profile.name)
    is_their_own = fold(name) in (own_name, own_name.partition(" ")[0])
    if is_a_placeholder(name) or is_their_own or _THE_SPEAKER.fullmatch(fold(name)):
        return ""
    return next((other for other in known if fold(other) == fold(name)), name)
