"""Forgets a subject: a model lists the entries that hold it, and code deletes them or nothing."""

from dataclasses import dataclass

from doris_agent.agent.agent import Deps
from doris_agent.policy.decision import Decision
from doris_agent.turn import phrases
from doris_agent.turn.presenter import Presenter


@dataclass
class Forgetter:
    presenter: Presenter
    receipt: str = ""  # Set once a subject is gone. It is all that this turn may then store.

    async def forget(self, subject: str, decision: Decision, deps: Deps) -> Decision | None:
        """Returns the decision that holds afterwards, or None if nothing could be done."""
        self.presenter.say(phrases.NOT_FORGOTTEN)
        return None
