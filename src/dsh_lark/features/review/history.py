"""Takes the checkpoints before and after a turn, finds them again, and prunes the old ones."""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import anyio

from dsh_lark.core.chat import Scope
from dsh_lark.core.text import Text, UserError
from dsh_lark.features.review import texts
from dsh_lark.features.review.store import Checkpoint, CheckpointStore, Undone
from dsh_lark.features.workspaces import Location, Locator
from dsh_lark.git.checkpoints import Checkpoints
from dsh_lark.git.trees import Change, Snapshot
from dsh_lark.store import Facts, Sessions
from dsh_lark.system.logs import contained, explain
from dsh_lark.system.tasks import DAY, periodic

T = TypeVar("T")
_PRUNED_FACT = "checkpoints_pruned_at"
_KEPT_DAYS = 14
_KEPT_TURNS = 50
_SLOW_FAILURE = 3
_REST = 600
"""Finding a folder too large can take long, and each turn's tools would wait for that again."""


class History:
    def __init__(self, locator: Locator, sessions: Sessions, store: CheckpointStore) -> None:
        self._locator, self.store, self._home = locator, store, locator.settings.state_dir / "checkpoints"
        self._sessions, self._started_at, self._recovered = sessions, time.time(), anyio.Event()
        self._given_up: dict[Path, tuple[float, Text]] = {}

    async def serve(self, facts: Facts) -> None:
        """Gives the turns that a crash cut short their last checkpoint. Then prunes once a day, across restarts."""
        with contained("checkpoints_not_recovered"):
            for checkpoint in await self.store.unfinished_checkpoints(self._started_at):
                checkpoint.caveat = checkpoint.caveat if checkpoint.last_tree else "crashed"
                await self.close(checkpoint)
        self._recovered.set()
        since = time.time() - (await facts.get(_PRUNED_FACT) or 0)
        first_after = DAY - since if 0 <= since < DAY else 0
        await periodic("checkpoints_not_pruned", partial(self._prune, facts), DAY, first_after)()

    async def turns_since(self, scope: Scope, place: Location, number: str) -> list[Checkpoint]:
        """Newest first, back to job `number`: by default this session's last that changed files, or else its last."""
        await self._recovered.wait()
        turns = await self.store.checkpoints(scope, place.cwd)
        if number:
            oldest = next((turn for turn in turns if turn.job == int(number)), None)
        else:
            began = next((count for count, turn in enumerate(turns, 1) if not turn.session), len(turns))
            turns = turns[:began] if await self._sessions.current(scope, place.workspace) else []
            oldest = next((one for one in turns if one.changed_files or one.rescued or one.caveat == "missing"), None)
            oldest = oldest or next(iter(turns), None)
        if not oldest:
            raise UserError(texts.TURN_GONE(number=number) if number else texts.NOTHING_TO_UNDO)
        return turns[: turns.index(oldest) + 1]

    async def turns_that_wrote(self, scope: Scope, place: Location) -> list[Checkpoint]:
        """Newest first."""
        return [turn for turn in await self.store.checkpoints(scope, place.cwd) if turn.changed_files]

    def trees(self, top: Path, folder: Path) -> Checkpoints:
        return Checkpoints(self._home, top, "/".join(folder.relative_to(top).parts))

    async def with_trees(self, checkpoint: Checkpoint, work: Callable[[Checkpoints], T]) -> T:
        return await self.using(self.trees(checkpoint.top, checkpoint.folder), work)

    async def using(self, stored: Checkpoints, work: Callable[[Checkpoints], T]) -> T:
        return await self._locator.exclusively(stored.git.directory, lambda: work(stored))

    async def begin(self, checkpoint: Checkpoint) -> tuple[Checkpoints, Snapshot] | Text:
        """Takes the turn's first snapshot, or says why it cannot."""
        began = time.monotonic()
        until, failure = self._given_up.get(checkpoint.folder, (0, None))
        if failure and began < until:
            return failure
        try:
            first = await self.using(stored := self.trees(checkpoint.top, checkpoint.folder), Checkpoints.begin)
            if not first.files and checkpoint.top != checkpoint.folder:
                # The repository ignores this whole folder.
                checkpoint.top = checkpoint.folder
                first = await self.using(stored := self.trees(checkpoint.top, checkpoint.folder), Checkpoints.begin)
        except Exception as error:
            failure = explained(error)
            if time.monotonic() - began > _SLOW_FAILURE:
                self._given_up[checkpoint.folder] = (time.monotonic() + _REST, failure)
            return failure
        checkpoint.first_tree, checkpoint.ignored = first.tree, first.ignored
        checkpoint.head = stored.head
        return stored, first

    async def close(self, checkpoint: Checkpoint, failure: Text | None = None) -> Sequence[Change] | Text:
        """The turn's changes, or why they are not known. A paused turn has its last tree already."""
        first = Snapshot(checkpoint.first_tree, checkpoint.ignored)
        changes: Sequence[Change] = ()
        try:
            if not failure:
                last = checkpoint.last_tree
                work = await self.with_trees(checkpoint, lambda stored: stored.close(first, checkpoint.at, last))
                checkpoint.first_tree, checkpoint.last_tree = work.first_tree, work.last_tree
                checkpoint.rescued, changes = work.rescued, work.changes
        except Exception as error:
            failure = explained(error)
        if failure:
            checkpoint.first_tree, checkpoint.last_tree, checkpoint.caveat = "", "", "missing"
        checkpoint.ignored = ()
        await self.store.save_checkpoint(checkpoint)
        return failure or changes

    async def _prune(self, facts: Facts) -> None:
        await facts.set(_PRUNED_FACT, time.time())
        await self.store.prune_checkpoints(time.time() - _KEPT_DAYS * DAY, _KEPT_TURNS)
        kept = [
            (one.top, one.folder, one.first_tree, one.last_tree) for one in await self.store.checkpoints_with_trees()
        ]
        for removal in await self.store.removals():
            if isinstance(undone := removal.what, Undone) and undone.before:
                kept.append((undone.top, removal.folder, undone.before, undone.after))
        stores, wanted = {}, defaultdict[Path, list[str]](list)
        for top, folder, *pair in kept:
            stored = self.trees(top, folder)
            stores[stored.git.directory] = stored
            wanted[stored.git.directory] += filter(None, pair)
        for directory in self._home.glob("*"):
            with contained("checkpoints_not_pruned"):
                if directory in stores:
                    await self.using(stores[directory], partial(Checkpoints.keep_only, kept=wanted[directory]))
                else:
                    await self._locator.exclusively(directory, partial(_remove_if_unused, directory))


def _remove_if_unused(directory: Path) -> None:
    if time.time() - directory.stat().st_mtime > DAY:
        shutil.rmtree(directory)


def explained(error: Exception) -> Text:
    return texts.NO_CHECKPOINT(reason=explain(error, "checkpoint_failed"))
