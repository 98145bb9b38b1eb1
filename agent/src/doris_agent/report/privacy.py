"""What the report may print of a stored incident, whose text can come from a person."""

import re

from doris_agent.catalog.traits import named_by
from doris_agent.catalog.wording import describe

WITHHELD = "(other)"
PEOPLE_FOR_A_COMMON_SEARCH = 5

_REASON = re.compile(r"[a-z][a-z '-]{0,39}")


def public_search(words: str, people: int) -> str:
    """Names a search by the vocabulary alone. Other words show only if many people shared them."""
    garment = named_by(words).garment
    if garment.piece:
        return describe(garment)
    return words if people >= PEOPLE_FOR_A_COMMON_SEARCH else WITHHELD


def public_reason(stored: str) -> str:
    """Keeps the short label of a send-back ("over budget"), and no detail after a colon."""
    label, _, _ = stored.partition(":")
    return label if _REASON.fullmatch(label) else WITHHELD
