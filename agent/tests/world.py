"""The service between a stand-in proxy and a local model host, all over real HTTP."""

import asyncio
import json
import os
import re
from dataclasses import dataclass
from uuid import uuid4

import pytest
from fastapi.responses import JSONResponse

from doris_agent.assistant.doris import Doris
from doris_agent.assistant.hosts import Health, Host
from doris_sandbox.chat import Chat
from doris_sandbox.host import LocalHost, calling, text_of
from doris_sandbox.proxy import Conversation

SHIRT, DEAR_SHIRT, JACKET, POISONED_BLAZER = "s01", "s02", "s11", "s13"
WANTS_JACKET = "Quero provar a jaqueta de couro preta"
PITCH = "A jaqueta de couro preta custa R$ 940,00."


@dataclass
class World:
    doris: Doris
    chat: Chat
    host: LocalHost
    conversation: Conversation

    def new_conversation(self, user_id=None):
        self.conversation = self.chat.proxy.open(user_id or self.conversation.user_id)

    def new_person(self, name="u_lia"):
        self.new_conversation(f"{name}__{uuid4().hex[:8]}")

    async def say(self, text, *photos):
        return await self.chat.say(self.conversation, text, photos)

    async def facts(self):
        stored = await self.doris.services.memory.facts(self.conversation.user_id)
        return [f"{fact.kind} {fact.stance} {fact.value}" for fact in stored]

    def use_model(self, model):
        for hosts in self.doris.services.chain.hosts.values():
            hosts[:] = [Host("test", model, "", Health())]

    def last_said_to_model(self):
        return text_of(self.host.requests[-1]["messages"][-1])

    def fence(self, name):
        """A data block of the latest prompt."""
        prompt = "".join(map(text_of, self.host.requests[-1]["messages"]))
        return json.loads(re.findall(f"<{name}>(.*?)</{name}>", prompt)[-1])


def in_order(*answers):
    """A script that gives these answers, and then the last one for ever."""
    left = list(answers)

    async def script(request):
        return left.pop(0) if len(left) > 1 else left[0]

    return script


def reply(text, *show, **more):
    return calling("reply", show=show, text=text, **more)


def try_on(item_id, pitch=PITCH, **more):
    return calling("try_on", item_id=item_id, pitch=pitch, **more)


def http_error(status, message="failed", headers=None, **metadata):
    return JSONResponse({"error": {"code": status, "message": message, "metadata": metadata}}, status, headers)


def completion(message):
    """An answer that is not streamed."""
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    head = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "provider": "p"}
    return JSONResponse(head | {"choices": [choice]})


async def until_called(conversation, tool, *, and_answered=False):
    while not any(call.tool == tool and (call.data or not and_answered) for call in conversation.calls):  # noqa: ASYNC110
        await asyncio.sleep(0.01)


def required(found, what):
    """CI installs everything, so there a missing program is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found
