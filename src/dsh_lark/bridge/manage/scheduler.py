"""Starts each schedule's turn when it is due."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

import anyio

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.manage import texts
from dsh_lark.bridge.manage.timetable import next_time
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.core.chat import AccessLevel
from dsh_lark.core.text import Text, UserError
from dsh_lark.store.schedules import Schedule, Schedules
from dsh_lark.system.logs import contained

LOWEST_LEVEL = AccessLevel.USER
"""For adding a schedule, and for having one run."""
_LONGEST_SLEEP = 30
"""Timers stand still while the machine sleeps, so the clock is read again this often."""


class Scheduler(TurnHook):
    def __init__(self, services: Services, scopes: Scopes) -> None:
        self.schedules = Schedules(services.store.database)
        self._editing = anyio.Lock()
        self._services, self._scopes = services, scopes
        self._changed = anyio.Event()

    @asynccontextmanager
    async def editing(self) -> AsyncIterator[Schedules]:
        """Nothing comes due during the block, which would undo a pause."""
        async with self._editing:
            yield self.schedules
        self._changed.set()

    async def serve(self) -> None:
        while True:
            self._changed, pause = anyio.Event(), float(_LONGEST_SLEEP)
            with contained("schedules_failed"):
                async with self._editing:
                    pause = await self._run_due()
            with anyio.move_on_after(pause):
                await self._changed.wait()

    async def _run_due(self) -> float:
        """Returns how long to sleep."""
        for schedule in await self.schedules.all():
            if schedule.due_at is not None and schedule.due_at <= time.time():
                with contained("schedule_failed"):
                    await self._run(schedule)
        now, times = time.time(), [item.due_at for item in await self.schedules.all() if item.due_at is not None]
        return min((min(_LONGEST_SLEEP, max(0.5, due - now)) for due in times), default=float("inf"))

    async def _run(self, schedule: Schedule) -> None:
        """The next time counts from now, so however many were missed, it runs once."""
        services, to, prefix = self._services, schedule.to, f"cron-{schedule.number}-"
        if services.access.person(schedule.creator, to.scope.chat_id).level < LOWEST_LEVEL:
            await self.schedules.move(schedule, None)
            self._tell(schedule, texts.CREATOR_GONE(number=schedule.number))
            return
        unfinished = "state != 'done' AND state IN ('queued', 'running') AND instr(id, ?) = 1"
        if not await services.store.jobs.one(unfinished, prefix):
            try:
                await self._start(schedule, f"{prefix}{schedule.due_at}")
            except UserError as error:
                self._tell(schedule, texts.SKIPPED(number=schedule.number, reason=error.text))
        await self.schedules.move(schedule, next_time(schedule.expression, schedule.zone, time.time()))

    async def _start(self, schedule: Schedule, key: str) -> None:
        scopes = self._services.store.scopes
        scope = await scopes.isolated(schedule.to.scope, schedule.creator)
        if str(self._services.workspace(await scopes.settings(scope))) != schedule.workspace:
            raise UserError(texts.OTHER_WORKSPACE(path=schedule.workspace, number=schedule.number))
        await self._scopes.start(key, replace(schedule.to, scope=scope), schedule.creator, schedule.prompt)

    def _tell(self, schedule: Schedule, text: Text) -> None:
        self._services.spawn("schedule_not_reported", lambda: self._services.lark.say(schedule.to, text))
