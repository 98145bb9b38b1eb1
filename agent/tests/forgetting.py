"""A scripted forgetting run, and the places where a forgotten subject must not be."""

import asyncio
import json
import re
import subprocess
from pathlib import Path

from world import brief, change, in_order, prompt_text, reply

from doris_sandbox.host import calling

ASKS = "esquece a gravidez, por favor"


def is_for_forgetting(request):
    return request["tools"][0]["function"]["name"] == "forget"


def lines_of(request):
    return dict(re.findall(r"^(\d+)\. (.*)$", prompt_text(request), re.MULTILINE))


def listing(pattern):
    """A perfect reading: it lists the lines that match, and no other."""

    async def answer(request):
        numbers = [n for n, line in lines_of(request).items() if re.search(pattern, line)]
        return calling("forget", entries=numbers)

    return answer


class HeldBack:
    """A run that does not answer until the test lets it."""

    def __init__(self, script):
        self.has_begun = asyncio.Event()
        self.may_answer = asyncio.Event()
        self._script = script

    async def __call__(self, request):
        self.has_begun.set()
        await self.may_answer.wait()
        return await self._script(request)


def forgetting_by(forgetter, others):
    async def script(request):
        return await (forgetter if is_for_forgetting(request) else others)(request)

    return script


async def ask_to_forget(world, forgetter, *answers, text=ASKS, words="gravidez", more=(), **fields):
    """`more` and `fields` are the rest of the brief. By default the stylist repeats the subject."""
    reading = brief(change("subject", words, text, "forget"), *more, **fields)
    others = in_order(reading, *(answers or [reply(f"Não falo mais de {words}.")]))
    world.host.script = forgetting_by(forgetter, others)
    return await world.say(text)


async def exported(world):
    return json.dumps(await world.export(), ensure_ascii=False)


def on_disk():
    # Another process reads them: closing a file here would drop SQLite's locks on it.
    files = Path().glob("doris.db*")
    read = subprocess.run(["cat", "/dev/null", *files], capture_output=True, check=True)
    return read.stdout.decode(errors="ignore")


async def sent_in_a_later_turn(world, query):
    """All that the models get, their instructions aside, when the stylist searches the past."""
    world.host.requests.clear()
    await world.say("e agora?", brief(), calling("recall", query=query), reply("Certo."))
    return json.dumps([sent["messages"][1:] for sent in world.host.requests], ensure_ascii=False)
