"""The stylist's tools: typed reads, which apply the brief. Their docstrings are what the model reads."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import date

from pydantic_ai import FunctionToolset, RunContext, ToolFailed, ToolReturn

from doris_agent.agent import reads, views
from doris_agent.agent.deps import Deps
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.traits import named_by
from doris_agent.proxy.client import ProxyError
from doris_agent.text import one_line

toolset = FunctionToolset[Deps](strict=False)


@toolset.tool
async def search_catalog(ctx: RunContext[Deps], query: str) -> views.Catalog:
    """Search the shop by two to four Portuguese shop words (piece, colour, fabric, occasion). No negation or price."""
    if not (query := one_line(query, 100)):
        raise ToolFailed("Give a few words to search for.")
    if not (
        found := ctx.deps.turn.found
    ).has_searched_by_tool:  # A guess that failed does not close the shop.
        found.has_searched_by_tool, found.failed = True, found.failed - {"catalog"}
    async with _under_the_brief(ctx):
        await reads.search(ctx.deps, query)
    sought = named_by(query)
    occasions = tuple(term.name for term in sought.terms if term.kind == "occasion")
    return views.catalog(ctx.deps.turn, [query], Preference((sought,), occasions))


@toolset.tool
async def get_wardrobe(ctx: RunContext[Deps]) -> views.Wardrobe:
    """The pieces that this person owns."""
    async with _under_the_brief(ctx):
        await reads.wardrobe(ctx.deps)
    return views.wardrobe(ctx.deps.turn)


@toolset.tool
async def get_looks(ctx: RunContext[Deps], ids: tuple[str, ...] = ()) -> ToolReturn:
    """Their looks and try-ons, with the pictures of `ids` (looks, or pieces tried on), or else of the latest."""
    async with _under_the_brief(ctx):
        await reads.looks(ctx.deps, ids)
    looks, pictures = await views.looks(ctx.deps.turn)
    return ToolReturn(looks, content=pictures or None)


@toolset.tool
async def get_avatar(ctx: RunContext[Deps]) -> ToolReturn:
    """The picture of their avatar. Try-ons do not need it."""
    try:
        pictures = await views.visible(
            ctx.deps.turn, await ctx.deps.turn.tasks.once(ctx.deps.proxy.avatar_picture)
        )
    except ProxyError:
        raise ToolFailed(str(reads.ReadFailed("avatar"))) from None
    return ToolReturn(
        "Attached." if pictures else "You have no picture of it.", content=pictures or None
    )


@toolset.tool
async def recall(
    ctx: RunContext[Deps], query: str = "", since: date | None = None, until: date | None = None
) -> list[views.Recalled] | str:
    """Search their earlier turns with you, by subject, by the days on which you talked, or both."""
    async with _under_the_brief(ctx):
        turns = await reads.recall(ctx.deps, query := one_line(query, 300), since, until)
    return views.recalled(turns, query) or "Nothing matches. Other words, or days alone, may."


@toolset.tool
async def check_saved(ctx: RunContext[Deps], ids: list[str]) -> list[views.Entry] | str:
    """Today's price of products from `memory` or `recall`, or that they have left the shop."""
    async with _under_the_brief(ctx):
        await reads.check_saved(ctx.deps, ids)
    return views.checked(ctx.deps.turn) or "None is a saved product."


@asynccontextmanager
async def _under_the_brief(ctx: RunContext[Deps]) -> AsyncIterator[None]:
    """The read starts at once, and what the model gets of it waits for the limits."""
    try:
        yield
    except reads.ReadFailed as failure:
        raise ToolFailed(str(failure)) from None
    await ctx.deps.turn.briefed.wait()
