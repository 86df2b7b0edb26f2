"""Workspaces, worktrees, review, undo and sessions."""

from dsh_lark.bridge.hooks import TurnHook
from dsh_lark.bridge.scopes import Scopes
from dsh_lark.bridge.services import Services
from dsh_lark.commands.record import Section

SECTIONS: tuple[Section, ...] = ()


def hooks(services: Services, scopes: Scopes) -> list[TurnHook]:
    return []
