"""The one Agent, and its two runs. The reader turns a message into a `Brief`; the stylist answers it with a `Reply`.

They run at the same time, and each reads the message for itself, so a limit is broken only if both get it wrong.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_ai import (
    Agent,
    AgentRunEvents,
    AgentRunResult,
    ModelResponse,
    ModelRetry,
    RunContext,
    TextOutput,
    ToolOutput,
    UnexpectedModelBehavior,
)

from doris_agent.agent import prompt, prose, reads
from doris_agent.agent.brief import Brief
from doris_agent.agent.deps import Deps
from doris_agent.agent.reply import Reply
from doris_agent.agent.review import objections
from doris_agent.agent.tools import toolset
from doris_agent.catalog.money import brl
from doris_agent.models.chain import Attempt
from doris_agent.text import contains

Output = TypeVar("Output", bound=BaseModel)


class _Agent(Agent[Deps, str]):
    """PydanticAI builds a run's output schema anew each time, which would be a tenth of a turn's CPU.

    The hook is private: without it, runs are only slower.
    """

    _schemas: dict[int, Any] = {}

    def _prepare_output_schema(self, output_type: Any) -> Any:
        if id(output_type) not in self._schemas:
            self._schemas[id(output_type)] = super()._prepare_output_schema(output_type)
        return self._schemas[id(output_type)]


agent = _Agent(name="doris", deps_type=Deps, retries={"tools": 1, "output": 2})


async def read(deps: Deps, instructions: str, attempt: Attempt) -> Brief:
    """It has no tools and sees no shop text, so a poisoned catalog cannot lift a limit or write to memory."""
    events: AgentRunEvents[Brief]
    async with agent.run_stream_events(
        prompt.for_the_reader(deps.turn),
        instructions=instructions,
        output_type=_BRIEF,
        deps=deps,
        model=attempt.host.model,
        model_settings=attempt.settings,
        capabilities=attempt.capabilities,
        usage=attempt.usage,
        conversation_id=deps.conversation_id,
        retries={"output": 1},
    ) as events:
        async for _ in events:
            pass
    return _output(events.result)


async def style(
    deps: Deps, instructions: str, follow: Callable[[object], None], attempt: Attempt
) -> Reply:
    """A fresh run from the turn's state: it never sees another host's tool calls. `follow` gets its stream."""
    deps.turn.sight = attempt.sight
    events: AgentRunEvents[Reply]
    async with agent.run_stream_events(
        await prompt.for_the_stylist(deps.turn),
        message_history=prompt.history(deps.turn),
        instructions=instructions,
        toolsets=[toolset],
        output_type=_REPLY,
        deps=deps,
        model=attempt.host.model,
        model_settings=attempt.settings,
        capabilities=attempt.capabilities,
        usage=attempt.usage,
        usage_limits=attempt.limits,
        conversation_id=deps.conversation_id,
    ) as events:
        event: object
        async for event in events:
            follow(event)
    deps.turn.transcript = [
        message for message in events.new_messages() if isinstance(message, ModelResponse)
    ]
    return _output(events.result)


# A faulty reply goes back to the model once. Of a second one, only the sound parts will be shown.
async def _reviewed(ctx: RunContext[Deps], reply: Reply) -> Reply:
    """Answer the person and end the turn. Call it alone."""
    turn = ctx.deps.turn
    await turn.briefed.wait()
    with suppress(reads.ReadFailed):
        await reads.check_saved(ctx.deps, [*reply.try_on, *reply.show, *reply.outfit])
    if turn.was_sent_back:
        return reply
    faults = objections(reply, turn)
    if len(_last_response(ctx).tool_calls) > 1:
        faults.append(
            (
                "beside another tool",
                "call `reply` alone, after you have read the other tools' results",
            )
        )
    if not faults:
        return reply
    turn.was_sent_back = True
    for reason in dict(faults):
        turn.incidents.note("sent back", reason)
    now = {
        "faults": [advice for _, advice in faults],
        "limits": prompt.limits(turn),
        "has_read": turn.screen.text,
    }
    again = (
        "with only the text that they have not read"
        if turn.screen.text
        else "whole, as they saw none of it"
    )
    raise ModelRetry(f"Send `reply` again, {again}. {prompt.as_json(now)}")


async def _reply_from_prose(ctx: RunContext[Deps], text: str) -> Reply:
    """For a host that cannot be made to call a tool. Plain prose gets cards for the products that it prices."""
    if prose.is_machine_text(text := prose.without_reasoning(text)):
        reply = _call_from_prose(Reply, "reply", text)
        if not reply.text:
            raise ModelRetry("Call the tool itself; do not write the call as text.")
        return await _reviewed(ctx, reply)
    response, turn = _last_response(ctx), ctx.deps.turn
    if (
        response.finish_reason != "stop"
        or (response.provider_details or {}).get("finish_reason") is None
    ):
        raise UnexpectedModelBehavior("the answer was cut short")
    await turn.briefed.wait()
    places = {
        item.id: text.index(brl(item.price))
        for item in turn.items.values()
        if item.price
        and brl(item.price) in text
        and contains(text, item.name)
        and not turn.refusal(item)
    }
    return await _reviewed(ctx, Reply(show=sorted(places, key=places.__getitem__), text=text))


def _brief_from_prose(text: str) -> Brief:
    return _call_from_prose(Brief, "brief", prose.without_reasoning(text))


def _call_from_prose(output: type[Output], tool: str, text: str) -> Output:
    try:
        return output.model_validate(prose.arguments_in(text, tool))
    except ValidationError:
        raise ModelRetry("Call the tool itself; do not write the call as text.") from None


def _last_response(ctx: RunContext[Deps]) -> ModelResponse:
    return next(message for message in reversed(ctx.messages) if isinstance(message, ModelResponse))


def _output(result: AgentRunResult[Output] | None) -> Output:
    if result is None:
        raise UnexpectedModelBehavior("the run ended without an answer")
    return result.output


_BRIEF: list[ToolOutput[Brief] | TextOutput[Brief]] = [
    ToolOutput(Brief, name="brief", description="Your reading of the message.", strict=False),
    TextOutput(_brief_from_prose),
]
_REPLY: list[ToolOutput[Reply] | TextOutput[Reply]] = [
    ToolOutput(_reviewed, name="reply", strict=False),
    TextOutput(_reply_from_prose),
]
