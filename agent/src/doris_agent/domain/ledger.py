"""What a conversation carries from turn to turn. Stored as JSON: new fields need defaults."""

from datetime import datetime
from decimal import Decimal

from pydantic import BaseModel

from doris_agent.domain.fact import Fact
from doris_agent.domain.item import Card, Cut, Item
from doris_agent.domain.reading import Budget, Term, Wish


class Need(BaseModel, frozen=True):
    """What the person is shopping for. Follow-ups refine it and a new need replaces it."""

    wishes: tuple[Wish, ...] = ()
    occasions: tuple[Term, ...] = ()
    avoid: tuple[Term, ...] = ()
    budget: Budget | None = None
    cut: Cut | None = None
    gift: bool = False
    seen: tuple[str, ...] = ()

    @property
    def sought(self) -> list[Wish]:
        """The wishes, less pieces that were named only as something to go with."""
        return [wish for wish in self.wishes if wish.role != "companion"]


class Ledger(BaseModel, frozen=True):
    need: Need = Need()
    items: dict[str, Item] = {}  # What tools returned lately.
    listed: tuple[str, ...] = ()  # The cards that "a segunda" counts.
    focus: str | None = None  # The item that "ela" means.
    offer: str | None = None  # The item that "sim" tries on.
    withheld: str | None = None  # The item that a limit kept back, which "mesmo assim" means.
    tryons: dict[str, str] = {}  # Item id to try-on id.
    figures: tuple[Decimal, ...] = ()
    last_facts: tuple[Fact, ...] = ()  # What "esquece isso" forgets.


class PastTurn(BaseModel, frozen=True):
    id: int
    at: datetime
    message: str
    answer: str
    cards: tuple[Card, ...]

    @property
    def pieces(self) -> list[Card]:
        """One card for each item: its try-on, if it had one."""
        return list({card.item.id: card for card in self.cards}.values())
