"""What went short or wrong in a turn. It is stored with the turn, for the operator's report."""

from typing import Literal

import logfire

IncidentKind = Literal[
    "not found", "not affordable", "tool failed", "host failed", "sent back", "basic mode"
]


class Incidents(list[tuple[IncidentKind, str]]):
    def note(self, kind: IncidentKind, name: str) -> None:
        """Records and logs an incident, so the name must hold none of the person's words."""
        self.append((kind, name))
        if kind == "basic mode":
            logfire.warn("BASIC MODE: {why}", why=name)
        else:
            logfire.warn("{kind}: {name}", kind=kind, name=name)

    def names_of(self, wanted: IncidentKind) -> tuple[str, ...]:
        return tuple(name for kind, name in self if kind == wanted)
