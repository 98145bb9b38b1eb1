"""The one Agent, and one run of it."""

from collections.abc import Callable

from pydantic_ai import Agent, ModelSettings, RunContext, RunUsage, TextOutput, ToolOutput, UsageLimits
from pydantic_ai.models import Model

from doris_agent.assistant.deps import Deps
from doris_agent.assistant.draft import Draft
from doris_agent.assistant.prompt import earlier_turns, user_prompt
from doris_agent.assistant.reply import deliver, from_prose
from doris_agent.assistant.tools import TOOLS
from doris_agent.domain.reply import Reply

agent = Agent[Deps, Reply](
    name="doris",
    deps_type=Deps,
    tools=TOOLS,
    output_type=[ToolOutput(Reply, name="reply", strict=False), TextOutput(from_prose)],
    retries={"tools": 1, "output": 2},
)
agent.output_validator(deliver)


async def run_agent(
    deps: Deps,
    model: Model,
    instructions: str = "",
    settings: Callable[[RunContext[Deps]], ModelSettings] | None = None,
    usage: RunUsage | None = None,
    limits: UsageLimits | None = None,
) -> None:
    """A fresh run from the turn's state. It never sees another run's tool calls, which its host could reject."""
    draft = Draft(deps)
    async with agent.run_stream_events(
        await user_prompt(deps),
        message_history=earlier_turns(deps.notebook.past),
        instructions=instructions,
        model=model,
        model_settings=settings,
        deps=deps,
        usage=usage,
        usage_limits=limits,
        conversation_id=deps.proxy.conversation_id,
    ) as events:
        try:
            async for event in events:
                draft.follow(event)
        finally:
            deps.transcript += events.new_messages()
