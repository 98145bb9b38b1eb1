"""Which pictures the model at work may be sent. A host that rejects some is asked without them."""

from dataclasses import dataclass, field
from typing import Literal

# A "listing" is a shop's picture, which is only nice to have. A "person" is their photo or look.
PictureKind = Literal["listing", "person"]


@dataclass
class Sight:
    _allowed: set[PictureKind] = field(default_factory=lambda: {"listing", "person"})
    _sent: set[PictureKind] = field(default_factory=set)

    def allows(self, kind: PictureKind) -> bool:
        return kind in self._allowed

    def record(self, kind: PictureKind) -> None:
        """Notes that a picture of this kind went into a request."""
        self._sent.add(kind)

    @property
    def has_sent_pictures(self) -> bool:
        return bool(self._sent)

    def narrowed(self) -> "Sight":
        """The sight for the next request: without the listings if any were sent, else blind."""
        if "listing" in self._sent:
            return Sight({"person"})
        return Sight(set())
