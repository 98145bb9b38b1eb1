"""A listing's description, as a prompt gets it."""

from doris_agent.catalog.item import Item
from doris_agent.text import excerpt


def summary(item: Item, characters: int) -> str:
    """The description for a prompt, in about so many characters."""
    return excerpt(item.description, characters)
