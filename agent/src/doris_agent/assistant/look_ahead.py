"""The obvious first reads, made in parallel before the first model call."""

import asyncio
from collections.abc import Sequence

from doris_agent.assistant.deps import Deps
from doris_agent.assistant.findings import NOTHING_RECALLED
from doris_agent.assistant.lookups import LookupFailed
from doris_agent.assistant.notebook import Notebook
from doris_agent.language.dress_codes import BASICS, search_words
from doris_agent.language.wording import query
from doris_agent.policy.ranking import liked
from doris_agent.routing.router import Source

_MOST_SEARCHES = 3


async def look_ahead(deps: Deps, sources: Sequence[Source]) -> None:
    """Waits only briefly: a slow read goes on, and a tool can still collect it."""
    reads = [deps.errands.start(_read, deps, source) for source in sources]
    if reads:
        await asyncio.wait(reads, timeout=deps.proxy.timeouts.look_ahead)
    deps.fitting.prepare()


async def _read(deps: Deps, source: Source) -> None:
    lookups, findings = deps.lookups, deps.findings
    try:
        match source:
            case "catalog" if queries := first_queries(deps.notebook):
                findings[source] = await lookups.search(queries)
            case "wardrobe":
                findings[source] = await lookups.wardrobe()
            case "looks":
                findings[source], deps.look = await lookups.looks()
            case "recall":
                findings[source] = await lookups.recall(deps.notebook.message.text) or NOTHING_RECALLED
    except LookupFailed as failure:
        findings[source] = str(failure)


def first_queries(notebook: Notebook) -> list[str]:
    """In the shop's words: its search knows no negation, price or sentence."""
    need = notebook.need
    occasions = [search_words(term.name) for term in need.occasions[:2]]
    # The shop's tags know styles; its names do not.
    styles = notebook.reading.styles or [term for term in liked(notebook.facts, need) if term.kind == "style"][-2:]
    hints = [*(words[0] for words in occasions), *(term.name for term in styles)]
    wishes = [wish for wish in need.sought if not wish.owned]
    if any(wish.piece for wish in wishes):
        queries = [[query(wish), *hints] for wish in wishes]
    else:
        traits = [*map(query, wishes), *(term.name for term in styles)]
        queries = [[*words[: 2 if traits else None], *traits] for words in occasions] or [traits]
        queries += [[BASICS, *hints]] if occasions or len(wishes) < len(need.wishes) else []
    return list(dict.fromkeys(" ".join(words) for words in queries if words))[:_MOST_SEARCHES]
