"""Accounts for what a crash, an outage or a platform fault left unfinished."""

import time
from dataclasses import replace
from functools import partial
from typing import cast

import anyio

from dsh_lark.bridge import limits, texts, waiting
from dsh_lark.bridge.intake import Intake
from dsh_lark.bridge.journal import JobJournal, turn_of
from dsh_lark.bridge.prompting import clear_old_downloads
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.cards.prompts import expired
from dsh_lark.core.chat import Address, Message, Scope
from dsh_lark.core.events import Ended, Outcome
from dsh_lark.core.platform import PlatformError
from dsh_lark.core.state import RunState
from dsh_lark.lark import events, history
from dsh_lark.run.delivery import Delivery
from dsh_lark.store.jobs import Job
from dsh_lark.system.logs import contained, log

_GAP_FACT = "gap_start"
_GAP_MARGIN = 60
_CATCH_UP_PAUSES = (0, 30, 120, 600)
_DAY = 86400


class Recovery:
    def __init__(self, services: Services, scopes: Scopes, intake: Intake) -> None:
        self._services, self._scopes, self._intake = services, scopes, intake
        self._catching_up = anyio.Lock()
        self._reconnected = False

    async def restore(self) -> None:
        """Runs before the connection opens, so that old messages keep their place ahead of new ones."""
        services, ledger = self._services, self._services.store.jobs
        await self._note_gap(await ledger.newest_message_at())
        for job in await ledger.open("held"):
            if not job.reply_id:
                services.spawn("held_card_failed", partial(waiting.held, services, job))
        for job in await ledger.open("running"):
            reason = texts.CRASHED if job.is_turn else texts.COMMAND_CUT_SHORT
            await ledger.update(job, state="answered", outcome="interrupted", reason=reason)
        for job in await ledger.open("answered"):
            self._scopes.deliver_later(job)
        waiting_jobs = [*await ledger.open("queued"), *await ledger.open("received")]
        for job in sorted(waiting_jobs, key=lambda job: (job.message.created_at, job.number)):
            self._intake.admit(job)
        for scope, message_id in await services.store.decisions.open_prompts():
            services.spawn("prompt_not_expired", partial(self._expire, scope, message_id))
        if path := services.store.database.set_aside:
            for admin in services.access.lists["admins"]:
                services.spawn(
                    "admin_not_told",
                    partial(services.lark.say, Address(Scope(admin)), texts.DATABASE_SET_ASIDE(path=path)),
                )

    async def redeliver(self) -> None:
        """Failed calls do not count towards the quota, and nothing is tried while nothing is owed."""
        scopes, pause = self._scopes, 1.0
        while True:
            await scopes.changed.until(lambda: scopes.undelivered)
            jobs, scopes.undelivered = scopes.undelivered, []
            async with anyio.create_task_group() as tasks:
                for job in jobs:
                    tasks.start_soon(self._deliver, job)
            pause = min(600, pause * 2) if scopes.undelivered else 1
            self._reconnected = False
            await scopes.changed.until(lambda: self._reconnected, pause)

    async def connected(self) -> None:
        """Fetches what was sent to recently used chats while we were not listening."""
        self._reconnected = True
        self._scopes.changed.notify()
        async with self._catching_up:
            for pause in _CATCH_UP_PAUSES:
                await anyio.sleep(pause)
                with contained("catch_up_failed"):
                    await self._fill_gap()
                    return

    async def _fill_gap(self) -> None:
        store = self._services.store
        if not (heard_until := await self._note_gap(self._services.connection.heard_until)):
            return
        start = max(heard_until - _GAP_MARGIN, time.time() - 7 * _DAY)
        active = await store.jobs.active_addresses(heard_until - limits.CATCH_UP_DAYS * _DAY, limits.CATCH_UP_SCOPES)
        # A new topic shows only in its chat's list, and a reply only in its thread's.
        for place in dict.fromkeys(place for to in active for place in (to.scope.chat, replace(to.scope, member=""))):
            for message in await self._missed(place, start):
                await self._intake.message(message)
        await store.database.set_fact(_GAP_FACT, None)

    async def _note_gap(self, heard_until: float) -> float:
        """The gap stays on disk until it is filled, since messages that arrive meanwhile would hide it."""
        database = self._services.store.database
        if unfilled := await database.fact(_GAP_FACT):
            return float(unfilled)
        await database.set_fact(_GAP_FACT, heard_until)
        return heard_until

    async def tidy(self) -> None:
        while True:
            with contained("tidying_failed"):
                await anyio.to_thread.run_sync(clear_old_downloads, self._services.settings)
                await self._services.store.jobs.forget_commands(time.time() - 30 * _DAY)
            await anyio.sleep(_DAY)

    async def _missed(self, place: Scope, start: float) -> list[Message]:
        bot_id = self._services.connection.bot_id
        try:
            items = [item async for item in history.since(self._services.lark.api, place, start)]
        except PlatformError as error:
            if error.trouble == "transient":
                raise
            log.info("gap_not_fetched", scope=place.key, reason=error)
            return []
        return [
            events.fetched(item, place.is_group, bot_id)
            for item in reversed(items)
            if item["sender"].get("sender_type") == "user"
        ]

    async def _deliver(self, job: Job) -> None:
        services, journal = self._services, JobJournal(self._services, job)

        async def deliver() -> None:
            if not job.is_turn:
                await services.lark.say(job.to, job.reason or texts.COMMAND_CUT_SHORT, key=f"{job.id}:reply")
                return
            turn = turn_of(services, job, await services.store.scopes.settings(job.to.scope))
            card = await services.lark.live_card(job.to.scope, job.card_id) if job.card_id else None
            state = RunState(
                replies=(job.answer,) if job.answer else (), end=Ended(cast(Outcome, job.outcome), job.reason)
            )
            await Delivery(services.lark, turn, journal, card, turn.shown).deliver(state)

        with contained("redelivery_failed"):
            await journal.settle(deliver)
        if job.state == "answered":
            self._scopes.undelivered.append(job)

    async def _expire(self, scope: Scope, message_id: str) -> None:
        try:
            await self._services.lark.patch_card(scope, message_id, expired())
        except PlatformError as error:
            if error.may_pass:
                raise
        await self._services.store.decisions.prompt_closed(message_id)
