"""Saved workspaces, worktrees and checkpoints."""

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


@dataclass(frozen=True, slots=True)
class SavedWorkspace:
    name: str
    path: Path
    owner: str


@dataclass(frozen=True, slots=True)
class WorktreeRecord:
    scope: Scope
    origin: Path
    base: str
    start: str
    folder: str = ""
    """The folder that it is in. Empty for the one under the bot's home."""
    seed: str = ""
    """The tree of its parent scope's files, until it has been given them."""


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


class WorkStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def workspaces(self) -> list[SavedWorkspace]:
        """The last used first."""
        found = await self._database.rows("SELECT * FROM saved_workspaces ORDER BY used_at DESC")
        return [SavedWorkspace(row["name"], Path(row["path"]), row["owner"]) for row in found]

    async def save_workspace(self, saved: SavedWorkspace) -> None:
        values = (saved.name, str(saved.path), saved.owner, time.time())
        await self._database.write("INSERT OR REPLACE INTO saved_workspaces VALUES (?, ?, ?, ?)", *values)

    async def workspace_used(self, path: Path) -> None:
        await self._database.write("UPDATE saved_workspaces SET used_at = ? WHERE path = ?", time.time(), str(path))

    async def remove_workspace(self, name: str) -> None:
        await self._database.write("DELETE FROM saved_workspaces WHERE name = ?", name)

    async def worktrees(self, scope: Scope | None = None) -> list[WorktreeRecord]:
        """The newest first."""
        where, values = ("WHERE scope = ?", [scope.key]) if scope else ("", [])
        return [
            WorktreeRecord(
                Scope.parse(row["scope"]), Path(row["origin"]), row["base"], row["start"], row["folder"], row["seed"]
            )
            for row in await self._database.rows(f"SELECT * FROM worktrees {where} ORDER BY rowid DESC", *values)
        ]

    async def save_worktree(self, record: WorktreeRecord) -> None:
        values = (record.scope.key, str(record.origin), record.base, record.start, record.folder, record.seed)
        await self._database.write("INSERT OR REPLACE INTO worktrees VALUES (?, ?, ?, ?, ?, ?)", *values)

    async def remove_worktree(self, record: WorktreeRecord) -> None:
        sql = "DELETE FROM worktrees WHERE scope = ? AND origin = ?"
        await self._database.write(sql, record.scope.key, str(record.origin))

    async def setup_command(self, workspace: Path) -> str:
        found = await self._database.rows("SELECT command FROM setup_commands WHERE workspace = ?", str(workspace))
        return str(found[0]["command"]) if found else ""

    async def save_setup_command(self, workspace: Path, command: str) -> None:
        await self._database.write("INSERT OR REPLACE INTO setup_commands VALUES (?, ?)", str(workspace), command)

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
        plain = ("job", "session", "mark", "at", "first_tree", "last_tree", "caveat")
        return [
            Checkpoint(
                scope=Scope.parse(row["scope"]),
                folder=Path(row["folder"]),
                top=Path(row["top"]),
                ignored=json.loads(row["ignored"]),
                **{name: row[name] for name in plain},
            )
            for row in await self._database.rows(f"SELECT * FROM checkpoints WHERE {condition}", *values)
        ]
