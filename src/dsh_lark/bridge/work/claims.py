"""Turns that wait for their share of something, in order of arrival."""

from collections.abc import Awaitable, Callable, Hashable

from dsh_lark.core.events import Preparing
from dsh_lark.core.signal import Signal
from dsh_lark.core.text import Text
from dsh_lark.run.turn import Run

_RECHECK_SECONDS = 1
"""A limit can be raised during the wait."""


class Claims:
    def __init__(self) -> None:
        self._claims: dict[Run, Hashable] = {}
        self._released = Signal()

    def on(self, key: Hashable) -> list[Run]:
        return [run for run, claimed in self._claims.items() if claimed == key]

    def add(self, run: Run, key: Hashable) -> None:
        self._claims[run] = key

    async def wait(self, run: Run, limit: Callable[[], Awaitable[int]], why: Text) -> None:
        """Returns once fewer than `limit` claims are ahead of this one."""
        key = self._claims[run]
        if len(self.on(key)) == 1:
            return
        while (most := await limit()) <= self.on(key).index(run):
            run.apply(Preparing(why(**why.values, limit=most)))
            await self._released.until(lambda: self.on(key).index(run) < most, _RECHECK_SECONDS)
        run.apply(Preparing(None))

    def release(self, run: Run) -> None:
        self._claims.pop(run, None)
        self._released.notify()
