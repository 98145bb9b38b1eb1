"""The part of the turn's `Presenter` that this package uses, since it may not import `turn/`."""

from contextlib import AbstractContextManager
from typing import Protocol


class Screen(Protocol):
    @property
    def text(self) -> str:
        """What they have read of this answer."""

    def step(self, name: str, subject: str = "") -> AbstractContextManager[None]:
        """Keeps a feedback line running while some work does. Steps of one name share it."""
