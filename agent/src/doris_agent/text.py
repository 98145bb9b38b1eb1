"""Text from outside, made safe to store, compare and quote."""

import re
import unicodedata
from collections.abc import Sequence

_ANGLE_BRACKETS = str.maketrans("<>", "‹›")
_ACCENTS = re.compile("[\u0300-\u036f]")
_SENTENCE_END = re.compile(r"(?<=[.!?…])(?<!\b\d\.)(?=\s)|(?<=\S)(?=[ \t]*\n)")


def printable(text: str) -> str:
    """Drop control characters, invisible ones and lone surrogates; keep the line breaks."""
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return "\n".join(
        line if line.isprintable() else "".join(filter(_is_visible, line)) for line in lines
    ).strip()


def _is_visible(character: str) -> bool:
    return unicodedata.category(character) not in ("Cc", "Cf", "Cs")


def unfenced(text: str) -> str:
    """Text that cannot open or close a prompt's fence."""
    return text.translate(_ANGLE_BRACKETS)


def one_line(text: str, limit: int) -> str:
    return unfenced(" ".join(printable(text[:limit]).split()))


def fold(text: str) -> str:
    """Lower case without accents."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())


def contains(text: str, part: str) -> bool:
    """Word for word, case, accents and punctuation aside."""
    whole, wanted = (" ".join(re.findall(r"[^\W\d]+|\d+", fold(each))) for each in (text, part))
    return f" {wanted} " in f" {whole} " if wanted else bool(part.strip()) and part.strip() in text


def stems(text: str, shortest: int = 4) -> frozenset[str]:
    """Numbers, and the words that are long enough to mean something, less gender and number."""
    words = re.findall(rf"[^\W\d]{{{shortest},}}|\d+", fold(text))
    return frozenset(re.sub(r"(?<=...)[aoe]?s?$", "", word) for word in words)


def sentences(text: str) -> list[str]:
    """Each keeps the space or line break before it. The last may be unfinished."""
    return _SENTENCE_END.split(text)


def excerpt(text: str, limit: int, about: str = "") -> str:
    """Whole sentences, as many as fit: those that share words with `about`, then the first ones."""
    if len(text) <= limit:
        return text
    parts, wanted, kept, room = sentences(text), stems(about), set(), limit
    for index in sorted(
        range(len(parts)), key=lambda index: -len(wanted and wanted & stems(parts[index]))
    ):
        if len(parts[index]) <= room:
            kept.add(index)
            room -= len(parts[index])
    return (
        "".join(parts[index] for index in sorted(kept)).strip() or text[:limit].rpartition(" ")[0]
    ) + " […]"


def joined(parts: Sequence[str]) -> str:
    return " e ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
