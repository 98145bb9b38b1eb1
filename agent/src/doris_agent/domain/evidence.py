from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from doris_agent.domain.item import Item


@dataclass(frozen=True)
class Evidence:
    """All that a sentence of Doris's may rest on."""

    items: Collection[Item] = ()
    discussed: Collection[Item] = ()
    figures: Collection[Decimal] = ()
    failed: Collection[str] = ()  # Of catalog, wardrobe, looks, memory and try-on.
