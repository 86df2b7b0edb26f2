"""Lets turns start a few at a time.

dsh works on one thread. Given twenty turns at once it advances them in step, and all twenty reach the model last.
"""

import anyio
from anyio.abc import TaskGroup

from dsh_lark.run.run import Run

_AT_ONCE = 2
_LONGEST_HOLD = 0.1


class StartLimiter:
    def __init__(self, tasks: TaskGroup) -> None:
        self._places, self._tasks = anyio.Semaphore(_AT_ONCE, fast_acquire=True), tasks

    async def wait_for_place(self, run: Run) -> None:
        await self._places.acquire()
        self._tasks.start_soon(self._leave, run)

    async def _leave(self, run: Run) -> None:
        await run.changed.until(lambda: run.state.model_asked or run.state.end, _LONGEST_HOLD)
        self._places.release()
