"""Looks for a new version now and then, at the source that this copy came from."""

import anyio

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.services import Services
from dsh_lark.commands.operate import texts
from dsh_lark.core.chat import Address, Scope
from dsh_lark.system.logs import contained, log

_FIRST_CHECK_SECONDS = 60
_FACT = "announced_version"


class VersionWatch(TurnHook):
    def __init__(self, services: Services) -> None:
        self._services = services

    async def serve(self) -> None:
        interval = self._services.settings.upgrade_check_interval_ms / 1000
        await anyio.sleep(min(interval, _FIRST_CHECK_SECONDS))
        while True:
            with contained("version_not_checked"):
                await self._check()
            await anyio.sleep(interval)

    async def _check(self) -> None:
        from dsh_lark.lifecycle.source import newest

        services, settings = self._services, self._services.settings
        offer = await anyio.to_thread.run_sync(newest, settings.upgrade_registry, abandon_on_cancel=True)
        if not offer.is_new or offer.version == await services.store.database.fact(_FACT):
            return
        log.info("new_version", version=offer.version, source=offer.source)
        if settings.upgrade_notify:
            for chat in (
                [settings.upgrade_notify_chat] if settings.upgrade_notify_chat else services.access.lists["admins"]
            ):
                await services.lark.say(Address(Scope(chat)), texts.NEW_VERSION(version=offer.version))
        await services.store.database.set_fact(_FACT, offer.version)
