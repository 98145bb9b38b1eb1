"""A chain of models, with a small Agent of its own and a local host over real HTTP."""

import asyncio
import json
from dataclasses import dataclass, field
from decimal import Decimal

import pytest
from fastapi import Request
from pydantic import BaseModel
from pydantic_ai import Agent, ImageUrl, ToolOutput, UsageLimits
from world import http_error, until

from doris_agent.clock import Clock
from doris_agent.incidents import Incidents
from doris_agent.message import Message
from doris_agent.models.chain import Chain, NoModelAnswered
from doris_agent.models.embeddings import EmbeddingFailed
from doris_agent.models.failures import Failure, Trouble
from doris_agent.models.hosts import Hosts
from doris_agent.models.sight import PictureKind
from doris_agent.settings import load_settings
from doris_sandbox.host import Answer, LocalHost, calling
from doris_sandbox.servers import serving

LUNA = "openai/gpt-6-luna"
GEMINI = "google/gemini-3.8-flash"
LISTING = PictureKind.LISTING
LOOK = PictureKind.LINKED_LOOK
PICTURES = {LISTING: "https://shop.example/blusa.jpg", LOOK: "https://shop.example/look.jpg"}
SHORT_TURN_SECONDS = 30  # The reader has 4 s, and a model's head start is 1.7 s.


class Signature(BaseModel):
    model: str


agent = Agent(instructions="Sign.", output_type=ToolOutput(Signature, name="sign"))


async def sign(attempt, pictures=()):
    """A run that gives the name of the model which answered."""
    prompt = ["Who are you?"]
    for kind in pictures:
        if attempt.sight.allows(kind):
            attempt.sight.record(kind)
            prompt.append(ImageUrl(PICTURES[kind]))
    async with agent.run_stream_events(
        prompt,
        model=attempt.host.model,
        model_settings=attempt.settings,
        capabilities=attempt.capabilities,
        usage=attempt.usage,
    ) as events:
        async for _ in events:
            pass
    return events.result.output.model


async def signs(request):
    return calling("sign", model=request["model"])


async def never_answers(request):
    await asyncio.Event().wait()


def answers(answer):
    async def script(request):
        return answer

    return script


def by_model(luna, gemini):
    async def script(request):
        return await (luna if request["model"] == LUNA else gemini)(request)

    return script


def rejects(words, error):
    """A host that gives the error to any request with these words in its body."""

    async def script(request):
        return error if words in json.dumps(request) else await signs(request)

    return script


def can_only_afford(tokens):
    async def script(request):
        if request["max_tokens"] <= tokens:
            return await signs(request)
        asked = f"You requested up to {request['max_tokens']} tokens"
        return http_error(402, f"{asked}, but can only afford {tokens}.")

    return script


def charged(chain, model):
    return chain.cost_by_model[f"openrouter:{model}"]


@dataclass
class Rig:
    hosts: Hosts
    host: LocalHost
    chains: list[Chain] = field(default_factory=list)

    def new_turn(self, seconds=90):
        """Each turn is another person's."""
        message = Message(f"person {len(self.chains)}", "conversation", "oi")
        self.chains.append(Chain(self.hosts, message, Clock(seconds), UsageLimits(), Incidents()))
        return self.chains[-1]

    @property
    def models_asked(self):
        return [request["model"] for request in self.host.requests]

    @property
    def luna(self):
        return self.hosts.tiers["smart"][0].health


@pytest.fixture
def rig_with(stack):
    async def rig_with(script=signs, **overrides):
        host = LocalHost(script)
        url = await stack.enter_async_context(serving(host.app))
        settings = load_settings(openrouter_api_key="k", openrouter_base_url=url, **overrides)
        return Rig(await stack.enter_async_context(Hosts.open(settings)), host)

    return rig_with


async def test_a_prompt_reader_is_the_only_one_asked(rig_with):
    rig = await rig_with()

    assert await rig.new_turn().read(sign) == LUNA
    assert rig.models_asked == [LUNA]


