"""Erased text leaves SQLite's files as soon as it can, and nobody is told so before."""

import asyncio
import os
import resource
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import text
from typer.testing import CliRunner
from world import store_turn, until

from doris_agent.cli import app
from doris_agent.message import Message, now
from doris_agent.store import scrub, tombstones
from doris_agent.store.database import Database
from doris_agent.store.erasure import Eraser, expire

URL = "sqlite:///doris.db"
ALL_FILES = "doris.db*"
SECRET = "Zuleika"
MEGABYTE = 1_000_000


@pytest.fixture
async def database(monkeypatch):
    """Ana has told a secret, and Bia's long talk makes the file a megabyte."""
    monkeypatch.setattr(scrub, "_PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr("doris_agent.turn.upkeep._SCRUB_SECONDS", 0.05)
    async with Database.open(URL) as database:
        await store_turn(database, Message("ana", "c1", f"um presente para a {SECRET}"))
        await store_turn(database, Message("bia", "c2", "oi " * (MEGABYTE // 3)))
        yield database


def is_in(files):
    # Another process reads them: closing a file here would drop SQLite's locks on it.
    return subprocess.run(["grep", "-q", SECRET, os.devnull, *Path().glob(files)]).returncode == 0


def leave_a_stray_copy():
    """Puts the secret in a page's unused space, as SQLite does when it moves rows about."""
    with closing(sqlite3.connect("doris.db", isolation_level=None)) as connection:
        connection.execute("PRAGMA secure_delete=OFF")
        connection.execute("INSERT INTO waiting VALUES ('a token', ?, 0, 0)", [SECRET])
        connection.execute("DELETE FROM waiting WHERE sent_at = 0")


def size_of(name):
    return Path(name).stat().st_size


@contextmanager
def an_open_read():
    with closing(sqlite3.connect("doris.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM turn").fetchall()
        yield


@contextmanager
def no_file_larger_than(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


async def memory_command(*arguments):
    return await asyncio.to_thread(CliRunner().invoke, app, ["memory", *arguments])


async def test_an_erasure_leaves_nothing_in_the_files(database):
    assert is_in(ALL_FILES)

    erased = await Eraser(database, "ana").conversation("c1")

    assert (erased.lingers_because, is_in(ALL_FILES)) == ("", False)


async def test_a_large_file_is_owed_its_rewrite_until_nobody_is_talking(database, monkeypatch):
    monkeypatch.setattr(scrub, "_SMALL_FILE", MEGABYTE // 2)
    leave_a_stray_copy()

    erased = await Eraser(database, "ana").everything()
    assert (erased.lingers_because, is_in("doris.db")) == (scrub.NOT_QUIET, True)

    monkeypatch.setattr(scrub, "_QUIET", timedelta(0))
    assert (await scrub.finish(database), is_in(ALL_FILES)) == ("", False)


@pytest.mark.parametrize("command", [["erase", "ana"], ["scrub"]])
async def test_the_commands_rewrite_a_large_file_at_once(database, monkeypatch, command):
    monkeypatch.setattr(scrub, "_SMALL_FILE", MEGABYTE // 2)
    leave_a_stray_copy()
    await Eraser(database, "ana").conversation("c1")

    result = await memory_command(*command)

    assert (result.exit_code, is_in(ALL_FILES)) == (0, False)


async def test_behind_a_reader_the_commands_fail_until_the_text_is_gone(database):
    with an_open_read():
        erasing = await memory_command("erase", "ana")
        too_early = await memory_command("scrub")
        assert is_in(ALL_FILES)
    scrubbing = await memory_command("scrub")

    assert (erasing.exit_code, too_early.exit_code, scrubbing.exit_code) == (1, 1, 0)
    assert scrub.HELD_OPEN in erasing.output
    assert "memory scrub" in erasing.output
    assert not is_in(ALL_FILES)


async def test_a_service_started_later_finishes_the_scrub_by_itself(database, start, capfire):
    def log():
        return [
            span["attributes"]["logfire.msg"] for span in capfire.exporter.exported_spans_as_dict()
        ]

    with an_open_read():
        erased = await Eraser(database, "ana").everything()
        await tombstones.clear(database, before=time.time() + 3600)
        await start()
        await until(log)
    await until(lambda: len(log()) == 2)

    obstacle, end = log()
    assert erased.lingers_because == scrub.HELD_OPEN
    assert scrub.HELD_OPEN in obstacle
    assert "memory erase" not in obstacle
    assert (end, is_in(ALL_FILES)) == ("the erased text has left SQLite's files", False)


async def test_trying_behind_a_reader_neither_grows_the_log_nor_stops_a_writer(
    database, monkeypatch
):
    with an_open_read():
        await Eraser(database, "ana").everything()
        before = size_of("doris.db-wal")
        monkeypatch.setattr(database, "writers_paused", lambda: pytest.fail("writers waited"))

        obstacles = [await scrub.finish(database) for _ in range(3)]

        assert obstacles == [scrub.HELD_OPEN] * 3
        assert size_of("doris.db-wal") == before


async def test_when_the_files_cannot_grow_the_scrub_is_owed_until_they_can(database):
    await database.write(text("PRAGMA wal_checkpoint(TRUNCATE)"))

    with no_file_larger_than(MEGABYTE // 2):
        erased = await Eraser(database, "ana").everything()
        still = await scrub.finish(database)
        await store_turn(database, Message("cris", "c3", "oi"))
    at_last = await scrub.finish(database)

    assert (erased.rows, erased.lingers_because, still) == (2, "disk I/O error", "disk I/O error")
    assert (at_last, is_in(ALL_FILES)) == ("", False)


async def test_on_a_nearly_full_disk_the_log_is_emptied_and_the_rewrite_waits(
    database, monkeypatch
):
    await database.write(text("PRAGMA wal_checkpoint"))
    nearly_full = shutil.disk_usage(".")._replace(free=MEGABYTE)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: nearly_full)
        erased = await Eraser(database, "ana").everything()

    assert (erased.lingers_because, is_in("doris.db-wal")) == (scrub.NO_ROOM, False)
    assert await scrub.finish(database) == ""


async def test_a_log_that_the_disk_cannot_take_is_not_copied_into_the_file(database, monkeypatch):
    nearly_full = shutil.disk_usage(".")._replace(free=MEGABYTE // 2)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    before = size_of("doris.db")

    erased = await Eraser(database, "ana").everything()

    assert (erased.lingers_because, size_of("doris.db")) == (scrub.NO_ROOM, before)


async def test_an_erasure_during_another_workers_scrub_is_still_owed(database, monkeypatch):
    async def scrub_then_erase(*arguments):
        await usual(*arguments)
        await expire(database, before=now() + timedelta(days=1))

    usual = scrub._scrub
    with monkeypatch.context() as patch:
        patch.setattr(scrub, "_scrub", scrub_then_erase)
        await Eraser(database, "bia").everything()
    assert is_in(ALL_FILES)

    await scrub.finish(database)

    assert not is_in(ALL_FILES)
