"""`doris-agent doctor`, against a local model host."""

import asyncio
import json
import re
from dataclasses import dataclass

import pytest
from typer.testing import CliRunner
from world import brief, change, dislike, export_of, http_error, pictures_in, reply

from doris_agent.cli import app
from doris_agent.doctor import examine
from doris_agent.settings import load_settings
from doris_agent.store.database import Database
from doris_agent.store.memory import MemoryRepository
from doris_sandbox.host import Answer, LocalHost, calling, is_for_the_reader, text_of
from doris_sandbox.servers import serving

ONLY_LUNA = dict.fromkeys(
    ["doris_fast_models", "doris_smart_models"], "openrouter:openai/gpt-6-luna@low"
)


async def does_all_right(request):
    last = request["messages"][-1]
    is_shopping = "Detesto roxo" in text_of(last)
    if is_for_the_reader(request):
        return brief(dislike("roxo"), budget="piece", amount=120) if is_shopping else brief()
    return calling("get_wardrobe") if is_shopping else reply("Certo.")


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
    async def doctor(script=does_all_right, key=None, gemini_factor=None, **overrides):
        host = LocalHost(script, caches=not gemini_factor)
        host.price_factors["google/gemini-3.8-flash"] = gemini_factor or 1
        host.app.get("/key")(lambda: {"data": key or {"limit_remaining": 4.5}})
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


async def test_each_model_gets_two_turns_with_a_picture_and_a_tool_round_trip(doctor):
    visit = await doctor()

    stylings = [request for request in visit.requests if not is_for_the_reader(request)]
    assert visit.is_well
    assert "WARN" not in visit.report
    assert "US$ 4.50 left" in visit.report
    assert len(visit.requests) == 15
    assert re.findall(r"/(\S+@\w+):", visit.report) == [
        "gpt-6-luna@none",
        "gpt-6-luna@low",
        "gemini-3.8-flash@low",
    ]
    assert [len(pictures_in(request)) for request in stylings] == [0, 1, 1] * 3
    assert [request["messages"][-1]["role"] for request in stylings] == ["user", "user", "tool"] * 3


async def test_it_finishes_at_geminis_higher_price_with_nothing_cached(doctor):
    visit = await doctor(gemini_factor=15)

    assert "ok   openrouter:google/gemini-3.8-flash@low" in visit.report


async def test_it_checks_no_further_model_once_its_allowance_is_spent(doctor):
    visit = await doctor(
        gemini_factor=100, doris_fast_models="openrouter:google/gemini-3.8-flash", doris_turn_cost=1
    )

    assert "WARN openrouter:openai/gpt-6-luna@low: not checked" in visit.report
    assert len(visit.requests) == 5


async def test_its_turns_leave_nothing_in_the_real_database(doctor):
    await doctor(**ONLY_LUNA)

    async with Database.open(load_settings().database_url) as database:
        export = await export_of(MemoryRepository(database, "doctor"))
    assert (export["turns"], export["facts"]) == ([], [])


async def test_it_reports_the_cached_tokens_of_a_second_turn(doctor):
    visit = await doctor(**ONLY_LUNA)

    cached, sent = re.search(r"a second turn read (\d+) of (\d+) tokens", visit.report).groups()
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
        (http_error(404, "No endpoints match your data policy"), "DORIS_ALLOW_DATA_COLLECTION"),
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
    assert "it misread a number that is no budget, a budget, a taste" in visit.report


async def test_it_does_not_take_the_rules_reading_for_the_models(doctor):
    async def script(request):
        return Answer(text="Hum.") if is_for_the_reader(request) else await does_all_right(request)

    visit = await doctor(script, **ONLY_LUNA)

    assert "a number that is no budget, a dropped subject, a budget, a taste" in visit.report


async def test_it_warns_of_a_model_that_would_erase_on_a_dropped_subject(doctor):
    async def script(request):
        if is_for_the_reader(request) and "Faço 52" in text_of(request["messages"][-1]):
            return brief(change("everything", "tudo", "esquece tudo isso", "forget"))
        return await does_all_right(request)

    visit = await doctor(script, **ONLY_LUNA)

    assert re.search("WARN .* misread .*a dropped subject", visit.report)


async def test_it_gives_the_lower_of_the_keys_cap_and_its_budget(doctor):
    key = {"limit_remaining": 4.5, "effective_budget": {"remaining_usd": 1.25}}

    assert "US$ 1.25 left" in (await doctor(key=key, **ONLY_LUNA)).report


@pytest.mark.parametrize(
    "key",
    [
        {"limit_remaining": 0},
        {"limit_remaining": None, "effective_budget": {"remaining_usd": 0}},
        {"limit_remaining": 9, "effective_budget": {"limit_usd": 5, "spend_usd": 5.01}},
    ],
)
async def test_it_fails_on_a_spent_key(doctor, key):
    visit = await doctor(key=key, **ONLY_LUNA)

    assert not visit.is_well
    assert "no credit left" in visit.report


async def test_it_exits_non_zero_when_the_proxy_is_not_there(proxy, monkeypatch):
    monkeypatch.setenv("PROXY_URL", f"{proxy.url}/nothing")

    result = await asyncio.to_thread(CliRunner().invoke, app, ["doctor"])

    assert result.exit_code == 1
    assert "correct PROXY_URL" in result.output
