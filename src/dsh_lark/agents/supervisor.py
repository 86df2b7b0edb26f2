"""Keeps an adapter's runtime available: it starts it again when it ends, and lets callers wait for it."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

import anyio

from dsh_lark.core.signal import Signal
from dsh_lark.core.text import Text, UserError
from dsh_lark.dsh import texts
from dsh_lark.system.logs import explain, log
from dsh_lark.system.processes import Child
from dsh_lark.system.tasks import backoff

BOOT_SECONDS = 60
_PING_SECONDS = 5
_MOST_WAITS = 3


class Link(Protocol):
    @property
    def is_open(self) -> bool: ...


L = TypeVar("L", bound=Link)


class RuntimeSupervisor(Generic[L]):
    def __init__(self, longest_pause: float = 300) -> None:
        self.link: L | None = None
        """The last one that came up, which may have closed since."""
        self._longest_pause = longest_pause
        self._broken: Text | None = None
        self._wanted = False
        self._changed = Signal()

    async def serve(self, run: Callable[[], Awaitable[None]]) -> None:
        """`run` calls `up` once the runtime is ready and returns when it has ended, or raises if it cannot start."""
        failures = 0
        while True:
            began = time.monotonic()
            try:
                await run()
                failures = 0 if time.monotonic() - began > 10 else failures + 1
            except Exception as error:
                self._broken, self._wanted, failures = explain(error, "dsh_cannot_start"), False, failures + 1
                self._changed.notify()
            await self._changed.until(lambda: self._wanted, backoff(failures, 0.4, self._longest_pause))
            self._broken = None

    def up(self, link: L) -> None:
        self.link, self._wanted = link, False
        self._changed.notify()

    async def ready(self) -> L:
        """Waits for the runtime and returns its link. One that failed to start gets another try at once."""
        if not self._open():
            self._broken, self._wanted = None, True
            self._changed.notify()
            await self._changed.until(lambda: self._open() or self._broken)
        if link := self._open():
            return link
        assert self._broken
        raise UserError(self._broken)

    def _open(self) -> L | None:
        return self.link if self.link and self.link.is_open else None


async def until_frozen(ping: Callable[[], Awaitable[object]]) -> None:
    """Returns once a runtime has left a ping unanswered for too long. A refusal is an answer too.

    It counts short waits and does not read the clock, so that a machine that slept is no reason.
    """
    waits = 0

    async def keep_pinging() -> None:
        nonlocal waits
        while True:
            with suppress(UserError):
                await ping()
            waits = 0
            await anyio.sleep(_PING_SECONDS)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(keep_pinging)
        while waits <= _MOST_WAITS:
            waits += 1
            await anyio.sleep(_PING_SECONDS)
        tasks.cancel_scope.cancel()
    log.warning("dsh_frozen")


async def report_exit(child: Child) -> UserError:
    """Logs a runtime that has closed its output. Returns the error to raise if it never became ready."""
    with anyio.move_on_after(1):
        await child.process.wait()
    log.warning("dsh_exited", code=child.process.returncode, stderr=child.last_words)
    return UserError(texts.CANNOT_BOOT(detail=child.last_words[-600:] or f"exit code {child.process.returncode}"))
