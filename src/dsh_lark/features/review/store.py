"""What it takes to undo each turn: its folder's trees, and where its session stood."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dsh_lark.core.chat import Scope
from dsh_lark.store.database import Database

Caveat = Literal["", "shared", "crashed", "missing"]
"""shared: another chat worked in the folder meanwhile. crashed: its end was recorded late. missing: no trees."""


@dataclass(slots=True)
class Checkpoint:
    job: int
    scope: Scope
    folder: Path
    top: Path
    session: str = ""
    """Empty if the turn began a conversation."""
    mark: int | None = None
    at: float = field(default_factory=time.time)
    first_tree: str = ""
    last_tree: str = ""
    ignored: Sequence[str] = ()
    """Kept while the turn runs."""
    caveat: Caveat = ""

    @property
    def changed_files(self) -> bool:
        return self.last_tree not in ("", self.first_tree)


class CheckpointStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def checkpoints(self, scope: Scope, folder: Path) -> list[Checkpoint]:
        """The newest first."""
        return await self._checkpoints("scope = ? AND folder = ? ORDER BY at DESC", scope.key, str(folder))

    async def unfinished_checkpoints(self, before: float) -> list[Checkpoint]:
        return await self._checkpoints("first_tree != '' AND last_tree = '' AND at < ?", before)

    async def checkpoints_with_trees(self) -> list[Checkpoint]:
        return await self._checkpoints("first_tree != ''")

    async def save_checkpoint(self, saved: Checkpoint) -> None:
        await self._database.write(
            "INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(saved.job, saved.scope.key, str(saved.folder), str(saved.top), saved.session, saved.mark, saved.at),
            *(saved.first_tree, saved.last_tree, json.dumps(saved.ignored), saved.caveat),
        )

    async def forget_checkpoints(self, scope: Scope, folder: Path, since: float = 0) -> None:
        sql = "DELETE FROM checkpoints WHERE scope = ? AND folder = ? AND at >= ?"
        await self._database.write(sql, scope.key, str(folder), since)

    async def prune_checkpoints(self, before: float, kept: int) -> None:
        """Keeps at most the newest `kept` of each scope's folder."""
        ranked = "SELECT job, row_number() OVER (PARTITION BY scope, folder ORDER BY at DESC) AS n FROM checkpoints"
        sql = f"DELETE FROM checkpoints WHERE at < ? OR job IN (SELECT job FROM ({ranked}) WHERE n > ?)"
        await self._database.write(sql, before, kept)

    async def _checkpoints(self, condition: str, *values: object) -> list[Checkpoint]:
        found = []
        for row in await self._database.rows(f"SELECT * FROM checkpoints WHERE {condition}", *values):
            place = {"scope": Scope.parse(row["scope"]), "folder": Path(row["folder"]), "top": Path(row["top"])}
            found.append(Checkpoint(**{**row, **place, "ignored": json.loads(row["ignored"])}))
        return found
