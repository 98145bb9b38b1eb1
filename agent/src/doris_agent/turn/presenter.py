"""The one owner of what the person sees: text, feedback lines and cards."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Literal

from doris_agent.catalog.item import Card, Item
from doris_agent.events import Event, Text
from doris_agent.proxy.client import Artifact, Proxy, ProxyError
from doris_agent.text import fold, sentences
from doris_agent.turn import phrases
from doris_agent.turn.feedback_lines import FeedbackLines

_ARTIFACTS: dict[str, Artifact] = {
    "product": "PRODUCT",
    "bought": "GARMENT",  # So it has no price, and no link to buy it.
    "owned": "GARMENT",
    "look": "TRYON_CARD",
}
_LINK_THEN_PUNCTUATION = re.compile(r"(https?://\S+?)([.,;:!?)…]+)(?=\s|$)")
_ENDS_IN_A_LINK = re.compile(r"https?://\S+$")


class Presenter:
    def __init__(self, proxy: Proxy, emit: Callable[[Event], None]) -> None:
        self.text = ""
        self.cards: list[Card] = []
        self.first_word_seconds: float | None = None
        self._proxy = proxy
        self._emit = emit
        self._said: Counter[str] = Counter()
        self._afterwords: list[str] = []
        self._lines = FeedbackLines(emit)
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
        elif line_breaks:
            sentence = "\n" * line_breaks + sentence
        elif _ENDS_IN_A_LINK.search(self.text):
            sentence = f"\n{sentence}"
        else:
            sentence = f" {sentence}"
        self.text += sentence
        self._emit(Text(sentence))

    # Feedback lines

    def notice(self, key: str, text: str, state: Literal["done", "error"] = "done") -> None:
        self._lines.tell(key, text, state)

    def give_receipts(self, lines: Sequence[str]) -> None:
        for line in lines:
            self.notice(f"receipt-{next(self._receipt_numbers)}", line)

    def give_total(self, plan_id: str, line: str) -> None:
        """A plan has one such line, so that a turn never leaves two totals that differ."""
        self.notice(f"receipt-{plan_id[:8]}", line)

    def start_reading(self) -> None:
        self._lines.open()

    @contextmanager
    def step(self, name: str, subject: str = "") -> Iterator[None]:
        """Runs the one line for this kind of work. If it is cancelled, `end_feedback` ends that."""
        self._lines.begin(name, phrases.STEPS[name], subject, self._proxy.clock.patience * 0.7)
        try:
            yield
        except Exception:
            self._lines.finish(name, subject, "error")
            raise
        self._lines.finish(name, subject, "done")

    def keep_running(self, key: str, step: phrases.Step, subject: str, slow_after: float) -> None:
        """Starts a line, or moves it on to its next step. A `notice` with its key ends it."""
        self._lines.begin(key, step, subject, slow_after)

    def end_feedback(self, *, has_failed: bool) -> None:
        self._lines.close(has_failed=has_failed)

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
