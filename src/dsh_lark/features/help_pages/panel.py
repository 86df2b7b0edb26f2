"""Keeps the platform's slash panel in step with the commands."""

from dataclasses import dataclass

import anyio

from dsh_lark.config.settings import Settings
from dsh_lark.core.agent import Adapter
from dsh_lark.core.chat import Person
from dsh_lark.core.platform import PlatformError
from dsh_lark.core.text import Text
from dsh_lark.extension import ADMIN
from dsh_lark.extension.catalogue import Catalogue, refusal
from dsh_lark.lark.client import Lark
from dsh_lark.lark.connection import Connection
from dsh_lark.lark.panel import sync_panel
from dsh_lark.store import Facts
from dsh_lark.system.logs import log

_RETRY_SECONDS = 600


def entries(catalogue: Catalogue, adapter: Adapter) -> dict[str, Text]:
    """What an admin can use. The panel takes single words, so a family appears once, with its first command's help."""
    found: dict[str, Text] = {}
    for _, commands in catalogue.sections(lambda command: not refusal(command, adapter, Person("", ADMIN))):
        for command in commands:
            found.setdefault(command.name.split()[0], command.help)
    return found


@dataclass(frozen=True, slots=True)
class SlashPanel:
    settings: Settings
    facts: Facts
    lark: Lark
    connection: Connection

    async def sync(self, listed: dict[str, Text]) -> None:
        """Its calls are metered, so it makes none unless the entries differ from those last sent."""
        settings, fact = self.settings, f"slash_panel:{self.settings.app_id}"
        wanted = {name: [settings.language, text.zh, text.en] for name, text in listed.items()}
        if not settings.slash_panel or (sent := await self.facts.get(fact) or {}) == wanted:
            return
        while True:
            await anyio.sleep(1)
            if not self.connection.is_open:
                continue
            try:
                await sync_panel(self.lark.api, listed, sent.keys() - wanted, settings.language)
            except PlatformError as error:
                log.info("slash_panel_not_synced", reason=error)
                if error.trouble != "transient":
                    return
                await anyio.sleep(_RETRY_SECONDS)
            else:
                await self.facts.set(fact, wanted)
                log.info("slash_panel_synced", commands=len(wanted))
                return