async def test_a_slow_reader_still_wins_after_the_next_has_started_and_both_are_charged(rig_with):
    async def waits_for_the_hedge(request):
        await until(lambda: GEMINI in rig.models_asked)
        return await signs(request)

    rig = await rig_with(by_model(waits_for_the_hedge, never_answers))
    chain = rig.new_turn(SHORT_TURN_SECONDS)

    winner = await chain.read(sign)

    assert winner == LUNA
    assert charged(chain, GEMINI) > charged(chain, LUNA) > 0
    assert chain.incidents == []


async def test_the_hedge_wins_over_a_hung_reader_and_both_are_charged(rig_with):
    rig = await rig_with(by_model(never_answers, signs))
    chain = rig.new_turn(SHORT_TURN_SECONDS)

    winner = await chain.read(sign)

    assert winner == GEMINI
    assert charged(chain, GEMINI) > 0
    assert charged(chain, LUNA) > 0
    assert not rig.luna.is_resting


async def test_an_unsound_hedge_does_not_beat_a_slow_reader(rig_with):
    async def waits_for_the_hedge_to_fail(request):
        await until(lambda: chain.incidents)
        return await signs(request)

    rig = await rig_with(by_model(waits_for_the_hedge_to_fail, answers(calling("sign", model=7))))
    chain = rig.new_turn(SHORT_TURN_SECONDS)

    assert await chain.read(sign) == LUNA


async def test_a_host_that_hangs_on_its_trial_rests_again(rig_with):
    rig = await rig_with(by_model(never_answers, signs))
    rig.luna.rest(Trouble(Failure.SERVER_ERROR), seconds=0)
    chain = rig.new_turn(SHORT_TURN_SECONDS)

    await chain.read(sign)

    assert rig.luna.is_resting
    assert not chain.is_making_a_trial


async def test_a_trial_that_is_cancelled_at_once_is_open_to_the_next_person(rig_with):
    rig = await rig_with()
    rig.luna.rest(Trouble(Failure.SERVER_ERROR), seconds=0)
    reading = asyncio.create_task(rig.new_turn().read(sign))
    await asyncio.sleep(0)
    reading.cancel()
    await asyncio.wait([reading])

    assert await rig.new_turn().read(sign) == LUNA


async def test_runs_that_forget_overlap_and_count_in_the_totals(rig_with):
    async def waits_for_all_three(request):
        await until(lambda: len(rig.host.requests) == 3)
        return await signs(request)

    rig = await rig_with()
    alone = rig.new_turn()
    await alone.forget(sign)
    rig.host.requests.clear()
    rig.host.script = waits_for_all_three
    chain = rig.new_turn()

    await asyncio.gather(*(chain.forget(sign) for _ in range(3)))
    chain.charge("embedder", Decimal(1))

    assert chain.totals().model_calls == 3
    assert chain.totals().cost == 3 * alone.totals().cost + 1


@pytest.mark.parametrize(
    ("rejected", "sent"),
    [
        (LISTING, [[LISTING, LOOK], [LOOK]]),
        (LOOK, [[LISTING, LOOK], [LOOK], []]),
    ],
)
async def test_a_listings_picture_is_given_up_before_the_persons(rig_with, rejected, sent):
    def kinds_in(request):
        return [kind for kind, url in PICTURES.items() if url in json.dumps(request)]

    rig = await rig_with(rejects(PICTURES[rejected], http_error(400, "invalid_image")))

    winner, _ = await rig.new_turn().style("smart", lambda attempt: sign(attempt, PICTURES))

    assert winner == LUNA
    assert [kinds_in(request) for request in rig.host.requests] == sent


@pytest.mark.parametrize(("model", "options"), [(LUNA, {"mode": "explicit"}), (GEMINI, None)])
async def test_the_instructions_end_in_a_cache_breakpoint(rig_with, model, options):
    rig = await rig_with(doris_smart_models=f"openrouter:{model}@low")

    await rig.new_turn().read(sign)
    await rig.new_turn().read(sign)

    first, second = rig.host.requests
    assert first["messages"][0]["content"] == [
        {"type": "text", "text": "Sign.", "cache_control": {"type": "ephemeral"}}
    ]
    assert first.get("prompt_cache_options") == options
    assert json.dumps(first) == json.dumps(second)


