"""The databases that released versions wrote."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine

import doris_agent.store

RELEASED = Path(__file__).parent / "released"
_TABLES = ("conversation", "turn", "fact", "plan")


def restore(release, then="", folder=RELEASED):
    """Returns its rows, by table."""
    with closing(sqlite3.connect("doris.db")) as connection:
        connection.executescript((folder / f"{release}.sql").read_text("utf-8") + then)
        connection.row_factory = sqlite3.Row
        tables = {row["name"] for row in connection.execute("SELECT name FROM sqlite_master")}
        return {
            name: [*map(dict, connection.execute(f"SELECT * FROM {name}"))]
            for name in _TABLES
            if name in tables
        }


def restore_at(url, release, folder=RELEASED):
    """As `restore`. On PostgreSQL it builds that release's schema, and copies the rows into it."""
    rows_by_table = restore(release, folder=folder)
    if url.startswith("sqlite"):
        return rows_by_table

    with closing(sqlite3.connect("doris.db")) as dump:
        (revision,) = dump.execute("SELECT version_num FROM alembic_version").fetchone()
    migrations = Path(doris_agent.store.__file__).parent / "migrations"
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrations))
        command.upgrade(config, revision)
        connection.exec_driver_sql("SET TIME ZONE 'UTC'")  # That of the dump's times.
        schema = MetaData()
        schema.reflect(connection)
        for name, rows in rows_by_table.items():
            connection.execute(schema.tables[name].insert(), rows)
        connection.exec_driver_sql("SELECT setval('turn_id_seq', max(id)) FROM turn")
    engine.dispose()
    return rows_by_table
