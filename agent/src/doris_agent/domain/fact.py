from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from doris_agent.domain.text import fold

FactKind = Literal["taste", "size", "trouser_size", "shoe_size", "budget", "everything"]
Stance = Literal["like", "dislike", "is", "forget"]


class Fact(BaseModel, frozen=True):
    """Something lasting that the person said about themselves."""

    kind: FactKind
    value: str = Field(description="One thing, in the person's word: amarelo, linho, boho, M, 300.")
    stance: Stance = Field(description="like or dislike for a taste; is for a size or budget; forget to remove.")
    quote: str = Field(description="The exact words of the current message that state it.")

    @property
    def subject(self) -> str:
        """Facts on one subject replace each other."""
        return f"taste:{fold(self.value)}" if self.kind == "taste" else self.kind

    def says_the_same_as(self, other: "Fact") -> bool:
        return (self.kind, self.stance, fold(self.value)) == (other.kind, other.stance, fold(other.value))

    @property
    def amount(self) -> Decimal:
        """Of a budget."""
        return Decimal(self.value)


def updated(facts: list[Fact], changes: list[Fact]) -> list[Fact]:
    """The facts after the changes, oldest first."""
    if not changes:
        return facts
    by_subject = {fact.subject: fact for fact in facts}
    for change in changes:
        if change.kind == "everything":
            by_subject.clear()
        by_subject.pop(change.subject, None)
        if change.stance != "forget":
            by_subject[change.subject] = change
    return list(by_subject.values())
