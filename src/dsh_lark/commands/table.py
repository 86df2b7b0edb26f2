"""Every slash command, in the order that help shows them, and the hooks that they rely on."""

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.commands import desk, manage, operate, work
from dsh_lark.commands.basic import conversation, jobs
from dsh_lark.commands.manage.panel import SlashPanel
from dsh_lark.commands.supervise import commands as supervise

TABLE = (
    conversation.SECTION,
    jobs.SECTION,
    supervise.SECTION,
    *work.SECTIONS,
    *manage.SECTIONS,
    *desk.SECTIONS,
    *operate.SECTIONS,
)


def create_hooks(services: Services, scopes: Scopes) -> list[TurnHook]:
    hooks = [hook for feature in (work, manage, desk, operate) for hook in feature.hooks(services, scopes)]
    return [*hooks, SlashPanel(services, TABLE)]
