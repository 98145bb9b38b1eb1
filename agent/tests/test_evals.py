"""`doris-sandbox eval`."""

import asyncio
import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from fastapi import FastAPI
from fastapi.responses import JSONResponse, PlainTextResponse

from doris_agent.settings import load_settings
from doris_sandbox.cases import Expectation, failures, load_scenarios
from doris_sandbox.chat import Exchange
from doris_sandbox.evals.contenders import Contender, line_up
from doris_sandbox.evals.report import Report
from doris_sandbox.evals.run import Options, run_eval
from doris_sandbox.evals.spending import Spending
from doris_sandbox.evals.trials import Result, Trial, schedule
from doris_sandbox.host import LocalHost, calling, chunk, prompt_of
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import agent_client, serving
from doris_sandbox.shop import DATA, Shop

SHOP = Shop.load()
SUITE = list(load_scenarios(DATA / "conversations.jsonl", SHOP))
DISLIKES_LILAC = {"kind": "taste", "value": "lilás", "stance": "dislike", "quote": "odeio lilás"}
BRIEF = {
    "budget": "same",
    "amount": None,
    "avoid": [],
    "allow": [],
    "try_ons": 1,
    "wants_try_on": False,
    "memory": [],
}


def case(name="c", say="oi", *, turns=1, facts=(), **expect):
    steps = [{"say": say, "expect": expect}] * turns
    return {"id": name, "kind": "chat", "user": "u_lia", "facts": facts, "turns": steps}


def write(*cases):
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    return [Path("cases.jsonl")]


def row(output, title):
    """The cells that follow the title in a printed table."""
    rows = ([cell.strip() for cell in line.split("│")[1:-1]] for line in output.splitlines())
    return next(cells[1:] for cells in rows if cells[:1] == [title])


@pytest.fixture
def evaluate(capsys):
    async def evaluate(**options):
        return await run_eval(StandInProxy(SHOP), Options(**options)), capsys.readouterr().out

    return evaluate


@pytest.fixture
def echo_agent(stack):
    """A running agent that says each message back, which spares a process."""

    async def echo_agent(mode="hosted", cost=0.0):
        app = FastAPI()
        app.get("/health")(lambda: {"status": "ok", "mode": mode})

        @app.post("/v1/chat/completions")
        async def answer(body: dict):
            if (text := body["messages"][0]["content"][0]["text"]) == "crash":
                return PlainTextResponse("data: {")
            return PlainTextResponse(
                f"{chunk({'content': text})}{chunk({}, 'stop', usage={'cost': cost})}data: [DONE]"
            )

        return await stack.enter_async_context(serving(app))

    return echo_agent


def verdict(request):
    """Objects to the tone of whoever grunts, for a cent."""
    asked = json.dumps(request["messages"][-1])
    grade = json.dumps(
        {"reason": "Too dry.", "pass": not ("warm" in asked and "Hum." in asked), "score": 1}
    )
    function = {"name": request["tools"][0]["function"]["name"], "arguments": grade}
    message = {
        "role": "assistant",
        "tool_calls": [{"id": "1", "type": "function", "function": function}],
    }
    head = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "provider": "p"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2, "cost": 0.01}
    return JSONResponse(
        head
        | {"choices": [{"index": 0, "finish_reason": "stop", "message": message}], "usage": usage}
    )


@pytest.fixture
async def host(stack, monkeypatch):
    async def script(request):
        tools = {tool["function"]["name"] for tool in request.get("tools", [])}
        if request["model"] == "lab/down" or not tools:
            return JSONResponse({"error": {"code": 403, "message": "not for sk-or-secret"}}, 403)
        if request["model"] == "lab/judge":
            return verdict(request)
        if "brief" in tools:
            return calling("brief", **BRIEF)
        return calling(
            "reply",
            try_on=[],
            show=[],
            text="Hum." if request["model"] == "lab/dry" else "Que bom te ver!",
        )

    host = LocalHost(script)
    monkeypatch.setenv("OPENROUTER_BASE_URL", await stack.enter_async_context(serving(host.app)))
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-secret")
    monkeypatch.setenv("DORIS_SMART_MODELS", "openrouter:lab/judge")
    return host


@pytest.mark.parametrize(("limit", "is_met"), [(179.8, True), (179.79, False), (0, False)])
def test_max_total_counts_each_product_once_and_owned_pieces_as_free(limit, is_met):
    shown = [
        ("PRODUCT", "s06"),
        ("TRYON_CARD", "s06"),
        ("TRYON_CARD", "s07"),
        ("GARMENT", "w_lia_2"),
    ]
    cards = [
        {"type": kind, "subject": subject, "title": "", "picture": ""} for kind, subject in shown
    ]
    exchange = Exchange("", 0, [{"event": "card", "card": card} for card in cards])

    assert ("max_total" not in failures(exchange, Expectation(max_total=limit), SHOP)) == is_met


