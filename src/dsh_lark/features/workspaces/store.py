"""Saved workspaces, worktrees and set-up commands."""

import time
from dataclasses import dataclass
from pathlib import Path

from dsh_lark.core.chat import Scope
from dsh_lark.store.database import Database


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


class WorkspaceStore:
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
