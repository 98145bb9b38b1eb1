"""The image's first step, run as root as Docker would run it."""

import os
import pwd
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from world import required

ENTRYPOINT = Path(__file__).parents[1] / "entrypoint.py"
NOBODY = pwd.getpwnam("nobody")


@pytest.fixture
def volume():
    """A folder of root's, in a place that a plain user can reach."""
    required(os.geteuid() == 0, "root")
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def run_in(volume, script):
    command = [sys.executable, "-I", ENTRYPOINT, NOBODY.pw_name, volume, "sh", "-ec", script]
    return subprocess.run(command, cwd=volume, capture_output=True, text=True, check=True).stdout


def test_the_command_runs_as_the_plain_user_and_in_no_group_of_roots(volume):
    output = run_in(volume, "id -u; id -G; echo $HOME")

    assert output.split() == [str(NOBODY.pw_uid), str(NOBODY.pw_gid), NOBODY.pw_dir]


def test_the_user_can_write_to_a_volume_that_was_roots_and_loses_none_of_it(volume):
    database = volume / "doris.db"
    database.write_text("released ")
    database.chmod(0o600)

    run_in(volume, "printf new >> doris.db; touch doris.db-wal")

    assert database.read_text() == "released new"
    assert (volume / "doris.db-wal").exists()


def test_what_a_link_in_the_volume_points_to_keeps_its_owner(volume, tmp_path):
    outside = tmp_path / "outside"
    outside.touch()
    (volume / "link").symlink_to(outside)

    run_in(volume, "true")

    assert outside.owner() == "root"
