"""The usual design, to compare with: the proxy's bare tools, and a model call for each step."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from decimal import Decimal

import httpx
from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from pydantic_ai import Agent, RunContext
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.providers.openrouter import OpenRouterProvider

from doris_agent.agent.instructions import Instructions
from doris_agent.api.completion import streamed
from doris_agent.api.request import ChatRequest
from doris_agent.catalog.item import Item
from doris_agent.clock import Clock
from doris_agent.events import Done, Event, Text
from doris_agent.proxy.client import Proxy
from doris_agent.settings import load_settings


@dataclass
class Session:
    proxy: Proxy
    items: dict[str, Item] = field(default_factory=dict)

    def keep(self, items: list[Item]) -> dict[str, list[Item]]:
        self.items |= {item.id: item for item in items}
        return {"items": items}


agent = Agent(deps_type=Session)


@agent.tool
async def search(ctx: RunContext[Session], query: str) -> dict[str, list[Item]]:
    return ctx.deps.keep(await ctx.deps.proxy.search(query))


@agent.tool
async def looks(ctx: RunContext[Session]) -> dict[str, list[Item]]:
    return ctx.deps.keep(await ctx.deps.proxy.looks(20))


@agent.tool
async def create_garment(ctx: RunContext[Session], product_id: str) -> dict[str, str]:
    return {"id": await ctx.deps.proxy.create_garment(product_id)}


@agent.tool
async def try_on(ctx: RunContext[Session], garment_id: str) -> dict[str, str]:
    return {"id": await ctx.deps.proxy.try_on(garment_id)}


@agent.tool
async def show(
    ctx: RunContext[Session], item_id: str, tryon_id: str | None = None
) -> dict[str, bool]:
    is_a_product = not tryon_id and ctx.deps.items[item_id].kind == "product"
    await ctx.deps.proxy.show("PRODUCT" if is_a_product else "TRYON_CARD", tryon_id or item_id)
    return {"shown": True}


def baseline_app(host_url: str, proxy_http: httpx.AsyncClient) -> FastAPI:
    app = FastAPI()
    settings = load_settings()
    model = OpenRouterModel(
        "openai/gpt-6-luna", provider=OpenRouterProvider(api_key="local", base_url=host_url)
    )
    instructions = Instructions.load(settings.doris_prompts_dir).stylist

    async def answer(request: ChatRequest) -> AsyncGenerator[Event]:
        message = request.message()
        session = Session(
            Proxy(proxy_http, message.conversation_id, Clock(settings.doris_turn_seconds))
        )
        async with agent.run_stream(
            message.text, model=model, deps=session, instructions=instructions
        ) as run:
            yield Text(await run.get_output())
        yield Done(
            run.usage.requests,
            run.usage.input_tokens,
            run.usage.output_tokens,
            run.usage.cost or Decimal(0),
        )

    @app.post("/v1/chat/completions")
    async def chat(request: ChatRequest) -> StreamingResponse:
        return StreamingResponse(
            streamed(Text(""), answer(request)), media_type="text/event-stream"
        )

    return app
