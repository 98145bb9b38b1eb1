"""An emoji reaches the person whole, wherever a host cuts its stream."""

import asyncio
import json

import pytest
from fastapi.responses import StreamingResponse

from doris_agent.text import printable
from doris_sandbox.host import chunk

TIPPING_HAND = "💁\u200d♀\ufe0f"
TEXT = f"Oi! {TIPPING_HAND} Tudo bem? 👗"


def utf_16_units(text):
    """Cuts as a host written in JavaScript can: between the halves of an emoji too."""
    data = text.encode("utf-16-le", "surrogatepass")
    return [data[at : at + 2].decode("utf-16-le", "surrogatepass") for at in range(0, len(data), 2)]


def streamed(deltas):
    async def one_by_one():
        for delta in deltas:
            yield chunk(delta)
            await asyncio.sleep(0.002)
        yield chunk({}, "stop")

    return StreamingResponse(one_by_one(), media_type="text/event-stream")


def reply_of(pieces):
    opening = {"index": 0, "id": "a", "type": "function", "function": {"name": "reply"}}
    calls = [opening, *({"index": 0, "function": {"arguments": piece}} for piece in pieces)]
    return streamed([{"tool_calls": [call]} for call in calls])


def arguments(text, *, escaped=False):
    return json.dumps({"try_on": [], "show": [], "text": text}, ensure_ascii=escaped)


CUTS = {
    "a reply": lambda: reply_of(utf_16_units(arguments(TEXT))),
    "a reply with escapes": lambda: reply_of(arguments(TEXT, escaped=True)),
    "a half just after a sentence": lambda: reply_of(
        ['{"try_on":[],"show":[],"text":"Oi! \ud83d', '\udc81\u200d♀\ufe0f Tudo bem? 👗"}']
    ),
    "a half that stays alone": lambda: reply_of(utf_16_units(arguments(f"{TEXT}\ud83d"))),
    "prose": lambda: streamed([{"content": unit} for unit in utf_16_units(TEXT)]),
}


@pytest.mark.parametrize("cut", CUTS)
async def test_an_emoji_in_two_chunks_is_shown_and_stored_whole(start, cut):
    world = await start(CUTS[cut]())

    turn = await world.say("oi")

    assert turn.ended_cleanly
    assert turn.text == TEXT
    assert (await world.export())["turns"][0]["answer"] == TEXT


@pytest.mark.parametrize(
    "emoji", [TIPPING_HAND, "👩🏽\u200d💻", "❤\ufe0f\u200d🔥", "👩\u200d👩\u200d👧"]
)
def test_a_joiner_stays_only_inside_an_emoji(emoji):
    assert printable(f"ama\u200drelo\u200d{emoji}\u200d\x00") == f"amarelo{emoji}"
