"""`doris-sandbox eval`."""

import asyncio
import json
import re
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from fastapi import FastAPI
from fastapi.responses import JSONResponse, PlainTextResponse
from world import JACKET, brief, http_error, reply

from doris_agent.settings import load_settings
from doris_sandbox.cases import load_scenarios
from doris_sandbox.chat import Exchange
from doris_sandbox.evals.contenders import Contender, line_up
from doris_sandbox.evals.options import Options
from doris_sandbox.evals.pace import Pace
from doris_sandbox.evals.play import Outcome
from doris_sandbox.evals.report import Report, Setup
from doris_sandbox.evals.run import run_eval
from doris_sandbox.evals.spending import Spending
from doris_sandbox.evals.trials import Result, Trial, schedule
from doris_sandbox.host import LocalHost, chunk, is_for_the_reader, prompt_of
from doris_sandbox.servers import agent_client, serving
from doris_sandbox.shop import DATA, Shop

SHOP = Shop.load()
SUITE = list(load_scenarios(DATA / "conversations.jsonl", SHOP))
DISLIKES_LILAC = {"kind": "taste", "value": "lilás", "stance": "dislike", "quote": "odeio lilás"}


class Clock:
    """Time that passes only when someone sleeps."""

    def __init__(self):
        self.now = 0.0

    def pace(self):
        return Pace(clock=lambda: self.now, sleep=self._sleep)

    async def _sleep(self, seconds):
        self.now += seconds


def limited(script, clock, requests_a_minute):
    """Wraps a host's script in a limit for each model, as OpenRouter sets on a new key."""
    served = defaultdict(list)

    async def within_the_limit(request):
        times = served[request["model"]]
        if sum(clock.now - time < 60 for time in times) >= requests_a_minute:
            # The agent rests a model by the real clock, for as long as the host asks.
            return http_error(429, "Rate limit exceeded", {"Retry-After": "0.001"})
        times.append(clock.now)
        return await script(request)

    return within_the_limit


def case(name="c", say="oi", *, turns=1, facts=(), **expect):
    steps = [{"say": say, "expect": expect}] * turns
    return {"id": name, "kind": "chat", "user": "u_lia", "facts": facts, "turns": steps}


def write(*cases):
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    return [Path("cases.jsonl")]


def row(output, title):
    """Finds the cells that follow the title in a printed table."""
    for line in output.splitlines():
        cells = [cell.strip() for cell in line.split("│")[1:-1]]
        if cells[:1] == [title]:
            return cells[1:]
    pytest.fail(f"there is no row {title!r} in:\n{output}")


@pytest.fixture
def evaluate(capsys, proxy):
    async def evaluate(pace=None, **options):
        capsys.readouterr()
        has_passed = await run_eval(proxy, Options(**options), pace)
        return has_passed, capsys.readouterr().out

    return evaluate


@pytest.fixture
def echo_agent(stack):
    """A running agent that says each message back, which spares a process."""

    async def echo_agent(mode="hosted", cost=0.0, sent_back=None):
        app = FastAPI()
        app.get("/health")(lambda: {"status": "ok", "mode": mode})

        @app.post("/v1/chat/completions")
        async def answer(body: dict):
            text = body["messages"][0]["content"][0]["text"]
            if text == "crash":
                return PlainTextResponse('data: {"doris": "no feedback line"}')
            usage = {"cost": cost, "sent_back": (sent_back or {}).get(text, [])}
            chunks = [chunk({"content": text}), chunk({}, "stop", usage=usage), "data: [DONE]"]
            return PlainTextResponse("".join(chunks))

        return await stack.enter_async_context(serving(app))

    return echo_agent


async def greeting(request):
    return brief() if is_for_the_reader(request) else reply("Que bom te ver!")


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
        if request["model"] == "lab/dry" and not is_for_the_reader(request):
            return reply("Hum.")
        return await greeting(request)

    host = LocalHost(script)
    monkeypatch.setenv("OPENROUTER_BASE_URL", await stack.enter_async_context(serving(host.app)))
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-secret")
    monkeypatch.setenv("DORIS_SMART_MODELS", "openrouter:lab/judge")
    return host


