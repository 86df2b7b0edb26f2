"""The daemon as a process: its lock, heartbeat and signals."""

import json
import os
import signal
import sys
from datetime import UTC, datetime
from functools import partial

import anyio

from dsh_lark import __version__
from dsh_lark.bridge.services import Services
from dsh_lark.config.load import app_secret, check_workspace
from dsh_lark.config.settings import Settings
from dsh_lark.daemon.wiring import serve
from dsh_lark.host import logs
from dsh_lark.host.files import write_private
from dsh_lark.host.locks import connection_lock
from dsh_lark.host.logs import contained, log


def run(settings: Settings) -> None:
    logs.configure(settings.log_file)
    secret = app_secret(settings)
    check_workspace(settings.workspace, settings.home)
    if "workspace" not in settings.model_fields_set:
        settings.workspace.mkdir(parents=True, exist_ok=True)
    with connection_lock(settings.lock_file):
        log.info("starting", version=__version__, profile=settings.profile, adapter=settings.adapter)
        anyio.run(serve, settings, secret, _until_signalled)
    log.info("stopped")


async def _until_signalled(services: Services) -> None:
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(_beat, services.settings)
        if sys.platform == "win32":
            await anyio.sleep_forever()  # Its event loop has no signal handlers; Ctrl+C cancels the tree.
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
            await anext(signals)
        tasks.cancel_scope.cancel()


async def _beat(settings: Settings) -> None:
    started_at = datetime.now(UTC).isoformat()
    while True:
        beat = json.dumps({"pid": os.getpid(), "startedAt": started_at, "ts": datetime.now(UTC).isoformat()})
        with contained("heartbeat_failed"):
            await anyio.to_thread.run_sync(partial(write_private, settings.heartbeat_file, beat, durable=False))
        await anyio.sleep(settings.heartbeat_ms / 1000)
