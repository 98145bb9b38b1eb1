"""`doris-agent` and `doris-sandbox`, and the files that an operator edits."""

import asyncio
import json
import shutil

import pytest
from typer.testing import CliRunner

from doris_agent.agent.prompt import Instructions
from doris_agent.cli import app
from doris_agent.rules.router import Router
from doris_agent.settings import SettingsError, load_settings
from doris_sandbox.bench.run import Part, run_bench
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.shop import Shop


async def run(*arguments):
    result = await asyncio.to_thread(CliRunner().invoke, app, arguments)
    return result.exit_code, result.output


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("proxy_url", "proxy:3000"),
        ("database_url", "mysql://user:hunter2@db/doris"),
        ("database_url", "sqlite:///no/such/folder/doris.db"),
        ("doris_turn_seconds", "soon"),
        ("doris_smart_models", "openrouter:openai/gpt-6-luna@hard"),
        ("doris_fast_models", "nobody:model"),
        ("doris_prompts_dir", "."),
        ("doris_routing_file", "missing.yaml"),
        ("openrouter_api_key", "hunter2\u200b"),
    ],
)
async def test_a_bad_setting_is_named_without_its_value(start, name, value):
    with pytest.raises(SettingsError, match=f"^{name.upper()}: ") as error:
        await start(**{name: value})

    assert "hunter2" not in str(error.value)


async def test_a_bad_setting_stops_serve(monkeypatch):
    monkeypatch.setenv("DORIS_TURN_SECONDS", "-1")
    code, output = await run("serve")

    assert (code, output) == (
        1,
        "Error: DORIS_TURN_SECONDS: Input should be greater than or equal to 1\n",
    )


def test_files_saved_on_windows_work_as_clean_ones_do(tmp_path):
    def save_on_windows(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")

    clean = load_settings()
    shutil.copytree(clean.doris_prompts_dir, tmp_path, dirs_exist_ok=True)
    save_on_windows("persona.md", (clean.doris_prompts_dir / "persona.md").read_text("utf-8"))
    save_on_windows("routing.yaml", clean.doris_routing_file.read_text("utf-8"))
    save_on_windows(
        ".env", "OPENROUTER_API_KEY=sk-1 \nDORIS_PROMPTS_DIR=.\nDORIS_ROUTING_FILE=routing.yaml\n"
    )
    windows = load_settings()

    assert windows.openrouter_api_key.get_secret_value() == "sk-1"
    assert Instructions.load(windows.doris_prompts_dir) == Instructions.load(
        clean.doris_prompts_dir
    )
    assert Router.load(windows.doris_routing_file) == Router.load(clean.doris_routing_file)


async def test_memory_export_and_erase(start):
    world = await start()
    await world.say("odeio lilás")
    _, exported = await run("memory", "export", "u_lia")

    assert [fact["value"] for fact in json.loads(exported)["facts"]] == ["lilás"]
    assert await run("memory", "erase", "u_lia") == (0, "Erased 3 rows.\n")
    assert await world.facts() == []


@pytest.mark.parametrize(
    "command", [["memory", "erase", "u_lia"], ["memory", "export", "u_lia"], ["report"]]
)
def test_a_command_with_no_database_refuses_and_names_it(tmp_path, command):
    result = CliRunner().invoke(app, command)

    assert (result.exit_code, str(tmp_path / "doris.db") in result.output) == (1, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.processes
async def test_bench_plays_both_agents_and_draws_them(tmp_path):
    await run_bench(
        StandInProxy(Shop.load(), 0.01), Part.SCENARIOS, 0, 1, tmp_path / "timeline.svg"
    )

    assert (tmp_path / "timeline.svg").read_text().count("first word at") == 2
