"""Puts each turn in its place, takes its checkpoints, and ends its card with what it changed."""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

import anyio

from dsh_lark.bridge.hooks import Plan, TurnHook
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.work import cards, messages
from dsh_lark.bridge.work.places import Place, Places
from dsh_lark.cards import kit
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import Json
from dsh_lark.core.state import RunState
from dsh_lark.core.text import Text
from dsh_lark.host.logs import contained, explain
from dsh_lark.run.turn import Run
from dsh_lark.store.work import Checkpoint
from dsh_lark.workspace.checkpoints import Checkpoints
from dsh_lark.workspace.trees import Change, Snapshot

T = TypeVar("T")
KEPT_DAYS = 14
KEPT_TURNS = 50
_DAY = 86400
_HEAD_START = 2
"""The checkpoint is taken while the model thinks, or at its first tool call. A quick reply needs none."""
_SLOW_FAILURE = 3
_REST = 600
"""Finding a folder too large can take long, and each turn's tools would wait for that again."""
_PERSONA = (
    "You work in {cwd}, a git worktree of {origin} made for this chat. Leave the original alone. The sandbox keeps you "
    "from committing here, so leave your changes uncommitted: to get a commit made, tell the user to send "
    "`/commit <message>`, and suggest the message. They also have /diff, /undo, /merge and /push."
)


@dataclass(slots=True, eq=False)
class _Watch:
    place: Place
    checkpoint: Checkpoint
    gated: bool
    neighbours: list[Run]
    """Turns of other scopes that ran in the same folder meanwhile."""
    failure: Text | None = None
    recorded: anyio.Event = field(default_factory=anyio.Event)
    taken: anyio.Event = field(default_factory=anyio.Event)

    def may_have_written(self, run: Run) -> bool:
        """An adapter without a gate need not report its tools."""
        return bool(run.state.step_count) or not self.gated


