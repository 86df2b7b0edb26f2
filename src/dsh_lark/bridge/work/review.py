"""Follows each turn with checkpoints, and ends its card with what it changed."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import anyio

from dsh_lark.bridge.hooks import Plan, TurnHook
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.work import cards, upkeep
from dsh_lark.bridge.work.history import History
from dsh_lark.bridge.work.placement import Placement
from dsh_lark.bridge.work.places import Location, Locator
from dsh_lark.cards import kit
from dsh_lark.core.agent import Capability
from dsh_lark.core.chat import Json
from dsh_lark.core.state import RunState
from dsh_lark.core.text import Text
from dsh_lark.run.turn import Run
from dsh_lark.store.work import Checkpoint

_HEAD_START = 2
"""The checkpoint is taken while the model thinks, or at its first tool call. A quick reply needs none."""


@dataclass(slots=True, eq=False)
class _Watch:
    place: Location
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
    def __init__(self, services: Services, places: Locator, placement: Placement) -> None:
        self.places, self._placement = places, placement
        self.history = History(self.places, services.settings.state_dir / "checkpoints")
        self.recovered = anyio.Event()
        """The turns that a crash cut short have their last checkpoint."""
        self._services, self._store = services, self.places.store
        self._watches: dict[Run, _Watch] = {}
        self._started_at = time.time()

    async def prepare(self, plan: Plan) -> None:
        run, scope, cwd = plan.run, plan.job.to.scope, plan.cwd
        if run.state.end:
            return
        place = self._placement.placed[run]
        gated = Capability.GATE in self._services.adapter.capabilities
        watch = _Watch(place, Checkpoint(plan.job.number, scope, cwd, place.top), gated, [])
        for other_run, other in self._watches.items():
            if cwd.is_relative_to(other.place.cwd) or other.place.cwd.is_relative_to(cwd):
                watch.neighbours.append(other_run)
                other.neighbours.append(run)
        if not gated:
            watch.failure = await self.history.begin(watch.checkpoint)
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
        changes = await self.history.close(checkpoint, watch.failure)
        if isinstance(changes, Text):
            return [kit.note(changes)]
        return cards.summary(checkpoint, changes, can_commit=bool(watch.place.origin)) if changes else ()

    async def serve(self) -> None:
        await upkeep.recover(self.history, self._started_at)
        self.recovered.set()
        await upkeep.prune_daily(self.history, self._services.store.database)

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
                watch.failure = await self.history.begin(watch.checkpoint)
                if run.state.step_count or not run.state.end:
                    await self._store.save_checkpoint(checkpoint)
        finally:
            watch.recorded.set()
            watch.taken.set()
