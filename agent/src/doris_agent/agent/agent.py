"""The one Agent: its deps, its outputs and its typed tools. runs.py says how it is run.

Identity travels in the deps, never in a tool's arguments. Docstrings here are what a model reads.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from pydantic import ValidationError
from pydantic_ai import (
    Agent,
    FunctionToolset,
    ModelResponse,
    ModelRetry,
    RunContext,
    TextOutput,
    ToolDefinition,
    ToolFailed,
    ToolOutput,
    ToolReturn,
    ToolsetTool,
    UnexpectedModelBehavior,
)
from pydantic_ai.capabilities import PrepareOutputTools

from doris_agent.agent.allowance import CallAllowance
from doris_agent.agent.circling import must_reply_now
from doris_agent.agent.context import plan_lines, views
from doris_agent.agent.lookups import LookupFailed, Lookups
from doris_agent.agent.pictures import Gallery, picture
from doris_agent.agent.send_back import SendBack
from doris_agent.agent.tasks import Awaited
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.searching import Search
from doris_agent.catalog.traits import named_by
from doris_agent.lenient import Lenient
from doris_agent.memory.past import Recap
from doris_agent.models.sight import Sight
from doris_agent.policy import prose
from doris_agent.policy.brief import Brief
from doris_agent.policy.decision import Decision
from doris_agent.policy.looks import looks_to_list, looks_to_picture
from doris_agent.policy.rack import Rack
from doris_agent.policy.reply import Reply
from doris_agent.policy.shopping_list import at_todays_prices
from doris_agent.policy.situation import Picture, Situation
from doris_agent.proxy.client import Proxy, ProxyError
from doris_agent.store.memory import MemoryRepository
from doris_agent.text import one_line


@dataclass(frozen=True, eq=False)
class Deps:
    proxy: Proxy
    conversation_id: str
    memory: MemoryRepository
    situation: Situation  # As it was before the message.
    decision: Awaited[Decision]  # The turn gives it once the brief is in.
    lookups: Lookups
    send_back: SendBack
    allowance: CallAllowance = field(default_factory=CallAllowance)

    # Each run sets these for itself.
    ends_with: Literal["brief", "reply", "forget"] = "reply"
    gallery: Gallery = field(default_factory=lambda: Gallery(Sight()))

    async def rack(self) -> Rack:
        """Waits for the brief, and returns what has been found, under its limits."""
        decision = await self.decision.wait()
        return Rack(decision.after, self.lookups.found)


class Forget(Lenient):
    entries: list[int]


# The outputs


def checked_brief(ctx: RunContext[Deps], brief: Brief) -> Brief:
    """Your reading of the message."""
    if brief.lacks_its_amount and not ctx.retry:
        raise ModelRetry("Give that budget's `amount`, above 0, or else `same`.")
    return brief


async def reviewed_reply(ctx: RunContext[Deps], reply: Reply) -> Reply:
    """Answer the person and end the turn. Call it alone."""
    deps = ctx.deps
    calls = _last_response(ctx).tool_calls
    replies = [call.tool_call_id for call in calls if call.tool_name == "reply"]
    if ctx.tool_call_id in replies[1:] and deps.send_back.has_begun_to_speak:
        raise ModelRetry("They have read part of your first `reply`, so this one does not count.")
    rack = await deps.rack()
    with suppress(LookupFailed):
        await deps.lookups.check(rack.to_check(reply.ids))
    came_alone = len(replies) == len(calls)
    decision = await deps.decision.wait()
    complaint = deps.send_back.complaint(reply, decision, deps.lookups.found, came_alone=came_alone)
    if complaint:
        raise ModelRetry(complaint)
    return reply


async def output_in_prose(ctx: RunContext[Deps], text: str) -> Brief | Reply | Forget:
    """Reads an answer from a host that cannot be made to call a tool."""
    text = prose.without_reasoning(text)
    tool = ctx.deps.ends_with
    if tool == "reply" and not prose.is_machine_text(text):
        _expect_a_finished_answer(ctx)
        return await reviewed_reply(ctx, prose.reply_in(text, await ctx.deps.rack()))

    arguments = prose.arguments_in(text, tool)
    with suppress(ValidationError):
        if tool == "brief":
            return checked_brief(ctx, Brief.model_validate(arguments))
        if tool == "forget":
            return Forget.model_validate(arguments)
        if (reply := Reply.model_validate(arguments)).text:
            return await reviewed_reply(ctx, reply)
    raise ModelRetry("Call the tool itself; do not write the call as text.")


async def only_this_runs_output(
    ctx: RunContext[Deps], tools: list[ToolDefinition]
) -> list[ToolDefinition]:
    """The Agent has all three outputs, so that their schemas are built once. A run sees one."""
    return [tool for tool in tools if tool.name == ctx.deps.ends_with]


Output = Brief | Reply | Forget
agent = Agent[Deps, Output](
    name="doris",
    deps_type=Deps,
    output_type=[
        ToolOutput[Output](checked_brief, name="brief", strict=False),
        ToolOutput[Output](reviewed_reply, name="reply", strict=False),
        ToolOutput[Output](
            Forget, name="forget", description="The entries to delete.", strict=False
        ),
        TextOutput[Output](output_in_prose),
    ],
    capabilities=[PrepareOutputTools(only_this_runs_output)],
    retries={"tools": 1, "output": 2},
)

# The stylist's tools. Each read starts at once, and what the model gets of it waits for the brief.


class _BoundedTools(FunctionToolset[Deps]):
    async def get_tools(self, ctx: RunContext[Deps]) -> dict[str, ToolsetTool[Deps]]:
        return {} if must_reply_now(ctx, self.tools) else await super().get_tools(ctx)

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Deps], tool: ToolsetTool[Deps]
    ) -> Any:
        ctx.deps.allowance.spend_one(step=(ctx.run_id, ctx.run_step))
        return await super().call_tool(name, tool_args, ctx, tool)


stylist_tools = _BoundedTools(strict=False)


@stylist_tools.tool
async def search_catalog(
    ctx: RunContext[Deps],
    query: str,
    order: Literal["best", "cheapest", "dearest"] = "best",
    store: str = "",
) -> ToolReturn:
    """Search the shop by a few Portuguese shop words (piece, colour, fabric, occasion).

    No negation or price. Give `store` for one store's range.
    """
    store = one_line(store, 60)
    search = Search(one_line(query, 100) or store, order, store)
    if not search.query:
        raise ToolFailed("Give a few words to search for.")
    lookups = ctx.deps.lookups
    lookups.reopen_the_shop()
    async with _telling_of_failure():
        await lookups.search(search)
    decision = await ctx.deps.decision.wait()
    await lookups.widen([search], decision.after.limits)
    catalog = views.catalog(await ctx.deps.rack(), [search], _preference_for(search.query))
    return _with_pictures(catalog, ctx.deps.gallery.of_listings(catalog.to_look_at))


@stylist_tools.tool
async def get_wardrobe(ctx: RunContext[Deps], about: str = "") -> views.Wardrobe:
    """The pieces that they own. Of a large wardrobe, those that bear on `about`."""
    async with _telling_of_failure():
        await ctx.deps.lookups.wardrobe()
    about = one_line(about, 100)
    return views.wardrobe(await ctx.deps.rack(), _preference_for(about), about)


@stylist_tools.tool
async def get_looks(
    ctx: RunContext[Deps], ids: tuple[str, ...] = (), about: str = ""
) -> ToolReturn:
    """Their looks and try-ons, with pictures: of `ids` (looks or tried pieces), or the latest."""
    async with _telling_of_failure():
        await ctx.deps.lookups.looks()
    rack = await ctx.deps.rack()
    about = one_line(about, 100)
    pictured = looks_to_picture(rack, ids, about)
    looks = views.looks(rack, looks_to_list(rack, pictured, about))
    return _with_pictures(looks, await ctx.deps.gallery.of_looks(pictured))


@stylist_tools.tool
async def get_avatar(ctx: RunContext[Deps]) -> ToolReturn:
    """The picture of their avatar. Try-ons do not need it."""
    try:
        avatar = await picture(await ctx.deps.proxy.avatar_picture())
    except ProxyError:
        raise ToolFailed(str(LookupFailed("avatar"))) from None
    pictures = ctx.deps.gallery.of_the_person({"the avatar": avatar} if avatar else {})
    return _with_pictures("Attached." if pictures else "You have no picture of it.", pictures)


@stylist_tools.tool
async def recall(
    ctx: RunContext[Deps], query: str = "", since: date | None = None, until: date | None = None
) -> list[str] | str:
    """Search older talk by words, days or both. It gives your answers whole, at old prices."""
    query = one_line(query, 300)
    async with _telling_of_failure():
        recaps = await ctx.deps.lookups.recall(ctx.deps.memory, query, since, until)
    found = [plan_lines.in_full(recap, ctx.deps.situation, query) for recap in recaps]
    return found or "Nothing matches. Other words, or days, may."


@stylist_tools.tool
async def get_plan(ctx: RunContext[Deps], number: int) -> str:
    """One of `plans` in full, with its whole list at today's prices, and the links."""
    listed = ctx.deps.situation.plan_numbered(number)
    if listed is None:
        raise ToolFailed("No plan has that number.")
    rack = await ctx.deps.rack()
    plan = rack.situation.plan_with_id(listed.id)
    with suppress(LookupFailed):
        await ctx.deps.lookups.check(rack.to_check(entry.item.id for entry in plan.listed))
    today = at_todays_prices(plan, ctx.deps.lookups.found.products)
    return plan_lines.in_full(Recap(today), ctx.deps.situation)


