"""Keeps each transcript within its limit. What overflows is archived before it is trimmed."""

import re
from collections.abc import Sequence
from functools import partial

import anyio

from dsh_lark.bridge.hooks import Plan, TurnHook
from dsh_lark.bridge.manage import texts
from dsh_lark.bridge.manage.shelf import Archive, ArchiveFolder
from dsh_lark.bridge.services import Services
from dsh_lark.core.chat import Json, Scope
from dsh_lark.core.state import RunState
from dsh_lark.core.text import UserError
from dsh_lark.store.jobs import Job
from dsh_lark.store.scopes import ScopeSettings
from dsh_lark.store.transcripts import Transcripts
from dsh_lark.system.logs import contained

_DAY = 86400


class Archiver(TurnHook):
    def __init__(self, services: Services) -> None:
        self.transcripts = Transcripts(services.store.database)
        self._services, self._root = services, services.settings.state_dir / "archives"
        self._writing = anyio.Lock()

    def shelf(self, scope: Scope) -> ArchiveFolder:
        return ArchiveFolder(self._root / re.sub(r"\W", "-", scope.key))

    def retention(self, chosen: ScopeSettings) -> int:
        return self._services.settings.retention_msgs if chosen.retention is None else chosen.retention

    async def snapshot(self, scope: Scope, note: str) -> Archive:
        """Archives the whole transcript, and trims nothing."""
        async with self._writing:
            if not (turns := await self.transcripts.turns(scope)):
                raise UserError(texts.NOTHING_TO_ARCHIVE)
            archive = await self._add(scope, note, turns)
        await self.tidy(self.shelf(scope))
        return archive

    async def enforce(self, scope: Scope, limit: int) -> None:
        """Trims to half of the limit, or every later turn would become an archive of its own."""
        if not 0 < limit < await self.transcripts.length(scope):
            return
        async with self._writing:
            turns, room = await self.transcripts.turns(scope), max(1, limit // 2)
            while turns and room > 0:
                room -= 1 + bool(turns.pop().answer)
            if not (overflow := [turn for turn in turns if turn.state == "done"]):
                return
            await self._add(scope, "", overflow)
            await self.transcripts.trim(overflow)
        await self.tidy(self.shelf(scope))

    async def tidy(self, shelf: ArchiveFolder) -> int:
        settings = self._services.settings
        async with self._writing:
            return await anyio.to_thread.run_sync(shelf.tidy, settings.archive_max, settings.archive_max_age_days)

    async def finish(self, plan: Plan, state: RunState) -> Sequence[Json]:
        self._services.spawn("archiving_failed", partial(self.enforce, plan.job.to.scope, self.retention(plan.chosen)))
        return ()

    async def serve(self) -> None:
        await anyio.sleep(60)  # Out of the way of start-up.
        while True:
            for folder in await anyio.to_thread.run_sync(lambda: list(self._root.glob("*/"))):
                with contained("archives_not_pruned"):
                    await self.tidy(ArchiveFolder(folder))
            await anyio.sleep(_DAY)

    async def _add(self, scope: Scope, note: str, turns: Sequence[Job]) -> Archive:
        title = note or texts.ARCHIVE_TITLE(last=turns[-1].number).render(self._services.settings.language)
        return await anyio.to_thread.run_sync(self.shelf(scope).add, title, turns)
