"""The one owner of what the person sees: text, feedback lines and cards."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from doris_agent.assistant import phrases
from doris_agent.domain.events import Event, Feedback, Text
from doris_agent.domain.item import Card, Item
from doris_agent.domain.text import fold
from doris_agent.policy.words import split_sentences
from doris_agent.proxy.client import Proxy, ProxyError

MOST_CARDS = 12


class Presenter:
    def __init__(self, proxy: Proxy, emit: Callable[[Event], None]) -> None:
        self.text = ""
        self.cards: list[Card] = []
        self._proxy, self._emit = proxy, emit
        self._one_at_a_time = asyncio.Lock()  # Parallel calls would scramble the cards.
        self._said: set[str] = set()
        self._steps = 0
        self._is_reading = self._cards_hang = False
        self._gap = ""

    @property
    def items(self) -> list[Item]:
        """In the order of their first card."""
        return list({card.item.id: card.item for card in self.cards}.values())

    def say(self, text: str, *, on_new_line: bool = False) -> None:
        """Whole sentences, none of them twice."""
        for sentence in filter(None, map(str.strip, split_sentences(text))):
            if fold(sentence) not in self._said:
                self._said.add(fold(sentence))
                self.stop_reading()
                content = ((self._gap or ("\n" if on_new_line else " ")) if self.text else "") + sentence
                self.text, self._gap = self.text + content, ""
                self._emit(Text(content))

    def end_paragraph(self) -> None:
        self._gap = "\n\n"

    def start_reading(self) -> None:
        self._is_reading = True
        self._emit(Feedback("reading", "Lendo sua mensagem…", "running"))

    def stop_reading(self) -> None:
        if self._is_reading:
            self._is_reading = False
            self.notice("reading", "Mensagem lida")

    def notice(self, line_id: str, text: str, state: Literal["done", "error"] = "done") -> None:
        self._emit(Feedback(line_id, text, state))

    @contextmanager
    def step(self, name: str, running: str, done: str, failed: str) -> Iterator[None]:
        """A feedback line that ends however its work does, cancellation included."""
        self._steps += 1
        line_id = f"{name}-{self._steps}"
        self._emit(Feedback(line_id, running, "running"))
        try:
            yield
        except BaseException:
            self.notice(line_id, failed, "error")
            raise
        self.notice(line_id, done)

    async def show(self, card: Card, *, may_be_stale: bool = False) -> bool:
        """Whether the card is on screen. A failure is owned up to, unless the caller will make the id again."""
        async with self._one_at_a_time:
            is_new = not any((c.item.id, c.tryon_id) == (card.item.id, card.tryon_id) for c in self.cards)
            if not is_new or self._cards_hang:
                return not is_new
            try:
                await self._proxy.show(card)
            except ProxyError as error:
                if may_be_stale and error.is_stale_id:
                    raise
                self._cards_hang = error.code == "timeout"
                self.notice("cards", "Não consegui exibir um card", "error")
                self.say(phrases.CARD_FAILED)
                return False
            self.cards.append(card)
            return True
