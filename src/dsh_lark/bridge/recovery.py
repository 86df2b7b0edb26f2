"""Accounts for what a crash, an outage or a platform fault left unfinished."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

import anyio

from dsh_lark.bridge import limits, texts
from dsh_lark.bridge.intake import Intake
from dsh_lark.bridge.outbox import Outbox
from dsh_lark.bridge.waiting import WaitingCards
from dsh_lark.core.chat import Address, Message, Scope
from dsh_lark.core.platform import PlatformError
from dsh_lark.lark import events, history
from dsh_lark.lark.client import Lark
from dsh_lark.lark.connection import Connection
from dsh_lark.store import Store
from dsh_lark.system.logs import contained, log
from dsh_lark.system.tasks import DAY, Background

_GAP_FACT = "gap_start"
_GAP_MARGIN = 60
_CATCH_UP_PAUSES = (0, 30, 120, 600)


@dataclass(slots=True)
class Recovery:
    store: Store
    lark: Lark
    connection: Connection
    intake: Intake
    outbox: Outbox
    background: Background
    _catching_up: anyio.Lock = field(default_factory=anyio.Lock)

    async def restore(self, admins: Iterable[str]) -> None:
        """Runs before the connection opens, so that old messages keep their place ahead of new ones."""
        ledger, spawn = self.store.ledger, self.background.spawn
        await self._note_gap(await ledger.newest_message_at())
        for job in await ledger.in_state("held"):
            if not job.reply_id:
                spawn("held_card_failed", partial(WaitingCards(self.lark, ledger).held, job))
        for job in await ledger.in_state("running"):
            await ledger.owe(job, "interrupted", texts.CRASHED if job.is_turn else texts.COMMAND_CUT_SHORT)
        for job in await ledger.in_state("answered"):
            self.outbox.owe(job)
        waiting_jobs = [*await ledger.in_state("queued"), *await ledger.in_state("received")]
        for job in sorted(waiting_jobs, key=lambda job: (job.message.created_at, job.number)):
            self.intake.admit(job)
        for admin in admins if (path := self.store.database.set_aside) else ():
            spawn("admin_not_told", partial(self.lark.say, Address(Scope(admin)), texts.DATABASE_SET_ASIDE(path=path)))

    async def connected(self) -> None:
        """Fetches what was sent to recently used chats while we were not listening."""
        self.outbox.reconnected()
        async with self._catching_up:
            for pause in _CATCH_UP_PAUSES:
                await anyio.sleep(pause)
                with contained("catch_up_failed"):
                    await self._fill_gap()
                    return

    async def _fill_gap(self) -> None:
        if not (heard_until := await self._note_gap(self.connection.heard_until)):
            return
        start = max(heard_until - _GAP_MARGIN, time.time() - 7 * DAY)
        used_since = heard_until - limits.CATCH_UP_DAYS * DAY
        active = await self.store.ledger.active_addresses(used_since, limits.CATCH_UP_SCOPES)
        # A new topic shows only in its chat's list, and a reply only in its thread's.
        for place in dict.fromkeys(place for to in active for place in (to.scope.chat, replace(to.scope, member=""))):
            for message in await self._missed(place, start):
                await self.intake.message(message)
        await self.store.facts.set(_GAP_FACT, None)

    async def _note_gap(self, heard_until: float) -> float:
        """The gap stays on disk until it is filled, since messages that arrive meanwhile would hide it."""
        if unfilled := await self.store.facts.get(_GAP_FACT):
            return float(unfilled)
        await self.store.facts.set(_GAP_FACT, heard_until)
        return heard_until

    async def _missed(self, place: Scope, start: float) -> list[Message]:
        try:
            items = [item async for item in history.since(self.lark.api, place, start)]
        except PlatformError as error:
            if error.trouble == "transient":
                raise
            log.info("gap_not_fetched", scope=place.key, reason=error)
            return []
        from_people = (item for item in reversed(items) if item["sender"].get("sender_type") == "user")
        return [events.fetched(item, place.is_group, self.connection.bot_id) for item in from_people]
