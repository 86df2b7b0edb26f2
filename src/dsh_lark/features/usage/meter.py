"""Counts the month's platform calls and each session's context."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import anyio

from dsh_lark.config.settings import Settings
from dsh_lark.extension import Turn
from dsh_lark.features.usage.store import UsageStore
from dsh_lark.lark.client import Lark
from dsh_lark.store import Facts
from dsh_lark.system.logs import contained
from dsh_lark.system.tasks import Background, periodic

_TALLY_SECONDS = 30
_FACT = "platform_calls"
_SLOWDOWNS = ((0.9, 30), (0.75, 10), (0.5, 3))


def quota_slowdown(calls: int, quota: int) -> int:
    """Calls that still succeed beyond the quota show that the plan's is larger."""
    return next((factor for share, factor in _SLOWDOWNS if share * quota <= calls < quota), 1)


@dataclass(slots=True)
class Meter:
    settings: Settings
    usage: UsageStore
    facts: Facts
    lark: Lark
    background: Background
    _month: str = ""
    _total: int = 0
    _counted: int = 0
    _tallying: anyio.Lock = field(default_factory=anyio.Lock)

    async def tally(self) -> int:
        """This month's calls. It writes only if there are new ones."""
        lark, facts, month = self.lark, self.facts, time.strftime("%Y-%m")
        async with self._tallying:
            if month != self._month:
                self._total, self._month = (await facts.get(_FACT) or {}).get(month, 0), month
            new, self._counted = lark.api.calls - self._counted, lark.api.calls
            self._total += new
            lark.quota_slowdown = quota_slowdown(self._total, self.settings.monthly_quota)
            if new:
                await facts.set(_FACT, {month: self._total})
            return self._total

    @asynccontextmanager
    async def step(self, turn: Turn) -> AsyncIterator[None]:
        yield
        state = turn.run.state
        if (session := turn.session) and (used := state.context_tokens):
            size = state.model.context_window if state.model else 0
            self.background.spawn("context_not_recorded", lambda: self.usage.set_context(session.id, used, size))

    async def serve(self) -> None:
        try:
            await periodic("calls_not_recorded", self.tally, _TALLY_SECONDS)()
        finally:
            with contained("calls_not_recorded"), anyio.CancelScope(shield=True):
                await self.tally()
