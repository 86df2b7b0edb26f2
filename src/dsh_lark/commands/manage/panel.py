"""Keeps the platform's slash panel in step with the command table."""

from collections.abc import Sequence

import anyio

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.services import Services
from dsh_lark.commands.record import Section
from dsh_lark.core.platform import PlatformError
from dsh_lark.core.text import Text
from dsh_lark.lark.panel import sync_panel
from dsh_lark.system.logs import log

_RETRY_SECONDS = 600


def entries(table: Sequence[Section]) -> dict[str, Text]:
    """The panel takes single words, so each family appears once, with the help of its first command."""
    found: dict[str, Text] = {}
    for command in (command for section in table for command in section.commands if not command.hidden):
        found.setdefault(command.name.split()[0], command.help)
    return found


class SlashPanel(TurnHook):
    def __init__(self, services: Services, table: Sequence[Section]) -> None:
        self._services, self._entries = services, entries(table)

    async def serve(self) -> None:
        """Its calls are metered, so it makes none unless the table differs from the one last sent."""
        services, settings, database = self._services, self._services.settings, self._services.store.database
        fact = f"slash_panel:{settings.app_id}"
        wanted = {name: [settings.language, text.zh, text.en] for name, text in self._entries.items()}
        if not settings.slash_panel or (sent := await database.fact(fact) or {}) == wanted:
            return
        while True:
            await anyio.sleep(1)
            if not services.connection.is_open:
                continue
            try:
                await sync_panel(services.lark.api, self._entries, sent.keys() - wanted, settings.language)
            except PlatformError as error:
                log.info("slash_panel_not_synced", reason=error)
                if error.trouble != "transient":
                    return
                await anyio.sleep(_RETRY_SECONDS)
            else:
                await database.set_fact(fact, wanted)
                log.info("slash_panel_synced", commands=len(wanted))
                return