class Review(TurnHook):
    def __init__(self, services: Services) -> None:
        self.places = Places(services)
        self.recovered = anyio.Event()
        """The turns that a crash cut short have their last checkpoint."""
        self._services, self._store = services, self.places.store
        self._home = services.settings.state_dir / "checkpoints"
        self._watches: dict[Run, _Watch] = {}
        self._started_at = time.time()
        self._given_up: dict[Path, tuple[float, Text]] = {}

    async def with_trees(self, checkpoint: Checkpoint, work: Callable[[Checkpoints], T]) -> T:
        stored = self._trees(checkpoint)
        return await self.places.exclusively(stored.git.directory, lambda: work(stored))

    async def prepare(self, plan: Plan) -> None:
        run, scope = plan.run, plan.job.to.scope
        place = await self.places.locate(scope, plan.chosen, create=True)
        plan.cwd = cwd = place.cwd
        for notice in place.notices:
            run.tell(notice)
        if place.worktree:
            plan.persona.append(_PERSONA.format(cwd=cwd, origin=place.workspace))
        if run.state.end:
            return
        gated = Capability.GATE in self._services.adapter.capabilities
        watch = _Watch(place, Checkpoint(plan.job.number, scope, cwd, place.top), gated, [])
        for other_run, other in self._watches.items():
            if cwd.is_relative_to(other.place.cwd) or other.place.cwd.is_relative_to(cwd):
                watch.neighbours.append(other_run)
                other.neighbours.append(run)
        if not gated:
            await self._take(watch)
        self._watches[run] = watch
        run.tools_wait_for.append(watch.taken)
        self._services.spawn("checkpoint_failed", lambda: self._follow(plan, watch))

    async def finish(self, plan: Plan, state: RunState) -> Sequence[Json]:
        if not (watch := self._watches.pop(plan.run, None)):
            return ()
        await watch.recorded.wait()
        checkpoint = watch.checkpoint
        if not (plan.session and watch.may_have_written(plan.run)):
            if plan.session and checkpoint.first_tree:
                checkpoint.last_tree, checkpoint.ignored = checkpoint.first_tree, ()
                await self._store.save_checkpoint(checkpoint)
            return ()
        await watch.taken.wait()
        if any(map(watch.may_have_written, watch.neighbours)):
            checkpoint.caveat = "shared"
        changes = await self._close(checkpoint, watch.failure)
        if isinstance(changes, Text):
            return [kit.note(changes)]
        return cards.summary(checkpoint, changes, can_commit=bool(watch.place.origin)) if changes else ()

    async def serve(self) -> None:
        with contained("checkpoints_not_recovered"):
            for checkpoint in await self._store.unfinished_checkpoints(self._started_at):
                checkpoint.caveat = "crashed"
                await self._close(checkpoint)
        self.recovered.set()
        database = self._services.store.database
        while True:
            since = time.time() - (await database.fact("checkpoints_pruned_at") or 0)
            await anyio.sleep(_DAY - since if 0 <= since < _DAY else 0)
            with contained("checkpoints_not_pruned"):
                await self._prune()
            await database.set_fact("checkpoints_pruned_at", time.time())

    async def _follow(self, plan: Plan, watch: _Watch) -> None:
        run, checkpoint = plan.run, watch.checkpoint
        try:
            await run.changed.until(lambda: run.state.turn_started or run.state.end)
            await run.changed.until(lambda: watch.may_have_written(run) or run.state.end, _HEAD_START)
            if not plan.session:
                return
            if plan.history == "kept" or not plan.prompted:
                checkpoint.session, checkpoint.mark = plan.session.id, plan.mark
            await self._store.save_checkpoint(checkpoint)
            watch.recorded.set()
            if watch.gated and (run.state.step_count or not run.state.end):
                await self._take(watch)
                if run.state.step_count or not run.state.end:
                    await self._store.save_checkpoint(checkpoint)
        finally:
            watch.recorded.set()
            watch.taken.set()

    async def _take(self, watch: _Watch) -> None:
        checkpoint, began = watch.checkpoint, time.monotonic()
        until, reason = self._given_up.get(checkpoint.folder, (0, None))
        if began < until:
            watch.failure = reason
            return
        try:
            first = await self.with_trees(checkpoint, Checkpoints.take)
            if not first.files and checkpoint.top != checkpoint.folder:
                # The repository ignores this whole folder.
                checkpoint.top = checkpoint.folder
                first = await self.with_trees(checkpoint, Checkpoints.take)
            checkpoint.first_tree, checkpoint.ignored = first.tree, first.ignored
        except Exception as error:
            watch.failure = _explained(error)
            if time.monotonic() - began > _SLOW_FAILURE:
                self._given_up[checkpoint.folder] = (time.monotonic() + _REST, watch.failure)

    async def _close(self, checkpoint: Checkpoint, failure: Text | None = None) -> list[Change] | Text:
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
        await self._store.save_checkpoint(checkpoint)
        return failure or changes

    async def _prune(self) -> None:
        await self._store.prune_checkpoints(time.time() - KEPT_DAYS * _DAY, KEPT_TURNS)
        groups: dict[Path, list[Checkpoint]] = defaultdict(list)
        for checkpoint in await self._store.checkpoints_with_trees():
            groups[self._trees(checkpoint).git.directory].append(checkpoint)
        for directory in self._home.glob("*"):
            with contained("checkpoints_not_pruned"):
                if group := groups.get(directory):
                    kept = [tree for one in group for tree in (one.first_tree, one.last_tree) if tree]
                    await self.with_trees(group[0], partial(Checkpoints.keep_only, kept=kept))
                else:
                    await self.places.exclusively(directory, partial(_remove_if_unused, directory))

    def _trees(self, checkpoint: Checkpoint) -> Checkpoints:
        return Checkpoints(self._home, checkpoint.top, "/".join(checkpoint.folder.relative_to(checkpoint.top).parts))


def _explained(error: Exception) -> Text:
    return messages.NO_CHECKPOINT(reason=explain(error, "checkpoint_failed"))


def _remove_if_unused(directory: Path) -> None:
    if time.time() - directory.stat().st_mtime > _DAY:
        shutil.rmtree(directory)
