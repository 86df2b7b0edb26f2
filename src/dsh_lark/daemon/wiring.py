"""Builds the daemon's parts and runs them as one task tree."""

from collections.abc import Awaitable, Callable
from contextlib import closing

import anyio

from dsh_lark.agents import create_adapter, launch_for
from dsh_lark.bridge import texts
from dsh_lark.bridge.intake import Intake
from dsh_lark.bridge.recovery import Recovery
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.commands.dispatch import Dispatcher
from dsh_lark.commands.table import TABLE, create_hooks
from dsh_lark.config.access import Access
from dsh_lark.config.settings import Settings
from dsh_lark.core.text import UserError
from dsh_lark.lark.client import Lark
from dsh_lark.lark.connection import Connection
from dsh_lark.run.broker import Broker
from dsh_lark.run.conversation import Runtime
from dsh_lark.store import Store
from dsh_lark.store.database import Database
from dsh_lark.system.logs import log
from dsh_lark.system.processes import reap
from dsh_lark.tools.chat import Tools, specs

_FAREWELL_SECONDS = 3


async def serve(settings: Settings, secret: str, until: Callable[[Services], Awaitable[None]]) -> None:
    """Runs the bot until `until` returns, and then finishes its open cards."""
    access, launch = Access(settings), launch_for(settings)
    adapter = create_adapter(settings.adapter, settings, launch, specs())
    if leftovers := await reap(launch.owner):
        log.info("leftovers_reaped", count=leftovers)
    with closing(Database(settings.database_file)) as database:
        lark, store = Lark(settings, secret), Store(database)
        async with lark.api.http, anyio.create_task_group() as tasks:
            tasks.start_soon(adapter.serve)
            broker = Broker(lark, store.decisions, tasks)
            services = Services(settings, access, store, lark, Connection(lark, settings), adapter, broker, tasks)
            scopes = Scopes(services, Runtime(lark, adapter, broker, Tools(services).by_name()))
            scopes.hooks += create_hooks(services, scopes)
            intake = Intake(services, scopes, Dispatcher(services, scopes, TABLE))
            recovery = Recovery(services, scopes, intake)
            if code := intake.door.claim_code:
                log.warning("no_admin", next_step=texts.CLAIM_CODE(code=code).render(settings.language))
            await recovery.restore()
            async with anyio.create_task_group() as listening:
                listening.start_soon(services.connection.serve, intake, recovery.connected)
                for service in (lark.entities.keep_spares, scopes.retire_idle, recovery.redeliver, recovery.tidy):
                    listening.start_soon(service)
                for hook in scopes.hooks:
                    services.spawn("hook_failed", hook.serve)
                listening.start_soon(_fail_if_damaged, database)
                await until(services)
                listening.cancel_scope.cancel()
            with anyio.move_on_after(_FAREWELL_SECONDS):
                await scopes.shut_down()
            tasks.cancel_scope.cancel()


async def _fail_if_damaged(database: Database) -> None:
    await database.damaged.wait()
    raise UserError(texts.DATABASE_DAMAGED(path=database.path))
