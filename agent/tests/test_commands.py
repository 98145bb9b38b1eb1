"""`doris-agent` and `doris-sandbox`, and the files that an operator edits."""

import asyncio
import json
import shutil
import socket
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from doris_agent.agent.instructions import Instructions
from doris_agent.cli import app
from doris_agent.rules.router import Router
from doris_agent.settings import SettingsError, load_settings, misspelt_settings
from doris_sandbox.bench.run import Part, run_bench
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import free_port
from doris_sandbox.shop import Shop


async def run(*arguments):
    return await asyncio.to_thread(CliRunner().invoke, app, arguments)


def run_as_a_process(*arguments):
    command = [sys.executable, "-m", "doris_agent", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("proxy_url", "proxy:3000"),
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


def test_a_bad_setting_stops_serve(monkeypatch):
    monkeypatch.setenv("DORIS_TURN_SECONDS", "-1")

    ended = run_as_a_process("serve", "--port", "0")

    assert ended.returncode == 1
    assert ended.stderr == "Error: DORIS_TURN_SECONDS: Input should be greater than or equal to 1\n"


def test_a_port_that_is_taken_stops_serve():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        _, port = taken.getsockname()
        ended = run_as_a_process("serve", "--port", str(port))

    (line,) = ended.stderr.splitlines()
    assert ended.returncode == 1
    assert line.startswith(f"Error: cannot listen on 127.0.0.1:{port}: ")


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("mysql://doris:hunter2@127.0.0.1/doris", "must start with"),
        ("sqlite://", "needs a file"),
        ("sqlite://doris.db", "needs a file"),
        ("sqlite:///:memory:", "needs a file"),
        ("sqlite://doris:hunter2@127.0.0.1/doris.db", "needs a file"),
        ("sqlite:///no/such/folder/doris.db", "unable to open"),
        ("sqlite:///.", "unable to open"),
        ("sqlite:///notes.txt", "not a database"),
        ("sqlite:///doris.db?timeout=soon", "option"),
        ("postgresql://doris:hunter2/doris", "not a valid URL"),
        ("postgresql://doris:a@hunter2@{closed}/doris", "%40"),
        ("postgresql://doris:a@hunter2/b@{closed}/doris", "%40"),
        ("postgresql://doris:a@hunter2?b@{closed}/doris", "%40"),
        ("postgresql://doris:hunter2@{closed}/doris", "refused"),
        ("postgresql://doris@{closed}/doris?password=hunter2", "refused"),
        ("postgresql://doris:hunter2@{closed}/doris?pgbouncer=true", "pgbouncer"),
        ("postgresql://doris:hunter2@{closed}/doris?connect_timeout=soon", "connect_timeout"),
    ],
)
async def test_a_database_that_cannot_work_is_told_in_one_line(start, tmp_path, url, advice):
    (tmp_path / "notes.txt").write_text("These are notes, and no database.")

    with pytest.raises(SettingsError) as error:
        await start(database_url=url.format(closed=f"127.0.0.1:{free_port()}"))

    (line,) = str(error.value).splitlines()
    assert line.startswith("DATABASE_URL: ")
    assert advice in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    ("misspelt", "nearest"),
    [
        ("DORIS_DAILY_COSTS", "DORIS_DAILY_COST"),
        ("DORIS_SMART_MODEL", "DORIS_SMART_MODELS"),
        ("DORIS_DATABASE_URL", "DATABASE_URL"),
    ],
)
def test_a_misspelt_setting_is_told_the_nearest_real_one(monkeypatch, misspelt, nearest):
    monkeypatch.setenv(misspelt, "1")
    monkeypatch.setenv("DORIS_TURN_SECONDS", "60")

    assert misspelt_settings() == [
        f"{misspelt} is not a setting, and is ignored. Did you mean {nearest}?"
    ]


async def test_a_command_warns_of_a_misspelt_setting_in_the_env_file_and_goes_on(start, tmp_path):
    await start()
    (tmp_path / ".env").write_text("doris_apikey=hunter2\nPOSTGRES_PASSWORD=hunter2\n")

    result = await run("report", "--json")

    assert json.loads(result.stdout)["turns"] == 0
    assert result.stderr == (
        "Warning: DORIS_APIKEY is not a setting, and is ignored. Did you mean DORIS_API_KEY?\n"
    )


def test_help_imports_none_of_the_service(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")

    ended = run_as_a_process("serve", "--help")

    imported = set(ended.stderr.split())
    assert "Run the service" in ended.stdout
    assert "typer" in imported
    assert imported.isdisjoint({"fastapi", "logfire", "pydantic_ai", "sqlalchemy"})


def test_files_saved_on_windows_work_as_clean_ones_do(tmp_path):
    def save_on_windows(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")

    clean = load_settings()
    clean_instructions = Instructions.load(clean.doris_prompts_dir)
    shutil.copytree(clean.doris_prompts_dir, tmp_path, dirs_exist_ok=True)
    save_on_windows("persona.md", (clean.doris_prompts_dir / "persona.md").read_text("utf-8"))
    save_on_windows("routing.yaml", clean.doris_routing_file.read_text("utf-8"))
    save_on_windows(
        ".env", "OPENROUTER_API_KEY=sk-1 \nDORIS_PROMPTS_DIR=.\nDORIS_ROUTING_FILE=routing.yaml\n"
    )

    windows = load_settings()

    assert windows.openrouter_api_key.get_secret_value() == "sk-1"
    assert Instructions.load(windows.doris_prompts_dir) == clean_instructions
    assert Router.load(windows.doris_routing_file) == Router.load(clean.doris_routing_file)


async def test_memory_export_and_erase(start):
    world = await start()
    await world.say("odeio lilás")

    exported = await run("memory", "export", "u_lia")
    erased = await run("memory", "erase", "u_lia")

    assert [fact["value"] for fact in json.loads(exported.output)["facts"]] == ["lilás"]
    assert erased.exit_code == 0
    assert erased.output == "Erased 3 rows.\n"
    assert await world.facts() == []


@pytest.mark.parametrize(
    "command", [["memory", "erase", "u_lia"], ["memory", "export", "u_lia"], ["report"]]
)
async def test_a_command_with_no_database_refuses_and_names_it(tmp_path, command):
    result = await run(*command)

    assert result.exit_code == 1
    assert str(tmp_path / "doris.db") in result.output
    assert list(tmp_path.iterdir()) == []


@pytest.mark.processes
async def test_bench_plays_both_agents_and_draws_them(tmp_path):
    proxy = StandInProxy(Shop.load(), 0.01)
    picture = tmp_path / "timeline.svg"

    await run_bench(proxy, Part.SCENARIOS, model_seconds=0, workers=1, picture=picture)

    assert picture.read_text().count("first word at") == 2