@stylist_tools.tool
async def check_saved(ctx: RunContext[Deps], ids: list[str]) -> list[views.Entry] | str:
    """Today's price of products from another day. Showing their cards checks it anyway."""
    rack = await ctx.deps.rack()
    async with _telling_of_failure():
        await ctx.deps.lookups.check(rack.to_check(ids))
    meant = [rack.id_meant(written) for written in ids]
    return views.as_of_today(await ctx.deps.rack(), meant) or "None is a saved product."


@asynccontextmanager
async def _telling_of_failure() -> AsyncIterator[None]:
    try:
        yield
    except LookupFailed as failure:
        raise ToolFailed(str(failure)) from None


def _with_pictures(view: object, pictures: dict[str, Picture]) -> ToolReturn:
    if not pictures:
        return ToolReturn(view)
    return ToolReturn(view, content=[f"Pictures of {', '.join(pictures)}:", *pictures.values()])


def _preference_for(words: str) -> Preference:
    sought = named_by(words)
    occasions = tuple(term.name for term in sought.terms if term.kind == "occasion")
    return Preference((sought,), occasions)


def _last_response(ctx: RunContext[Deps]) -> ModelResponse:
    return next(message for message in reversed(ctx.messages) if isinstance(message, ModelResponse))


def _expect_a_finished_answer(ctx: RunContext[Deps]) -> None:
    """PydanticAI takes a stream that just stops for a success."""
    response = _last_response(ctx)
    was_given_a_reason = (response.provider_details or {}).get("finish_reason")
    if response.finish_reason != "stop" or not was_given_a_reason:
        raise UnexpectedModelBehavior("the answer was cut short")
