"""The daemon as a process: its locks, heartbeat and signals."""

import json
import os
import signal
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import anyio

from dsh_lark import __version__
from dsh_lark.config import fallback
from dsh_lark.config.load import app_secret, check_workspace
from dsh_lark.config.settings import Settings
from dsh_lark.core.chat import Json
from dsh_lark.daemon.wiring import assembled
from dsh_lark.lark.client import Lark
from dsh_lark.lark.connection import Connection
from dsh_lark.lifecycle.locks import connection_lock
from dsh_lark.lifecycle.presence import FAREWELL_SECONDS, Presence
from dsh_lark.run.open_cards import OpenCards
from dsh_lark.system import logs
from dsh_lark.system.files import write_private
from dsh_lark.system.logs import contained, log
from dsh_lark.system.signals import until_signalled


def run(settings: Settings, *, background: bool = False) -> None:
    presence = Presence(settings.state_dir)
    logs.configure(presence.log_file("daemon"), echo=not background)
    secret = app_secret(settings)
    check_workspace(settings.workspace, settings)
    if "workspace" not in settings.model_fields_set:
        settings.workspace.mkdir(parents=True, exist_ok=True)

    # After a takeover the guardian starts itself afresh, and holds no lock for that moment.
    was_guarded = presence.holds("guardian")

    async def live(lark: Lark, connection: Connection) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_beat, settings, connection)
            tasks.start_soon(OpenCards(settings.state_dir).recover, lark)
            # Ctrl+C is a stop on purpose. SIGTERM also comes when the machine shuts down.
            if await until_signalled() == signal.SIGINT and (was_guarded or presence.holds("guardian")):
                presence.ask("stop")
            tasks.cancel_scope.cancel()

    async def serve() -> None:
        async with assembled(settings, secret) as daemon:
            await daemon.serve(partial(live, daemon.lark))

    with presence.claim("daemon"):
        if not background:
            presence.ask("")
        # A guardian that has taken over sees our claim, and lets go.
        with connection_lock(settings.lock_file, FAREWELL_SECONDS if presence.holds("guardian") else 0):
            log.info("starting", version=__version__, profile=settings.profile, adapter=settings.adapter)
            anyio.run(serve)
    log.info("stopped")


async def _beat(settings: Settings, connection: Connection) -> None:
    started_at = datetime.now(UTC).isoformat()
    own_thread = anyio.CapacityLimiter(1)  # A busy pool must not look like a hung daemon.
    is_kept = False
    while True:
        beat = {
            "pid": os.getpid(),
            "startedAt": started_at,
            "ts": datetime.now(UTC).isoformat(),
            "version": __version__,
            "connected": connection.is_open,
            "lastFrameAt": connection.last_frame_at,
        }
        if beat["connected"] and not is_kept:
            is_kept = True
            await anyio.to_thread.run_sync(fallback.keep, settings, limiter=own_thread)
        with contained("heartbeat_failed"):
            await anyio.to_thread.run_sync(_write, settings.heartbeat_file, beat, limiter=own_thread)
        with anyio.move_on_after(settings.heartbeat_ms / 1000):
            # Whoever started us is waiting to hear of the connection.
            while beat["connected"] or not connection.is_open:
                await (anyio.sleep_forever() if beat["connected"] else anyio.sleep(0.1))


def _write(path: Path, beat: Json) -> None:
    if path.exists():
        path.touch()  # The guardian goes by the file's time, which a full disk can still take.
    write_private(path, json.dumps(beat), durable=False)
