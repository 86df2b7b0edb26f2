"""Limits how many turns run at once in a scope and the threads that `/parallel` started from it."""

from dsh_lark.bridge.hooks import Plan, TurnHook
from dsh_lark.bridge.services import Services
from dsh_lark.bridge.work import messages
from dsh_lark.core.chat import Json, Scope
from dsh_lark.core.events import Activity
from dsh_lark.core.signal import Signal
from dsh_lark.core.state import RunState
from dsh_lark.run.turn import Run
from dsh_lark.store.scopes import ScopeSettings

_SIGN_OF_LIFE_SECONDS = 1


def family_of(scope: Scope, chosen: ScopeSettings) -> Scope:
    return Scope.parse(chosen.parent) if chosen.parent else scope


class Slots(TurnHook):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._claims: dict[Run, Scope] = {}
        """In order of arrival."""
        self._released = Signal()

    def claims(self, family: Scope) -> list[Run]:
        return [run for run, owner in self._claims.items() if owner == family]

    async def limit(self, family: Scope) -> int:
        chosen = await self._services.store.scopes.settings(family)
        return chosen.concurrency or self._services.settings.scope_concurrency

    async def prepare(self, plan: Plan) -> None:
        run, family = plan.run, family_of(plan.job.to.scope, plan.chosen)
        if run.state.end:
            return
        self._claims[run] = family
        if not plan.prompted or len(self.claims(family)) == 1:
            return
        told = False
        while (limit := await self.limit(family)) <= self.claims(family).index(run):
            # Waiting for a slot is not the silence that ends a run.
            run.apply(Activity())
            if not told:
                run.tell(messages.WAITING_FOR_SLOT(limit=limit))
                told = True
            await self._released.until(lambda: self.claims(family).index(run) < limit, _SIGN_OF_LIFE_SECONDS)

    async def finish(self, plan: Plan, state: RunState) -> list[Json]:
        self._claims.pop(plan.run, None)
        self._released.notify()
        return []
