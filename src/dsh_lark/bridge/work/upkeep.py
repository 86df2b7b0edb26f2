"""Finishes the checkpoints that a crash cut short, and prunes old ones."""

import shutil
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import anyio

from dsh_lark.bridge.work.history import History
from dsh_lark.git.checkpoints import Checkpoints
from dsh_lark.store.database import Database
from dsh_lark.store.work import Checkpoint
from dsh_lark.system.logs import contained

_KEPT_DAYS = 14
_KEPT_TURNS = 50
_DAY = 86400


async def recover(history: History, started_at: float) -> None:
    with contained("checkpoints_not_recovered"):
        for checkpoint in await history.places.store.unfinished_checkpoints(started_at):
            checkpoint.caveat = "crashed"
            await history.close(checkpoint)


async def prune_daily(history: History, database: Database) -> None:
    while True:
        since = time.time() - (await database.fact("checkpoints_pruned_at") or 0)
        await anyio.sleep(_DAY - since if 0 <= since < _DAY else 0)
        with contained("checkpoints_not_pruned"):
            await _prune(history)
        await database.set_fact("checkpoints_pruned_at", time.time())


async def _prune(history: History) -> None:
    store = history.places.store
    await store.prune_checkpoints(time.time() - _KEPT_DAYS * _DAY, _KEPT_TURNS)
    groups: dict[Path, list[Checkpoint]] = defaultdict(list)
    for checkpoint in await store.checkpoints_with_trees():
        groups[history.trees(checkpoint).git.directory].append(checkpoint)
    for directory in history.home.glob("*"):
        with contained("checkpoints_not_pruned"):
            if group := groups.get(directory):
                kept = [tree for one in group for tree in (one.first_tree, one.last_tree) if tree]
                await history.with_trees(group[0], partial(Checkpoints.keep_only, kept=kept))
            else:
                await history.places.exclusively(directory, partial(_remove_if_unused, directory))


def _remove_if_unused(directory: Path) -> None:
    if time.time() - directory.stat().st_mtime > _DAY:
        shutil.rmtree(directory)
