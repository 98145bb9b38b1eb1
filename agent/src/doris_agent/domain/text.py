"""Text from outside, made safe to store, compare and quote."""

import unicodedata

_ANGLE_BRACKETS = str.maketrans("<>", "‹›")


def printable(text: str) -> str:
    """Drop control characters, invisible ones and lone surrogates; keep the line breaks."""
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return "".join(c for c in "\n".join(lines) if c == "\n" or _is_visible(c)).strip()


def _is_visible(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cf", "Cs")


def unfenced(text: str) -> str:
    """Text that cannot open or close a prompt's fence."""
    return text.translate(_ANGLE_BRACKETS)


def one_line(text: str, limit: int) -> str:
    return unfenced(" ".join(printable(text[:limit]).split()))


def fold(text: str) -> str:
    """Lower case without accents."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return "".join(c for c in decomposed if not unicodedata.combining(c))
