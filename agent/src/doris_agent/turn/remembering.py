"""Carries out what a decision does to the facts, and tells the person what really happened."""

from dataclasses import replace
from datetime import timedelta

from doris_agent.memory.conversation import Erasure
from doris_agent.memory.facts import Fact
from doris_agent.policy.decision import Decision
from doris_agent.policy.situation import Situation
from doris_agent.rules.parse import Parse
from doris_agent.turn import phrases, receipts
from doris_agent.turn.presenter import Presenter
from doris_agent.turn.record import Ending
from doris_agent.turn.storage import TurnStorage

_QUESTION_LASTS = timedelta(minutes=5)


class Remembering:
    def __init__(self, storage: TurnStorage, presenter: Presenter) -> None:
        self._storage = storage
        self._presenter = presenter
        self.displaced: tuple[Fact, ...] = ()  # The facts that this turn replaced or forgot.

    async def save(self, decision: Decision) -> None:
        """Stores the new facts and the try-on rule, each with a receipt."""
        if decision.brief.memory and not decision.before.is_memory_readable:
            self._presenter.say_at_the_end(phrases.FACTS_NOT_SAVED)
            return
        await self._save_facts(decision)
        for mishap in sorted(decision.mishaps):
            self._presenter.say_at_the_end(phrases.MEMORY_MISHAPS[mishap])
        if lines := receipts.for_the_try_on_rule(decision):
            self._presenter.give_receipts(lines)
            await self._storage.save_conversation(decision.after.conversation)

    async def _save_facts(self, decision: Decision) -> None:
        revision = decision.revision
        if revision.added or revision.repeated or revision.withdrawn_keys:
            outdated = await self._storage.save_facts(revision)
            if outdated is None:
                self._presenter.say_at_the_end(await self._why_nothing_was_saved())
                return
            self.displaced = revision.forgotten + revision.replaced
            self._presenter.give_receipts(receipts.for_facts(revision, outdated))
            for plan in decision.plans_with_other_spending:
                self._presenter.give_total(plan.id, receipts.for_the_total(plan, revision.facts))

    async def _why_nothing_was_saved(self) -> str:
        if await self._storage.was_shut_out():
            return phrases.NOT_SAVED_FOR_AN_ERASURE
        return phrases.FACTS_NOT_SAVED

    def is_sure_of(self, erasure: Erasure, decision: Decision, parsed: Parse) -> bool:
        """It cannot be undone, so it takes a yes, or an order that the rules also find plain."""
        is_firm = erasure == decision.erasure_asked(firmly=True)
        was_asked = erasure == decision.before.conversation.asked_to_erase
        is_a_timely_yes = was_asked and not _question_has_lapsed(decision.before)
        return is_firm and (is_a_timely_yes or erasure == parsed.orders_erasure)

    async def erase(self, erasure: Erasure) -> Ending:
        erased = await self._storage.erase(erasure)
        if erased is None:
            self._presenter.say(phrases.FACTS_NOT_SAVED)
            return "error"
        self._presenter.say(phrases.ERASED[erasure])
        if erased.lingers_because:
            self._presenter.say(phrases.STILL_IN_THE_FILES)
        return "erased"

    def ask_before(self, erasure: Erasure, decision: Decision) -> Decision:
        """Returns the decision with the question in it, for the next message to answer."""
        if _question_has_lapsed(decision.before):
            self._presenter.say(phrases.YES_CAME_LATE)
        self._presenter.say(phrases.ASK_TO_ERASE[erasure])
        conversation = replace(decision.after.conversation, asked_to_erase=erasure)
        return replace(decision, after=replace(decision.after, conversation=conversation))


def _question_has_lapsed(situation: Situation) -> bool:
    """Whether Doris asked about an erasure too long ago for a yes to be safe."""
    if not (situation.conversation.asked_to_erase and situation.past):
        return False
    return situation.message.at - situation.past[-1].at >= _QUESTION_LASTS
