"""Text from outside, made safe to store, compare and quote."""

import re
import unicodedata
from collections.abc import Sequence

_ACCENTS = re.compile("[\u0300-\u036f]")
_WITH_ACCENTS = str.maketrans(
    {forms[0]: f"[{forms}]" for forms in ("aáàâã", "eéê", "ií", "oóôõ", "uúü", "cç")}
)
_EMOJI = "\u2190-\u2bff\ufe0f\U0001f000-\U0001faff"
_JOINER_OF_EMOJI = re.compile(f"(?<=[{_EMOJI}])\u200d(?=[{_EMOJI}])")
_SENTENCE_END = re.compile(r"(?<=[.!?…])(?<!\b\d\.)(?=\s)|(?<=\S)(?=[ \t]*\n)")


def printable(text: str) -> str:
    """Drops control characters, invisible ones and lone surrogates, and keeps the line breaks."""
    lines = unicodedata.normalize("NFC", text).splitlines()
    return "\n".join(map(_printable_line, lines)).strip()


def _printable_line(line: str) -> str:
    spaced = " ".join(line.split())
    if spaced.isprintable():
        return spaced
    # The joiner is invisible too, but between two emoji it makes them one.
    parts = _JOINER_OF_EMOJI.split(spaced)
    return "\u200d".join("".join(filter(_is_visible, part)) for part in parts)


def _is_visible(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cf", "Cs")


def unfenced(text: str) -> str:
    """Replaces the angle brackets, so that the text cannot open or close a prompt's fence."""
    return text.replace("<", "‹").replace(">", "›")


def one_line(text: str, limit: int) -> str:
    return unfenced(" ".join(printable(text[:limit]).split()))


def fold(text: str) -> str:
    """Lower case without accents."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())


def in_any_accents(folded: str) -> str:
    """A pattern that takes the folded words with or without their accents."""
    return folded.translate(_WITH_ACCENTS)


def contains(text: str, part: str) -> bool:
    """Whether the part is in the text word for word, case, accents and punctuation aside."""
    if wanted := _bare_words(part):
        return f" {wanted} " in f" {_bare_words(text)} "
    symbols = part.strip()
    return bool(symbols) and symbols in text


def _bare_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d]+|\d+", fold(text)))


def stems(text: str, shortest: int = 4) -> frozenset[str]:
    """Numbers, and the words that are long enough to mean something, less gender and number."""
    words = re.findall(rf"[^\W\d]{{{shortest},}}|\d+", fold(text))
    return frozenset(re.sub(r"(?<=...)[aoe]?s?$", "", word) for word in words)


def sentences(text: str) -> list[str]:
    """Splits the text. Each sentence keeps the space before it, and the last may be unfinished."""
    return _SENTENCE_END.split(text)


def excerpt(text: str, limit: int, about: str = "") -> str:
    """Keeps the whole sentences that fit: those that share words with `about`, then the first."""
    if len(text) <= limit:
        return text
    parts = sentences(text)
    wanted = stems(about)
    shared_words = [len(wanted & stems(part)) if wanted else 0 for part in parts]
    kept = []
    room = limit
    for index in sorted(range(len(parts)), key=lambda index: -shared_words[index]):
        if len(parts[index]) <= room:
            kept.append(index)
            room -= len(parts[index])
    whole_sentences = "".join(parts[index] for index in sorted(kept)).strip()
    first_words = text[:limit].rpartition(" ")[0]
    return f"{whole_sentences or first_words} […]"


def shortened(text: str, limit: int) -> str:
    """Cuts the text at a word, so that it fits the limit together with the "…" that says so."""
    if len(text) <= limit:
        return text
    if limit < 1:
        return ""
    whole_words = text[:limit].rpartition(" ")[0].rstrip(",;:")
    return f"{whole_words or text[: limit - 1]}…"


def joined(parts: Sequence[str]) -> str:
    """Lists the parts as Portuguese does: "a, b e c"."""
    if len(parts) < 2:
        return "".join(parts)
    return f"{', '.join(parts[:-1])} e {parts[-1]}"
