"""Schema changes keep what was stored."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from dsh_lark.core.text import UserError
from dsh_lark.store import Facts, database
from dsh_lark.store.database import Database


async def test_a_migration_keeps_the_data_and_a_backup(folder, monkeypatch):
    released = sorted(database._MIGRATIONS.iterdir())
    (steps := folder / "migrations").mkdir()
    monkeypatch.setattr(database, "_MIGRATIONS", steps)
    shutil.copy(released[0], steps)
    with closing(Database(folder / "state.db")) as old:
        await Facts(old).set("kept", [1, 2])
    for step in released[1:]:
        shutil.copy(step, steps)
    (steps / "900_broken.sql").write_text("DELETE FROM facts; NOT SQL")
    with pytest.raises(UserError, match="syntax error"):
        Database(folder / "state.db")
    (steps / "900_broken.sql").unlink()
    with (
        closing(Database(folder / "state.db")) as new,
        closing(sqlite3.connect(folder / "state.db.v1.backup")) as backup,
    ):
        assert await Facts(new).get("kept") == [1, 2]
        assert backup.execute("SELECT value FROM facts").fetchall() == [("[1, 2]",)]
