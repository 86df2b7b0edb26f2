"""Workspaces, worktrees, review, undo and sessions."""

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.work.placement import Placement
from dsh_lark.bridge.work.places import Locator
from dsh_lark.bridge.work.retirement import Retirement
from dsh_lark.bridge.work.review import Review
from dsh_lark.bridge.work.slots import Slots
from dsh_lark.commands.record import Section
from dsh_lark.commands.work import changes, commit, folders, readiness, sessions, ship, tasks, texts, worktrees

SECTIONS = (
    Section(texts.WORKSPACES, (*folders.COMMANDS, *worktrees.COMMANDS, *readiness.COMMANDS)),
    Section(texts.REVIEW, (*changes.COMMANDS, *commit.COMMANDS, *ship.COMMANDS)),
    Section(texts.SESSIONS, (*sessions.COMMANDS, *tasks.COMMANDS)),
)


def hooks(services: Services, scopes: Scopes) -> list[TurnHook]:
    places = Locator(services)
    placement = Placement(services, places)
    return [Slots(services), placement, Review(services, places, placement), Retirement(services, scopes, places)]
