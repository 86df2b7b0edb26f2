"""Models, providers, roles, access, archives, schedules and status."""

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.manage.archiver import Archiver
from dsh_lark.bridge.manage.meter import Meter
from dsh_lark.bridge.manage.routes import Routes
from dsh_lark.bridge.manage.scheduler import Scheduler
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.commands.manage import access, archives, models, providers, roles, schedules, status

SECTIONS = tuple(part.SECTION for part in (status, models, providers, roles, access, archives, schedules))


def hooks(services: Services, scopes: Scopes) -> list[TurnHook]:
    return [Routes(services), Meter(services), Archiver(services), Scheduler(services, scopes)]
