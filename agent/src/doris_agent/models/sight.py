"""Which pictures the model at work may be sent. A host that fails on some is asked without them."""

from dataclasses import dataclass, field
from enum import IntEnum


class PictureKind(IntEnum):
    """In the order that they are given up. The host has to fetch all but the last."""

    LISTING = 0
    LINKED_LOOK = 1
    LINKED_PHOTO = 2
    EMBEDDED = 3


@dataclass
class Sight:
    _given_up: int = 0  # How many kinds, from the first.
    _sent: set[PictureKind] = field(default_factory=set)

    def allows(self, kind: PictureKind) -> bool:
        return kind >= self._given_up

    def record(self, kind: PictureKind) -> None:
        """Notes that a picture of this kind went into a request."""
        self._sent.add(kind)

    @property
    def has_sent_pictures(self) -> bool:
        return bool(self._sent)

    @property
    def has_sent_links(self) -> bool:
        return any(kind != PictureKind.EMBEDDED for kind in self._sent)

    def fresh(self) -> "Sight":
        """The same sight for another run, which has sent nothing yet."""
        return Sight(self._given_up)

    def narrowed(self) -> "Sight":
        """Gives up the least needed kind of those that were sent."""
        return Sight(min(self._sent) + 1)

    def without_links(self) -> "Sight":
        """Gives up the shop's links at once. The person's own goes only if it was the only one."""
        return Sight(max(min(self._sent), PictureKind.LINKED_LOOK) + 1)
