"""Holds the connection in the daemon's place."""

from functools import partial

import anyio

from dsh_lark.config import fallback
from dsh_lark.core.chat import Address, Json, Scope
from dsh_lark.core.platform import PlatformError
from dsh_lark.core.text import clip
from dsh_lark.guardian import texts
from dsh_lark.guardian.credentials import CredentialCache, Outage
from dsh_lark.guardian.machine import Cause
from dsh_lark.guardian.receiver import TakeoverReceiver
from dsh_lark.lark.client import Lark
from dsh_lark.lark.connection import Connection
from dsh_lark.lifecycle.locks import connection_lock
from dsh_lark.lifecycle.presence import Presence, RequestedMode
from dsh_lark.run.open_cards import OpenCards
from dsh_lark.system.logs import contained
from dsh_lark.system.processes import reap

_RETRY_SECONDS = 10
_FAREWELL_SECONDS = 4
_LOG_LINES = 12


class Takeover:
    """The guardian's connection, retried until closed. `invited` is where somebody asked the daemon for safe mode."""

    def __init__(self, credentials: CredentialCache, cause: Cause, outage: Outage, invited: Json | None) -> None:
        self._credentials, self._cause, self._outage, self._invited = credentials, cause, outage, invited
        # Read now, since the next attempt to launch overwrites what the crash printed.
        lines = Presence(credentials.settings.state_dir).last_lines("daemon", _LOG_LINES)
        self._log_end = "\n".join(clip(line, 400) for line in lines) or "-"
        self._receiver: TakeoverReceiver | None = None
        self._scope, self._closed = anyio.CancelScope(), anyio.Event()

    @property
    def requested_mode(self) -> RequestedMode:
        return "safe" if self._invited else self._receiver.requested_mode if self._receiver else ""

    async def serve(self) -> None:
        with self._scope:
            while True:
                with contained("takeover_failed"):
                    await self._hold_with_what_works()
                self._invited = self._receiver = None
                await anyio.sleep(_RETRY_SECONDS)
        self._closed.set()

    async def close(self) -> None:
        """Returns once the connection is free."""
        if self._receiver:
            with anyio.move_on_after(_FAREWELL_SECONDS):
                await self._receiver.finish()
        self._scope.cancel()
        await self._closed.wait()

    async def _hold_with_what_works(self) -> None:
        """A mistyped app id, secret or tenant reads well, and only the platform finds it wrong."""
        try:
            await self._hold()
        except* PlatformError:
            tried = self._credentials.settings
            saved = await anyio.to_thread.run_sync(fallback.saved_settings, tried.home, tried.profile)
            if not saved or saved == tried:
                raise
            self._credentials.settings = saved
            await self._hold()

    async def _hold(self) -> None:
        settings = self._credentials.settings
        lark = Lark(settings, await anyio.to_thread.run_sync(self._credentials.secret, abandon_on_cancel=True))
        with connection_lock(settings.lock_file):
            await reap(str(settings.state_dir))  # The dead daemon's agents would work on with nobody watching.
            async with lark.api.http, anyio.create_task_group() as tasks:
                await tasks.start(OpenCards(settings.state_dir).recover, lark)
                receiver = self._receiver = TakeoverReceiver(self._credentials, lark, self._cause, self._log_end, tasks)
                await Connection(lark, settings).serve(receiver, partial(self._connected, receiver, lark))

    async def _connected(self, receiver: TakeoverReceiver, lark: Lark) -> None:
        if to := self._invited:
            self._invited = None
            receiver.enter_safe_mode(Address(Scope.parse(to["scope"]), to["reply_to"], to["in_thread"]))
        elif self._cause and not self._outage.told:
            self._outage.told = True
            for person in self._credentials.access.operators:
                with contained("admin_not_told"):
                    await lark.send_card(Address(Scope(person)), receiver.report(with_log=True))


async def announce_return(credentials: CredentialCache) -> None:
    with contained("admin_not_told"):
        lark = Lark(credentials.settings, await anyio.to_thread.run_sync(credentials.secret, abandon_on_cancel=True))
        async with lark.api.http:
            for person in credentials.access.operators:
                with contained("admin_not_told"):
                    await lark.say(Address(Scope(person)), texts.BACK)
