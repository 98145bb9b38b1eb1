"""Plays a plan as a model would, through the same tools and the same policy."""

import json
from collections.abc import AsyncIterator

from pydantic_ai import ModelMessage
from pydantic_ai.models.function import AgentInfo, DeltaToolCall, DeltaToolCalls, FunctionModel

from doris_agent.assistant.deps import Deps
from doris_agent.assistant.offline.plan import Plan
from doris_agent.assistant.offline.stylist import plan_for


def offline_model(deps: Deps) -> FunctionModel:
    plan: Plan | None = None
    deps.has_bounced = True  # Rules would only give the same answer again.

    async def respond(messages: list[ModelMessage], info: AgentInfo) -> AsyncIterator[DeltaToolCalls]:
        nonlocal plan
        if plan is None:
            plan = await plan_for(deps)
            if plan.try_on:
                pitches = [" ".join(plan.lines), *[""] * len(plan.try_on)]
                yield {
                    index: DeltaToolCall("try_on", json.dumps({"item_id": item.id, "pitch": pitches[index]}))
                    for index, item in enumerate(plan.try_on)
                }
                return
        text = " ".join([*plan.lines, plan.closing(has_tried_on=any(c.tryon_id for c in deps.presenter.cards))])
        yield {0: DeltaToolCall("reply", json.dumps({"show": [item.id for item in plan.show], "text": text}))}

    return FunctionModel(stream_function=respond, model_name="offline-stylist")
