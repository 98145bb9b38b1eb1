"""The few pieces of a large wardrobe that matter to a message."""

from collections.abc import Sequence

from doris_agent.catalog.item import Item
from doris_agent.text import stems


def shortlist(wardrobe: Sequence[Item], about: str, most: int) -> list[Item]:
    """The pieces that the message names come first. A wardrobe that fits keeps its order."""
    if len(wardrobe) <= most:
        return list(wardrobe)
    named = stems(about)
    return sorted(wardrobe, key=lambda piece: -len(named & stems(piece.name)))[:most]
