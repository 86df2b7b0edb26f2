"""Limits how many turns run at once in a scope and the threads that `/parallel` started from it."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field

from dsh_lark.config.settings import Settings
from dsh_lark.core.chat import Scope
from dsh_lark.extension import Turn
from dsh_lark.extension.claims import Claims
from dsh_lark.features.jobs import texts
from dsh_lark.store import Scopes, ScopeSettings


def family_of(scope: Scope, scope_settings: ScopeSettings) -> Scope:
    return Scope.parse(scope_settings.parent) if scope_settings.parent else scope


@dataclass(frozen=True, slots=True)
class Slots:
    settings: Settings
    scopes: Scopes
    claims: Claims = field(default_factory=Claims)

    async def limit(self, family: Scope) -> int:
        return (await self.scopes.settings(family)).concurrency or self.settings.scope_concurrency

    def step(self, turn: Turn) -> AbstractAsyncContextManager[None]:
        family = family_of(turn.scope, turn.scope_settings)
        return self.claims.taken(turn, family, lambda: self.limit(family), texts.WAITING_FOR_SLOT)