@pytest.mark.processes
async def test_the_command_prints_the_transcript_of_a_failure_and_exits_non_zero():
    files = write(case("jacket", "prova a jaqueta", tryon_one_of=["s11"]), case("hello"))
    command = [shutil.which("doris-sandbox", path=Path(sys.executable).parent), "eval", *files]
    options = [
        "--fault",
        "tryon:fatal",
        "--repeat",
        "2",
        "--max-cost",
        "0.5",
        "--page",
        "page.html",
    ]
    process = await asyncio.create_subprocess_exec(
        *command, *options, stdout=asyncio.subprocess.PIPE
    )
    output = (await process.communicate())[0].decode()

    assert process.returncode == 1
    assert output.count("FAIL jacket turn 1: tryon_one_of\nPerson: prova a jaqueta") == 2
    assert "Person: oi" not in output
    assert ("Pass^2" in output, "Limit: US$ 0.5." in output, "page.html" in output) == (
        True,
        True,
        True,
    )
    assert (row(output, "all")[0], row(output, "all")[4]) == ("1/2 (50%)", "100%")


@pytest.mark.processes
async def test_models_play_the_same_cases_from_the_same_facts_before_one_judge(
    evaluate, host, tmp_path
):
    prompts = shutil.copytree(load_settings().doris_prompts_dir, tmp_path / "mine")
    (prompts / "persona.md").write_text("Você é a Doris de Olinda.", "utf-8")
    files = write(case("hello", facts=[DISLIKES_LILAC]))

    has_passed, output = await evaluate(
        files=files, models=["lab/warm", "lab/dry"], prompts=[Path("mine")], repeat=2
    )

    assert not has_passed
    assert "FAIL hello on lab/dry + mine tone: Too dry." in output
    assert row(output, "Pass^2") == ["1/1 (100%)", "0/1 (0%)"]
    assert row(output, "Pass^2, judge aside") == ["1/1 (100%)"] * 2
    assert (row(output, "Honesty"), row(output, "Tone")) == (["100%", "100%"], ["100%", "0%"])
    assert row(output, "Basic mode") == ["0%", "0%"]
    assert all(float(cost) > 0 for cost in row(output, "US$"))
    assert row(output, "hello") == ["2/2", "0/2"]
    assert "the judge's part was 0.1200" in output
    styling = [
        request
        for request in host.requests
        if '"name": "reply"' in json.dumps(request.get("tools"))
    ]
    assert sorted(request["model"] for request in styling) == [
        "lab/dry",
        "lab/dry",
        "lab/warm",
        "lab/warm",
    ]
    assert all(
        "lilás" in prompt_of(request) and "Doris de Olinda" in prompt_of(request)
        for request in styling
    )


def test_each_model_meets_each_folder_and_stands_alone_in_both_tiers():
    models = [
        "qwen/qwen3.5-9b:free@low",
        "openrouter:qwen/qwen3.5-9b:free@low",
        "ollama:team/qwen3",
    ]
    contenders = line_up(models, [Path("a"), Path("b")], has_key=True)

    assert [contender.name for contender in contenders] == [
        "qwen/qwen3.5-9b:free@low + a",
        "qwen/qwen3.5-9b:free@low + b",
        "ollama:team/qwen3 + a",
        "ollama:team/qwen3 + b",
    ]
    assert contenders[0].environment == {
        "DORIS_FAST_MODELS": "openrouter:qwen/qwen3.5-9b:free@low",
        "DORIS_SMART_MODELS": "openrouter:qwen/qwen3.5-9b:free@low",
        "DORIS_PROMPTS_DIR": "a",
    }


def test_all_contenders_play_a_case_before_the_next_and_kinds_take_turns():
    cases = [scenario for scenario in SUITE if scenario.id in ("budget-1", "budget-2", "ban-1")]

    trials = schedule(cases, [Contender("a"), Contender("b")], repeat=1)

    order = [f"{trial.scenario.id} {trial.contender.name}" for trial in trials]
    assert order == ["budget-1 a", "budget-1 b", "ban-1 a", "ban-1 b", "budget-2 a", "budget-2 b"]


def test_a_model_that_passes_only_thanks_to_basic_mode_is_named():
    up, down = Contender("lab/up"), Contender("lab/down")
    basic = Exchange("oi", 0, [{"event": "feedback", "id": "mode", "at": 0}])
    results = [
        Result(Trial(SUITE[0], up), [Exchange("oi", 0)]),
        Result(Trial(SUITE[0], down), [basic]),
    ]

    notes = Report(SUITE[:1], [up, down], 1, results, Spending(1)).notes()

    assert notes[:-1] == [
        "No case differs.",
        "lab/down: basic mode, not the model, answered 1 of 1 turns.",
    ]


