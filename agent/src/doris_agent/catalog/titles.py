"""A shop's title, shortened until it is safe for Doris to say.

A title may sell, or give orders. So she repeats only its start, made of words that we know and of
two others at most, never side by side: enough for a brand or a model, and too few for a sentence.
"""

import re
from collections.abc import Sequence

from doris_agent.catalog.item import Item
from doris_agent.catalog.listing import SHOP_WORDS
from doris_agent.catalog.sentence import read
from doris_agent.catalog.traits import traits
from doris_agent.catalog.vocabulary import Token, scan, terms_in

_MOST_WORDS = 7
_MOST_UNKNOWN = 2
_LETTER = "[a-zà-åç-ïñ-öù-ý]"
_WORD = re.compile(rf"{_LETTER}+|\d+")
_PLAIN_WORD = re.compile(rf"{_LETTER}{{1,16}}(?:-{_LETTER}{{1,16}}){{0,2}}|\d{{1,2}}")
_SETS = ("kit", "conjunto")


def short_title(item: Item) -> str:
    """The start of the title, in lower case and with its colour. Empty if none of it is safe."""
    title = item.name.lower()
    start = _safe_start(title)
    piece = traits(item).piece
    if piece and not terms_in(scan(start), "piece"):
        start = _safe_start(_from_the_piece(title)) or f"{piece.name} {start}".strip()
    if start and not terms_in(scan(start), "colour"):
        return f"{start} {_first_colour(title)}".strip()
    return start


def _from_the_piece(title: str) -> str:
    """Drops what comes before the piece, such as a brand's name."""
    words = title.split()
    for position in range(len(words)):
        if terms_in(scan(" ".join(words[position:]))[:1], "piece"):
            return " ".join(words[position:])
    return ""


def _first_colour(title: str) -> str:
    """The piece's colour, as the title spells it."""
    spellings = {scan(word)[0].text: word for word in _WORD.findall(title)}
    for token in read(title).of_the_piece:
        if terms_in([token], "colour"):
            return " ".join(spellings.get(word, word) for word in token.text.split())
    return ""


def _safe_start(title: str) -> str:
    plain = _plain_start(title)
    tokens = scan(plain)
    kept = _without_loose_ends(tokens[: _safe_length(tokens)])
    if len(kept) > 1 and _goes_on(kept[-1], tokens[len(kept) :]) and not _ends_in_a_brand(kept):
        kept = _without_loose_ends(kept[:-1])
    if not kept:
        return ""
    word_ends = [word.end() for word in _WORD.finditer(plain)]
    return plain[: word_ends[_words_in(kept) - 1]]


def _plain_start(title: str) -> str:
    """The title up to its first punctuation, link, price or code."""
    words = []
    for word in title.split():
        bare = word.rstrip(".,;:!?")
        if not _PLAIN_WORD.fullmatch(bare):
            break
        words.append(bare)
        if bare != word:
            break
    return " ".join(words)


def _safe_length(tokens: Sequence[Token]) -> int:
    """How many of the tokens may be repeated."""
    unknown: list[Token] = []
    for position, token in enumerate(tokens):
        before = tokens[:position]
        if token.text in SHOP_WORDS["sales_talk"] or _words_in([*before, token]) > _MOST_WORDS:
            return position
        if token.text.isdigit():
            is_a_count = bool(before) and before[0].text in _SETS and position <= 2
            if not is_a_count:
                return position
        elif not _is_known(token):
            if len(unknown) == _MOST_UNKNOWN or _follows(unknown, before):
                return position
            unknown.append(token)
    return len(tokens)


def _follows(unknown: Sequence[Token], before: Sequence[Token]) -> bool:
    """Whether the last word that means anything was an unknown one too."""
    meaningful = [token for token in before if not token.has("filler")]
    return bool(meaningful) and meaningful[-1] in unknown


def _is_known(token: Token) -> bool:
    is_a_shop_word = token.has("filler", "detail", "part")
    return bool(token.terms) or is_a_shop_word or token.text in SHOP_WORDS["neutral_words"]


def _without_loose_ends(tokens: list[Token]) -> list[Token]:
    while tokens and _needs_a_next_word(tokens[-1]):
        tokens = tokens[:-1]
    return tokens


def _ends_in_a_brand(kept: Sequence[Token]) -> bool:
    """The word right after the piece is most often its brand, and all that tells it from others."""
    return len(kept) == 2 and kept[-1].text not in SHOP_WORDS["phrase_openers"]


def _goes_on(last: Token, rest: Sequence[Token]) -> bool:
    """Whether two unknown words would be parted, though they may be one phrase: "bico de pato"."""
    following = [token for token in rest[:2] if token.text not in ("de", "do", "da")]
    if _is_known(last) or not following:
        return False
    is_a_word = following[0].text.isalpha() and following[0].text not in SHOP_WORDS["sales_talk"]
    return is_a_word and not _is_known(following[0])


def _needs_a_next_word(token: Token) -> bool:
    if token.terms:
        return False
    is_too_short = len(token.text) < 3
    return is_too_short or token.has("filler", "without", "part") or token.text == "plus"


def _words_in(tokens: Sequence[Token]) -> int:
    return sum(len(token.text.split()) for token in tokens)