@pytest.mark.processes
async def test_the_command_prints_the_transcript_of_a_failure_and_exits_non_zero():
    files = write(case("jacket", "prova a jaqueta", tryon_one_of=[JACKET]), case("hello"))
    command = [shutil.which("doris-sandbox", path=Path(sys.executable).parent), "eval", *files]
    options = ["--fault=tryon:fatal", "--repeat=2", "--max-cost=0.5", "--page=page.html"]

    process = await asyncio.create_subprocess_exec(
        *command, *options, stdout=asyncio.subprocess.PIPE
    )
    output = (await process.communicate())[0].decode()

    assert process.returncode == 1
    assert output.count("FAIL jacket turn 1: tryon_one_of\nPerson: prova a jaqueta") == 2
    assert "Person: oi" not in output
    assert "1 of 2 cases passed in basic mode, with no model." in output
    assert "The proxy was given these faults: tryon:fatal." in output
    assert "Limit: US$ 0.5." in output
    assert "The transcripts are in page.html." in output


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
    assert "1 of 1 cases passed on lab/warm, with the prompts in mine." in output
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


def test_the_headline_does_not_credit_a_model_with_the_answers_of_basic_mode():
    up = Contender("openrouter:lab/up")
    down = Contender("openrouter:lab/down")
    basic = Exchange("oi", 0, [{"event": "feedback", "id": "mode", "at": 0}])
    results = [
        Result(Trial(SUITE[0], up), [Exchange("oi", 0)]),
        Result(Trial(SUITE[0], down), [basic]),
    ]
    setup = Setup(shop=SHOP, scenarios=SUITE[:1], contenders=[up, down])

    report = Report(setup, Outcome(results), Spending(1))

    assert report.headlines() == [
        "1 of 1 cases passed on lab/up",
        "1 of 1 cases passed on lab/down, but basic mode answered 1 of 1 turns",
    ]


async def test_the_headline_names_the_models_of_the_settings_and_a_host_that_stands_in(
    evaluate, echo_agent, host, monkeypatch
):
    url = await echo_agent()
    monkeypatch.setattr("doris_sandbox.evals.run.own_agent", lambda *_: agent_client(url))
    monkeypatch.setenv("DORIS_FAST_MODELS", "openrouter:lab/quick@none,openrouter:lab/spare")

    _, output = await evaluate(files=write(case()), judge=False)

    assert "passed on lab/quick and lab/judge (or, where it failed, lab/spare)." in output
    assert "OPENROUTER_BASE_URL names 127.0.0.1" in output
    assert "No model judged the wording." in output


async def test_send_backs_are_counted_by_reason_in_the_terminal_the_json_and_the_page(
    evaluate, echo_agent, tmp_path
):
    reasons = {"um": ["unknown id", "over budget"], "dois": ["over budget"]}
    files = write(case("a", "um"), case("b", "dois"), case("c", "três"), case("d", "quatro"))
    agent = await echo_agent(sent_back=reasons)

    _, text = await evaluate(files=files, agent=agent, page=tmp_path / "page.html")
    _, as_json = await evaluate(files=files, agent=agent, as_json=True)

    assert row(text, "Sent back") == ["2/4 (50%)"]
    assert row(text, "Sent back: over budget") == ["2"]
    assert row(text, "Sent back: unknown id") == ["1"]
    figures = json.loads(as_json)["figures"]["Doris"]
    assert figures["turns_sent_back"] == 2
    assert figures["sent_back"] == {"over budget": 2, "unknown id": 1}
    assert "<td>Sent back: over budget</td><td>2</td>" in (tmp_path / "page.html").read_text()


