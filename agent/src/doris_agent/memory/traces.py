"""What removed turns gave to the plans and the screens that stay."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from doris_agent.memory.conversation import Conversation
from doris_agent.memory.plan import Plan
from doris_agent.text import stems

_SOMEONE_ELSE = "outra pessoa"


@dataclass(frozen=True)
class Trace:
    """What one turn brought."""

    conversation_id: str
    plan_id: str | None
    message: str
    card_ids: frozenset[str]
    terms: tuple[str, ...] | None  # Its brief's notes, avoided words and wearer, if it has one.

    @cached_property
    def _words(self) -> frozenset[str]:
        return stems(self.message, shortest=1)

    def says(self, words: frozenset[str]) -> bool:
        return words <= self._words

    def share_in(self, term: str, plan: Plan) -> float:
        """How surely it gave the term, from 0 to 1. With no brief, its message has to tell."""
        if self.terms is not None:
            return float(any(_is_the_same(term, own) for own in self.terms))
        words = stems(term, shortest=3)
        if self.plan_id != plan.id or not words:
            return 0
        return len(words & self._words) / len(words)


@dataclass(frozen=True)
class Removal:
    """Some of a person's turns go, and the rest remain."""

    removed: Sequence[Trace]
    remaining: Sequence[Trace]

    @cached_property
    def emptied_conversations(self) -> set[str]:
        shortened = {trace.conversation_id for trace in self.removed}
        return shortened - {trace.conversation_id for trace in self.remaining}

    def from_plan(self, plan: Plan) -> Plan:
        """Any plan may have their words, since a new one takes over the limits in force.

        One with a name or a list keeps its limits and its pieces: they outlast the talk.
        """
        gone_cards = self._cards_gone(lambda trace: trace.plan_id == plan.id)
        plan = replace(
            plan,
            budget_set_by="" if self._took_the_quote(plan.budget_set_by) else plan.budget_set_by,
            notes=tuple(note for note in plan.notes if not self._took(note, plan)),
            shown=tuple(item_id for item_id in plan.shown if item_id not in gone_cards),
        )
        if plan.is_lasting:
            return plan
        return replace(
            plan,
            wearer=_SOMEONE_ELSE if self._took(plan.wearer, plan) else plan.wearer,
            avoid=tuple(words for words in plan.avoid if not self._took(words, plan)),
            turned_down=tuple(item for item in plan.turned_down if item.id not in gone_cards),
            outfit=tuple(item for item in plan.outfit if item.id not in gone_cards),
        )

    def from_conversation(self, conversation_id: str, state: Conversation) -> Conversation:
        """Nothing says which turn found the pieces that had no card, so they all go."""
        gone_cards = self._cards_gone(lambda trace: trace.conversation_id == conversation_id)
        state = state.with_only_the_cards(state.cards.keys() - gone_cards)
        return replace(state, mentioned=(), left_out=(), priced=())

    def _cards_gone(self, counts: Callable[[Trace], bool]) -> set[str]:
        gone = {key for trace in filter(counts, self.removed) for key in trace.card_ids}
        if not gone:
            return gone
        return gone.difference(*(trace.card_ids for trace in filter(counts, self.remaining)))

    def _took_the_quote(self, quote: str) -> bool:
        words = stems(quote, shortest=1)
        was_theirs = any(trace.says(words) for trace in self.removed)
        return was_theirs and not any(trace.says(words) for trace in self.remaining)

    def _took(self, term: str, plan: Plan) -> bool:
        share = max((trace.share_in(term, plan) for trace in self.removed), default=0)
        return share > 0 and all(trace.share_in(term, plan) < share for trace in self.remaining)


def _is_the_same(stored: str, written: str) -> bool:
    """A note may be stored abridged, and "minha mãe" as "mãe"."""
    words = stems(stored, shortest=1)
    return bool(words) and words <= stems(written, shortest=1)
