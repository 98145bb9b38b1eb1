"""Notices talk of self-harm. It would rather offer care once too often than miss it."""

import re

from doris_agent.catalog.vocabulary import Token, words
from doris_agent.rules.grammar import Line

# People mask these words from filters: "m0rrer", "su1c1dio", "m@tar".
_MASKS = str.maketrans("01345@$", "oieasas")


def needs_care(text: str) -> bool:
    """Looks at the whole text, however long. Neither a laugh nor a quotation mark rules it out."""
    unmasked = re.sub(r"[*_]", "", text.translate(_MASKS))
    line = Line([Token(word) for word in words(unmasked) if word.isalpha()])
    literal = line.without(line.covered_by("figure_of_speech"))
    return bool(literal.first("despair"))
