"""Counts the month's platform calls and each session's context."""

import time
from collections.abc import Sequence

import anyio

from dsh_lark.bridge.hooks import Plan, TurnHook
from dsh_lark.bridge.services import Services
from dsh_lark.core.chat import Json
from dsh_lark.core.state import RunState
from dsh_lark.store.usage import Usage
from dsh_lark.system.logs import contained

_FACT = "platform_calls"
_TALLY_SECONDS = 30
_SLOWDOWNS = ((0.9, 30), (0.75, 10), (0.5, 3))


def quota_slowdown(calls: int, quota: int) -> int:
    """Calls that still succeed beyond the quota show that the plan's is larger."""
    return next((factor for share, factor in _SLOWDOWNS if share * quota <= calls < quota), 1)


class Meter(TurnHook):
    def __init__(self, services: Services) -> None:
        self.usage = Usage(services.store.database)
        self._services = services
        self._month, self._total, self._counted = "", 0, 0
        self._tallying = anyio.Lock()

    async def tally(self) -> int:
        """This month's calls. It writes only if there are new ones."""
        lark, database, month = self._services.lark, self._services.store.database, time.strftime("%Y-%m")
        async with self._tallying:
            if month != self._month:
                self._total, self._month = (await database.fact(_FACT) or {}).get(month, 0), month
            new, self._counted = lark.api.calls - self._counted, lark.api.calls
            self._total += new
            lark.quota_slowdown = quota_slowdown(self._total, self._services.settings.monthly_quota)
            if new:
                await database.set_fact(_FACT, {month: self._total})
            return self._total

    async def finish(self, plan: Plan, state: RunState) -> Sequence[Json]:
        if (session := plan.session) and (used := state.context_tokens):
            size = state.model.context_window if state.model else 0
            self._services.spawn("context_not_recorded", lambda: self.usage.set_context(session.id, used, size))
        return ()

    async def serve(self) -> None:
        try:
            while True:
                with contained("calls_not_recorded"):
                    await self.tally()
                await anyio.sleep(_TALLY_SECONDS)
        finally:
            with contained("calls_not_recorded"), anyio.CancelScope(shield=True):
                await self.tally()
