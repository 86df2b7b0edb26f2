"""Writes a run's progress into the ledger."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import anyio

from dsh_lark.bridge.services import Services
from dsh_lark.cards.run import View
from dsh_lark.core.chat import Json
from dsh_lark.core.platform import PlatformError, Sent
from dsh_lark.core.redact import redact
from dsh_lark.core.state import RunState
from dsh_lark.core.text import UserError
from dsh_lark.run.turn import Journal, Turn
from dsh_lark.store.jobs import Changes, Job
from dsh_lark.store.scopes import ScopeSettings
from dsh_lark.system.files import write_private
from dsh_lark.system.logs import log


def turn_of(services: Services, job: Job, chosen: ScopeSettings) -> Turn:
    scope = job.to.scope
    return Turn(
        key=job.id,
        to=job.to,
        asker=services.access.person(job.message.sender, scope.chat_id),
        view=View(str(job.number), chosen.density, scope.is_group, can_retry=True),
        streaming=services.settings.streaming,
        idle_limit=services.timeout_ms(chosen) / 1000,
        card_id=job.card_id,
        shown=bool(job.card_id and job.reply_id),
    )


class JobJournal(Journal):
    """A full disk must not keep an answer from the chat, so a write that fails here is made up for later."""

    def __init__(self, services: Services, job: Job) -> None:
        self._services, self._job = services, job
        self._unsaved: Changes = {}

    async def card_opened(self, card_id: str) -> None:
        await self._save(card_id=card_id)

    async def card_shown(self, sent: Sent) -> None:
        await self._save(reply_id=sent.message_id)

    async def ended(self, state: RunState) -> Sequence[Json]:
        assert state.end
        await self._save(
            state="answered",
            to=self._job.to,
            is_turn=True,
            outcome=state.end.outcome,
            reason=state.end.reason,
            answer=redact(state.answer),
            input_tokens=state.input_tokens,
            output_tokens=state.output_tokens,
        )
        return ()

    async def withheld(self, answer: str) -> Path:
        path = self._services.settings.state_dir / "withheld" / f"{self._job.number}.md"
        await anyio.to_thread.run_sync(write_private, path, answer)
        return path

    async def settle(self, deliver: Callable[[], Awaitable[None]]) -> None:
        """Runs a delivery. The job stays `answered` if it is worth trying again later."""
        try:
            await deliver()
        except PlatformError as error:
            log.warning("answer_undelivered", job=self._job.number, reason=error)
            if error.may_pass:
                return
            await self._save(reason=error.text)
        await self._save(state="done")

    async def _save(self, **changes: Unpack[Changes]) -> None:
        self._job.apply(changes)
        if self._unsaved:
            self._unsaved |= changes
            return
        try:
            await self._services.store.jobs.update(self._job, **changes)
        except UserError as error:
            log.warning("job_not_saved", job=self._job.number, reason=error)
            self._unsaved = {**changes, **self._unsaved}
            self._services.spawn("job_not_saved", self._save_later)

    async def _save_later(self) -> None:
        while self._unsaved:
            await anyio.sleep(0.5)
            with suppress(UserError):
                if saved := self._unsaved.copy():
                    await self._services.store.jobs.update(replace(self._job), **saved)
                if saved == self._unsaved:
                    self._unsaved = {}
