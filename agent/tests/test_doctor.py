"""`doris-agent doctor`, against a local model host."""

import asyncio
import json

import pytest
from typer.testing import CliRunner
from world import brief, dislike, http_error, reply

from doris_agent.cli import app
from doris_agent.doctor import examine
from doris_agent.settings import load_settings
from doris_sandbox.host import LocalHost, calling, is_for_the_reader, text_of
from doris_sandbox.servers import serving


async def run(*arguments):
    result = await asyncio.to_thread(CliRunner().invoke, app, arguments)
    return result.exit_code, result.output


async def uses_a_tool(request):
    if is_for_the_reader(request):
        has_limits = "roxo" in text_of(request["messages"][-1])
        return brief(dislike("roxo"), budget="piece", amount=120) if has_limits else brief()
    return (
        reply("Tem, sim.") if request["messages"][-1]["role"] == "tool" else calling("get_wardrobe")
    )


@pytest.fixture
def doctor(stack, proxy, capsys):
    async def doctor(script=uses_a_tool, credit=4.5, **overrides):
        host = LocalHost(script)
        host.app.get("/key")(lambda: {"data": {"limit_remaining": credit}})
        host.app.post("/embeddings")(lambda: {"data": [{"index": 0, "embedding": [1.0]}]})
        url = await stack.enter_async_context(serving(host.app))
        settings = {
            "proxy_url": proxy.url,
            "openrouter_api_key": "sk-or-secret",
            "openrouter_base_url": url,
        }
        return (
            await examine(load_settings(**settings | overrides)),
            capsys.readouterr().out,
            host.requests,
        )

    return doctor


async def test_doctor_sends_each_model_a_picture_and_a_tool_round_trip(doctor):
    is_well, report, requests = await doctor()
    readings, requests = (
        [r for r in requests if is_for_the_reader(r) == is_one] for is_one in (True, False)
    )

    assert (is_well, "WARN" in report, len(readings)) == (True, False, 6), report
    assert "US$ 4.50 left" in report
    assert len({(request["model"], request["reasoning"]["effort"]) for request in requests}) == 3
    assert all("data:image/png" in json.dumps(request) for request in requests)
    assert [request["messages"][-1]["role"] for request in requests] == ["user", "tool"] * 3


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (http_error(401, "bad key sk-or-secret"), "set a valid OPENROUTER_API_KEY"),
        (http_error(404), "correct the name in DORIS_FAST_MODELS"),
        (reply("Não sei."), "called no tool"),
    ],
)
async def test_doctor_says_what_to_change_about_a_model(doctor, answer, advice):
    async def script(request):
        return answer

    is_well, report, _ = await doctor(script)

    assert (is_well, advice in report, "sk-or-secret" in report) == (False, True, False)


async def test_doctor_warns_of_a_model_too_weak_to_read(doctor):
    async def script(request):
        return (
            brief(budget="piece", amount=52)
            if is_for_the_reader(request)
            else await uses_a_tool(request)
        )

    is_well, report, _ = await doctor(script)

    assert is_well
    assert (
        "too weak to be the reader: it misread a budget, a taste, a number that is no budget"
        in report
    )


async def test_doctor_fails_on_a_spent_key(doctor):
    is_well, report, _ = await doctor(credit=0)

    assert (is_well, "no credit left" in report) == (False, True)


async def test_doctor_exits_non_zero_when_the_proxy_is_not_there(proxy, monkeypatch):
    monkeypatch.setenv("PROXY_URL", f"{proxy.url}/nothing")
    code, output = await run("doctor")

    assert (code, "correct PROXY_URL" in output) == (1, True)