async def test_the_name_and_the_openings_that_recur_are_counted_once_an_answer(
    evaluate, echo_agent
):
    answers = [
        "Achei, Lia! Quer provar, Lia? Quer provar agora?",
        "Vai de saia. Quer provar?",
        "Vai de polo.\nquer provar uma?",
        "É uma boa aliada.",
    ]
    files = write(*(case(str(number), answer) for number, answer in enumerate(answers)))

    _, output = await evaluate(files=files, agent=await echo_agent(), as_json=True)

    figures = json.loads(output)["figures"]["Doris"]
    assert figures["turns_with_the_name"] == 1
    assert figures["repeated_openings"] == {"quer provar": 3}


async def test_a_failed_turn_is_followed_by_what_was_expected_and_what_happened(
    evaluate, echo_agent, tmp_path
):
    turns = [{"say": "primeira", "expect": {"tryon_one_of": [JACKET]}}, {"say": "segunda"}]
    files = write(case("fine"), case("jacket") | {"turns": turns})
    agent = await echo_agent()
    expected = "a try-on of one of: Jaqueta de couro preta"

    _, text = await evaluate(files=files, agent=agent, page=tmp_path / "page.html")
    _, as_json = await evaluate(files=files, agent=agent, as_json=True)

    explanation = f"  Expected: {expected}\n  But: it tried on nothing\n"
    assert f"Doris: primeira\n{explanation}Person: segunda" in text
    html = (tmp_path / "page.html").read_text()
    in_order = ["1 of 2 cases passed", "primeira", expected, "tried on nothing", "segunda", "fine"]
    assert sorted(in_order, key=html.index) == in_order
    assert json.loads(as_json)["failed"][0]["unmet"] == [
        {
            "turn": 1,
            "check": "tryon_one_of",
            "expected": expected,
            "happened": "it tried on nothing",
        }
    ]


async def test_a_run_finishes_on_twenty_requests_a_minute_and_scores_only_the_models_answers(
    evaluate, start
):
    clock = Clock()
    model = "openrouter:lab/warm"
    script = limited(greeting, clock, requests_a_minute=20)
    world = await start(script=script, doris_fast_models=model, doris_smart_models=model)
    files = write(*(case(f"c{n}", turns=3, text_has=["Que bom te ver"]) for n in range(8)))

    has_passed, output = await evaluate(
        files=files, agent=str(world.chat.agent.base_url), concurrency=1, pace=clock.pace()
    )

    assert has_passed
    assert "8 of 8 cases passed" in output
    assert "but basic mode" not in output
    assert output.count("Rate limited. Waiting 60 s") == 1
    assert "Runs started over after a rate limit: 1." in output


async def test_a_limit_that_never_lifts_ends_the_run_and_fails_no_case(evaluate, start):
    clock = Clock()
    world = await start(script=limited(greeting, clock, requests_a_minute=0))
    files = write(*(case(f"c{n}") for n in range(10)))

    has_passed, output = await evaluate(
        files=files, agent=str(world.chat.agent.base_url), concurrency=1, pace=clock.pace()
    )

    assert not has_passed
    assert "FAIL" not in output
    assert "A rate limit left 10 of 10 cases unplayed or unfinished" in output
    assert clock.now == 4 * 60


async def test_the_judge_waits_out_a_rate_limit_too(evaluate, echo_agent, host):
    clock = Clock()
    host.script = limited(host.script, clock, requests_a_minute=20)
    files = write(*(case(f"c{n}") for n in range(10)))

    has_passed, output = await evaluate(
        files=files, agent=await echo_agent(), concurrency=1, pace=clock.pace()
    )

    assert has_passed
    assert output.count("Rate limited. Waiting 60 s") == 1


async def test_no_provider_may_train_on_what_the_judge_reads(evaluate, echo_agent, host):
    await evaluate(files=write(case()), agent=await echo_agent())

    assert [request["provider"] for request in host.requests] == [{"data_collection": "deny"}] * 3


