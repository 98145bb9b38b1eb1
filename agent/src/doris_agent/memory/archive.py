"""All that is stored of a person in words, as entries that are each as small as makes sense alone.

No entry repeats another's words for context, or the one would go along with the other.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from doris_agent.catalog.item import Item
from doris_agent.memory.facts import Fact
from doris_agent.memory.past import PastTurn
from doris_agent.memory.plan import Plan
from doris_agent.text import sentences

# Each of these is stored in place of words that went.
REQUEST_GONE = "(pediu para esquecer um assunto)"
MESSAGE_GONE = "(mensagem apagada)"
ANSWER_GONE = "(resposta apagada)"

PartOfAPlan = Literal[
    "name",
    "for",
    "day and budget",
    "note",
    "avoid",
    "budget set by",
    "on the list",
    "in the outfit",
    "turned down",
]
Label = Literal["fact", "quote", "said", "Doris", "former fact"] | PartOfAPlan


class Section(NamedTuple):
    """The entries that are read together."""

    kind: Literal["facts", "plan", "conversation"]
    id: str = ""
    day: date | None = None


class Entry(NamedTuple):
    """It is the same entry each time that the archive is loaded, for as long as its words are."""

    section: Section
    owner: str | int  # A fact's key, a plan's id or a turn's id.
    label: Label
    words: str


@dataclass(frozen=True)
class Archive:
    facts: Sequence[Fact] = ()
    plans: Sequence[Plan] = ()
    turns: Sequence[PastTurn] = ()  # Each conversation's together, oldest first.
    former_facts: Mapping[int, Sequence[str]] = field(default_factory=dict)  # By the turn's id.

    def __add__(self, other: "Archive") -> "Archive":
        return Archive(
            [*self.facts, *other.facts],
            [*self.plans, *other.plans],
            [*self.turns, *other.turns],
            {**self.former_facts, **other.former_facts},
        )

    def entries(self) -> list[Entry]:
        found: list[Entry] = []
        for fact in self.facts:
            found += [of_a_fact(fact), of_its_quote(fact)]
        for plan in self.plans:
            found += _of_a_whole_plan(plan)
        for turn in self.turns:
            found += [of_a_sentence(turn, sentence) for sentence in sentences(turn.message)]
            found.append(of_an_answer(turn))
            former = self.former_facts.get(turn.id, ())
            found += [_of_a_turn(turn, "former fact", words) for words in former]
        with_words = [entry for entry in found if entry.words not in _NO_WORDS]
        return list(dict.fromkeys(with_words))

    def piece_ids(self) -> set[str]:
        """The pieces that are named in some entry."""
        return {
            *(item.id for fact in self.facts for item in fact.items),
            *(item.id for plan in self.plans for item in plan.pieces),
            *(card.item.id for turn in self.turns for card in turn.cards),
        }


_NO_WORDS = ("", REQUEST_GONE, MESSAGE_GONE, ANSWER_GONE)


def of_a_fact(fact: Fact) -> Entry:
    # A fact about a piece is worded by its label, which may leave out what the person said.
    words = fact.in_words()
    unsaid = [] if fact.value in words else [fact.value]
    parts = [words, *unsaid, *(item.name for item in fact.items)]
    return Entry(Section("facts"), fact.key, "fact", " | ".join(parts))


def of_its_quote(fact: Fact) -> Entry:
    return Entry(Section("facts"), fact.key, "quote", fact.quote)


def of_a_plan(plan: Plan, part: PartOfAPlan, words: str | Item) -> Entry:
    text = words.name if isinstance(words, Item) else words
    return Entry(Section("plan", plan.id), plan.id, part, text)


def day_and_budget(plan: Plan) -> str:
    """They are no words of the person's, but can give away a purchase that was a secret."""
    return "; ".join(map(str, filter(None, (plan.day, plan.budget))))


def of_a_sentence(turn: PastTurn, sentence: str) -> Entry:
    return _of_a_turn(turn, "said", sentence.strip())


def of_an_answer(turn: PastTurn) -> Entry:
    names = "; ".join(card.item.name for card in turn.pieces)
    return _of_a_turn(turn, "Doris", f"{turn.answer} | cards: {names}" if names else turn.answer)


def _of_a_turn(turn: PastTurn, label: Label, words: str) -> Entry:
    return Entry(Section("conversation", turn.conversation_id, turn.day), turn.id, label, words)


def _of_a_whole_plan(plan: Plan) -> Iterator[Entry]:
    parts: dict[PartOfAPlan, Sequence[str | Item]] = {
        "name": [plan.name],
        "for": [plan.wearer],
        "day and budget": [day_and_budget(plan)],
        "budget set by": [plan.budget_set_by],
        "note": plan.notes,
        "avoid": plan.avoid,
        "on the list": [listed.item for listed in plan.listed],
        "in the outfit": plan.outfit,
        "turned down": plan.turned_down,
    }
    for part, values in parts.items():
        for words in values:
            yield of_a_plan(plan, part, words)
