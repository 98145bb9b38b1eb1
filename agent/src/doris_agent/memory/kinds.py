"""The kinds of fact. A new one is an entry here, and a line in agent/reader.md."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from doris_agent.memory import spelling

Stance = Literal["like", "dislike", "is", "forget"]
# What code does about a fact. The models are told of every one.
Effect = Literal[
    "nothing",
    "filters and ranks",
    "bans a piece",
    "bans a store",
    "makes a piece theirs",
    "takes a piece away",
    "sets the ceiling",
    "sets the cut",
    "holds back try-ons",
]
_FOR = frozenset[Stance]({"is", "like"})
_AGAINST = frozenset[Stance]({"is", "dislike"})


@dataclass(frozen=True)
class Nature:
    """All that sets one kind of fact apart."""

    wording: str  # Said of the person, with {} for the value or the piece.
    stances: frozenset[Stance]  # With any other, it would be stored as its opposite.
    one_for_each: Literal["person", "piece", "value", "value and pieces"]  # Its key.
    spelled: Callable[[str], str] = spelling.as_words
    effect: Effect = "nothing"


class Kind(StrEnum):
    nature: Nature

    def __new__(cls, name: str, nature: Nature) -> Self:
        kind = str.__new__(cls, name)
        kind._value_ = name
        kind.nature = nature
        return kind

    TASTE = (
        "taste",
        Nature(
            "{}", frozenset({"like", "dislike"}), "value", spelling.as_taste, "filters and ranks"
        ),
    )
    BAN = "ban", Nature("não quer mais ver {}", _AGAINST, "piece", effect="bans a piece")
    STORE = "store", Nature("não quer nada da loja {}", _AGAINST, "value", effect="bans a store")
    BOUGHT = "bought", Nature("comprou {}", _FOR, "piece", effect="makes a piece theirs")
    OWNS = "owns", Nature("tem {}", _FOR, "value")
    GONE = "gone", Nature("não tem mais {}", _AGAINST, "piece", effect="takes a piece away")
    RULE = "rule", Nature("{}", _FOR | _AGAINST, "value", spelling.as_text)
    NOTE = "note", Nature("{}", _FOR | _AGAINST, "value and pieces", spelling.as_text)
    BUDGET = (
        "budget",
        Nature("gasta até {} por peça", _FOR, "person", spelling.as_amount, "sets the ceiling"),
    )
    SIZE = "size", Nature("veste {}", _FOR, "person", spelling.as_size)
    TROUSER_SIZE = "trouser_size", Nature("veste {} em calças", _FOR, "person", spelling.as_size)
    SHOE_SIZE = "shoe_size", Nature("calça sapato {}", _FOR, "person", spelling.as_size)
    CUT = "cut", Nature("usa corte {}", _FOR, "person", spelling.as_cut, "sets the cut")
    TRY_ON_RULE = (
        "try_on_rule",
        Nature("try-on só quando pedir", _AGAINST, "person", lambda _: "", "holds back try-ons"),
    )
