"""Data goes to a model between tags, which nothing in the data can close."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from pydantic_core import to_json

from doris_agent.text import unfenced

Part = TypeVar("Part")


def fenced(name: str, data: Mapping[str, object]) -> str:
    return f"<{name}>{as_json(data)}</{name}>\n" if any(data.values()) else ""


def fenced_lines(name: str, lines: Sequence[str]) -> str:
    body = unfenced("\n".join(lines))
    return f"<{name}>\n{body}\n</{name}>\n" if lines else ""


def as_json(data: Mapping[str, object]) -> str:
    """Leaves out what is empty, since every character is paid for."""
    return unfenced(to_json(_filled(data)).decode())


def within(characters: int, entries: Iterable[Part], at_least: int = 0) -> list[Part]:
    """The first entries that fit in so many characters of JSON."""
    kept: list[Part] = []
    for entry in entries:
        characters -= len(to_json(entry).decode())
        if characters < 0 and len(kept) >= at_least:
            break
        kept.append(entry)
    return kept


def _filled(data: Mapping[str, object]) -> dict[str, object]:
    filled = {}
    for key, value in data.items():
        kept = _filled(value) if isinstance(value, dict) else value
        if kept:
            filled[key] = kept
    return filled
