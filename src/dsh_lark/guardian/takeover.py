"""Holds the connection in the daemon's place."""

from functools import partial

import anyio

from dsh_lark.core.chat import Address, Json, Scope
from dsh_lark.core.text import clip
from dsh_lark.guardian import messages
from dsh_lark.guardian.desk import Desk
from dsh_lark.guardian.machine import Cause
from dsh_lark.guardian.supplies import Outage, Supplies
from dsh_lark.host.locks import connection_lock
from dsh_lark.host.logs import contained
from dsh_lark.host.presence import Presence, Wish
from dsh_lark.host.processes import reap
from dsh_lark.lark.client import Lark
from dsh_lark.lark.connection import Connection

_RETRY_SECONDS = 10
_FAREWELL_SECONDS = 4
_LOG_LINES = 12


class Takeover:
    """It keeps trying until it is closed. `invited` is where somebody asked the daemon for safe mode."""

    def __init__(self, supplies: Supplies, cause: Cause, outage: Outage, invited: Json | None) -> None:
        self._supplies, self._cause, self._outage, self._invited = supplies, cause, outage, invited
        # Read now, since the next attempt to launch overwrites what the crash printed.
        lines = Presence(supplies.settings.state_dir).last_lines("daemon", _LOG_LINES)
        self._log_end = "\n".join(clip(line, 400) for line in lines) or "-"
        self._desk: Desk | None = None
        self._scope, self._closed = anyio.CancelScope(), anyio.Event()

    @property
    def wish(self) -> Wish:
        return "safe" if self._invited else self._desk.wish if self._desk else ""

    async def serve(self) -> None:
        with self._scope:
            while True:
                with contained("takeover_failed"):
                    await self._hold()
                self._invited = self._desk = None
                await anyio.sleep(_RETRY_SECONDS)
        self._closed.set()

    async def close(self) -> None:
        """Returns once the connection is free."""
        if self._desk:
            with anyio.move_on_after(_FAREWELL_SECONDS):
                await self._desk.finish()
        self._scope.cancel()
        await self._closed.wait()

    async def _hold(self) -> None:
        settings = self._supplies.settings
        lark = Lark(settings, await anyio.to_thread.run_sync(self._supplies.secret, abandon_on_cancel=True))
        with connection_lock(settings.lock_file):
            await reap(str(settings.state_dir))  # The dead daemon's agents would work on with nobody watching.
            async with lark.api.http, anyio.create_task_group() as tasks:
                desk = self._desk = Desk(self._supplies, lark, self._cause, self._log_end, tasks)
                await Connection(lark, settings).serve(desk, partial(self._connected, desk, lark))

    async def _connected(self, desk: Desk, lark: Lark) -> None:
        if to := self._invited:
            self._invited = None
            desk.enter_safe_mode(Address(Scope.parse(to["scope"]), to["reply_to"], to["in_thread"]))
        elif self._cause and not self._outage.told:
            self._outage.told = True
            for person in self._supplies.access.operators:
                with contained("admin_not_told"):
                    await lark.send_card(Address(Scope(person)), desk.report(with_log=True))


async def announce_return(supplies: Supplies) -> None:
    with contained("admin_not_told"):
        lark = Lark(supplies.settings, await anyio.to_thread.run_sync(supplies.secret, abandon_on_cancel=True))
        async with lark.api.http:
            for person in supplies.access.operators:
                with contained("admin_not_told"):
                    await lark.say(Address(Scope(person)), messages.BACK)
