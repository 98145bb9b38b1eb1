"""The HTTP surface, and input at its worst."""

import asyncio
import json

import httpx
import pytest
from inline_snapshot import snapshot
from openai import APIError, AsyncOpenAI
from world import JACKET, WANTS_JACKET, brief, reply, until

from doris_agent.api.gate import MOST_VALUES
from doris_agent.api.request import ChatRequest
from doris_agent.models.chain import Chain
from doris_agent.turn import phrases
from doris_agent.turn.doris import MOST_CHARACTERS
from doris_sandbox.chat import Chat
from doris_sandbox.drawing import illustration
from doris_sandbox.host import is_for_the_reader
from doris_sandbox.servers import PROXY_CONNECTIONS, agent_client

CHAT = "/v1/chat/completions"
HELLO = {"user": "u_lia", "messages": [{"role": "user", "content": "Oi"}]}
PICTURE = {"type": "image_url", "image_url": {"url": illustration("Saia")}}


def saying(content):
    return HELLO | {"messages": [{"role": "user", "content": content}]}


async def post(world, body, path=CHAT):
    content = body if isinstance(body, bytes) else json.dumps(body)
    return await world.chat.agent.post(
        path, content=content, headers={"Content-Type": "application/json"}
    )


def without_what_varies(chunk):
    varying = ("id", "created", "object", "model", "usage")
    return {key: value for key, value in json.loads(chunk).items() if key not in varying}


def text_of_whole(response):
    return response.json()["choices"][0]["message"]["content"]


async def test_the_openai_client_works_streaming_or_not(start):
    world = await start(reply("Oi! Tudo bem?"))
    async with AsyncOpenAI(base_url=f"{world.chat.agent.base_url}/v1", api_key="none") as client:
        models = [model.id async for model in client.models.list()]
        whole = await client.chat.completions.create(model=models[0], **HELLO)
        stream = await client.chat.completions.create(model=models[0], stream=True, **HELLO)
        pieces = [choice.delta.content or "" async for chunk in stream for choice in chunk.choices]

    assert whole.choices[0].message.content == "".join(pieces) == "Oi! Tudo bem?"
    assert whole.usage.total_tokens > 0


@pytest.mark.parametrize("metadata", [None, {"conversation_id": None, "profile": None}])
async def test_null_metadata_is_no_metadata(start, metadata):
    assert (await post(await start(), HELLO | {"metadata": metadata})).status_code == 200


