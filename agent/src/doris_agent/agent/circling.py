"""Makes a stylist that goes in circles answer with what it has."""

import json

from pydantic_ai import ModelResponse, RunContext, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability


class StopCircling(AbstractCapability[object]):
    """Leaves only the output tool, after a repeated call and on the last call that is allowed."""

    async def prepare_tools(
        self, ctx: RunContext[object], tool_defs: list[ToolDefinition]
    ) -> list[ToolDefinition]:
        if _is_the_last_call(ctx) or _has_repeated_a_call(ctx, {tool.name for tool in tool_defs}):
            return []
        return tool_defs


def _is_the_last_call(ctx: RunContext[object]) -> bool:
    limit = ctx.usage_limits.request_limit if ctx.usage_limits else None
    return limit is not None and ctx.usage.requests + 1 >= limit


def _has_repeated_a_call(ctx: RunContext[object], tools: set[str]) -> bool:
    responses = [message for message in ctx.messages if isinstance(message, ModelResponse)]
    calls = [
        (call.tool_name, json.dumps(call.args_as_dict(), sort_keys=True))
        for response in responses
        for call in response.tool_calls
        if call.tool_name in tools
    ]
    return len(set(calls)) < len(calls)
