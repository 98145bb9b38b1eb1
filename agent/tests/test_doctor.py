"""`doris-agent doctor`, against a local model host."""

import asyncio
import json
import re
from dataclasses import dataclass

import pytest
from typer.testing import CliRunner
from world import brief, dislike, http_error, reply

from doris_agent.cli import app
from doris_agent.doctor import examine
from doris_agent.settings import load_settings
from doris_sandbox.host import LocalHost, calling, is_for_the_reader, text_of
from doris_sandbox.servers import serving

ONLY_LUNA = dict.fromkeys(
    ["doris_fast_models", "doris_smart_models"], "openrouter:openai/gpt-6-luna@low"
)


async def does_all_right(request):
    last = request["messages"][-1]
    if not is_for_the_reader(request):
        return reply("Tem, sim.") if last["role"] == "tool" else calling("get_wardrobe")
    if "roxo" in text_of(last):
        return brief(dislike("roxo"), budget="piece", amount=120)
    return brief()


def rejects(words):
    async def script(request):
        return http_error(400) if words in json.dumps(request) else await does_all_right(request)

    return script


@dataclass
class Visit:
    is_well: bool
    report: str
    requests: list[dict]


@pytest.fixture
def doctor(stack, proxy, capsys):
    async def doctor(script=does_all_right, credit=4.5, **overrides):
        host = LocalHost(script, caches=True)
        host.app.get("/key")(lambda: {"data": {"limit_remaining": credit}})
        host.app.post("/embeddings")(lambda: {"data": [{"index": 0, "embedding": [1.0]}]})
        settings = load_settings(
            proxy_url=proxy.url,
            openrouter_api_key="sk-or-secret",
            openrouter_base_url=await stack.enter_async_context(serving(host.app)),
            **overrides,
        )
        is_well = await examine(settings)
        return Visit(is_well, capsys.readouterr().out, host.requests)

    return doctor


async def test_each_model_gets_two_readings_a_picture_and_a_tool_round_trip(doctor):
    visit = await doctor()

    stylings = [request for request in visit.requests if not is_for_the_reader(request)]
    assert visit.is_well
    assert "WARN" not in visit.report
    assert "US$ 4.50 left" in visit.report
    assert len(visit.requests) == 12
    assert re.findall(r"/(\S+@\w+):", visit.report) == [
        "gpt-6-luna@none",
        "gpt-6-luna@low",
        "gemini-3.8-flash@low",
    ]
    assert all("data:image/png" in json.dumps(request) for request in stylings)
    assert [request["messages"][-1]["role"] for request in stylings] == ["user", "tool"] * 3


async def test_it_reports_the_cached_tokens_of_a_second_call(doctor):
    visit = await doctor(**ONLY_LUNA)

    cached, sent = re.search(r"a second call read (\d+) of (\d+) tokens", visit.report).groups()
    assert 1024 <= int(cached) < int(sent)


async def test_it_waits_out_a_rate_limit(doctor):
    refusals = [http_error(429, headers={"Retry-After": "3"})]

    async def script(request):
        return refusals.pop() if refusals else await does_all_right(request)

    visit = await doctor(script, **ONLY_LUNA)

    assert visit.is_well
    assert "rate limited, so waiting" in visit.report


async def test_it_notes_a_rejected_cache_breakpoint_and_does_not_blame_the_picture(doctor):
    visit = await doctor(rejects("cache_control"), **ONLY_LUNA)

    assert visit.is_well
    assert "takes no cache breakpoint" in visit.report


async def test_it_fails_a_model_that_rejects_pictures(doctor):
    visit = await doctor(rejects("data:image"), **ONLY_LUNA)

    assert not visit.is_well
    assert "name a model with vision" in visit.report


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (http_error(401, "bad key sk-or-secret"), "set a valid OPENROUTER_API_KEY"),
        (http_error(402, "You can only afford 12"), "name a cheaper model"),
        (http_error(404), "correct the name in DORIS_FAST_MODELS"),
        (http_error(429, headers={"Retry-After": "3600"}), "raise the key's rate limit"),
        (reply("Não sei."), "called no tool"),
    ],
)
async def test_it_says_what_to_change_about_a_model(doctor, answer, advice):
    async def script(request):
        return answer

    visit = await doctor(script, **ONLY_LUNA)

    assert not visit.is_well
    assert advice in visit.report
    assert "sk-or-secret" not in visit.report


async def test_it_warns_of_a_model_too_weak_to_read(doctor):
    async def script(request):
        if is_for_the_reader(request):
            return brief(budget="piece", amount=52)
        return await does_all_right(request)

    visit = await doctor(script, **ONLY_LUNA)

    assert visit.is_well
    assert "it misread a budget, a taste, a number that is no budget" in visit.report


async def test_it_fails_on_a_spent_key(doctor):
    visit = await doctor(credit=0, **ONLY_LUNA)

    assert not visit.is_well
    assert "no credit left" in visit.report


async def test_it_exits_non_zero_when_the_proxy_is_not_there(proxy, monkeypatch):
    monkeypatch.setenv("PROXY_URL", f"{proxy.url}/nothing")

    result = await asyncio.to_thread(CliRunner().invoke, app, ["doctor"])

    assert result.exit_code == 1
    assert "correct PROXY_URL" in result.output
