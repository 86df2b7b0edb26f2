"""Keeps each transcript within its limit. What overflows is archived before it is trimmed."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial

import anyio

from dsh_lark.config.settings import Settings
from dsh_lark.core.chat import Scope
from dsh_lark.core.text import UserError
from dsh_lark.extension import Turn, zones
from dsh_lark.features.archives import texts
from dsh_lark.features.archives.folder import Archive, ArchiveFolder
from dsh_lark.store import Facts, Job, Ledger, ScopeSettings
from dsh_lark.system.logs import contained
from dsh_lark.system.tasks import Background


class Archiver:
    def __init__(self, settings: Settings, ledger: Ledger, facts: Facts, background: Background) -> None:
        self.settings, self.ledger, self.facts, self.background = settings, ledger, facts, background
        self._root = settings.state_dir / "archives"
        self._writing = anyio.Lock()

    def folder(self, scope: Scope) -> ArchiveFolder:
        return ArchiveFolder(self._root / re.sub(r"\W", "-", scope.key))

    def retention(self, scope_settings: ScopeSettings) -> int:
        return self.settings.retention_msgs if scope_settings.retention is None else scope_settings.retention

    async def snapshot(self, scope: Scope, note: str) -> Archive:
        """Archives the whole transcript, and trims nothing."""
        async with self._writing:
            if not (turns := await self.ledger.transcript(scope)):
                raise UserError(texts.NOTHING_TO_ARCHIVE)
            archive = await self._add(scope, note, turns)
        await self.tidy(self.folder(scope))
        return archive

    async def enforce(self, scope: Scope, limit: int) -> None:
        """Trims to half of the limit, or every later turn would become an archive of its own."""
        if not 0 < limit < await self.ledger.transcript_length(scope):
            return
        async with self._writing:
            turns, room = await self.ledger.transcript(scope), max(1, limit // 2)
            while turns and room > 0:
                room -= 1 + bool(turns.pop().answer)
            if not (overflow := [turn for turn in turns if turn.state == "done"]):
                return
            await self._add(scope, "", overflow)
            await self.ledger.archive(overflow)
        await self.tidy(self.folder(scope))

    async def tidy(self, folder: ArchiveFolder) -> int:
        limits = self.settings.archive_max, self.settings.archive_max_age_days
        async with self._writing:
            return await anyio.to_thread.run_sync(folder.tidy, *limits)

    @asynccontextmanager
    async def step(self, turn: Turn) -> AsyncIterator[None]:
        yield
        limit = self.retention(turn.scope_settings)
        self.background.spawn("archiving_failed", partial(self.enforce, turn.scope, limit))

    async def tidy_all(self) -> None:
        for path in await anyio.to_thread.run_sync(lambda: list(self._root.glob("*/"))):
            with contained("archives_not_pruned"):
                await self.tidy(ArchiveFolder(path))

    async def _add(self, scope: Scope, note: str, turns: Sequence[Job]) -> Archive:
        title = note or texts.ARCHIVE_TITLE(last=turns[-1].number).render(self.settings.language)
        zone = zones.rules(await zones.zone_of(turns[-1].message.sender, self.facts, self.settings))
        return await anyio.to_thread.run_sync(self.folder(scope).add, title, turns, zone)
