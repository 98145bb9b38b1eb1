"""An earlier conversation in one line: its day, each message with its cards, and how it ended.

Code builds it from what is stored, so nothing false creeps in and there is no copy to erase.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from doris_agent.catalog.item import Card, Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.wording import label
from doris_agent.memory.past import PastConversation, PastTurn
from doris_agent.text import excerpt, one_line

# The reader gets labels from our vocabulary, and so none of the shop's text.
Audience = Literal["reader", "stylist"]
RECENT_CHARACTERS = 1350  # With its fence, and what `used_lately` takes from it, under 1,500.
_AT_LEAST = 300  # For each of the older ones.
_RECALLED_CHARACTERS = 1000
_MOST_CARDS = 6


def recent(conversations: Sequence[PastConversation], audience: Audience) -> list[str]:
    """Numbered from 1. The newest takes the room that it needs, and leaves the others some."""
    lines = []
    room = RECENT_CHARACTERS
    for number, conversation in enumerate(conversations, 1):
        kept_for_the_rest = _AT_LEAST * (len(conversations) - number)
        line = _Recap(conversation, audience).within(room - kept_for_the_rest)
        lines.append(f"{number}. {line}")
        room -= len(line)
    return lines


def recalled(conversations: Sequence[PastConversation], query: str) -> list[str]:
    return [_Recap(each, "stylist", query).within(_RECALLED_CHARACTERS) for each in conversations]


@dataclass(frozen=True)
class _Recap:
    conversation: PastConversation
    audience: Audience
    query: str = ""

    def within(self, room: int) -> str:
        """The fullest form that fits. The middle gives way first, and the ending last."""
        for turns, characters in self._ever_shorter():
            line = self._line(turns, characters)
            if len(line) <= room:
                return line
        return line[: room - 2].rpartition(" ")[0] + " …"

    def _ever_shorter(self) -> Iterator[tuple[list[PastTurn], int]]:
        """Yields the turns to tell, and how many characters each message may have."""
        turns = list(self.conversation.turns)
        yield turns, 400
        yield turns, 160
        with_cards = [turn for turn in turns if turn.cards]
        needed = {turns[0].id, turns[-1].id, *(turn.id for turn in with_cards[-1:])}
        needed |= self.conversation.matched
        for turn in self.conversation.turns:
            if turn.id not in needed:
                turns = [other for other in turns if other is not turn]
                yield turns, 160
        yield turns, 70

    def _line(self, turns: Sequence[PastTurn], characters: int) -> str:
        named: set[str] = set()
        parts = []
        for turn in self.conversation.turns:
            if turn in turns:
                parts.append(self._turn(turn, characters, named))
            elif parts[-1] != "…":
                parts.append("…")
        if ending := "; ".join(self._ending(named)):
            parts.append(f"ended with: {ending}")
        return f"{self.conversation.day}: {' | '.join(parts)}"

    def _turn(self, turn: PastTurn, characters: int, named: set[str]) -> str:
        words = f"“{self._cut(turn.message, characters) or '(foto)'}”"
        if cards := [self._card(card, named) for card in turn.pieces[:_MOST_CARDS]]:
            words += f" → {', '.join(cards)}"
        is_telling = turn is self.conversation.turns[-1] or turn.id in self.conversation.matched
        if self.audience == "stylist" and is_telling and turn.answer:
            words += f" Doris: “{self._cut(turn.answer, characters)}”"
        return words

    def _card(self, card: Card, named: set[str]) -> str:
        piece = self._piece(card.item, named)
        return f"{piece} (tried on)" if card.tryon_id else piece

    def _piece(self, item: Item, named: set[str]) -> str:
        """The stylist gets a piece's name and price once, and after that only its id."""
        if self.audience == "reader":
            return label(item)
        if item.id in named:
            return f"[{item.id}]"
        named.add(item.id)
        price = f" {brl(item.price)}" if item.price else ""
        return f"[{item.id}] {item.name[:50]}{price}"

    def _ending(self, named: set[str]) -> Iterator[str]:
        state = self.conversation.state
        if state.wearer:
            yield f"for {state.wearer}"
        if state.budget:
            yield str(state.budget)
        if state.avoid:
            yield f"avoid {', '.join(state.avoid)}"
        items = self.conversation.items
        priced = [item.id for item in state.mentioned]
        groups = {"outfit": state.outfit, "turned down": state.turned_down, "priced": priced}
        for name, ids in groups.items():
            pieces = [self._piece(items[key], named) for key in ids[-_MOST_CARDS:] if key in items]
            if pieces:
                yield f"{name} {', '.join(pieces)}"
        yield from state.notes

    def _cut(self, text: str, characters: int) -> str:
        return one_line(excerpt(text, characters, self.query), 2 * characters)
