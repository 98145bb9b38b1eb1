"""What small models write in place of a tool call, and the text that a person should never read."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from doris_agent.text import printable, sentences

_MOST_CHARACTERS = 4000
_REASONING = re.compile(
    r"(?is)<(think|thinking|thought|reasoning)>.*?(?:</\1>|\Z)|\A.*</think(?:ing)?>"
)
_MACHINE_TEXT = re.compile(
    r'[{}]|</?[A-Za-z|][^>]*(?:>|$)|```|\b\w+_\w+\s*[(:=]|\breply\s*\(|"\w+"\s*:|\[TOOL'
)
_MARKDOWN_LINK = re.compile(r"!?\[([^\]]*)\]\(([^)]*)\)")
_MARKDOWN = re.compile(r"[*`]+|~~|(?<!\S)_+|_+(?![\w/-])|^(?:#+|[->•]|\d\.)\s+")


def is_machine_text(text: str) -> bool:
    return bool(_MACHINE_TEXT.search(re.sub(r"https?://[^\s{}<>\"]+", "", text)))


def without_reasoning(text: str) -> str:
    return _REASONING.sub("", text[: 4 * _MOST_CHARACTERS]).strip()


def arguments_in(text: str, tool: str) -> Any:
    """Of a call to the tool that was written as JSON in prose, bare or wrapped; None if there is none."""
    with suppress(ValueError, RecursionError):
        written, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
        if "name" not in written:
            return written.get(tool, written)
        arguments = (
            written.get("arguments", written.get("parameters")) if written["name"] == tool else None
        )
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    return None


def sentences_of(text: str, ids: Collection[str]) -> list[str]:
    """Without reasoning, Markdown or ids. Each starts with the line breaks before it, if any."""
    text = _MARKDOWN_LINK.sub(r"\1 \2", without_reasoning(text.replace("\\n", "\n")))
    parts = sentences(text[:_MOST_CHARACTERS])[: -1 if len(text) > _MOST_CHARACTERS else None]
    return [
        "\n" * min(part.count("\n"), 2) + _without(ids, _MARKDOWN.sub("", printable(part)))
        for part in parts
    ]


def _without(ids: Collection[str], sentence: str) -> str:
    """An id that could be a word or a number is left alone."""
    for item_id in ids:
        if item_id.lower() in sentence.lower() and not (
            item_id.isalpha() or (item_id.isdigit() and len(item_id) < 5)
        ):
            name = rf"(?:id:? |#)?(?<![\w/=-]){re.escape(item_id)}(?![\w-])"
            sentence = re.sub(rf"(?i) ?(?:[(\[]{name}[)\]]|{name})", "", sentence)
    return sentence.strip()