async def test_a_model_that_takes_no_breakpoint_is_sent_none(rig_with):
    rig = await rig_with(doris_smart_models="openrouter:qwen/qwen3.5-9b")

    await rig.new_turn().read(sign)

    assert "cache" not in json.dumps(rig.host.requests)


@pytest.mark.parametrize(
    ("message", "people"), [("Unknown parameter: prompt_cache_options", 1), ("Bad request", 3)]
)
async def test_a_host_that_rejects_caching_is_asked_without_it(rig_with, message, people):
    rig = await rig_with(rejects("cache", http_error(400, message)))
    winners = [await rig.new_turn().read(sign) for _ in range(people)]
    rig.host.requests.clear()

    await rig.new_turn().read(sign)

    [request] = rig.host.requests
    assert winners == [LUNA] * people
    assert request["tool_choice"] == "required"


async def test_a_model_that_the_key_can_nearly_afford_is_asked_for_fewer_tokens(rig_with):
    rig = await rig_with(can_only_afford(1500))

    assert await rig.new_turn().read(sign) == LUNA
    assert [request["max_tokens"] for request in rig.host.requests] == [2000, 1200]


async def test_a_model_that_the_key_cannot_afford_for_several_people_rests_alone(rig_with):
    rig = await rig_with(
        by_model(signs, can_only_afford(90)),
        doris_smart_models=f"openrouter:{GEMINI},openrouter:{LUNA}",
    )

    winners = [await rig.new_turn().read(sign) for _ in range(4)]

    assert winners == [LUNA] * 4
    assert rig.models_asked == [GEMINI, LUNA] * 3 + [LUNA]


async def test_a_rate_limit_is_reported_also_while_it_rests_the_host(rig_with):
    rate_limit = http_error(429, headers={"Retry-After": "60"})
    rig = await rig_with(by_model(answers(rate_limit), signs))

    for _ in range(4):
        await rig.new_turn().read(sign)

    assert rig.models_asked.count(LUNA) == 3
    assert [chain.totals().rate_limited for chain in rig.chains] == [True] * 4


async def test_an_incident_that_only_speaks_of_a_rate_limit_is_none(rig_with):
    chain = (await rig_with()).new_turn()

    chain.incidents.note("not found", "rate limited")
    chain.incidents.note("sent back", "a wrong price")

    assert not chain.totals().rate_limited
    assert chain.totals().sent_back == ("a wrong price",)


async def test_when_no_model_answers_the_error_says_why_for_each(rig_with):
    rig = await rig_with(by_model(answers(http_error(500)), answers(Answer(text="Hum."))))

    with pytest.raises(NoModelAnswered) as raised:
        await rig.new_turn().read(sign)

    assert str(raised.value) == "server error (HTTP 500); gave no usable answer"
    assert rig.models_asked.count(LUNA) == 2


async def test_embeddings_have_length_one_and_a_cost(rig_with):
    rig = await rig_with()
    requests = []

    @rig.host.app.post("/embeddings")
    async def embed(request: Request):
        requests.append(await request.json())
        return {
            "model": "text-embedding-3-small",
            "data": [{"index": 0, "embedding": [3, 4]}, {"index": 1, "embedding": [0, 2]}],
            "usage": {"prompt_tokens": 1000, "total_tokens": 1000},
        }

    embedded = await rig.hosts.embeddings.of(["saia", "blusa"])

    assert embedded.vectors == [[0.6, 0.8], [0, 1]]
    assert embedded.cost == Decimal("0.00002")
    assert requests[0]["model"] == "openai/text-embedding-3-small"
    assert requests[0]["provider"] == {"data_collection": "deny"}
    assert "dimensions" not in requests[0]  # Stored vectors have the model's own.


@pytest.mark.parametrize(
    "answer",
    [
        http_error(500),
        {"data": None},
        {"data": [{"index": 0, "embedding": [1]}]},
        {"data": [{"index": 0, "embedding": ["a"]}, {"index": 1, "embedding": None}]},
    ],
)
async def test_any_bad_answer_to_an_embedding_is_one_error(rig_with, answer):
    rig = await rig_with()
    rig.host.app.post("/embeddings")(lambda: answer)

    with pytest.raises(EmbeddingFailed):
        await rig.hosts.embeddings.of(["saia", "blusa"])
