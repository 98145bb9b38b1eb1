"""A reply on its way to the screen: sentence by sentence while it streams, then the rest."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import takewhile

from doris_agent.agent.lookups import Lookups
from doris_agent.agent.runs import Styled
from doris_agent.agent.send_back import SendBack
from doris_agent.agent.tasks import Awaited
from doris_agent.catalog.item import Item
from doris_agent.policy.decision import Decision
from doris_agent.policy.reply import Reply
from doris_agent.policy.review import Review, review
from doris_agent.policy.selection import Selection
from doris_agent.text import contains
from doris_agent.turn import phrases
from doris_agent.turn.fitting_room import FittingRoom
from doris_agent.turn.partial_reply import PartialReply, SoFar
from doris_agent.turn.planner import Planner
from doris_agent.turn.presenter import Presenter


@dataclass(eq=False)
class Draft:
    decision: Awaited[Decision]
    lookups: Lookups
    send_back: SendBack
    presenter: Presenter
    fitting_room: FittingRoom
    planner: Planner
    selection: Selection = field(default_factory=Selection)  # Of the reply that was settled on.
    _partial: PartialReply = field(default_factory=PartialReply)
    _last_looked_at: tuple[list[str], str] | None = None

    def follow(self, event: object) -> None:
        """Takes one event of the stylist's stream."""
        self._partial.follow(event)
        self.catch_up()

    def catch_up(self) -> None:
        """Starts the garments and says the sentences that have passed. It needs the decision."""
        decision = self.decision.so_far
        if decision is None or decision.brief.needs_care:
            return
        so_far = self._partial.so_far()
        if so_far and (so_far.reply.try_on, so_far.reply.text) != self._last_looked_at:
            self._last_looked_at = (so_far.reply.try_on, so_far.reply.text)
            self._advance(so_far, decision)

    def _advance(self, so_far: SoFar, decision: Decision) -> None:
        reviewed = review(so_far.reply, decision, self.lookups.found)
        for item in reviewed.selection.try_on:
            self.fitting_room.prepare(item, decision.after)

        is_under_a_total = decision.after.limits.budget.is_total
        needed = {"try_on", "show", "outfit"} if is_under_a_total else {"try_on", "show"}
        if not (reviewed.sentences and needed <= so_far.fields_before_the_text):
            return
        if so_far.reply.list_changes:  # She may speak of a change only once it is stored.
            return
        will_go_back = reviewed.omission and not self.send_back.was_used
        if reviewed.selection.faults or will_go_back:
            self._partial.drop()
            return
        sound = takewhile(lambda sentence: not sentence.fault, reviewed.sentences)
        self.presenter.say(*(sentence.text for sentence in sound))

    async def settle(self, styled: Styled, decision: Decision) -> Selection:
        """Says what is sound of the final reply, and returns the cards that may go with it."""
        self._partial.drop()
        reviewed = review(styled.reply, decision, self.lookups.found)
        was_saved = await self.planner.change_the_lists(reviewed.selection, decision)
        if was_saved:
            self._say_the_rest(reviewed)
        self.planner.tell_of_new_prices(reviewed.selection, decision)
        self._own_up_to_unchecked_colours(reviewed.selection, styled.listings_seen, decision)
        self.selection = reviewed.selection
        return self.selection

    def settle_with_care(self, reply: Reply, decision: Decision) -> None:
        """The stylist's words fit the moment better than code's, if it saw the need too."""
        reviewed = review(reply, decision, self.lookups.found)
        self.presenter.notice("care", phrases.HELPLINE)
        gives_the_helpline = contains(reply.text, "CVV") and contains(reply.text, "188")
        is_selling = reply.try_on or reply.show or "R$" in reply.text
        if gives_the_helpline and not (is_selling or reviewed.faults):
            self.presenter.say(*(sentence.text for sentence in reviewed.sentences))
        else:
            self.presenter.say(phrases.CARE)

    def _say_the_rest(self, reviewed: Review) -> None:
        """Puts a plain true sentence in place of any that may not be said."""
        sound = [sentence.text for sentence in reviewed.sentences if not sentence.fault]
        if reviewed.selection.faults:  # The text would speak of a card that is not there.
            sound = []
        self.presenter.say(*sound)
        if sound and len(sound) == len(reviewed.sentences):
            return
        was_said_already = self.presenter.text and not reviewed.sentences
        selection = reviewed.selection
        reasons = [fault.reason for fault in selection.faults]
        refusals = [words for reason, words in phrases.LIST_REFUSALS.items() if reason in reasons]
        if selection.cards:
            self.presenter.say(phrases.plainly(selection.cards), *refusals)
        elif refusals or selection.for_the_list:
            self.presenter.say(*refusals or [phrases.LIST_CHANGED])
        elif self.lookups.found.failed:
            self.presenter.say(phrases.LOOKUP_FAILED)
        elif not (sound or was_said_already):
            self.presenter.say(phrases.AT_A_LOSS)

    def _own_up_to_unchecked_colours(
        self, selection: Selection, listings_seen: Collection[str], decision: Decision
    ) -> None:
        """Tells of new cards that neither their listing nor a picture could clear of a dislike."""
        after = decision.after
        unchecked: dict[Item, list[str]] = {}
        for item in selection.cards:
            if item.id not in listings_seen and item.id not in after.conversation.cards:
                doubts = after.limits.doubts(item)
                if unsaid := [doubt.words for doubt in doubts if doubt.grade == "unsaid"]:
                    unchecked[item] = unsaid
        if not unchecked:
            return
        avoided = dict.fromkeys(words for unsaid in unchecked.values() for words in unsaid)
        warning = phrases.colour_unchecked([*unchecked], len(selection.cards), [*avoided])
        if any(phrases.NO_COLOUR in turn.answer for turn in after.past):
            self.presenter.notice("colour", warning)  # In every answer it would wear thin.
        else:
            self.presenter.say_apart(warning)
