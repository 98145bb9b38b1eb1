"""The one owner of what the person sees: text, feedback lines and cards."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from doris_agent.catalog.item import Card, Item
from doris_agent.events import Event, Feedback, Text
from doris_agent.proxy.client import Artifact, Proxy, ProxyError
from doris_agent.text import fold, sentences
from doris_agent.turn import phrases

_ARTIFACTS: dict[str, Artifact] = {
    "product": "PRODUCT",
    "bought": "GARMENT",
    "owned": "GARMENT",
    "look": "TRYON_CARD",
}
_LINK_THEN_PUNCTUATION = re.compile(r"(https?://\S+?)([.,;:!?)…]+)(?=\s|$)")


class Presenter:
    def __init__(self, proxy: Proxy, emit: Callable[[Event], None]) -> None:
        self.text = ""
        self.cards: list[Card] = []
        self.first_word_seconds: float | None = None
        self._proxy, self._emit = proxy, emit
        self._said: Counter[str] = Counter()
        self._running: dict[
            str, tuple[str, str]
        ] = {}  # Each line's words for an end, without and with failure.
        self._steps = 0

    @property
    def items(self) -> list[Item]:
        """In the order of their first card."""
        return list({card.item.id: card.item for card in self.cards}.values())

    def say(self, *texts: str) -> None:
        """Whole sentences, with the line breaks as written, less those that an earlier call has said."""
        counts: Counter[str] = Counter()
        for written in (sentence for text in texts for sentence in sentences(text)):
            # The app makes a link of all up to the next space.
            sentence = _LINK_THEN_PUNCTUATION.sub(
                lambda m: f"{m[1]} {m[2].rstrip('.')}".rstrip(), written.strip()
            )
            counts[key := fold(sentence)] += 1
            if sentence and counts[key] > self._said[key]:
                self._said[key] += 1
                self._write(sentence, gap="\n" * written.count("\n"))

    def say_apart(self, text: str) -> None:
        self.say(f"\n\n{text}")

    def _write(self, sentence: str, gap: str) -> None:
        if not self.text:
            self.first_word_seconds = self._proxy.clock.elapsed
            self._end("reading")
        else:
            sentence = (gap or ("\n" if re.search(r"https?://\S+$", self.text) else " ")) + sentence
        self.text += sentence
        self._emit(Text(sentence))

    def notice(self, line_id: str, text: str, state: Literal["done", "error"] = "done") -> None:
        self._emit(Feedback(line_id, text, state))

    def start_reading(self) -> None:
        self._running["reading"] = ("Mensagem lida", "Mensagem lida")
        self._emit(Feedback("reading", "Lendo sua mensagem…", "running"))

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """A feedback line for some work. If the work is cancelled, `end_feedback` ends the line."""
        running, slow, done, failed = phrases.STEPS[name]
        self._steps += 1
        line_id, patience = (
            f"{name}-{self._steps}",
            self._proxy.clock.patience * (1.5 if name == "tryon" else 0.7),
        )
        self._running[line_id] = (done, failed)
        self._emit(Feedback(line_id, running, "running"))
        reminder = asyncio.get_running_loop().call_later(
            patience, self._emit, Feedback(line_id, slow, "running")
        )
        try:
            yield
        except Exception:
            self._end(line_id, has_failed=True)
            raise
        else:
            self._end(line_id)
        finally:
            reminder.cancel()

    def end_feedback(self, *, has_failed: bool) -> None:
        """A read that the answer did not need is no failure."""
        self._end("reading")
        for line_id in list(self._running):
            self._running[line_id] = ("Não precisei esperar por isso", self._running[line_id][1])
            self._end(line_id, has_failed=has_failed)

    def _end(self, line_id: str, *, has_failed: bool = False) -> None:
        if words := self._running.pop(line_id, None):
            self.notice(line_id, words[has_failed], "error" if has_failed else "done")

    async def show(self, card: Card, garment_id: str = "") -> None:
        """Never call it twice at once: the app would scramble the cards. Raises `ProxyError`."""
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
