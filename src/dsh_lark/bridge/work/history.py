"""Takes the checkpoints before and after a turn."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from dsh_lark.bridge.work import texts
from dsh_lark.bridge.work.places import Locator
from dsh_lark.core.text import Text
from dsh_lark.git.checkpoints import Checkpoints
from dsh_lark.git.trees import Change, Snapshot
from dsh_lark.store.work import Checkpoint
from dsh_lark.system.logs import explain

T = TypeVar("T")
_SLOW_FAILURE = 3
_REST = 600
"""Finding a folder too large can take long, and each turn's tools would wait for that again."""


class History:
    def __init__(self, places: Locator, home: Path) -> None:
        self.places, self.home = places, home
        self._given_up: dict[Path, tuple[float, Text]] = {}

    def trees(self, checkpoint: Checkpoint) -> Checkpoints:
        return Checkpoints(self.home, checkpoint.top, "/".join(checkpoint.folder.relative_to(checkpoint.top).parts))

    async def with_trees(self, checkpoint: Checkpoint, work: Callable[[Checkpoints], T]) -> T:
        stored = self.trees(checkpoint)
        return await self.places.exclusively(stored.git.directory, lambda: work(stored))

    async def begin(self, checkpoint: Checkpoint) -> Text | None:
        """Takes the turn's first tree, or says why it cannot."""
        began = time.monotonic()
        until, failure = self._given_up.get(checkpoint.folder, (0, None))
        if began < until:
            return failure
        try:
            first = await self.with_trees(checkpoint, Checkpoints.take)
            if not first.files and checkpoint.top != checkpoint.folder:
                # The repository ignores this whole folder.
                checkpoint.top = checkpoint.folder
                first = await self.with_trees(checkpoint, Checkpoints.take)
        except Exception as error:
            failure = _explained(error)
            if time.monotonic() - began > _SLOW_FAILURE:
                self._given_up[checkpoint.folder] = (time.monotonic() + _REST, failure)
            return failure
        checkpoint.first_tree, checkpoint.ignored = first.tree, first.ignored
        return None

    async def close(self, checkpoint: Checkpoint, failure: Text | None = None) -> list[Change] | Text:
        """The turn's changes, or why they are not known."""
        first = Snapshot(checkpoint.first_tree, checkpoint.ignored)
        changes: list[Change] = []
        try:
            if not failure:
                closed = await self.with_trees(checkpoint, lambda stored: stored.close(first))
                checkpoint.first_tree, checkpoint.last_tree, changes = closed
        except Exception as error:
            failure = _explained(error)
        if failure:
            checkpoint.first_tree, checkpoint.caveat = "", "missing"
        checkpoint.ignored = ()
        await self.places.store.save_checkpoint(checkpoint)
        return failure or changes


def _explained(error: Exception) -> Text:
    return texts.NO_CHECKPOINT(reason=explain(error, "checkpoint_failed"))
