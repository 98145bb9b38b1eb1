"""What is known about a person for good, and which of it bears on a message."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.vocabulary import scan, terms_in
from doris_agent.catalog.wording import label
from doris_agent.text import contains, fold, joined, one_line, stems

OnePerPerson = Literal["budget", "size", "trouser_size", "shoe_size", "try_on_rule"]
FactKind = Literal["taste", "ban", "store", "bought", "gone", "rule", "note", OnePerPerson]
Stance = Literal["like", "dislike", "is", "forget"]

_ONE_PER_PERSON: dict[FactKind, str] = {
    "budget": "gasta até {} por peça",
    "size": "veste {}",
    "trouser_size": "veste {} em calças",
    "shoe_size": "calça sapato {}",
    "try_on_rule": "try-on só quando pedir",
}
_OF_A_PIECE: dict[FactKind, str] = {
    "ban": "não quer mais ver {}",
    "bought": "comprou {}",
    "gone": "não tem mais {}",
}


class Fact(BaseModel, frozen=True):
    """Something lasting that the person said, with their words for it."""

    kind: FactKind
    value: str
    stance: Stance
    quote: str
    about: str = ""  # Someone else, such as "mãe".
    day: date | None = None  # Of a plan.
    items: tuple[Item, ...] = ()  # The cards that it is about.
    updated_at: datetime | None = None

    @property
    def subject(self) -> str:
        """Facts on one subject replace each other."""
        ids = ",".join(item.id for item in self.items)
        if self.kind in _ONE_PER_PERSON:
            subject: str = self.kind
        elif self.kind in _OF_A_PIECE and ids:
            subject = f"{self.kind}:{ids}"
        else:
            subject = f"{self.kind}:{fold(self.value)}{ids if self.kind == 'note' else ''}{self.day or ''}"
        return f"{fold(self.about)}|{subject}" if self.about else subject

    def says_the_same_as(self, other: "Fact") -> bool:
        return (self.subject, self.stance, fold(self.value)) == (
            other.subject,
            other.stance,
            fold(other.value),
        )

    def in_words(self, *, without_shop_text: bool = False) -> str:
        """In Portuguese, of the person: "evita amarelo"."""
        pieces = joined([label(item) for item in self.items])
        if self.kind == "taste":
            is_a_style = [
                term.name for term in named_by(self.value).terms if term.kind == "style"
            ] == [self.value]
            words = f"{'gosta de' if self.stance == 'like' else 'evita'} {'estilo ' * is_a_style}{self.value}"
        elif self.kind == "store":
            words = f"não quer nada da loja {f'de {pieces}' if pieces and without_shop_text else self.value}"
        elif self.kind in _ONE_PER_PERSON:
            words = _ONE_PER_PERSON[self.kind].format(
                brl(Decimal(self.value)) if self.kind == "budget" else self.value
            )
        elif self.kind in _OF_A_PIECE:
            words = _OF_A_PIECE[self.kind].format(pieces or self.value)
        else:
            words = self.value if fold(pieces) in fold(self.value) else f"{self.value} ({pieces})"
        return (
            (f"{self.about}: " if self.about else "")
            + words
            + (f", em {self.day:%d/%m/%Y}" if self.day else "")
        )


def person_named(words: str, facts: Sequence[Fact], speaker: str) -> str:
    """The speaker has the empty name. "Minha Mãe" is "mãe", and "Bia" is the "namorada bia" of an earlier fact."""
    name = re.sub(
        r"^(?:(?:pra|para|pro) )?(?:[ao] )?(?:(?:meu|minha|my) )?", "", one_line(words, 40).lower()
    )
    if re.fullmatch(r"(?:eu|mim|me|self|myself|speaker|none|null)?(?: mesm[ao])?", name) or fold(
        name
    ) == fold(speaker):
        return ""
    known = {fact.about for fact in facts if contains(fact.about, name)}
    same = [
        other for other in known if not re.search(" d[aeo] ", other)
    ]  # "Mãe da Bia" is neither "mãe" nor "Bia".
    return same[0] if len(same) == 1 and name not in known else name


def most_relevant_first(facts: Sequence[Fact], text: str, wearer: str, today: date) -> list[int]:
    """Positions in `facts`: what always applies, then what the text speaks of, then plans, then the newest."""
    words, asked = stems(f"{text} {wearer}", shortest=3), terms_in(scan(text))
    families = {broader for term in asked for broader in term.and_broader()}
    rules = [position for position, fact in enumerate(facts) if fact.kind == "rule"]
    notes = [
        position
        for position, fact in enumerate(facts)
        if fact.kind == "note" and not (fact.day or fact.items)
    ]
    standing = {
        *rules[-8:],
        *notes[:2],
    }  # An instruction may also have been kept as a note, and early on.

    def shared_with(fact: Fact) -> set[object]:
        own = named_by(fact.value)
        terms = [*own.terms, *(term for item in fact.items for term in traits(item).terms)]
        more = (
            stems(f"{fact.about} {fact.day.day if fact.day else ''}", shortest=3)
            if fact.about or fact.day
            else ()
        )
        return {*(words & own.words.union(more)), *families.intersection(terms)}

    shared = [shared_with(fact) for fact in facts]
    commonness = Counter(word for each in shared for word in each)

    def relevance(position: int) -> tuple[float, ...]:
        fact = facts[position]
        always_applies = position in standing or (
            fact.kind in _ONE_PER_PERSON and fold(fact.about) in ("", fold(wearer))
        )
        bearing = sum(1 / commonness[word] for word in shared[position])  # A rare word says more.
        return (
            always_applies,
            bearing,
            fact.day is not None and fact.day >= today,
            fact.day is None,
            position,
        )

    return sorted(range(len(facts)), key=relevance, reverse=True)
