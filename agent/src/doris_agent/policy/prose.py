"""What small models write in place of a tool call, and text that a person should never read."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from doris_agent.catalog.money import brl
from doris_agent.policy.rack import Rack
from doris_agent.policy.reply import Reply
from doris_agent.text import contains, printable, sentences

_MOST_CHARACTERS = 8000  # Room for a full list with its links.
_REASONING = re.compile(
    r"(?is)<(think|thinking|thought|reasoning)>.*?(?:</\1>|\Z)|\A.*</think(?:ing)?>"
)
_MACHINE_TEXT = re.compile(
    r'[{}]|</?[A-Za-z|][^>]*(?:>|$)|```|\b\w+_\w+\s*[(:=]|\breply\s*\(|"\w+"\s*:|\[TOOL'
)
_URL = re.compile(r"https?://[^\s{}<>\"]+")
_MARKDOWN_LINK = re.compile(r"!?\[([^\]]*)\]\(([^)]*)\)")
_MARKDOWN = re.compile(r"[*`]+|~~|(?<!\S)_+|_+(?![\w/-])|^(?:#+|[->•]|\d\.)\s+")


def is_machine_text(text: str) -> bool:
    return bool(_MACHINE_TEXT.search(_URL.sub("", text)))


def without_reasoning(text: str) -> str:
    return _REASONING.sub("", text[: 4 * _MOST_CHARACTERS]).strip()


def arguments_in(text: str, tool: str) -> Any:
    """The arguments of a call that was written as JSON in prose, bare or wrapped; else None."""
    with suppress(ValueError, RecursionError):
        written, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
        if "name" not in written:
            return written.get(tool, written)
        if written["name"] == tool:
            arguments = written.get("arguments", written.get("parameters"))
            return json.loads(arguments) if isinstance(arguments, str) else arguments
    return None


def reply_in(text: str, rack: Rack) -> Reply:
    """Gives plain prose a card for each allowed product that it names and prices."""
    places = {}
    for item in rack.showable.values():
        is_priced = item.price and brl(item.price) in text
        if item.price and is_priced and contains(text, item.name) and not rack.refusal(item):
            places[item.id] = text.index(brl(item.price))
    return Reply(show=sorted(places, key=places.__getitem__), text=text)


def sentences_of(text: str, ids: Collection[str]) -> list[str]:
    """Splits a reply's text, less reasoning, Markdown and ids. Each keeps the breaks before it."""
    text = _MARKDOWN_LINK.sub(r"\1 \2", without_reasoning(text.replace("\\n", "\n")))
    parts = sentences(text[:_MOST_CHARACTERS])
    if len(text) > _MOST_CHARACTERS:
        parts.pop()  # It was cut short.
    outside_links = _URL.sub("", text).lower()
    leaked = [item_id for item_id in ids if item_id.lower() in outside_links]
    cleaned = []
    for part in parts:
        breaks = "".join(re.findall("\n", part)[:2])
        cleaned.append(breaks + _without(leaked, _MARKDOWN.sub("", printable(part))))
    return cleaned


def _without(ids: Collection[str], sentence: str) -> str:
    for item_id in ids:
        could_be_prose = item_id.isalpha() or (item_id.isdigit() and len(item_id) < 5)
        if not could_be_prose:
            name = rf"(?:id:? |#)?(?<![\w/=-]){re.escape(item_id)}(?![\w-])"
            sentence = re.sub(rf"(?i) ?(?:[(\[]{name}[)\]]|{name})", "", sentence)
    return sentence.strip()
