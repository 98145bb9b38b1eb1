"""Feedback lines for what a brief changed. Code writes them, so they say what really happened."""

from collections.abc import Iterator

from doris_agent.catalog.money import Budget
from doris_agent.memory.changes import Revision
from doris_agent.memory.conversation import Conversation
from doris_agent.text import joined


def for_memory(revision: Revision) -> Iterator[str]:
    yield from (f"Esqueci: {fact.in_words()}" for fact in revision.forgotten)
    yield from (f"Anotei: {fact.in_words()}" for fact in revision.added)


def for_limits(before: Conversation, after: Conversation, budget: Budget) -> Iterator[str]:
    """So that the person can correct a limit that they did not mean."""
    if after.budget != before.budget:
        yield str(budget)[0].upper() + str(budget)[1:]
    if avoided := [words for words in after.avoid if words not in before.avoid]:
        yield f"Sem {joined(avoided)}"
    if after.wearer != before.wearer:
        yield f"Comprando para: {after.wearer or 'você'}"
    if after.try_on_only_when_asked and not before.try_on_only_when_asked:
        yield "Try-on só quando você pedir"
