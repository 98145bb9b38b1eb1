"""Who a piece is cut for, read from its title, its labelled fields and what its text calls it."""

import re
from functools import lru_cache
from itertools import dropwhile, takewhile

from doris_agent.catalog.listing import SHOP_WORDS, field_in, listing_of
from doris_agent.catalog.vocabulary import Token, scan, terms_in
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


@lru_cache(maxsize=512)
def cut_of(title: str, *descriptions: str) -> Cut:
    """The first source to say decides: the title, a field, the text, the kind of piece.

    A piece for both, or neither, is unisex.
    """
    title_tokens = _less_colours(title)
    slots = {term.lineage[0] for term in terms_in(title_tokens, "piece")[:1]}
    in_title = " ".join(token.text for token in title_tokens)
    in_fields = ". ".join(map(_wearer_fields, descriptions))
    prose = [sentence for text in descriptions for sentence in _naming_a_wearer(text)]
    in_prose = ". ".join(_after_the_piece(sentence, slots) for sentence in prose)
    if _is_for_a_child(f"{in_title}. {in_fields}. {in_prose}"):
        return "infantil"
    said = _adult_cuts(in_title) or _adult_cuts(in_fields) or _adult_cuts(in_prose)
    cuts = said or _cuts_of_its_kind(title_tokens)
    return cuts[0] if len(cuts) == 1 else "unissex"


def names_a_cut(word: str) -> bool:
    """Whether a folded word says who a piece is for."""
    return _is_for_a_child(word) or bool(_adult_cuts(word))


def _less_colours(text: str) -> list[Token]:
    """Drops the shades, since "azul bebê" says nothing of who wears it."""
    kept = []
    follows_a_colour = False
    for token in scan(text):
        is_a_colour = any(term.kind == "colour" for term in token.terms)
        is_a_pale_shade = follows_a_colour and token.text in ("bebe", "baby")
        if not (is_a_colour or is_a_pale_shade):
            kept.append(token)
        follows_a_colour = is_a_colour
    return kept


def _naming_a_wearer(description: str) -> list[str]:
    listing = listing_of(description)
    sentences = [listing.opening, *listing.facts, *listing.early_talk]
    return [sentence for sentence in sentences if names_a_cut(fold(sentence))]


def _after_the_piece(sentence: str, slots: set[str]) -> str:
    """What the piece is called: "blusa feminina", but not "blusa de corte masculino"."""
    tokens = _less_colours(sentence)
    for position, token in enumerate(tokens):
        if token.has("aside"):
            break
        pieces = terms_in([token], "piece")
        if pieces and (not slots or pieces[0].lineage[0] in slots):
            rest = dropwhile(_only_describes, tokens[position + 1 :])
            return " ".join(word.text for word in takewhile(_is_of_the_wearer, rest))
    return ""


def _only_describes(token: Token) -> bool:
    return bool(token.terms) or token.text in ("de", "em", "para")


def _is_of_the_wearer(token: Token) -> bool:
    """Goes on through "masculina e feminina", and "de 0 a 3 meses"."""
    is_of_an_age = token.text.isdigit() or token.text in ("a", "ate", "meses", "anos")
    return is_of_an_age or token.text in ("e", "ou", "/") or names_a_cut(token.text)


def _cuts_of_its_kind(title: list[Token]) -> list[Cut]:
    kinds = {fold(name) for piece in terms_in(title, "piece")[:1] for name in piece.lineage}
    return [cut for cut in _ADULT_CUTS if not kinds.isdisjoint(SHOP_WORDS.get(cut, ()))]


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
