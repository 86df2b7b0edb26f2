"""Prunes old checkpoints, once a day also across restarts."""

import shutil
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from dsh_lark.features.review.history import History
from dsh_lark.features.review.store import Checkpoint
from dsh_lark.git.checkpoints import Checkpoints
from dsh_lark.store import Facts
from dsh_lark.system.logs import contained
from dsh_lark.system.tasks import DAY, periodic

_FACT = "checkpoints_pruned_at"
_KEPT_DAYS = 14
_KEPT_TURNS = 50


async def recover_then_prune(history: History, facts: Facts) -> None:
    async def prune() -> None:
        await facts.set(_FACT, time.time())
        await _prune(history)

    await history.recover()
    since = time.time() - (await facts.get(_FACT) or 0)
    await periodic("checkpoints_not_pruned", prune, DAY, DAY - since if 0 <= since < DAY else 0)()


async def _prune(history: History) -> None:
    store = history.store
    await store.prune_checkpoints(time.time() - _KEPT_DAYS * DAY, _KEPT_TURNS)
    groups: dict[Path, list[Checkpoint]] = defaultdict(list)
    for checkpoint in await store.checkpoints_with_trees():
        groups[history.trees(checkpoint).git.directory].append(checkpoint)
    for directory in history.home.glob("*"):
        with contained("checkpoints_not_pruned"):
            if group := groups.get(directory):
                kept = [tree for one in group for tree in (one.first_tree, one.last_tree) if tree]
                await history.with_trees(group[0], partial(Checkpoints.keep_only, kept=kept))
            else:
                await history.locator.exclusively(directory, partial(_remove_if_unused, directory))


def _remove_if_unused(directory: Path) -> None:
    if time.time() - directory.stat().st_mtime > DAY:
        shutil.rmtree(directory)
