"""The databases that released versions wrote."""

import sqlite3
from contextlib import closing
from pathlib import Path

RELEASED = Path(__file__).parent / "released"


def restore(release, then=""):
    """Returns its rows, by table."""
    with closing(sqlite3.connect("doris.db")) as connection:
        connection.executescript((RELEASED / f"{release}.sql").read_text("utf-8") + then)
        connection.row_factory = sqlite3.Row
        return {
            name: [*map(dict, connection.execute(f"SELECT * FROM {name}"))]
            for name in ("conversation", "turn", "fact")
        }
