"""What is left of each stored thing once the listed entries are gone. It matches no words."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import TypeVar

from doris_agent.catalog.item import Item
from doris_agent.memory import archive
from doris_agent.memory.archive import ANSWER_GONE, MESSAGE_GONE, Archive, Entry, PartOfAPlan
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.facts import Fact
from doris_agent.memory.past import PastTurn
from doris_agent.memory.plan import Plan
from doris_agent.text import fold, sentences

SOMEONE_ELSE = "outra pessoa"
Part = TypeVar("Part", str, Item)


@dataclass(frozen=True)
class Forgetting:
    archive: Archive
    listed: Set[Entry]

    def fact(self, fact: Fact) -> Fact | None:
        if archive.of_a_fact(fact) in self.listed:
            return None
        if archive.of_its_quote(fact) in self.listed:
            return fact.model_copy(update={"quote": ""})
        return fact

    def facts(self, facts: Iterable[Fact]) -> tuple[Fact, ...]:
        return tuple(filter(None, map(self.fact, facts)))

    def turn(self, turn: PastTurn) -> PastTurn:
        """An answer may repeat any part of its message, so its text goes with any. Cards stay."""
        said = sentences(turn.message)
        kept = [each for each in said if archive.of_a_sentence(turn, each) not in self.listed]
        is_the_answer_listed = archive.of_an_answer(turn) in self.listed
        if kept != said:
            turn = replace(turn, message="".join(kept).strip() or MESSAGE_GONE)
        if is_the_answer_listed:
            turn = replace(turn, cards=())
        # An empty answer marks a turn that never ended, which no other conversation is told of.
        if turn.answer and (is_the_answer_listed or kept != said):
            turn = replace(turn, answer=ANSWER_GONE)
        return turn

    def plan(self, plan: Plan) -> Plan:
        return replace(
            self._without_its_entries(plan),
            budget_set_by="",
            shown=tuple(key for key in plan.shown if key not in self._pieces_gone),
            freed=tuple(key for key in plan.freed if key not in self._pieces_gone),
        )

    def conversation(self, conversation: Conversation) -> Conversation:
        """Its pieces have no entries of their own, so it keeps the cards that a kept entry has."""
        with_its_cards = conversation.with_only_the_cards(self._pieces_kept)
        return replace(with_its_cards, mentioned=(), left_out=(), priced=())

    def _without_its_entries(self, plan: Plan) -> Plan:
        def stays(part: PartOfAPlan, words: str | Item) -> bool:
            return archive.of_a_plan(plan, part, words) not in self.listed

        def kept(part: PartOfAPlan, values: Iterable[Part]) -> tuple[Part, ...]:
            return tuple(value for value in values if stays(part, value))

        if not stays("day and budget", archive.day_and_budget(plan)):
            plan = replace(plan, day="", budget=None)
        return replace(
            plan,
            name=plan.name if stays("name", plan.name) else "",
            wearer=plan.wearer if stays("for", plan.wearer) else self._aliases[fold(plan.wearer)],
            notes=kept("note", plan.notes),
            avoid=kept("avoid", plan.avoid),
            listed=tuple(each for each in plan.listed if stays("on the list", each.item)),
            outfit=kept("in the outfit", plan.outfit),
            turned_down=kept("turned down", plan.turned_down),
        )

    @cached_property
    def _aliases(self) -> dict[str, str]:
        """One for each listed wearer. Facts go by the name, so no two people may share one."""
        taken = {
            *(fold(plan.wearer) for plan in self.archive.plans),
            *(fold(fact.about) for fact in self.archive.facts),
        }
        names = chain([SOMEONE_ELSE], (f"{SOMEONE_ELSE} {number}" for number in count(2)))
        free = (name for name in names if name not in taken)
        wearers = {fold(entry.words) for entry in self.listed if entry.label == "for"}
        return dict(zip(sorted(wearers), free, strict=False))

    @cached_property
    def _pieces_kept(self) -> set[str]:
        kept = Archive(
            facts=self.facts(self.archive.facts),
            plans=[self._without_its_entries(plan) for plan in self.archive.plans],
            turns=[self.turn(turn) for turn in self.archive.turns],
        )
        return kept.piece_ids()

    @cached_property
    def _pieces_gone(self) -> set[str]:
        return self.archive.piece_ids() - self._pieces_kept
