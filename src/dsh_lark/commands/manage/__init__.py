"""Models, providers, roles, access, archives, schedules and status."""

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.commands.manage import status

SECTIONS = (status.SECTION,)


def hooks(services: Services, scopes: Scopes) -> list[TurnHook]:
    return []
