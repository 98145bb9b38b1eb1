"""Fault rules for the stand-in proxy."""

from dataclasses import dataclass
from typing import Self

# Each tool's range of seconds on the real proxy.
SECONDS = {
    "search_by_text": (0.5, 1),
    "garment_creation": (3, 5),
    "tryon": (8, 12),
    "looks": (0.1, 0.3),
    "wardrobe": (0.1, 0.3),
    "avatar": (0.1, 0.3),
    "show_artifact": (0, 0.1),
}
MODES = ("error", "fatal", "nonsense", "hang", "empty")


@dataclass
class Fault:
    """Makes the next `times` calls of one tool go wrong in one way."""

    tool: str
    mode: str
    times: float = float("inf")

    @classmethod
    def parse(cls, rule: str) -> Self:
        match rule.split(":"):
            case [tool, mode] if tool in SECONDS and mode in MODES:
                return cls(tool, mode)
            case [tool, mode, times] if tool in SECONDS and mode in MODES and times.isdecimal():
                return cls(tool, mode, int(times))
        raise ValueError(
            f"write TOOL:MODE[:TIMES], with a tool of {', '.join(SECONDS)} "
            f"and a mode of {', '.join(MODES)}"
        )