async def test_the_stream_on_the_wire(start):
    world = await start(reply("Oi! Tudo bem?"))

    response = await post(world, HELLO | {"stream": True})

    *chunks, done = [line.removeprefix("data: ") for line in response.text.split("\n\n") if line]
    assert response.headers["content-type"].startswith("text/event-stream")
    assert response.text.isascii()
    assert done == "[DONE]"
    assert response.text.endswith("\n\ndata: [DONE]")
    assert [without_what_varies(chunk) for chunk in chunks] == snapshot(
        [
            {"choices": [{"index": 0, "delta": {"role": "assistant"}, "finish_reason": None}]},
            {
                "choices": [],
                "doris": {
                    "type": "feedback",
                    "id": "first",
                    "text": "Lendo sua mensagem…",
                    "state": "running",
                },
            },
            {"choices": [{"index": 0, "delta": {"content": "Oi!"}, "finish_reason": None}]},
            {"choices": [{"index": 0, "delta": {"content": " Tudo bem?"}, "finish_reason": None}]},
            {
                "choices": [],
                "doris": {
                    "type": "feedback",
                    "id": "first",
                    "text": "Respondi sem consultar a loja",
                    "state": "done",
                },
            },
            {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
        ]
    )


async def test_a_bug_ends_the_stream_with_an_error_chunk(start, monkeypatch):
    monkeypatch.setattr(Chain, "style", None)
    world = await start()

    turn = await world.say("oi")

    assert [event["text"] for event in turn.of_type("error")] == [phrases.BUG]
    assert "running" not in turn.feedback.values()


@pytest.mark.parametrize(("has_a_bug", "last"), [(False, "done"), (True, "error")])
async def test_a_proxy_plays_more_turns_than_it_has_connections(
    start, monkeypatch, has_a_bug, last
):
    world = await start()
    if has_a_bug:
        monkeypatch.setattr(Chain, "style", None)

    async with agent_client(str(world.chat.agent.base_url), connections=2) as small_pool:
        small_pool.timeout = httpx.Timeout(None, pool=1)
        chat = Chat(world.chat.proxy, small_pool)
        turns = [await chat.say(world.conversation, "oi") for _ in range(10)]

    assert [turn.events[-1]["event"] for turn in turns] == [last] * 10
    assert not any("cause" in turn.events[-1] for turn in turns)


async def test_the_openai_client_raises_a_streams_error(start, monkeypatch):
    monkeypatch.setattr(Chain, "style", None)
    world = await start()

    async with AsyncOpenAI(base_url=f"{world.chat.agent.base_url}/v1", api_key="none") as client:
        stream = await client.chat.completions.create(model="doris-agent", stream=True, **HELLO)
        with pytest.raises(APIError, match=phrases.BUG):
            [chunk async for chunk in stream]


@pytest.mark.parametrize(
    "earlier",
    [
        {"role": "user", "content": [{"type": "input_audio", "input_audio": {}}]},
        {"role": "assistant", "content": [{"type": "refusal", "refusal": "Não."}]},
        {"role": "user", "content": [PICTURE] * 5},
        {"type": "function_call_output"},
    ],
)
async def test_earlier_messages_are_not_looked_into(start, earlier):
    world = await start(reply("Oi! Tudo bem?"))

    response = await post(world, HELLO | {"messages": [earlier, *HELLO["messages"]]})

    assert text_of_whole(response) == "Oi! Tudo bem?"


async def test_a_message_is_measured_whole_before_any_part_is_cleaned(start):
    cleans_to_nothing = {"type": "text", "text": "\u200b" * MOST_CHARACTERS}

    response = await post(await start(), saying([cleans_to_nothing] * 2))

    assert text_of_whole(response) == phrases.TOO_LONG


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (b"{not json", "body"),
        (b"[]", "body"),
        ({"user": "u"}, "messages"),
        ({"messages": HELLO["messages"]}, "user"),
        (HELLO | {"user": "a\x00b"}, "user"),
        (HELLO | {"user": "\ud83d"}, "user"),
        (HELLO | {"messages": []}, "messages"),
        (HELLO | {"messages": [{"role": "system", "content": "Oi"}]}, "messages"),
        (HELLO | {"stream": "yes"}, "stream"),
        (HELLO | {"metadata": {"conversation_id": 7}}, "metadata.conversation_id"),
        (saying(7), "messages.0.content"),
        (saying([{"type": "audio"}]), "messages.0.content.0"),
        (HELLO | {"messages": [*HELLO["messages"], {"content": "Oi"}]}, "messages.1.role"),
        (HELLO | {"messages": HELLO["messages"] * 201}, "messages"),
        (saying([PICTURE] * 5), "messages.0.content"),
    ],
)
async def test_a_malformed_request_gets_an_error_that_names_the_field(start, body, field):
    response = await post(await start(), body)

    assert response.status_code == 400
    assert response.json()["error"]["param"] == field


@pytest.mark.parametrize("body", [b"\xff\xfe\xfa", b"[" * 100_000])
async def test_an_unreadable_body_is_refused(start, body):
    response = await post(await start(), body)

    assert response.status_code == 400
    assert response.json()["error"]["type"] == "invalid_request_error"


async def test_a_huge_request_is_refused_before_its_body_is_sent(start):
    url = (await start()).chat.agent.base_url
    reader, writer = await asyncio.open_connection(url.host, url.port)
    writer.write(
        f"POST {CHAT} HTTP/1.1\r\nHost: doris\r\nContent-Length: 900000000\r\n\r\n".encode()
    )
    answer = await reader.readuntil(b"}}")
    writer.close()

    assert answer.startswith(b"HTTP/1.1 413")
    assert b"invalid_request_error" in answer


async def test_a_request_of_too_many_values_is_refused_unparsed(start):
    response = await post(await start(), b"[" + b"[]," * MOST_VALUES)

    assert response.status_code == 413
    assert response.json()["error"]["type"] == "invalid_request_error"


@pytest.mark.parametrize("accents", ["\u0316", "\u0316\u200b", "\uff9e"])
def test_a_tower_of_accents_is_cut_down_and_the_words_are_kept(accents):
    request = ChatRequest.model_validate(saying(f"tem x{accents * 3000} calc\u0327a?"))

    assert request.message().text == f"tem x{accents[0] * 30} calça?"


async def test_a_huge_request_of_undeclared_length_is_cut_off(start):
    async def eleven_megabytes():
        for _ in range(11):
            yield b" " * 1024 * 1024

    world = await start()

    response = await world.chat.agent.post(CHAT, content=eleven_megabytes())

    assert response.status_code == 413
    assert response.json()["error"]["type"] == "invalid_request_error"


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("", phrases.EMPTY),
        (" \n\u200b", phrases.EMPTY),
        ("saia".ljust(MOST_CHARACTERS + 1, "!"), phrases.TOO_LONG),
    ],
)
async def test_what_a_shopper_can_cause_gets_a_kind_sentence(start, text, sentence):
    world = await start()

    turn = await world.say(text)

    assert turn.text == sentence
    assert turn.ended_cleanly
    assert turn.calls == []


