"""Notices for another chat."""

from dataclasses import dataclass

from dsh_lark.cards import kit
from dsh_lark.core.text import join, verbatim
from dsh_lark.extension import ADMIN, Call, Command, Feature, Reply
from dsh_lark.extension.sections import SUPERVISION
from dsh_lark.features.messaging import texts
from dsh_lark.features.messaging.tools import ChatTools, find_target
from dsh_lark.lark.client import Lark
from dsh_lark.store import Ledger


@dataclass(frozen=True, slots=True)
class Messaging:
    ledger: Ledger
    lark: Lark

    def feature(self) -> Feature:

        commands = [
            Command("notify", ADMIN, self.notify, texts.HELP_NOTIFY, "<target> <text…>"),
            Command("notify list", ADMIN, self.notify_list, texts.HELP_NOTIFY_LIST),
        ]

        return Feature(SUPERVISION, commands, ChatTools(self.ledger, self.lark).tools())

    async def notify(self, call: Call) -> Reply:
        await self.lark.say(await find_target(self.ledger, call.args[0]), verbatim(call.args[1]))
        return texts.NOTIFIED

    async def notify_list(self, call: Call) -> Reply:
        lines = [texts.SCOPE_LINE(key=to.scope.key) for to in await self.ledger.active_addresses(0, 50)]
        return kit.card(kit.markdown(join("  \n", lines)), title=texts.SCOPES_TITLE)
