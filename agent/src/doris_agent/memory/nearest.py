"""Ranks past turns against a query: by their words, and by meaning too when there is a key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import mul

from doris_agent.memory.past import PastTurn
from doris_agent.text import stems

Vector = Sequence[float]
_WEIGHT_OF_A_WORD = 0.1  # Beside a cosine.


@dataclass(frozen=True)
class Meanings:
    """The unit vectors of a query and of some turns. Both are empty when there is no key."""

    query: Vector = ()
    turns: Mapping[int, Vector] = field(default_factory=dict)  # By the turn's id.

    def closeness(self, turn_id: int) -> float:
        return float(sum(map(mul, self.query, self.turns.get(turn_id, ()))))


def nearest(
    query: str, turns: Sequence[PastTurn], meanings: Meanings, *, is_dated: bool
) -> list[PastTurn]:
    """Best first, and the newer of two equals. Among turns picked by date, any is an answer."""
    words = stems(query)
    scores = {turn.id: _score(turn, words, meanings) for turn in turns}
    matching = [turn for turn in turns if is_dated or scores[turn.id] > 0]
    return sorted(
        matching, key=lambda turn: (scores[turn.id], bool(turn.cards), turn.id), reverse=True
    )


def gist(turn: PastTurn) -> str:
    """The text to embed. Cards say more than the answer around them, which varies little."""
    parts = [turn.message[:600]]
    for card in turn.pieces:
        verb = "Provei" if card.tryon_id else "Vi"
        parts.append(f"{verb} {card.item.name}. {card.item.description[:80]}")
    if not turn.cards:
        parts.append(turn.answer[:200])
    return " ".join(parts)


def _score(turn: PastTurn, words: frozenset[str], meanings: Meanings) -> float:
    names = [card.item.name for card in turn.cards]
    shared = words & stems(" ".join([turn.message, *names]))
    only_in_the_answer = (words - shared) & stems(turn.answer)
    by_words = len(shared) + len(only_in_the_answer) / 2
    return _WEIGHT_OF_A_WORD * by_words + meanings.closeness(turn.id)
