"""Gets each ended job's answer into the chat, trying again for as long as the platform may still take it."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

import anyio

from dsh_lark.bridge import texts
from dsh_lark.bridge.waiting import WaitingCards
from dsh_lark.cards.run import View
from dsh_lark.config.access import Access
from dsh_lark.config.settings import Settings
from dsh_lark.core.chat import Reply
from dsh_lark.core.events import Ended, Outcome
from dsh_lark.core.platform import PlatformError, Sent
from dsh_lark.core.signal import Signal
from dsh_lark.core.state import RunState
from dsh_lark.core.text import Text
from dsh_lark.lark.client import Lark
from dsh_lark.run.delivery import Delivery, send_document
from dsh_lark.run.run import Journal, Run
from dsh_lark.store import Job, Ledger, ScopeSettings, Store
from dsh_lark.store.jobs import JobOutcome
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

    async def written(self, answer: str) -> None:
        await self.ledger.save_partial(self.job, answer)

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

    async def conclude(self, job: Job, outcome: JobOutcome, reply: Reply, *, is_private: bool = False) -> None:
        """Ends a job that had no turn with its reply, which waits like an answer. A private one waits in memory."""
        ledger, text = self._store.ledger, reply if isinstance(reply, Text) else None
        job.outcome = outcome
        try:
            await self._reply(job, reply)
        except PlatformError as error:
            log.warning("reply_undelivered", job=job.number, reason=error)
            card = json.dumps(reply) if isinstance(reply, dict) else ""
            await ledger.owe_reply(job, outcome, *((None, "") if is_private else (text, card)))
            job.reason, job.owed_card = text, card
            self.owe(job)
        else:
            await ledger.replied(job, outcome, text if outcome == "refused" else None)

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
                owed = json.loads(job.owed_card) if job.owed_card else job.reason
                await self._reply(job, owed or texts.COMMAND_CUT_SHORT)
                return
            run = self.run_for(job, await self._store.scopes.settings(job.to.scope))
            answer, reason = ("", texts.ANSWER_SET_ASIDE) if job.is_set_aside else (job.answer, job.reason)
            run.state = RunState(replies=(answer,) if answer else (), end=Ended(cast(Outcome, job.outcome), reason))
            card = await self._lark.live_card(job.to.scope, job.card_id) if job.card_id else None
            await Delivery(self._lark, run, journal, card).deliver()
            if job.is_set_aside:
                await send_document(self._lark, job.to, "answer.md", job.answer, job.id)

    async def _reply(self, job: Job, reply: Reply) -> None:
        """Tries the card that it belongs on, then a new message, and at last says why neither was taken."""
        lark, key = self._lark, f"{job.id}:reply"
        try:
            if job.card_id and isinstance(reply, Text):
                return await WaitingCards(lark, self._store.ledger).try_closing(job, reply)
            if job.kind == "click" and isinstance(reply, dict):
                return await lark.patch_card(job.to.scope, job.to.reply_to, reply)
        except PlatformError as error:
            if error.may_pass:
                raise
        try:
            await lark.post(job.to, reply, key=key)
        except PlatformError as error:
            if error.may_pass:
                raise
            # The advice to try again would have a command run twice.
            why = texts.REFUSED_BY_PLATFORM(code=error.code) if error.trouble == "refused" else error.text
            await lark.say(job.to, texts.RESULT_NOT_SHOWN(reason=why) if job.outcome == "command" else why, key=key)
