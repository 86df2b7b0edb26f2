"""Moving a session between the browser and the chat."""

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.commands.desk import commands
from dsh_lark.commands.desk.bindings import Bindings
from dsh_lark.core.agent import Capability

SECTIONS = (commands.SECTION,)


def hooks(services: Services, scopes: Scopes) -> list[TurnHook]:
    return [Bindings(services, scopes)] if Capability.SHARED_SESSIONS in services.adapter.capabilities else []
