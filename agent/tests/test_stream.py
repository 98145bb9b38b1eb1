"""What the SDK is given of a host's stream."""

import json

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doris_agent.models.stream import mend
from doris_sandbox.host import chunk

REPLY = '{"try_on": ["s11"], "text": "Olha a {jaqueta}. Ela é \\"linda\\". Gostou?"}'
SKIRTS = '{"query": "saia"}'
SHIRTS = '{"query": "camisa"}'


def call(arguments="", name=None, id=None, index=0):
    function = {"name": name, "arguments": arguments}
    return chunk({"tool_calls": [{"index": index, "id": id, "function": function}]})


def in_pieces(text, index=0):
    return [call(text[start : start + 3], index=index) for start in range(0, len(text), 3)]


def reasoning(text, **more):
    detail = {"type": "reasoning.text", "index": 0, "text": text, **more}
    return chunk({"role": "assistant", "reasoning": text, "reasoning_details": [detail]})


async def mended_deltas(*reads):
    async def network():
        for read in reads:
            yield read if isinstance(read, bytes) else read.encode()

    response = httpx2.Response(
        200,
        headers={"content-type": "text/event-stream"},
        content=network(),
        request=httpx2.Request("POST", "http://host/chat/completions"),
    )
    await mend(response)
    chunks = [event.json() async for event in httpx2.EventSource(response)]
    return [each["choices"][0]["delta"] for each in chunks]


def calls_in(deltas):
    """Puts the calls together as the SDK does: a name and the arguments for each."""
    names = {}
    arguments = {}
    for delta in deltas:
        for each in delta.get("tool_calls", []):
            index = each["index"]
            names.setdefault(index, each["function"].get("name"))
            arguments[index] = arguments.get(index, "") + each["function"]["arguments"]
    return [(names[index], arguments[index]) for index in sorted(names)]


OPENING = call(name="reply", id="a")
ONE_REPLY = {
    "plain": [OPENING, *in_pieces(REPLY)],
    "twice in pieces": [OPENING, *in_pieces(REPLY + REPLY)],
    "twice in one piece": [call(f"{REPLY}\n{REPLY}", "reply", "a")],
    "whole again": [OPENING, *in_pieces(REPLY), call(REPLY)],
    "whole again with its name": [OPENING, *in_pieces(REPLY), call(REPLY, "reply")],
    "whole again with its id": [OPENING, *in_pieces(REPLY), call(REPLY, "reply", "a")],
    "whole again as a new call": [OPENING, *in_pieces(REPLY), call(REPLY, "reply", "b", 1)],
    "in pieces again as a new call": [
        call(REPLY, "reply", "a"),
        call(name="reply", id="b", index=1),
        *in_pieces(REPLY, index=1),
    ],
    "a part and then the whole": [OPENING, *in_pieces(REPLY[:50]), call(REPLY)],
    "its name once more": [OPENING, *in_pieces(REPLY), call(name="reply")],
    "after a stray {}": [call("{}", "reply", "a"), *in_pieces(REPLY)],
    "after a stray {} in pieces": [OPENING, call("{"), *in_pieces("}" + REPLY)],
    "after a stray {} with no ids": [call("{}", "reply"), call(REPLY, "reply")],
    "before a stray {}": [OPENING, *in_pieces(REPLY), call("{}")],
}
TWO_CALLS = {
    "one tool with other arguments": (
        [call(SKIRTS, "search"), call(SHIRTS, "search")],
        [("search", SKIRTS), ("search", SHIRTS)],
    ),
    "the first has no arguments": (
        [call("{}", "wardrobe"), call(SKIRTS, "search")],
        [("wardrobe", ""), ("search", SKIRTS)],
    ),
    "interleaved": (
        [
            call(SKIRTS[:5], "search", "a"),
            call(SHIRTS[:5], "search", "b", index=1),
            call(SKIRTS[5:]),
            call(SHIRTS[5:], index=1),
        ],
        [("search", SKIRTS), ("search", SHIRTS)],
    ),
}


@pytest.mark.parametrize("way", ONE_REPLY)
async def test_a_call_is_given_once_however_it_arrives(way):
    assert calls_in(await mended_deltas(*ONE_REPLY[way])) == [("reply", REPLY)]


@pytest.mark.parametrize("way", TWO_CALLS)
async def test_two_different_calls_stay_two(way):
    reads, expected = TWO_CALLS[way]

    assert calls_in(await mended_deltas(*reads)) == expected


@given(size=st.integers(1, 400), newline=st.sampled_from(["\n", "\r\n"]))
async def test_it_does_not_matter_where_the_network_cuts_the_stream(size, newline):
    stream = "".join(ONE_REPLY["twice in pieces"]).replace("\n", newline).encode()
    reads = [stream[start : start + size] for start in range(0, len(stream), size)]

    assert calls_in(await mended_deltas(*reads)) == [("reply", REPLY)]


async def test_a_reply_goes_on_at_the_end_of_its_first_list_and_of_each_sentence():
    deltas = await mended_deltas(OPENING, *map(call, REPLY))

    pieces = [calls_in([delta])[0][1] for delta in deltas if delta]
    assert pieces == [
        '{"try_on": ["s11"]',
        ', "text": "Olha a {jaqueta}. ',
        'Ela é \\"linda\\". ',
        'Gostou?"}',
    ]


async def test_what_arrives_together_goes_on_together():
    deltas = await mended_deltas("".join([OPENING, *in_pieces(REPLY), "data: [DONE]\n\n"]))

    assert len(deltas) == 1
    assert calls_in(deltas) == [("reply", REPLY)]


async def test_reasoning_is_joined_but_a_signed_detail_stays_as_it_came():
    reads = [reasoning("Ela "), reasoning("quer "), reasoning("couro.", signature="abc")]

    deltas = await mended_deltas(*reads)

    assert [delta["reasoning_details"] for delta in deltas] == [
        [{"type": "reasoning.text", "index": 0, "text": "Ela quer "}],
        [{"type": "reasoning.text", "index": 0, "text": "couro.", "signature": "abc"}],
    ]


async def test_arguments_that_come_as_an_object_are_given_as_text():
    deltas = await mended_deltas(call(json.loads(SKIRTS), "search", "a"))

    assert calls_in(deltas) == [("search", SKIRTS)]
