"""What the Agent's side may know and do of what the person sees. The turn's presenter is it."""

from contextlib import AbstractContextManager
from typing import Protocol


class Screen(Protocol):
    @property
    def text(self) -> str:
        """What they have read of this answer."""

    def step(self, name: str) -> AbstractContextManager[None]:
        """Keeps a feedback line running for as long as some work takes."""
