"""Removes worktrees whose work is merged: on request, and by itself once they have been idle for a week."""

import time
from functools import partial

import anyio

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.work import texts
from dsh_lark.bridge.work.places import Locator
from dsh_lark.core.text import Text, UserError
from dsh_lark.git.ignored import is_replaceable
from dsh_lark.run import policy
from dsh_lark.store.work import WorktreeRecord
from dsh_lark.system.logs import contained, log

_IDLE_DAYS = 7
_DAY = 86400


class Retirement(TurnHook):
    def __init__(self, services: Services, scopes: Scopes, places: Locator) -> None:
        self._services, self._scopes, self._places = services, scopes, places

    async def inspect(self, record: WorktreeRecord) -> list[str] | Text:
        """The ignored paths that would go with it, or why it has to stay."""
        leftovers = partial(self._places.worktree_of(record).leftovers, self._places.scratch)
        try:
            if worker := self._scopes.workers.get(record.scope):
                session = worker.conversation.session
                if worker.running or worker.queue or (session and await session.has_background_work()):
                    return texts.IN_USE
            ignored = await self._places.exclusively(record.origin, leftovers)
        except UserError as error:
            return error.text
        return texts.UNMERGED if ignored is None else ignored

    async def remove(self, record: WorktreeRecord, agreed: list[str]) -> Text:
        """It stays unless its ignored paths are still the `agreed` ones."""
        places, worker = self._places, self._scopes.worker(record.scope)
        worktree = places.worktree_of(record)
        try:
            async with worker.held():
                if (state := await self.inspect(record)) != agreed:
                    return state if isinstance(state, Text) else texts.IN_USE
                await worker.conversation.close()
                await places.exclusively(record.origin, worktree.remove)
                await places.store.remove_worktree(record)
                await places.store.forget_checkpoints(record.scope, worktree.path)
        except UserError as error:
            return error.text
        return texts.REMOVED

    async def serve(self) -> None:
        while True:
            for record in await self._places.store.worktrees():
                with contained("worktree_not_retired"):
                    await self._retire_if_idle(record)
            log.info("worktrees_checked")
            await anyio.sleep(600)  # Measuring the caches stays out of the way of start-up.
            with contained("caches_not_pruned"):
                await anyio.to_thread.run_sync(policy.prune, self._services.settings, abandon_on_cancel=True)
            await anyio.sleep(_DAY)

    async def _retire_if_idle(self, record: WorktreeRecord) -> None:
        last = await self._services.store.jobs.one("scope = ? ORDER BY number DESC", record.scope.key)
        if last and time.time() - last.message.created_at < _IDLE_DAYS * _DAY:
            return
        if isinstance(ignored := await self.inspect(record), Text):
            return
        replaceable = partial(is_replaceable, record.origin, self._places.worktree_of(record).path)
        if await anyio.to_thread.run_sync(all, map(replaceable, ignored)):
            log.info("worktree_retired", scope=record.scope.key, outcome=(await self.remove(record, ignored)).en)