async def test_a_case_that_the_limit_cuts_short_counts_for_no_run(evaluate, echo_agent):
    files = write(case("whole"), case("cut", turns=2), case("never"))

    has_passed, output = await evaluate(
        files=files, agent=await echo_agent(cost=1), max_cost=5, repeat=2, concurrency=1
    )

    assert not has_passed
    assert (row(output, "all")[0], row(output, "all")[-1]) == ("1/1 (100%)", "2.0000")
    assert "Spent US$ 5.0000 of 5;" in output
    assert "left 2 of 3 cases unplayed or unfinished, and in no figure: cut, never" in output


async def test_the_judge_spends_from_the_same_limit(evaluate, echo_agent, host):
    options = {
        "files": write(case("first"), case("second")),
        "agent": await echo_agent(),
        "concurrency": 1,
    }

    _, judged = await evaluate(**options, max_cost=0.02)
    has_passed, _ = await evaluate(**options, max_cost=0.02, judge=False)

    assert "in no figure: second" in judged
    assert (has_passed, len(host.requests)) == (True, 3)


async def test_a_judge_that_cannot_run_fails_the_case_and_keeps_the_key(
    evaluate, echo_agent, host, monkeypatch
):
    monkeypatch.setenv("DORIS_SMART_MODELS", "openrouter:lab/down")

    has_passed, output = await evaluate(files=write(case()), agent=await echo_agent())

    assert (has_passed, "FAIL c the judge could not run" in output, "sk-or-secret" in output) == (
        False,
        True,
        False,
    )


async def test_a_broken_stream_fails_its_case_alone(evaluate, echo_agent):
    _, output = await evaluate(
        files=write(case("broken", "crash"), case("fine")), agent=await echo_agent(), verbose=True
    )

    assert ("FAIL broken JSONDecodeError" in output, "PASS fine" in output) == (True, True)
    assert row(output, "all")[0] == "1/2 (50%)"


async def test_the_page_escapes_all_text_and_loads_nothing(evaluate, echo_agent, tmp_path):
    markup, page = "<img src=x onerror=alert(1)> & cia", tmp_path / "page.html"

    await evaluate(files=write(case("<script>", markup)), agent=await echo_agent(), page=page)

    html = page.read_text("utf-8")
    assert html.count("&lt;img src=x onerror=alert(1)&gt; &amp; cia") == 2
    assert not re.search(r"<(img|script|link)|url\(", html)


async def test_with_no_model_only_the_plain_cases_of_the_suite_are_played(evaluate, echo_agent):
    agent, subtle = await echo_agent("basic"), sum(scenario.level == "subtle" for scenario in SUITE)

    _, by_default = await evaluate(agent=agent)
    _, when_asked = await evaluate(agent=agent, level="subtle")

    assert f"Playing only the plain cases: the {subtle} subtle ones need a model." in by_default
    assert f"/{len(SUITE) - subtle} " in row(by_default, "all")[0]
    assert f"/{subtle} " in row(when_asked, "all")[0]


@pytest.mark.parametrize(
    ("cases", "options", "message"),
    [
        ([case()], {"models": ["openai/gpt-6-luna"]}, "openai/gpt-6-luna needs OPENROUTER_API_KEY"),
        ([case()], {"models": ["ollama:a,ollama:b"]}, "--model takes one name"),
        ([case()], {"models": ["ollama:a"], "agent": "running"}, "cannot go with --agent"),
        ([case()], {"max_cost": 0}, "--max-cost must be above 0"),
        ([case()], {"page": Path("nowhere/page.html")}, "no folder nowhere"),
        ([case()], {"level": "subtle"}, "no case to play"),
        ([case(), case()], {}, "more than one case has the id c"),
        ([case(facts=[DISLIKES_LILAC])], {"agent": "running"}, "c: facts cannot be stored"),
        ([case(facts=[DISLIKES_LILAC | {"kind": "mood"}])], {}, "line 1: facts.0.kind"),
    ],
)
async def test_a_run_that_cannot_work_is_refused_with_its_reason(evaluate, cases, options, message):
    with pytest.raises(ValueError, match=message):
        await evaluate(files=write(*cases), **options)


async def test_prompts_are_not_compared_in_basic_mode(evaluate, echo_agent, monkeypatch):
    url = await echo_agent("basic")
    monkeypatch.setattr("doris_sandbox.evals.run._own_agent", lambda *_: agent_client(url))

    with pytest.raises(ValueError, match="--prompts needs a model"):
        await evaluate(prompts=[Path("a"), Path("b")])


async def test_an_address_with_no_agent_is_one_error(evaluate, echo_agent):
    with pytest.raises(ConnectionError, match="no healthy agent at"):
        await evaluate(agent=f"{await echo_agent()}/nothing")


def test_the_suite_expects_only_pieces_that_the_shop_has():
    known = {product.id for product in SHOP.catalog} | {
        g.garment_id for own in SHOP.wardrobe.values() for g in own
    }
    expectations = [step.expect for scenario in SUITE for step in scenario.turns]

    assert {
        piece for e in expectations for piece in e.tryon_one_of | e.shows_one_of | e.never
    } <= known
