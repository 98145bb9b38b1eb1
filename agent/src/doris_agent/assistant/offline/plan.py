from dataclasses import dataclass, field

from doris_agent.assistant.phrases import named
from doris_agent.domain.item import Item


@dataclass
class Plan:
    """An answer: what to say, show and try on."""

    lines: list[str] = field(default_factory=list)
    show: list[Item] = field(default_factory=list)
    try_on: list[Item] = field(default_factory=list)

    def __add__(self, other: "Plan") -> "Plan":
        return Plan(self.lines + other.lines, self.show + other.show, self.try_on + other.try_on)

    def closing(self, *, has_tried_on: bool) -> str:
        pieces = [item for item in self.show if item.kind != "look"]
        if has_tried_on:
            return "Pronto, o try-on está aí. O que achou?"
        if self.try_on or not pieces:
            return ""
        return f"Quer provar {named(pieces[0])}?" if len(pieces) > 1 else "Quer provar?"


def saying(*lines: str) -> Plan:
    return Plan(list(lines))
