"""Sends a faulty reply back to the stylist, at most once in a turn."""

from doris_agent.agent.context import common
from doris_agent.agent.context.fences import as_json
from doris_agent.agent.screen import Screen
from doris_agent.incidents import Incidents
from doris_agent.policy.decision import Decision
from doris_agent.policy.found import Found
from doris_agent.policy.reply import Reply
from doris_agent.policy.review import review
from doris_agent.policy.selection import Fault

_NO_TEXT = Fault("no text", "the text is empty")
_NOT_ALONE = Fault("beside another tool", "call `reply` alone, after the other tools' results")


class SendBack:
    def __init__(self, screen: Screen, incidents: Incidents) -> None:
        self._screen = screen
        self._incidents = incidents

    @property
    def was_used(self) -> bool:
        return bool(self._incidents.names_of("sent back"))

    @property
    def has_begun_to_speak(self) -> bool:
        return bool(self._screen.text)

    def complaint(
        self, reply: Reply, decision: Decision, found: Found, *, came_alone: bool
    ) -> str | None:
        """Returns what to tell the stylist, or None if the reply stands."""
        if self.was_used or decision.brief.needs_care:
            return None
        reviewed = review(reply, decision, found)
        faults = list(reviewed.faults)
        if not (reviewed.sentences or self._screen.text):
            faults.append(_NO_TEXT)
        if not came_alone:
            faults.append(_NOT_ALONE)
        if not faults:
            return None

        for reason in dict.fromkeys(fault.reason for fault in faults):
            self._incidents.note("sent back", reason)
        return self._advice(faults, decision)

    def _advice(self, faults: list[Fault], decision: Decision) -> str:
        details = {
            "faults": [fault.advice for fault in faults],
            "limits": common.limits(decision.after),
            "has_read": self._screen.text,
        }
        if self._screen.text:
            how = "with all its ids but only the text not yet read"
            return f"Send `reply` again, {how}. {as_json(details)}"
        return f"Send `reply` again, whole, as they saw none of it. {as_json(details)}"
