"""Gets each ended job's answer into the chat, trying again for as long as the platform may still take it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

import anyio

from dsh_lark.bridge import texts
from dsh_lark.cards.run import View
from dsh_lark.config.access import Access
from dsh_lark.config.settings import Settings
from dsh_lark.core.events import Ended, Outcome
from dsh_lark.core.platform import PlatformError, Sent
from dsh_lark.core.signal import Signal
from dsh_lark.core.state import RunState
from dsh_lark.lark.client import Lark
from dsh_lark.run.delivery import Delivery
from dsh_lark.run.run import Journal, Run
from dsh_lark.store import Job, Ledger, ScopeSettings, Store
from dsh_lark.system.files import write_private
from dsh_lark.system.logs import log
from dsh_lark.system.tasks import Background, backoff

_FIRST_PAUSE, _LONGEST_PAUSE = 2, 600


@dataclass(frozen=True, slots=True)
class _JobJournal(Journal):
    ledger: Ledger
    job: Job
    withheld_dir: Path

    async def card_opened(self, card_id: str) -> None:
        await self.ledger.card_opened(self.job, card_id)

    async def card_shown(self, sent: Sent) -> None:
        await self.ledger.card_shown(self.job, sent.message_id)

    async def withheld(self, answer: str) -> Path:
        await anyio.to_thread.run_sync(write_private, path := self.withheld_dir / f"{self.job.number}.md", answer)
        return path


class Outbox:
    def __init__(self, settings: Settings, access: Access, store: Store, lark: Lark) -> None:
        self._settings, self._access, self._store, self._lark = settings, access, store, lark
        self._owed: list[Job] = []
        self._changed = Signal()
        self._reconnected = False

    def run_for(self, job: Job, scope_settings: ScopeSettings) -> Run:
        scope = job.to.scope
        return Run(
            key=job.id,
            to=job.to,
            asker=self._access.person(job.message.sender, scope.chat_id),
            view=View(str(job.number), scope_settings.density, scope.is_group, can_retry=True),
            streaming=self._settings.streaming,
            idle_limit=scope_settings.idle_limit(self._settings),
            card_id=job.card_id,
            shown=bool(job.card_id and job.reply_id),
        )

    @asynccontextmanager
    async def delivering(self, job: Job) -> AsyncIterator[Journal]:
        """The block sends the answer. If that fails in a way that may pass, the job is kept for another try."""
        ledger = self._store.ledger
        try:
            yield _JobJournal(ledger, job, self._settings.state_dir / "withheld")
        except PlatformError as error:
            log.warning("answer_undelivered", job=job.number, reason=error)
            if not error.may_pass:
                await ledger.deliver(job, error.text)
        else:
            await ledger.deliver(job)
        finally:
            if job.state == "answered":
                self.owe(job)

    def owe(self, job: Job) -> None:
        self._owed.append(job)
        self._changed.notify()

    def reconnected(self) -> None:
        self._reconnected = True
        self._changed.notify()

    async def serve(self) -> None:
        """Failed calls do not count towards the quota, and nothing is tried while nothing is owed."""
        failures = 0
        while await self._changed.until(lambda: self._owed):
            jobs, self._owed = self._owed, []
            async with anyio.create_task_group() as tasks:
                for job in jobs:
                    Background(tasks).spawn("redelivery_failed", partial(self._redeliver, job))
            failures, self._reconnected = failures + 1 if self._owed else 0, False
            pause = max(1, backoff(failures, _FIRST_PAUSE, _LONGEST_PAUSE))
            await self._changed.until(lambda: self._reconnected, pause)

    async def _redeliver(self, job: Job) -> None:
        async with self.delivering(job) as journal:
            if not job.is_turn:
                await self._lark.say(job.to, job.reason or texts.COMMAND_CUT_SHORT, key=f"{job.id}:reply")
                return
            run = self.run_for(job, await self._store.scopes.settings(job.to.scope))
            ending = Ended(cast(Outcome, job.outcome), job.reason)
            run.state = RunState(replies=(job.answer,) if job.answer else (), end=ending)
            card = await self._lark.live_card(job.to.scope, job.card_id) if job.card_id else None
            await Delivery(self._lark, run, journal, card).deliver()