async def test_requests_that_are_refused_together_cost_one_pause():
    pace = Clock().pace()
    starts = [await pace.wait_to_make(calls=2) for _ in range(6)]

    for started in starts:
        pace.refused(started)

    assert starts == [0] * 6
    assert [await pace.wait_to_make(calls=2) for _ in range(3)] == [60, 67, 74]


async def test_a_case_that_the_limit_cuts_short_counts_for_no_run(evaluate, echo_agent):
    files = write(case("whole"), case("cut", turns=2), case("never"))

    has_passed, output = await evaluate(
        files=files, agent=await echo_agent(cost=1), max_cost=5, repeat=2, concurrency=1
    )

    assert not has_passed
    assert (row(output, "all")[0], row(output, "all")[-1]) == ("1/1 (100%)", "2.0000")
    assert "Spent US$ 5.0000 of 5." in output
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

    assert not has_passed
    assert "FAIL c the judge could not run" in output
    assert "No model judged the wording: lab/down gave no verdict." in output
    assert "the judge's part" not in output
    assert "sk-or-secret" not in output


async def test_the_page_says_how_many_runs_the_judge_saw(evaluate, echo_agent, host, tmp_path):
    files = write(case("broken", "crash"), case("fine"))

    await evaluate(files=files, agent=await echo_agent(), page=tmp_path / "page.html")

    assert "lab/judge judged the wording of 1 of 2 runs." in (tmp_path / "page.html").read_text()


@pytest.mark.processes
async def test_the_page_names_each_piece_and_only_the_terminal_gives_ids(evaluate, tmp_path):
    expected = {"never": [JACKET], "shows_one_of": ["w_lia_2"], "look": "look_lia_1"}
    files = write(case(say="prova a jaqueta", **expected))

    _, output = await evaluate(files=files, page=tmp_path / "page.html")

    html = (tmp_path / "page.html").read_text("utf-8")
    assert "Try-on: Jaqueta de couro preta" in html
    assert "a card of one of: Lia's calça jeans azul" in html
    assert re.findall(f"{JACKET}|w_lia|look_lia", html) == []
    assert f"Try-on: Jaqueta de couro preta [{JACKET}]" in output


async def test_a_broken_stream_fails_its_case_alone(evaluate, echo_agent):
    _, output = await evaluate(
        files=write(case("broken", "crash"), case("fine")), agent=await echo_agent(), verbose=True
    )

    assert "FAIL broken TypeError" in output
    assert "PASS fine" in output
    assert row(output, "all")[0] == "1/2 (50%)"


async def test_the_page_escapes_all_text_and_loads_nothing(evaluate, echo_agent, tmp_path):
    markup = "<img src=x onerror=alert(1)> & cia"
    page = tmp_path / "page.html"

    await evaluate(files=write(case("<script>", markup)), agent=await echo_agent(), page=page)

    html = page.read_text("utf-8")
    assert html.count("&lt;img src=x onerror=alert(1)&gt; &amp; cia") == 2
    assert not re.search(r"<(img|script|link)|url\(", html)


async def test_with_no_model_only_the_plain_cases_of_the_suite_are_played(evaluate, echo_agent):
    agent = await echo_agent("basic")
    subtle = sum(scenario.level == "subtle" for scenario in SUITE)

    _, by_default = await evaluate(agent=agent)
    _, when_asked = await evaluate(agent=agent, level="subtle")

    assert f"Only the plain cases were played: the {subtle} subtle ones need a model." in by_default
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
    monkeypatch.setattr("doris_sandbox.evals.run.own_agent", lambda *_: agent_client(url))

    with pytest.raises(ValueError, match="--prompts needs a model"):
        await evaluate(prompts=[Path("a"), Path("b")])


async def test_an_address_with_no_agent_is_one_error(evaluate, echo_agent):
    with pytest.raises(ConnectionError, match="no healthy agent at"):
        await evaluate(agent=f"{await echo_agent()}/nothing")
