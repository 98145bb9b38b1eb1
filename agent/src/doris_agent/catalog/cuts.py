"""Who a piece is cut for, read from its title and its labelled fields."""

import re

from doris_agent.catalog.listing import SHOP_WORDS, field_in, listing_of
from doris_agent.catalog.vocabulary import scan
from doris_agent.message import Cut
from doris_agent.text import fold

_ADULT_CUTS: dict[Cut, re.Pattern[str]] = {
    "feminino": re.compile(r"\b(?:fem[ie]nin[ao]s?|fem|mulher(?:es)?)\b"),
    "masculino": re.compile(r"\b(?:masculin[ao]s?|masc|home(?:m|ns))\b"),
    "unissex": re.compile(r"\buniss?ex\b"),
}
_CHILD = re.compile(
    r"\b(?:infant(?:il|is|o)|inf|juven(?:il|is)|kids?|criancas?|recem.nascid[ao])\b"
)
# These also turn up in names for adults, so the word "adulto" overrules them.
_LIKELY_CHILD = re.compile(
    r"\b(?:menin[ao]s?|bebes?|baby(?! ?(?:lo+[kc]|do+l|tee|blue|pink))|teens?|junior|toddler"
    r"|\d+ (?:a|ao|ate) 1?\d (?:anos|meses))\b"
)
_ADULT = re.compile(r"\b(?:adult[ao]s?|gestantes?|plus size)\b")


def cut_of(title: str, *descriptions: str) -> Cut:
    """The title's word for it comes before a field's. A piece for both, or neither, is unisex."""
    in_title = _less_colours(title)
    in_fields = ". ".join(map(_wearer_fields, descriptions))
    if _is_for_a_child(f"{in_title}. {in_fields}"):
        return "infantil"
    cuts = _adult_cuts(in_title) or _adult_cuts(in_fields)
    return cuts[0] if len(cuts) == 1 else "unissex"


def names_a_cut(word: str) -> bool:
    """Whether a folded word says who a piece is for."""
    return _is_for_a_child(word) or bool(_adult_cuts(word))


def _less_colours(title: str) -> str:
    """Drops the shades, since "azul bebê" says nothing of who wears it."""
    kept = []
    follows_a_colour = False
    for token in scan(title):
        is_a_colour = any(term.kind == "colour" for term in token.terms)
        is_a_pale_shade = follows_a_colour and token.text in ("bebe", "baby")
        if not (is_a_colour or is_a_pale_shade):
            kept.append(token.text)
        follows_a_colour = is_a_colour
    return " ".join(kept)


def _wearer_fields(description: str) -> str:
    fields = filter(None, map(field_in, listing_of(description).facts))
    values = [field.value for field in fields if field.label in SHOP_WORDS["wearer_labels"]]
    return fold(". ".join(values))


def _is_for_a_child(text: str) -> bool:
    if _CHILD.search(text):
        return True
    return bool(_LIKELY_CHILD.search(text)) and not _ADULT.search(text)


def _adult_cuts(text: str) -> list[Cut]:
    return [cut for cut, pattern in _ADULT_CUTS.items() if pattern.search(text)]
