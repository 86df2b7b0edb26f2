"""Waiting for a condition that synchronous code makes true."""

from collections.abc import Callable

import anyio


class Signal:
    """Unlike `anyio.Condition`, it wakes a task only once its condition holds, and not for every token."""

    def __init__(self) -> None:
        self._waiters: dict[anyio.Event, Callable[[], object]] = {}

    def notify(self) -> None:
        for event, condition in self._waiters.items():
            if condition():
                event.set()

    async def until(self, condition: Callable[[], object], timeout: float | None = None) -> bool:
        """Returns whether the condition holds, which is false only after the timeout."""
        with anyio.move_on_after(timeout):
            while not condition():
                event = anyio.Event()
                self._waiters[event] = condition
                try:
                    await event.wait()
                finally:
                    del self._waiters[event]
        return bool(condition())
