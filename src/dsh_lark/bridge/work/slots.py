"""Limits how many turns run at once in a scope and the threads that `/parallel` started from it."""

from dsh_lark.bridge.hooks import Plan, TurnHook
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.work import texts
from dsh_lark.bridge.work.claims import Claims
from dsh_lark.core.chat import Json, Scope
from dsh_lark.core.state import RunState
from dsh_lark.store.scopes import ScopeSettings


def family_of(scope: Scope, chosen: ScopeSettings) -> Scope:
    return Scope.parse(chosen.parent) if chosen.parent else scope


class Slots(TurnHook):
    def __init__(self, services: Services) -> None:
        self._services = services
        self.claims = Claims()

    async def limit(self, family: Scope) -> int:
        chosen = await self._services.store.scopes.settings(family)
        return chosen.concurrency or self._services.settings.scope_concurrency

    async def prepare(self, plan: Plan) -> None:
        run, family = plan.run, family_of(plan.job.to.scope, plan.chosen)
        if run.state.end:
            return
        self.claims.add(run, family)
        if plan.prompted:
            await self.claims.wait(run, lambda: self.limit(family), texts.WAITING_FOR_SLOT)

    async def finish(self, plan: Plan, state: RunState) -> list[Json]:
        self.claims.release(plan.run)
        return []
