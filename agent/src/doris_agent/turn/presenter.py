"""The one owner of what the person sees: text, feedback lines and cards."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Literal

from doris_agent.catalog.item import Card, Item
from doris_agent.events import Event, Feedback, Text
from doris_agent.proxy.client import Artifact, Proxy, ProxyError
from doris_agent.text import fold, sentences
from doris_agent.turn import phrases

_ARTIFACTS: dict[str, Artifact] = {
    "product": "PRODUCT",
    "bought": "GARMENT",  # So it has no price, and no link to buy it.
    "owned": "GARMENT",
    "look": "TRYON_CARD",
}
_LINK_THEN_PUNCTUATION = re.compile(r"(https?://\S+?)([.,;:!?)…]+)(?=\s|$)")
_ENDS_IN_A_LINK = re.compile(r"https?://\S+$")
_READING = "reading"


class Presenter:
    def __init__(self, proxy: Proxy, emit: Callable[[Event], None]) -> None:
        self.text = ""
        self.cards: list[Card] = []
        self.first_word_seconds: float | None = None
        self._proxy = proxy
        self._emit = emit
        self._said: Counter[str] = Counter()
        self._afterwords: list[str] = []
        self._is_reading = False
        self._running: dict[str, phrases.Step] = {}  # By the id of its feedback line.
        self._step_numbers = count(1)
        self._receipt_numbers = count(1)

    # Text

    def say(self, *texts: str) -> None:
        """Says whole sentences, less those that an earlier call has said."""
        in_this_call: Counter[str] = Counter()
        for written in (sentence for text in texts for sentence in sentences(text)):
            sentence = _with_links_set_apart(written.strip())
            key = fold(sentence)
            in_this_call[key] += 1
            if sentence and in_this_call[key] > self._said[key]:
                self._said[key] += 1
                self._write(sentence, line_breaks=written.count("\n"))

    def say_apart(self, text: str) -> None:
        self.say(f"\n\n{text}")

    def say_at_the_end(self, text: str) -> None:
        """Keeps something that code has to tell until the stylist has spoken."""
        self._afterwords.append(text)

    def say_the_afterwords(self) -> None:
        for text in self._afterwords:
            self.say_apart(text)

    def _write(self, sentence: str, line_breaks: int) -> None:
        if not self.text:
            self.first_word_seconds = self._proxy.clock.elapsed
            self._end_reading()
        elif line_breaks:
            sentence = "\n" * line_breaks + sentence
        elif _ENDS_IN_A_LINK.search(self.text):
            sentence = f"\n{sentence}"
        else:
            sentence = f" {sentence}"
        self.text += sentence
        self._emit(Text(sentence))

    # Feedback lines

    def notice(self, line_id: str, text: str, state: Literal["done", "error"] = "done") -> None:
        self._emit(Feedback(line_id, text, state))

    def give_receipts(self, lines: Sequence[str]) -> None:
        for line in lines:
            self.notice(f"receipt-{next(self._receipt_numbers)}", line)

    def start_reading(self) -> None:
        self._is_reading = True
        self._emit(Feedback(_READING, "Lendo sua mensagem…", "running"))

    def _end_reading(self) -> None:
        if self._is_reading:
            self._is_reading = False
            self.notice(_READING, "Mensagem lida")

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """Runs a feedback line for some work. If that is cancelled, `end_feedback` ends it."""
        step = phrases.STEPS[name]
        line_id = f"{name}-{next(self._step_numbers)}"
        self._running[line_id] = step
        self._emit(Feedback(line_id, step.running, "running"))
        slow_after = self._proxy.clock.patience * (1.5 if name == "tryon" else 0.7)
        reminder = asyncio.get_running_loop().call_later(
            slow_after, self._emit, Feedback(line_id, step.slow, "running")
        )
        try:
            yield
        except Exception:
            self._end(line_id, step.failed, "error")
            raise
        else:
            self._end(line_id, step.done, "done")
        finally:
            reminder.cancel()

    def end_feedback(self, *, has_failed: bool) -> None:
        """Ends every running line. A read that the answer did not need is no failure."""
        self._end_reading()
        for line_id, step in list(self._running.items()):
            if has_failed:
                self._end(line_id, step.failed, "error")
            else:
                self._end(line_id, "Não precisei esperar por isso", "done")

    def _end(self, line_id: str, text: str, state: Literal["done", "error"]) -> None:
        if self._running.pop(line_id, None):
            self.notice(line_id, text, state)

    # Cards

    @property
    def items(self) -> list[Item]:
        """The items shown, in the order of their first card."""
        return list({card.item.id: card.item for card in self.cards}.values())

    async def show(self, card: Card, garment_id: str = "") -> None:
        """Raises `ProxyError`. Never call it twice at once: the app would scramble the cards."""
        if card not in self.cards:
            kind = "TRYON_CARD" if card.tryon_id else _ARTIFACTS[card.item.kind]
            await self._proxy.show(kind, card.tryon_id or garment_id or card.item.id)
            self.cards.append(card)

    @contextmanager
    def owning_up_to_a_missing_card(self) -> Iterator[None]:
        try:
            yield
        except ProxyError:
            self.notice("cards", "Não consegui exibir um card", "error")
            self.say_apart(phrases.CARD_FAILED)


def _with_links_set_apart(sentence: str) -> str:
    """The app makes a link of all up to the next space, punctuation included."""

    def set_apart(match: re.Match[str]) -> str:
        link, punctuation = match.groups()
        return f"{link} {punctuation.rstrip('.')}".rstrip()

    return _LINK_THEN_PUNCTUATION.sub(set_apart, sentence)
