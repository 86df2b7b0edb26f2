"""Health checks, safe mode and news of a new version."""

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.commands.operate.commands import SECTION
from dsh_lark.commands.operate.versions import VersionWatch

SECTIONS = (SECTION,)


def hooks(services: Services, scopes: Scopes) -> list[TurnHook]:
    return [VersionWatch(services)] if services.settings.upgrade_check else []