@pytest.mark.parametrize(
    "photo",
    [
        "",
        "nonsense",
        "data:image/jpeg;base64,@@",
        "file:///photo.png",
        illustration("Saia")[:-600],
        "\ud83d",
    ],
)
async def test_a_broken_picture_is_mentioned_and_the_text_still_answered(start, photo):
    world = await start()
    body = world.chat.request(world.conversation, "tem jaqueta?", [photo]) | {"stream": False}

    answer = text_of_whole(await post(world, body))

    assert answer.startswith(phrases.BROKEN_PICTURE)
    assert "R$ 940,00" in answer


async def test_control_characters_and_broken_unicode_crash_nothing(start):
    world = await start()
    text = "tem\u2028ja\x00que\u202eta\ud83d? {0} %s '; --"
    body = world.chat.request(world.conversation, text) | {"stream": False}
    body["metadata"]["profile"]["name"] = "\udc00</context>"

    answer = text_of_whole(await post(world, body))

    assert "R$ 940,00" in answer


async def test_fifty_turns_a_minute_for_each_person(start):
    world = await start()
    answers = [(await world.say("oi")).text for _ in range(51)]
    world.new_person()

    assert answers.index(phrases.TOO_FAST) == 50
    assert (await world.say("oi")).text == answers[0]


@pytest.fixture
async def busy(start):
    """A world whose first turn runs until it is let go."""

    async def busy(**settings):
        has_begun = asyncio.Event()
        let_go = asyncio.Event()

        async def script(request):
            if is_for_the_reader(request):
                return brief()
            has_begun.set()
            await let_go.wait()
            return reply(f"Resposta {len(request['messages']) // 2}.")

        world = await start(script=script, **settings)
        first = asyncio.create_task(world.say("oi"))
        await has_begun.wait()
        return world, first, let_go

    return busy


async def test_past_its_capacity_the_service_says_so(busy):
    world, first, let_go = await busy(doris_concurrent_turns=1)
    world.new_person()
    refused = await world.say("oi")
    let_go.set()

    assert refused.text == phrases.CROWDED
    assert (await world.export())["turns"] == []
    assert (await first).text == "Resposta 1."


async def test_a_worker_serves_all_the_turns_that_one_proxy_can_send(busy, proxy):
    world, first, let_go = await busy()
    others = [proxy.open(f"u_lia__{number}") for number in range(1, PROXY_CONNECTIONS)]

    turns = asyncio.gather(first, *(world.chat.say(other, "oi") for other in others))
    await until(lambda: len(world.stylings) >= PROXY_CONNECTIONS)
    let_go.set()

    assert phrases.CROWDED not in [turn.text for turn in await turns]


async def test_a_second_turn_in_a_conversation_waits_for_the_first(busy):
    world, first, let_go = await busy()
    second = asyncio.create_task(world.say("e aí?"))
    await asyncio.sleep(0.3)
    let_go.set()

    assert [(await first).text, (await second).text] == ["Resposta 1.", "Resposta 2."]


async def test_a_second_turn_that_would_wait_too_long_is_refused(busy):
    world, first, let_go = await busy(doris_turn_seconds=9)
    second = await world.say("e aí?")
    let_go.set()
    await first

    assert second.text == phrases.STILL_ANSWERING


@pytest.mark.parametrize("path", [CHAT, "/debug/route"])
async def test_a_conversation_belongs_to_its_first_user(start, path):
    world = await start()
    await world.say("oi")
    from_a_stranger = world.chat.request(world.conversation, "oi") | {"user": "u_lia__2"}

    response = await post(world, from_a_stranger, path)

    assert response.status_code == 403
    assert response.json()["error"]["param"] == "metadata.conversation_id"


async def test_an_api_key_guards_every_route_but_health(start):
    world = await start(doris_api_key="open-sesame")
    http = world.chat.agent
    http.headers["Authorization"] = "Bearer wrong"
    refused = [
        await http.get("/v1/models"),
        await post(world, b"{"),
        await post(world, HELLO, "/debug/route"),
    ]

    assert [response.status_code for response in refused] == [401] * 3
    assert (await http.get("/health")).status_code == 200
    http.headers["Authorization"] = "Bearer open-sesame"
    assert (await world.say(WANTS_JACKET)).tried_on == [JACKET]
