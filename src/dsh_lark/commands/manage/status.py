"""The state of a conversation."""

from dsh_lark.bridge.requests import Reply
from dsh_lark.cards import kit
from dsh_lark.commands.manage import messages
from dsh_lark.commands.record import Call, Command, Section
from dsh_lark.core.chat import Role


async def status(call: Call) -> Reply:
    facts = messages.STATUS(workspace=call.services.workspace(await call.chosen()), queued=len(call.worker.queue))
    return kit.card(kit.markdown(facts), kit.button(messages.REFRESH, "/status"), title=messages.OVERVIEW)


SECTION = Section(messages.OVERVIEW, (Command("status", Role.MEMBER, status, messages.HELP_STATUS, aliases=("状态",)),))
