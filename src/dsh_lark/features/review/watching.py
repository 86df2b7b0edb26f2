"""Follows each turn with checkpoints, and ends its card with what it changed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

import anyio

from dsh_lark.cards import kit
from dsh_lark.core.agent import Adapter, Capability
from dsh_lark.core.chat import Json
from dsh_lark.core.text import Text
from dsh_lark.extension import Turn
from dsh_lark.features.review import cards
from dsh_lark.features.review.history import History
from dsh_lark.features.review.store import Checkpoint
from dsh_lark.run.run import Run
from dsh_lark.system.tasks import Background

_HEAD_START = 2
"""The checkpoint is taken while the model thinks, or at its first tool call. A quick reply needs none."""


@dataclass(slots=True, eq=False)
class _Watch:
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


@dataclass(frozen=True, slots=True)
class TurnWatcher:
    history: History
    adapter: Adapter
    background: Background
    _watches: dict[Run, _Watch] = field(default_factory=dict)

    @asynccontextmanager
    async def step(self, turn: Turn) -> AsyncIterator[None]:
        run, cwd = turn.run, turn.cwd
        if run.state.end:
            yield
            return
        gated = Capability.GATE in self.adapter.capabilities
        watch = _Watch(Checkpoint(turn.job.number, turn.scope, cwd, turn.repository or cwd), gated, [])
        for other_run, other in self._watches.items():
            if cwd.is_relative_to(other.checkpoint.folder) or other.checkpoint.folder.is_relative_to(cwd):
                watch.neighbours.append(other_run)
                other.neighbours.append(run)
        if not gated:
            watch.failure = await self.history.begin(watch.checkpoint)
        self._watches[run] = watch
        run.tools_wait_for.append(watch.taken)
        self.background.spawn("checkpoint_failed", partial(self._follow, turn, watch))
        try:
            yield
        finally:
            del self._watches[run]
        run.footer += await self._close(turn, watch)

    async def _close(self, turn: Turn, watch: _Watch) -> list[Json]:
        await watch.recorded.wait()
        checkpoint = watch.checkpoint
        if not (turn.session and watch.may_have_written(turn.run)):
            if turn.session and checkpoint.first_tree:
                checkpoint.last_tree, checkpoint.ignored = checkpoint.first_tree, ()
                await self.history.store.save_checkpoint(checkpoint)
            return []
        await watch.taken.wait()
        if any(map(watch.may_have_written, watch.neighbours)):
            checkpoint.caveat = "shared"
        changes = await self.history.close(checkpoint, watch.failure)
        if isinstance(changes, Text):
            return [kit.note(changes)]
        return cards.summary(checkpoint, changes, can_commit=bool(turn.repository)) if changes else []

    async def _follow(self, turn: Turn, watch: _Watch) -> None:
        run, checkpoint = turn.run, watch.checkpoint
        try:
            await run.changed.until(lambda: run.state.turn_started or run.state.end)
            await run.changed.until(lambda: watch.may_have_written(run) or run.state.end, _HEAD_START)
            if not turn.session:
                return
            if turn.history == "kept" or not turn.is_prompted:
                checkpoint.session, checkpoint.mark = turn.session.id, turn.mark
            await self.history.store.save_checkpoint(checkpoint)
            watch.recorded.set()
            if watch.gated and (run.state.step_count or not run.state.end):
                watch.failure = await self.history.begin(watch.checkpoint)
                if run.state.step_count or not run.state.end:
                    await self.history.store.save_checkpoint(checkpoint)
        finally:
            watch.recorded.set()
            watch.taken.set()
