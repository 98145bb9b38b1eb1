"""Makes a stylist that goes in circles answer with what it has."""

import json
from collections.abc import Collection

from pydantic_ai import ModelResponse, RunContext


def must_reply_now(ctx: RunContext[object], tools: Collection[str]) -> bool:
    """After a repeated call to one of those tools, and on the last call that is allowed."""
    return _is_the_last_call(ctx) or _has_repeated_a_call(ctx, tools)


def _is_the_last_call(ctx: RunContext[object]) -> bool:
    limit = ctx.usage_limits.request_limit if ctx.usage_limits else None
    return limit is not None and ctx.usage.requests + 1 >= limit


def _has_repeated_a_call(ctx: RunContext[object], tools: Collection[str]) -> bool:
    responses = [message for message in ctx.messages if isinstance(message, ModelResponse)]
    calls = [
        (call.tool_name, json.dumps(call.args_as_dict(), sort_keys=True))
        for response in responses
        for call in response.tool_calls
        if call.tool_name in tools
    ]
    return len(set(calls)) < len(calls)
