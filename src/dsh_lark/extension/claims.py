"""Turns that wait for their share of something, in order of arrival."""

from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager

from dsh_lark.bridge.turn import Turn
from dsh_lark.core.events import Preparing
from dsh_lark.core.signal import Signal
from dsh_lark.core.text import Text

Limit = Callable[[], Awaitable[int]]
_RECHECK_SECONDS = 1
"""A limit can be raised during the wait."""


class Claims:
    def __init__(self) -> None:
        self._claims: dict[Turn, Hashable] = {}
        self._released = Signal()

    def on(self, key: Hashable) -> list[Turn]:
        return [turn for turn, claimed in self._claims.items() if claimed == key]

    @asynccontextmanager
    async def taken(self, turn: Turn, key: Hashable, limit: Limit, why: Text) -> AsyncIterator[None]:
        """The block begins once fewer than `limit` claims are ahead of this one. Until then the card says `why`."""
        self._claims[turn] = key
        try:
            while turn.is_prompted and (ahead := self.on(key).index(turn)) and ahead >= (most := await limit()):
                turn.run.apply(Preparing(why(limit=most)))
                await self._released.until(lambda: self.on(key).index(turn) < most, _RECHECK_SECONDS)
            turn.run.apply(Preparing(None))
            yield
        finally:
            del self._claims[turn]
            self._released.notify()
