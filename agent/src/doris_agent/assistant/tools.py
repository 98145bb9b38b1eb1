"""The Agent's tools. Their docstrings are what the model reads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from pydantic_ai import RunContext, ToolFailed, ToolReturn

from doris_agent.assistant.deps import Deps
from doris_agent.assistant.findings import NOTHING_RECALLED, Fitted, Found, Recalled, Wardrobe
from doris_agent.assistant.lookups import LookupFailed
from doris_agent.assistant.reply import say_pitch
from doris_agent.domain.text import one_line
from doris_agent.language.tokens import scan, terms_in
from doris_agent.proxy.client import ProxyError


async def search_catalog(
    ctx: RunContext[Deps],
    query: str,
    max_price: float | None = None,
    avoid: str = "",
    waiver: str = "",
) -> Found:
    """Search the shop by shared words. Budget, dislikes and cut are already applied: `left_out` may not be shown.

    Args:
        query: Two to four Portuguese shop words (piece, colour, fabric, occasion). No negation, no price.
        max_price: A ceiling in reais that `limits` lacks. It then binds all that you show this turn.
        avoid: Colours, fabrics or pieces to exclude that `limits` lacks.
        waiver: To lift a limit, the exact words of the current message that do so: "mesmo assim", "é pra minha mãe".
    """
    notebook, ceiling = ctx.deps.notebook, round(Decimal(max_price), 2) if max_price and 0 < max_price < 1e9 else None
    notebook.waive(waiver)
    if ceiling:
        notebook.tighten(ceiling)
    if not (query := one_line(query, 100)):
        raise ToolFailed("Give a few words to search for.")
    with _outage_told():
        found = await ctx.deps.lookups.search([query], ceiling, frozenset(terms_in(scan(avoid[:200]))))
    ctx.deps.findings["latest_search"] = found
    return found


async def try_on(ctx: RunContext[Deps], item_id: str, pitch: str, waiver: str = "") -> ToolReturn:
    """Dress the person's avatar in one product or owned piece. Shows its card and the result by itself.

    Args:
        item_id: From any lookup or earlier card.
        pitch: One or two sentences that the person reads while waiting: the piece, its price and why it suits.
        waiver: As in search_catalog.
    """
    deps = ctx.deps
    deps.notebook.waive(waiver)
    is_new = item_id not in deps.fitting.outcomes
    if refused := deps.notebook.refusal_of_id(item_id) or deps.fitting.reserve(deps.notebook.items[item_id]):
        raise ToolFailed(f"Refused ({refused}). Nothing was said or shown. If they may want it anyway, ask.")
    item = deps.notebook.items[item_id]
    if is_new:
        say_pitch(deps, pitch, item)
    outcome = await deps.fitting.try_on(item)
    deps.presenter.end_paragraph()
    pictures = await deps.visible(deps.fitting.pictures.get(item_id, ""))
    outcome += "" if pictures else " You have no picture of it."
    return ToolReturn(Fitted(outcome=outcome, person_has_read=deps.presenter.text), content=pictures or None)


async def get_wardrobe(ctx: RunContext[Deps]) -> Wardrobe:
    """The pieces that this person owns."""
    with _outage_told():
        wardrobe = ctx.deps.findings["wardrobe"] = await ctx.deps.lookups.wardrobe()
    return wardrobe


async def get_looks(ctx: RunContext[Deps], look_id: str = "") -> ToolReturn:
    """This person's saved looks, with the picture of one: `look_id`, or else the newest."""
    with _outage_told():
        looks, look = await ctx.deps.lookups.looks(look_id)
    ctx.deps.findings["looks"], ctx.deps.look = looks, look
    pictures = await ctx.deps.visible(look.picture) if look else []
    pictured = look.id if look and pictures else ""
    return ToolReturn(looks.model_copy(update={"pictured": pictured}), content=pictures or None)


async def get_avatar(ctx: RunContext[Deps]) -> ToolReturn:
    """The picture of this person's avatar. Try-ons do not need it."""
    try:
        pictures = await ctx.deps.visible(await ctx.deps.errands.result(ctx.deps.proxy.avatar_picture))
    except ProxyError:
        raise ToolFailed(str(LookupFailed("avatar"))) from None
    return ToolReturn("Attached." if pictures else "You have no picture of it.", content=pictures or None)


async def recall(ctx: RunContext[Deps], query: str) -> list[Recalled] | str:
    """Search this person's earlier conversations with you. The nearest come back, even if none is a match."""
    with _outage_told():
        turns = ctx.deps.findings["recall"] = await ctx.deps.lookups.recall(one_line(query, 300))
    return turns or NOTHING_RECALLED


@contextmanager
def _outage_told() -> Iterator[None]:
    try:
        yield
    except LookupFailed as failure:
        raise ToolFailed(str(failure)) from None


TOOLS: list[Callable[..., Any]] = [search_catalog, try_on, get_wardrobe, get_looks, get_avatar, recall]
