"""`review`: a reply held to the decision. It says what may be shown, and what is wrong."""

from dataclasses import dataclass
from functools import cached_property

from doris_agent.memory.kinds import Kind
from doris_agent.policy.claims import faults_in
from doris_agent.policy.decision import Decision
from doris_agent.policy.found import Found
from doris_agent.policy.ledger import Ledger
from doris_agent.policy.prose import sentences_of
from doris_agent.policy.rack import Rack
from doris_agent.policy.reply import Reply
from doris_agent.policy.selection import Fault, Selection, select


@dataclass(frozen=True)
class Sentence:
    text: str
    fault: Fault | None


@dataclass(frozen=True, eq=False)
class Review:
    selection: Selection
    sentences: tuple[Sentence, ...]
    omission: Fault | None  # Something wanted that is missing, with no reason given.

    @cached_property
    def faults(self) -> list[Fault]:
        """All that would send the reply back."""
        in_the_text = [sentence.fault for sentence in self.sentences]
        return [fault for fault in (*self.selection.faults, *in_the_text, self.omission) if fault]


def review(reply: Reply, decision: Decision, found: Found) -> Review:
    rack = Rack(decision.after, found)
    selection = select(reply, decision, rack)
    texts = [text for text in sentences_of(reply.text, rack.known) if text.strip()]
    sentences = map(Sentence, texts, faults_in(texts, Ledger(selection, decision, rack)))
    is_explained = reply.skipped or selection.faults
    omission = None if is_explained else _omission(selection, decision, rack)
    return Review(selection, tuple(sentences), omission)


def _omission(selection: Selection, decision: Decision, rack: Rack) -> Fault | None:
    """Finds what the stylist may have missed by not seeing the brief."""
    if selection.try_on or decision.brief.needs_care:
        return None
    pieces = [item for item in rack.showable.values() if item.kind != "look"]
    is_try_on_due = decision.brief.wants_try_on and decision.try_ons_allowed
    if is_try_on_due and not all(map(rack.refusal, pieces)):
        return Fault("no try-on", "they want a try-on: add one, or give your reason in `skipped`")
    if selection.cards or selection.for_the_list:
        return None
    if any(change.kind == Kind.BOUGHT for change in decision.brief.memory):
        return None  # They may have turned to a plan only to tell of a purchase or a return.
    before = Rack(decision.before, rack.found)
    # Another plan has other limits, but what this chat showed for the last one is not owed again.
    in_question = rack.found.products.values() if decision.has_moved else pieces
    listed = {entry.item.id for recap in rack.situation.plans for entry in recap.plan.listed}
    settled = listed | rack.situation.bought.keys()
    products = [item for item in in_question if item.price and item.id not in settled]
    now_allowed = [item.id for item in products if before.refusal(item) and not rack.refusal(item)]
    if not now_allowed:
        return None
    ids = ", ".join(now_allowed[:6])
    return Fault("no card", f"this message allows {ids}: show any they want, or fill `skipped`")
