"""Work in the background: once, now and then, or again after a failure."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any

import anyio
from anyio.abc import TaskGroup

from dsh_lark.system.logs import contained

Task = Callable[[], Awaitable[object]]
DAY = 86400


@dataclass(frozen=True, slots=True)
class Background:
    group: TaskGroup

    def spawn(self, failure: str, work: Task) -> None:
        """If `work` raises, that is logged as `failure`."""

        async def run() -> None:
            with contained(failure):
                await work()

        self.group.start_soon(run)


def periodic(
    failure: str, work: Task, interval: float, first_after: float = 0
) -> Callable[[], Coroutine[Any, Any, None]]:
    """A task that repeats `work` until it is cancelled, and logs a failed round as `failure`."""

    async def repeat() -> None:
        await anyio.sleep(first_after)
        while True:
            with contained(failure):
                await work()
            await anyio.sleep(interval)

    return repeat


def backoff(failures: int, first: float, longest: float) -> float:
    """Seconds to wait after this many failures in a row: none, then `first`, and twice as long each time."""
    return min(longest, first * 2.0 ** min(failures - 1, 20)) if failures else 0
