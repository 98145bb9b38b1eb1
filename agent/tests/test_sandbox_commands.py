"""What the commands of `doris-sandbox` do with a shop's folder."""

import shutil
import signal

import pytest
from typer.testing import CliRunner

from doris_sandbox.cli import app
from doris_sandbox.shop import DATA, Shop


@pytest.fixture
def sandbox(monkeypatch):
    """Runs a command in this process, whose signal handlers it leaves alone."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return lambda *arguments: CliRunner().invoke(app, [str(each) for each in arguments])


def test_make_shop_writes_a_shop_that_loads(sandbox, tmp_path):
    result = sandbox("make-shop", tmp_path / "big", "--size", 50, "--seed", 7)

    assert result.exit_code == 0
    assert len(Shop.load(tmp_path / "big").catalog) == 50


def test_make_shop_never_writes_over_another_shop(sandbox, tmp_path):
    folder = shutil.copytree(DATA, tmp_path / "mine")

    result = sandbox("make-shop", folder)

    assert result.exit_code == 1
    assert result.output == f"Error: {folder} is not empty; name a new or empty folder\n"
    assert (folder / "catalog.json").read_bytes() == (DATA / "catalog.json").read_bytes()


@pytest.mark.parametrize("command", ["demo", "eval", "bench"])
def test_a_broken_shop_file_is_told_in_one_line(sandbox, tmp_path, command):
    folder = shutil.copytree(DATA, tmp_path / "mine")
    (folder / "users.json").write_text("[{")

    result = sandbox(command, "--shop", folder)

    assert result.exit_code == 1
    (line,) = result.output.splitlines()
    assert line.startswith(f"Error: {folder / 'users.json'}, line 1")
